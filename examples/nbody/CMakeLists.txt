cmake_minimum_required(VERSION 3.16)
project(nbody C)
if(NOT TARGET anygpu::anygpu)
    find_package(anygpu 1.1 REQUIRED)
endif()
include_directories(.. "${anygpu_EXAMPLES_DIR}") # for example.h, wherever this folder is

add_executable(nbody nbody.c)
anygpu_embed_kernels(nbody kernel_files nbody.cl)
target_link_libraries(nbody PRIVATE anygpu::anygpu m)
