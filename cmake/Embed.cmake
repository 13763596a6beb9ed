# anygpu_embed(TARGET SYMBOL ROOT FILES...) compiles the files into TARGET as a table named SYMBOL,
# under their paths relative to ROOT. src/base/embedded.h declares the table's type.
# Run as a script, this file writes that table.

if(CMAKE_SCRIPT_MODE_FILE)
    string(REPLACE "|" ";" files "${FILES}")
    set(table "")
    foreach(name IN LISTS files)
        file(READ "${ROOT}/${name}" bytes HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
        string(APPEND table "    {\"${name}\", (const unsigned char[]){${bytes}0}},\n")
    endforeach()
    file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n\nconst EmbeddedFile ${SYMBOL}[] = {\n${table}    {0, 0},\n};\n")
    return()
endif()

set(ANYGPU_EMBED_SCRIPT "${CMAKE_CURRENT_LIST_FILE}")

function(anygpu_embed target symbol root)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}_${symbol}.c")
    list(TRANSFORM ARGN PREPEND "${root}/" OUTPUT_VARIABLE paths)
    string(REPLACE ";" "|" files "${ARGN}")
    add_custom_command(
        OUTPUT "${output}"
        COMMAND "${CMAKE_COMMAND}" "-DROOT=${root}" "-DFILES=${files}" "-DSYMBOL=${symbol}"
                "-DOUTPUT=${output}" -P "${ANYGPU_EMBED_SCRIPT}"
        DEPENDS ${paths} "${ANYGPU_EMBED_SCRIPT}"
        VERBATIM)
    target_sources(${target} PRIVATE "${output}")
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
endfunction()
