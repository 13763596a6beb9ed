cmake_minimum_required(VERSION 3.16)
project(raytrace C)
if(NOT TARGET anygpu::anygpu)
    find_package(anygpu 1.1 REQUIRED)
endif()
include_directories(.. "${anygpu_EXAMPLES_DIR}") # for example.h, wherever this folder is

add_executable(raytrace raytrace.c)
anygpu_embed_kernels(raytrace kernel_files raytrace.cl)
target_link_libraries(raytrace PRIVATE anygpu::anygpu m)
