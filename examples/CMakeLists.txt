# This folder, and each one in it, is a project of its own that needs only an installed anygpu.
cmake_minimum_required(VERSION 3.16)
project(examples C)
if(NOT TARGET anygpu::anygpu)
    find_package(anygpu 1.1 REQUIRED)
endif()
set(anygpu_EXAMPLES_DIR "${CMAKE_CURRENT_SOURCE_DIR}")

foreach(example first particles)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE anygpu::anygpu m)
endforeach()

foreach(example blas fountain marbles nbody ragged raytrace swirl)
    add_subdirectory(${example})
endforeach()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
    add_subdirectory(heat)
endif()

# Building this one needs its targets' compilers.
add_subdirectory(shipped EXCLUDE_FROM_ALL)
