# Compiles kernels into an application. docs/embedding.md describes the two functions:
#
#   anygpu_embed_kernels(TARGET NAME FILE [INCLUDES folder...] [HEADERS name...])
#   anygpu_embed_bundle(TARGET NAME [FILE] [TARGETS target...] [NO_SOURCE] [INCLUDES folder...]
#                       [DEFINES N=V...] [INSTANCES name...] [MATH mode] [GROUPS X,Y,Z...]
#                       [ALGORITHMS calls.agb...])
#
# Each gives TARGET a header NAME.h that declares NAME. anygpuWriteSource.cmake writes its definition.
cmake_policy(VERSION 3.16...3.25)
set_property(GLOBAL PROPERTY ANYGPU_WRITE_SOURCE "${CMAKE_CURRENT_LIST_DIR}/anygpuWriteSource.cmake")

function(_anygpu_make_absolute list)
    set(paths "")
    foreach(path IN LISTS ${list})
        get_filename_component(path "${path}" ABSOLUTE)
        list(APPEND paths "${path}")
    endforeach()
    set(${list} "${paths}" PARENT_SCOPE)
endfunction()

# Writes the header, and adds the source. Sets `stem`, `source` and `script` for the caller.
function(_anygpu_declare target name declaration)
    if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
        message(FATAL_ERROR "anygpu: '${name}' is to name a variable, and is no C identifier.")
    endif()
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels")
    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    get_property(script GLOBAL PROPERTY ANYGPU_WRITE_SOURCE)
    set(source "${folder}/${name}.cpp")
    if("C" IN_LIST languages)
        set(source "${folder}/${name}.c")
    endif()
    file(MAKE_DIRECTORY "${folder}")
    file(GENERATE OUTPUT "${folder}/${name}.h" CONTENT "/* Written by anygpu's CMake package. */
#pragma once
#include <anygpu/anygpu.h>
#ifdef __cplusplus
extern \"C\" ${declaration};
#else
extern ${declaration};
#endif
")
    target_sources(${target} PRIVATE "${source}")
    target_include_directories(${target} PRIVATE "${folder}")
    set(stem "${folder}/${name}" PARENT_SCOPE)
    set(source "${source}" PARENT_SCOPE)
    set(script "${script}" PARENT_SCOPE)
endfunction()

# Sets `tracking` to the options that rerun a command when a file in `stem`.d changes. An older CMake
# can't read that file for every generator, and so reruns the command at each build.
function(_anygpu_track stem)
    set(tracking DEPFILE "${stem}.d" PARENT_SCOPE)
    if(CMAKE_VERSION VERSION_LESS 3.20)
        add_custom_command(OUTPUT "${stem}.always" COMMAND "${CMAKE_COMMAND}" -E true COMMENT "")
        set_source_files_properties("${stem}.always" PROPERTIES SYMBOLIC ON)
        set(tracking DEPENDS "${stem}.always" PARENT_SCOPE)
    endif()
endfunction()

function(anygpu_embed_kernels target name file)
    cmake_parse_arguments(PARSE_ARGV 3 given "" "" "INCLUDES;HEADERS")
    if(given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "anygpu_embed_kernels takes one file, and doesn't know: ${given_UNPARSED_ARGUMENTS}")
    endif()
    _anygpu_make_absolute(file)
    _anygpu_make_absolute(given_INCLUDES)
    _anygpu_declare(${target} ${name} "const ag_header ${name}[]")
    _anygpu_track("${stem}")
    add_custom_command(
        OUTPUT "${source}"
        COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DKERNELS=${file}" "-DINCLUDES=${given_INCLUDES}"
                "-DHEADERS=${given_HEADERS}" "-DOUTPUT=${source}" "-DDEPFILE=${stem}.d" -P "${script}"
        DEPENDS "${file}" "${script}"
        ${tracking}
        VERBATIM)
endfunction()

function(anygpu_embed_bundle target name)
    cmake_parse_arguments(PARSE_ARGV 2 given NO_SOURCE MATH "TARGETS;INCLUDES;DEFINES;INSTANCES;GROUPS;ALGORITHMS")
    set(file "${given_UNPARSED_ARGUMENTS}")
    list(LENGTH file count)
    if(count GREATER 1 OR NOT (file OR given_ALGORITHMS))
        message(FATAL_ERROR "anygpu_embed_bundle takes one file, or ALGORITHMS, or both; it has '${file}'.")
    endif()
    foreach(paths file given_INCLUDES given_ALGORITHMS)
        _anygpu_make_absolute(${paths})
    endforeach()
    set(options "")
    foreach(pair TARGETS:--target= INCLUDES:-I DEFINES:-D INSTANCES:--instance= MATH:--math= GROUPS:--group=
                 ALGORITHMS:--algorithms=)
        string(REGEX MATCH "(.*):(.*)" pair "${pair}")
        foreach(value IN LISTS given_${CMAKE_MATCH_1})
            list(APPEND options "${CMAKE_MATCH_2}${value}")
        endforeach()
    endforeach()
    if(given_NO_SOURCE)
        list(APPEND options --no-source)
    endif()
    _anygpu_declare(${target} ${name} "const ag_bundle_desc ${name}")
    _anygpu_track("${stem}")
    add_custom_command(
        OUTPUT "${stem}.agb"
        COMMAND $<TARGET_FILE:anygpu::command> build ${file} ${options} --depfile "${stem}.d" --out "${stem}.agb"
        DEPENDS ${file} ${given_ALGORITHMS} $<TARGET_FILE:anygpu::command> $<TARGET_FILE:anygpu::anygpu>
        ${tracking}
        VERBATIM)
    add_custom_command(
        OUTPUT "${source}"
        COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DBUNDLE=${stem}.agb" "-DOUTPUT=${source}" -P "${script}"
        DEPENDS "${stem}.agb" "${script}"
        VERBATIM)
endfunction()
