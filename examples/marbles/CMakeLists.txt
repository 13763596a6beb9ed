cmake_minimum_required(VERSION 3.16)
project(marbles C)
if(NOT TARGET anygpu::anygpu)
    find_package(anygpu 1.1 REQUIRED)
endif()
include_directories(.. "${anygpu_EXAMPLES_DIR}") # for example.h, wherever this folder is

add_executable(marbles marbles.c)
anygpu_embed_kernels(marbles kernel_files marbles.cu)
target_link_libraries(marbles PRIVATE anygpu::anygpu m)
