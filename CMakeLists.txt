cmake_minimum_required(VERSION 3.16)

file(STRINGS include/anygpu/anygpu.h version REGEX "^#define AG_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(anygpu VERSION ${version} DESCRIPTION "One C API for GPU kernels on CUDA and OpenCL" LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(ANYGPU_EXAMPLES "Build the examples and benchmarks" ${top_level})
option(ANYGPU_TESTS "Build the tests, which need Criterion" OFF)
option(ANYGPU_STATIC "Build and install a static core too" ${top_level})
option(ANYGPU_INSTALL "Install the library, its plugins and the command" ON)
option(ANYGPU_PYTHON "Build the Python package for the tests and linters; pip builds the one to install" OFF)
option(ANYGPU_WERROR "Make compiler warnings errors" OFF)
if(top_level AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    add_compile_options(-O2) # The outer project's choice is not ours to make.
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${top_level})

# The build tree has the shape of an installation, and works wherever it is moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                    -Wformat=2 -Wno-format-nonliteral -Wno-missing-field-initializers
                    $<$<BOOL:${ANYGPU_WERROR}>:-Werror>)

if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    message(FATAL_ERROR "anygpu needs a 64-bit host.")
endif()

include(GNUInstallDirs)
include(cmake/Embed.cmake)
include(cmake/anygpuKernels.cmake)
find_package(Threads REQUIRED)
find_path(ANYGPU_OPENCL_HEADERS CL/cl.h HINTS ENV CONDA_PREFIX PATH_SUFFIXES include)
if(NOT ANYGPU_OPENCL_HEADERS)
    message(FATAL_ERROR "The Khronos OpenCL headers were not found. Debian calls them opencl-headers.")
endif()

add_subdirectory(src)
if(SKBUILD OR ANYGPU_PYTHON)
    add_subdirectory(python)
endif()
if(SKBUILD)
    return()
endif()
if(ANYGPU_INSTALL)
    add_subdirectory(packaging)
endif()
if(ANYGPU_EXAMPLES OR ANYGPU_TESTS)
    add_subdirectory(examples)
    add_subdirectory(bench)
endif()
if(ANYGPU_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
