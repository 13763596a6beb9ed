cmake_minimum_required(VERSION 3.16)
project(blas C)
if(NOT TARGET anygpu::anygpu)
    find_package(anygpu 1.1 REQUIRED)
endif()
include_directories(.. "${anygpu_EXAMPLES_DIR}") # for example.h, wherever this folder is

# Each program is left out without its library.
find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas)
    add_executable(with-cublas blas.c cublas.c)
    target_link_libraries(with-cublas PRIVATE anygpu::anygpu CUDA::cublas CUDA::cudart)
endif()

find_path(ANYGPU_OPENCL_HEADERS CL/cl.h)
find_path(ANYGPU_CLBLAST_HEADERS clblast_c.h)
find_library(ANYGPU_CLBLAST clblast)
if(ANYGPU_CLBLAST_HEADERS AND ANYGPU_CLBLAST)
    add_executable(with-clblast blas.c clblast.c)
    target_include_directories(with-clblast SYSTEM PRIVATE "${ANYGPU_CLBLAST_HEADERS}" "${ANYGPU_OPENCL_HEADERS}")
    target_link_libraries(with-clblast PRIVATE anygpu::anygpu "${ANYGPU_CLBLAST}")
endif()
