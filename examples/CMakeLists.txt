add_executable(first first.c)
add_executable(nbody nbody/nbody.c)
add_executable(raytrace raytrace/raytrace.c raytrace/png.c)

# The kernel files are compiled in, so that each example is one binary.
anygpu_embed(nbody kernel_files "${CMAKE_CURRENT_SOURCE_DIR}/nbody" nbody.cl)
anygpu_embed(raytrace kernel_files "${CMAKE_CURRENT_SOURCE_DIR}/raytrace" raytrace.cl)

foreach(example first nbody raytrace)
    target_include_directories(${example} PRIVATE .)
    target_link_libraries(${example} PRIVATE anygpu m)
endforeach()
