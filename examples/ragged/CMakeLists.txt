cmake_minimum_required(VERSION 3.16)
project(ragged C)
if(NOT TARGET anygpu::anygpu)
    find_package(anygpu 1.1 REQUIRED)
endif()
include_directories(.. "${anygpu_EXAMPLES_DIR}") # for example.h, wherever this folder is

add_executable(ragged ragged.c)
anygpu_embed_kernels(ragged kernel_files ragged.cl)
target_link_libraries(ragged PRIVATE anygpu::anygpu m)
