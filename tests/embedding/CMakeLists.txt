# An application's project, which takes anygpu in one of three ways.
cmake_minimum_required(VERSION 3.16)
project(application C)

if(GIT_URL)
    include(FetchContent)
    FetchContent_Declare(anygpu GIT_REPOSITORY "${GIT_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(anygpu)
elseif(FOLDER)
    add_subdirectory("${FOLDER}" anygpu EXCLUDE_FROM_ALL)
else()
    find_package(anygpu 1.0 REQUIRED)
endif()

add_executable(shared backends.c)
target_link_libraries(shared PRIVATE anygpu::anygpu)
add_executable(static backends.c)
target_link_libraries(static PRIVATE anygpu::static)
anygpu_embed_kernels(static unused ../../examples/saxpy.cl)
