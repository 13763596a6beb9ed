cmake_minimum_required(VERSION 3.16)
project(heat C)
if(NOT TARGET anygpu::anygpu)
    find_package(anygpu 1.1 REQUIRED)
endif()
include_directories(.. "${anygpu_EXAMPLES_DIR}") # for example.h, wherever this folder is

find_package(MPI REQUIRED COMPONENTS C)
add_executable(heat heat.c)
anygpu_embed_kernels(heat kernel_files heat.cl)
target_link_libraries(heat PRIVATE anygpu::anygpu MPI::MPI_C m)
