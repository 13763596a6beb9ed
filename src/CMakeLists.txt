add_compile_options(-Wconversion -Wno-sign-conversion)

if(NOT ANYGPU_FUZZ) # Clang's sanitizers leave their symbols to the executable.
    set(no_undefined LINKER:-z,defs)
endif()

function(sources_of variable folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.c")
    set(${variable} ${sources} PARENT_SCOPE)
endfunction()

sources_of(base_sources base)
add_library(anygpu_base STATIC ${base_sources})
target_include_directories(anygpu_base PUBLIC . ../include)
target_compile_definitions(anygpu_base PUBLIC _GNU_SOURCE)
target_link_libraries(anygpu_base PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# Text in, text out. The tests link these objects too.
sources_of(type_sources types)
sources_of(lang_sources lang)
add_library(anygpu_lang OBJECT ${type_sources} ${lang_sources})
target_link_libraries(anygpu_lang PUBLIC anygpu_base)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/kernels" "${PROJECT_SOURCE_DIR}/kernels/*")
list(FILTER kernels EXCLUDE REGEX "^(algorithms|arrays|bench|doctor)/")
anygpu_embed(anygpu_lang embedded_kernels "${PROJECT_SOURCE_DIR}/kernels" ${kernels})

sources_of(core_sources core)
sources_of(algorithm_sources algorithms)
sources_of(bundler_sources bundler)
add_library(anygpu_core OBJECT ${core_sources} ${algorithm_sources} ${bundler_sources})
target_link_libraries(anygpu_core PUBLIC anygpu_base)
set(folder "${PROJECT_SOURCE_DIR}/kernels/algorithms")
file(GLOB kernels CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.cl")
anygpu_embed(anygpu_core algorithm_kernels "${folder}" ${kernels})
set(objects $<TARGET_OBJECTS:anygpu_core> $<TARGET_OBJECTS:anygpu_lang>)

add_library(anygpu SHARED ${objects})
add_library(anygpu::anygpu ALIAS anygpu)
target_link_libraries(anygpu PRIVATE $<BUILD_INTERFACE:anygpu_base>)
target_link_options(anygpu PRIVATE ${no_undefined} LINKER:-z,nodelete)
set_target_properties(anygpu PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# One object whose inner names are local, so that they can't clash with the application's.
add_custom_command(
    OUTPUT anygpu.o
    COMMAND "${CMAKE_C_COMPILER}" -r -nostdlib -o anygpu.o ${objects} $<TARGET_FILE:anygpu_base>
    COMMAND "${CMAKE_OBJCOPY}" --localize-hidden anygpu.o
    DEPENDS ${objects} anygpu_core anygpu_lang anygpu_base
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(anygpu_static STATIC anygpu.o)
add_library(anygpu::static ALIAS anygpu_static)
add_dependencies(anygpu_static anygpu)
set_target_properties(anygpu_static PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME anygpu EXPORT_NAME static
                      ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
if(NOT ANYGPU_STATIC)
    set_target_properties(anygpu_static PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_link_libraries(anygpu_static INTERFACE ${CMAKE_DL_LIBS} pthread)
# It finds its plugins through the application's run path.
target_link_options(anygpu_static INTERFACE "LINKER:-rpath,$<TARGET_FILE_DIR:anygpu::anygpu>")

foreach(target anygpu anygpu_static)
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                                   "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()

# The code that loads each driver. The benchmarks' bare baselines use it too.
add_library(anygpu_cuda_loader STATIC cuda/libraries.c cuda/nvrtc.c)
add_library(anygpu_opencl_loader STATIC opencl/discovery.c opencl/loader.c opencl/registry.c)
target_include_directories(anygpu_opencl_loader SYSTEM PUBLIC "${ANYGPU_OPENCL_HEADERS}")

foreach(backend cuda opencl)
    target_link_libraries(anygpu_${backend}_loader PUBLIC anygpu_base)
    add_library(anygpu-${backend} MODULE ${backend}/plugin.c ${backend}/device.c ${backend}/native.c ${backend}/program.c)
    target_link_libraries(anygpu-${backend} PRIVATE anygpu_${backend}_loader)
    target_link_options(anygpu-${backend} PRIVATE ${no_undefined})
    set_target_properties(anygpu-${backend} PROPERTIES
        PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/anygpu")
    add_dependencies(anygpu anygpu-${backend})
endforeach()

target_sources(anygpu-cuda PRIVATE cuda/binary.c cuda/compile.c cuda/cooperative.c cuda/graph.c cuda/host.c cuda/image.c cuda/ptx.c)
target_sources(anygpu-opencl PRIVATE opencl/amd_references.c opencl/amd_target.c opencl/comgr.c opencl/host.c
               opencl/image.c opencl/memory.c opencl/occupancy.c opencl/sub_groups.c opencl/window.c)

sources_of(cli_sources cli)
add_executable(anygpu_cli ${cli_sources})
anygpu_embed(anygpu_cli bench_kernels "${PROJECT_SOURCE_DIR}/kernels/bench" rates.cl applications.cl)
anygpu_embed(anygpu_cli page_files "${CMAKE_CURRENT_SOURCE_DIR}/cli/bench" page.css)
target_link_libraries(anygpu_cli PRIVATE anygpu anygpu_base m)
add_executable(anygpu::command ALIAS anygpu_cli)
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(anygpu_cli PROPERTIES OUTPUT_NAME anygpu EXPORT_NAME command INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

# What the doctor runs in its child processes. It lies beside the plugins.
add_executable(anygpu-probe probe/main.c)
anygpu_embed(anygpu-probe doctor_kernels "${PROJECT_SOURCE_DIR}/kernels/doctor" trial.cl)
target_link_libraries(anygpu-probe PRIVATE anygpu anygpu_base)
set_target_properties(anygpu-probe PROPERTIES INSTALL_RPATH "$ORIGIN/.."
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/anygpu")
add_dependencies(anygpu_cli anygpu-probe)
# ag_doctor needs it even in a project that adds this one with EXCLUDE_FROM_ALL.
set_target_properties(anygpu-probe PROPERTIES EXCLUDE_FROM_ALL OFF)
