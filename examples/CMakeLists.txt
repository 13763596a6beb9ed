add_executable(first first.c)
add_executable(particles particles.c)
add_executable(nbody nbody/nbody.c)
add_executable(raytrace raytrace/raytrace.c raytrace/png.c)
add_executable(ragged ragged/ragged.c)
add_executable(fountain fountain/fountain.c)

# The kernel files are compiled in, so that each example is one binary.
anygpu_embed(nbody kernel_files "${CMAKE_CURRENT_SOURCE_DIR}/nbody" nbody.cl)
anygpu_embed(raytrace kernel_files "${CMAKE_CURRENT_SOURCE_DIR}/raytrace" raytrace.cl)
anygpu_embed(ragged kernel_files "${CMAKE_CURRENT_SOURCE_DIR}/ragged" ragged.cl row.h)
anygpu_embed(fountain kernel_files "${CMAKE_CURRENT_SOURCE_DIR}/fountain" fountain.cu state.h)

foreach(example first particles nbody raytrace ragged fountain)
    target_include_directories(${example} PRIVATE . ../src)
    target_link_libraries(${example} PRIVATE anygpu m)
endforeach()
