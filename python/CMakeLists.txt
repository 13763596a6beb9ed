# The wheel: the extension, with the library, the plugins and the command beside it.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

add_library(anygpu_python MODULE extension/dlpack.c extension/launch.c extension/loop.c extension/module.c)
target_include_directories(anygpu_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_link_libraries(anygpu_python PRIVATE anygpu)
# RPATH, unlike RUNPATH, wins over another anygpu on LD_LIBRARY_PATH.
target_link_options(anygpu_python PRIVATE LINKER:--disable-new-dtags)
set_target_properties(anygpu_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so INSTALL_RPATH "$ORIGIN/lib")

if(SKBUILD)
    set_target_properties(anygpu PROPERTIES VERSION ${PROJECT_VERSION_MAJOR}) # A wheel holds no links.
    install(TARGETS anygpu_python DESTINATION .)
    install(DIRECTORY ../kernels/arrays/ DESTINATION kernels)
    install(TARGETS anygpu anygpu_cli LIBRARY NAMELINK_SKIP)
    install(TARGETS anygpu-cuda anygpu-opencl anygpu-probe DESTINATION lib/anygpu)
else()
    # The same package in the build folder, for tests that needn't wait for pip to compile it all again.
    set(package "${CMAKE_CURRENT_BINARY_DIR}/anygpu")
    set_target_properties(anygpu_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
    add_custom_target(anygpu_python_package ALL
        COMMAND "${CMAKE_COMMAND}" -E copy_directory "${CMAKE_CURRENT_SOURCE_DIR}/anygpu" "${package}"
        COMMAND "${CMAKE_COMMAND}" -E copy_directory "${PROJECT_SOURCE_DIR}/kernels/arrays" "${package}/kernels"
        COMMAND "${CMAKE_COMMAND}" -E create_symlink ../../bin "${package}/bin"
        COMMAND "${CMAKE_COMMAND}" -E create_symlink ../../lib "${package}/lib"
        VERBATIM)
endif()
