cmake_minimum_required(VERSION 3.16)
project(swirl C)
if(NOT TARGET anygpu::anygpu)
    find_package(anygpu 1.1 REQUIRED)
endif()
include_directories(.. "${anygpu_EXAMPLES_DIR}") # for example.h, wherever this folder is

add_executable(swirl swirl.c)
anygpu_embed_kernels(swirl kernel_files swirl.cl)
target_link_libraries(swirl PRIVATE anygpu::anygpu m)
