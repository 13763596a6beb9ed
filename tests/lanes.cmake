# The lanes that scripts/test runs. docs/testing.md says what each covers, and how to add one.

# lane(NAME [SLOW] [AFTER LANE] SECONDS N COMMAND WORD...)
#   SLOW     leaves it to scripts/test --all
#   AFTER    waits for a lane that builds the same kernels, so that they are in PoCL's cache
#   SECONDS  is roughly its CPU time. Long lanes start first, so that no core idles at the end.
function(lane name)
    cmake_parse_arguments(PARSE_ARGV 1 lane SLOW "AFTER;SECONDS" COMMAND)
    add_test(NAME ${name} COMMAND "${scripts}/lane" "${build}/lanes" ${name} ${lane_COMMAND})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 3600 COST ${lane_SECONDS} DEPENDS "${lane_AFTER}")
    if(lane_SLOW)
        set_tests_properties(${name} PROPERTIES LABELS slow)
    endif()
endfunction()

set(scripts "${PROJECT_SOURCE_DIR}/scripts")
set(tests "${PROJECT_SOURCE_DIR}/tests")
set(build "${PROJECT_BINARY_DIR}")
set(bin "${PROJECT_BINARY_DIR}/bin")

lane(conformance SECONDS 250 COMMAND "${tests}/each-device" "${bin}")
lane(mpi SECONDS 3 COMMAND "${tests}/with-library" "${bin}" mpi)
lane(cublas SECONDS 1 COMMAND "${tests}/with-library" "${bin}" cublas)
lane(clblast SLOW SECONDS 15 COMMAND "${tests}/with-library" "${bin}" clblast)
lane(host SECONDS 90 COMMAND "${bin}/test-host")
lane(beside-a-gpu SLOW AFTER host SECONDS 15
     COMMAND "${tests}/beside-a-gpu" "${bin}/test-host" --filter "@(discovery|machine)/*")
lane(cuda-plugin SECONDS 5 COMMAND "${bin}/test-cuda")
lane(gfx906 SLOW SECONDS 350 COMMAND "${tests}/under-rocm" "${build}" gfx906)
lane(gfx1100 SLOW SECONDS 70 COMMAND "${tests}/under-rocm" "${build}" gfx1100 --lanes)
lane(intel SLOW SECONDS 40 COMMAND "${tests}/under-intel" "${build}"
     --filter "@(language/the_library_in_opencl_c|language/warps*|sorts/wide*|folds/an_inclusive*|images/*|image_copies/*)")
lane(pocl7 SLOW SECONDS 50 COMMAND "${tests}/under-pocl7" "${build}")
lane(oclgrind SLOW SECONDS 150 COMMAND "${tests}/under-oclgrind" "${build}")
if(TARGET test-faults)
    lane(faults SLOW SECONDS 50 COMMAND "${bin}/test-faults")
endif()
lane(embedding SLOW SECONDS 60 COMMAND "${tests}/embedding/run" "${build}")
lane(python SECONDS 60 COMMAND "${tests}/python/run" "${build}")
lane(python-wheel SLOW AFTER python SECONDS 40 COMMAND "${tests}/python/from-git")
lane(manylinux SLOW SECONDS 90 COMMAND "${tests}/python/portable")

lane(scripts SLOW SECONDS 10 COMMAND "${tests}/scripts/run")
lane(report SLOW AFTER conformance SECONDS 30 COMMAND "${tests}/scripts/report")
lane(abi SLOW SECONDS 15 COMMAND "${scripts}/abi")
lane(asan SLOW AFTER conformance SECONDS 180 COMMAND "${scripts}/sanitize" address)
lane(tsan SLOW AFTER conformance SECONDS 150 COMMAND "${scripts}/sanitize" thread)
if(ANYGPU_WERROR AND ANYGPU_PYTHON AND CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
    set(lint_options --no-gcc) # This build is the one that it would make.
endif()
lane(lint SLOW SECONDS 200 COMMAND "${scripts}/lint" ${lint_options})
