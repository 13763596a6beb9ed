cmake_minimum_required(VERSION 3.16)
project(fountain C)
if(NOT TARGET anygpu::anygpu)
    find_package(anygpu 1.1 REQUIRED)
endif()
include_directories(.. "${anygpu_EXAMPLES_DIR}") # for example.h, wherever this folder is

add_executable(fountain fountain.c)
anygpu_embed_kernels(fountain kernel_files fountain.cu)
target_link_libraries(fountain PRIVATE anygpu::anygpu m)
