# A project that has one kernel both as text and as a bundle.
cmake_minimum_required(VERSION 3.16)
project(app CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(anygpu 1.1 REQUIRED)
add_executable(app app.cpp)
anygpu_embed_kernels(app sources k.cl INCLUDES common)
anygpu_embed_bundle(app kernels k.cl INCLUDES common DEFINES "MORE=(2 > 1)" MATH strict NO_SOURCE)
target_link_libraries(app PRIVATE anygpu::anygpu)
