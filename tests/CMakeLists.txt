find_path(ANYGPU_CRITERION_HEADERS criterion/criterion.h)
find_library(ANYGPU_CRITERION criterion)
if(NOT ANYGPU_CRITERION OR NOT ANYGPU_CRITERION_HEADERS)
    message(FATAL_ERROR "The tests need Criterion. Debian calls it libcriterion-dev.")
endif()

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
file(GLOB kernels CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/kernels" kernels/*)
list(FILTER sources EXCLUDE REGEX support/summary.c)
add_library(test_support STATIC ${sources})
# Nothing refers to its hooks, so the linker would leave them in an archive.
target_sources(test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/support/summary.c")
anygpu_embed(test_support test_kernels "${CMAKE_CURRENT_SOURCE_DIR}/kernels" ${kernels})
target_include_directories(test_support PUBLIC .)
target_include_directories(test_support SYSTEM PUBLIC "${ANYGPU_CRITERION_HEADERS}" "${ANYGPU_OPENCL_HEADERS}")
target_link_libraries(test_support PUBLIC anygpu anygpu_base "${ANYGPU_CRITERION}" m)
target_compile_options(test_support PUBLIC -Wno-missing-prototypes) # for Criterion's macros
add_dependencies(test_support anygpu_cli first particles nbody raytrace marbles swirl ragged fountain baselines)

# Runs on the device that the environment chooses. each-device runs it on every one.
file(GLOB sources CONFIGURE_DEPENDS conformance/*.c)
add_executable(test-conformance ${sources} ../src/cli/json.c)
target_link_libraries(test-conformance PRIVATE test_support anygpu_cuda_loader)
add_executable(frees-at-exit programs/frees_at_exit.c)
target_link_libraries(frees-at-exit PRIVATE anygpu)
add_dependencies(test-conformance frees-at-exit)
add_executable(threads programs/threads.c)
target_link_libraries(threads PRIVATE anygpu Threads::Threads)

enable_language(CXX)
add_executable(test-cxx cxx/header.cpp support/summary.c)
set_target_properties(test-cxx PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_include_directories(test-cxx SYSTEM PRIVATE "${ANYGPU_CRITERION_HEADERS}")
set_source_files_properties(support/summary.c PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)
target_link_libraries(test-cxx PRIVATE anygpu "${ANYGPU_CRITERION}" Threads::Threads)

# What doesn't depend on the device.
file(GLOB sources CONFIGURE_DEPENDS host/*.c)
add_executable(test-host ${sources} ../src/cli/npy.c ../src/core/programs/warnings.c)
target_link_libraries(test-host PRIVATE test_support anygpu_lang)
target_compile_definitions(test-host PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

# The CUDA plugin on the real NVRTC and a stand-in for the driver.
add_library(standin SHARED cuda/standin.c cuda/standin_graphs.c cuda/standin_host.c cuda/standin_images.c)
target_link_libraries(standin PRIVATE anygpu_base)
set_target_properties(standin PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/standin")
add_executable(test-cuda cuda/algorithms.c cuda/bundles.c cuda/compiler.c cuda/images.c cuda/multitudes.c cuda/nvrtc_habits.c cuda/plugin.c cuda/runtime_structs.c cuda/selection.c
               cuda/splitting.c cuda/versions.c conformance/boxes.c
               conformance/buffers.c conformance/image_copies.c conformance/large_copies.c conformance/native.c)
target_sources(test-cuda PRIVATE cuda/host.c conformance/address_copies.c)
set(gathering_tests cuda/gathering.c conformance/batches.c conformance/sequences.c)
target_sources(test-cuda PRIVATE ${gathering_tests} cuda/opening.c)
target_compile_definitions(test-cuda PRIVATE ON_STANDIN)
target_link_libraries(test-cuda PRIVATE test_support standin)
# RPATH, unlike RUNPATH, wins over a real driver on LD_LIBRARY_PATH.
target_link_options(test-cuda PRIVATE LINKER:--disable-new-dtags)

find_path(ANYGPU_TOOLKIT_HEADERS nvrtc.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(ANYGPU_TOOLKIT_HEADERS AND EXISTS "${ANYGPU_TOOLKIT_HEADERS}/cuda.h")
    target_include_directories(test-cuda SYSTEM PRIVATE "${ANYGPU_TOOLKIT_HEADERS}")
    target_compile_definitions(test-cuda PRIVATE HAVE_TOOLKIT)
endif()
target_sources(test-cuda PRIVATE cuda/declarations.c)

# A stand-in for an OpenCL driver, over a real one.
add_library(amdocl64 SHARED opencl/standin.c)
target_link_libraries(amdocl64 PRIVATE anygpu_base)
target_include_directories(amdocl64 SYSTEM PRIVATE "${ANYGPU_OPENCL_HEADERS}")
set_target_properties(amdocl64 PROPERTIES C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/amd")
add_dependencies(test-host amdocl64 standin)

# What needs the emulated card. scripts/on-amd builds the card itself; here it is only for the linters.
file(GLOB sources CONFIGURE_DEPENDS amd/*.c)
add_executable(test-amd ${sources})
anygpu_embed(test-amd amd_kernels "${CMAKE_CURRENT_SOURCE_DIR}/amd/kernels" floats.cl integers.cl memory.cl results.h)
target_link_libraries(test-amd PRIVATE test_support)
add_dependencies(test-amd amdocl64)
if(ANYGPU_WERROR AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS amd-card/*.c)
    add_library(amd_card OBJECT ${sources})
    target_include_directories(amd_card PRIVATE amd-card amd-card/driver)
    target_link_libraries(amd_card PRIVATE anygpu_base)
    target_compile_options(amd_card PRIVATE -O0)
endif()

# It replaces malloc, as a sanitizer does.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
    add_executable(test-faults faults/heap.c faults/life.c)
    target_link_libraries(test-faults PRIVATE test_support standin)
    target_link_options(test-faults PRIVATE LINKER:--disable-new-dtags)
    set_target_properties(test-faults PROPERTIES C_VISIBILITY_PRESET default ENABLE_EXPORTS ON)
    add_dependencies(test-faults amdocl64)
endif()

# The conformance suite without Criterion, for TSan. Other builds only compile the runner.
add_library(plain_runner OBJECT plain/runner.c)
target_include_directories(plain_runner BEFORE PUBLIC plain)
target_link_libraries(plain_runner PUBLIC anygpu_base)
if(CMAKE_C_FLAGS MATCHES "-fsanitize=thread")
    file(GLOB sources CONFIGURE_DEPENDS conformance/*.c support/*.c)
    list(FILTER sources EXCLUDE REGEX support/summary.c)
    add_executable(test-plain ${sources} ../src/cli/json.c)
    anygpu_embed(test-plain test_kernels "${CMAKE_CURRENT_SOURCE_DIR}/kernels" ${kernels})
    add_dependencies(test-plain test_support frees-at-exit) # for the programs that the tests run
    target_include_directories(test-plain PRIVATE .)
    target_link_libraries(test-plain PRIVATE plain_runner anygpu anygpu_cuda_loader m)
    target_compile_options(test-plain PRIVATE -Wno-pedantic -Wno-format-zero-length) # for macros with no message

    # Gathered launches, on the stand-in. TSan mustn't take its atomics for the library's own ordering.
    target_compile_options(standin PRIVATE -fno-sanitize=thread)
    file(GLOB sources CONFIGURE_DEPENDS support/*.c)
    list(FILTER sources EXCLUDE REGEX support/summary.c)
    add_executable(test-plain-gathering ${sources} ${gathering_tests} cuda/opening.c)
    anygpu_embed(test-plain-gathering test_kernels "${CMAKE_CURRENT_SOURCE_DIR}/kernels" ${kernels})
    target_include_directories(test-plain-gathering PRIVATE .)
    target_compile_definitions(test-plain-gathering PRIVATE ON_STANDIN)
    target_link_libraries(test-plain-gathering PRIVATE plain_runner anygpu anygpu_cuda_loader standin m)
    target_link_options(test-plain-gathering PRIVATE LINKER:--disable-new-dtags)
    target_compile_options(test-plain-gathering PRIVATE -Wno-pedantic -Wno-format-zero-length)
endif()

# tests/embedding builds these against an installed tree. Here they are only compiled.
add_library(embedding_sources OBJECT embedding/backends.c embedding/plugin.c embedding/headers/app.cpp)
set_target_properties(embedding_sources PROPERTIES CXX_STANDARD 17)
target_link_libraries(embedding_sources PRIVATE anygpu)

# scripts/fuzz links these with libFuzzer. Otherwise they are only compiled.
add_library(fuzz_targets OBJECT fuzz/bundle.c fuzz/json.c fuzz/lang.c fuzz/npy.c)
target_link_libraries(fuzz_targets PRIVATE anygpu_base)
if(ANYGPU_FUZZ)
    add_executable(fuzz-bundle fuzz/bundle.c)
    target_link_libraries(fuzz-bundle PRIVATE anygpu anygpu_base -fsanitize=fuzzer)
    add_dependencies(fuzz-bundle anygpu_cli particles) # which write its seeds
    add_executable(fuzz-lang fuzz/lang.c)
    add_executable(fuzz-npy fuzz/npy.c ../src/cli/npy.c)
    add_executable(fuzz-json fuzz/json.c ../src/cli/json.c)
    foreach(target fuzz-json fuzz-lang fuzz-npy)
        target_link_libraries(${target} PRIVATE anygpu_lang -fsanitize=fuzzer)
    endforeach()
endif()

include(lanes.cmake)
