# clang instruments the sources that matter to each MODE. The rest come from the ordinary build.

set(memory_checks -fsanitize=address,undefined -fno-sanitize-recover=all
  -fsanitize-address-use-after-return=never)
if(MODE STREQUAL "asan")
  set(checks -O0 ${memory_checks})
  # Only the tests of the binary reach these.
  list(FILTER sources EXCLUDE REGEX "^cmd/(capture|cli|commands|report/html)/")
  set(test_sources "")
elseif(MODE STREQUAL "tsan")
  set(checks -O0 -fsanitize=thread)
  list(FILTER sources INCLUDE REGEX "^kernels/(cpu/|ops/[^/]*$|ops/(scatter|matmul)/cpu.cpp)")
  list(FILTER test_sources INCLUDE REGEX "^tests/(support/|unit/cpu/(thread_pool|atomics)_test)")
else()
  set(checks -O1 ${memory_checks} -fsanitize=fuzzer)
  list(FILTER sources INCLUDE REGEX
    "^(cmd/(text|config|results|judge|report)|kernels/(tensor|own|ops|interpreter))/")
  list(FILTER sources EXCLUDE REGEX "cpu.cpp$")
  set(test_sources "")
endif()
add_compile_options(-gline-tables-only -w ${checks})
add_link_options(${checks})

if(MODE STREQUAL "asan")
  # These go through every element, and are the few that repay optimising.
  set(hot ${sources})
  list(FILTER hot INCLUDE REGEX "^(kernels/(tensor|plan|ops)|cmd/judge)/")
  list(FILTER hot EXCLUDE REGEX "/cpu[^/]*$")
  list(REMOVE_ITEM sources ${hot})
  add_objects(hot .make/kernels.hpp ${hot})
  target_compile_options(hot PRIVATE -O1)
endif()
add_objects(instrumented .make/core.hpp ${sources} ${test_sources})

function(add_instrumented name)
  add_executable(${name} ${ARGN} ${objects})
  get_target_property(libraries ${name} LINK_LIBRARIES)
  set_target_properties(${name} PROPERTIES
    LINK_LIBRARIES "${PROJECT_BINARY_DIR}/../libuninstrumented.a;${libraries}")
endfunction()

if(MODE STREQUAL "asan")
  add_instrumented(unit-tests)
  get_target_property(libraries unit-tests LINK_LIBRARIES)
  # Whole, since nothing refers to a test.
  set_target_properties(unit-tests PROPERTIES LINK_LIBRARIES
    "-Wl,--whole-archive;${PROJECT_BINARY_DIR}/../libuninstrumented-tests.a;-Wl,--no-whole-archive;${libraries}")
elseif(MODE STREQUAL "tsan")
  add_instrumented(thread-tests)
else()
  add_link_options(-Wl,-z,start-stop-gc)
  foreach(source IN LISTS fuzz_sources)
    cmake_path(GET source STEM name)
    add_instrumented(${name}-fuzzer ${source})
  endforeach()
endif()
