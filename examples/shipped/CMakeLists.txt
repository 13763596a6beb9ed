cmake_minimum_required(VERSION 3.16)
project(shipped C)
if(NOT TARGET anygpu::anygpu)
    find_package(anygpu 1.1 REQUIRED)
endif()
include_directories(.. "${anygpu_EXAMPLES_DIR}") # for example.h, wherever this folder is

set(SHIPPED_TARGETS sm_75 sm_80 sm_90 CACHE STRING "The cards to compile for; native is this machine's device")
add_executable(shipped shipped.c)
anygpu_embed_bundle(shipped kernels shipped.cu INSTANCES sample<float> ALGORITHMS calls.agb TARGETS ${SHIPPED_TARGETS})
target_link_libraries(shipped PRIVATE anygpu::anygpu)
