# clang-tidy on each unity file. This tree compiles nothing but the precompiled header.

find_sources(headers kernels/*.hpp cmd/*.hpp tests/*.hpp .make/*.hpp)
set(all_sources ${sources} ${test_sources} ${fuzz_sources} ${client_sources})
add_objects(joined .make/core.hpp ${all_sources})
set(flags ${project_flags} ${include_flags} -I${PROJECT_SOURCE_DIR} -iquote${PROJECT_SOURCE_DIR}/kernels/vulkan
  # Every vector target has the same source.
  -DHWY_COMPILE_ONLY_STATIC)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND flags -march=haswell -maes)
endif()

add_custom_command(OUTPUT core.pch DEPENDS ${headers} VERBATIM
  COMMAND ${CMAKE_CXX_COMPILER} ${flags} -w -fpch-instantiate-templates
          -x c++-header ${PROJECT_SOURCE_DIR}/.make/core.hpp -o core.pch)

foreach(source IN LISTS all_sources)
  get_source_file_property(unit ${source} UNITY_GROUP)
  if(unit)
    set(file_of_${unit} CMakeFiles/joined.dir/Unity/unity_${unit}_cxx.cxx)
  else()
    string(MAKE_C_IDENTIFIER ${source} unit)
    set(file_of_${unit} ${PROJECT_SOURCE_DIR}/${source})
  endif()
  list(APPEND sources_of_${unit} ${source})
  list(APPEND units ${unit})
endforeach()
list(REMOVE_DUPLICATES units)

foreach(unit IN LISTS units)
  # The analyser would spend its time in doctest's macros.
  set(checks "")
  if(sources_of_${unit} MATCHES "^tests/")
    set(checks -clang-analyzer-*)
  endif()
  add_custom_command(OUTPUT ${unit}.stamp COMMENT "tidy ${unit}" VERBATIM
    DEPENDS ${sources_of_${unit}} .clang-tidy ${PROJECT_BINARY_DIR}/core.pch
    COMMAND ${CLANG_TIDY} --quiet --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy --checks=${checks}
            ${file_of_${unit}} -- ${flags} -include-pch core.pch
    COMMAND ${CMAKE_COMMAND} -E touch ${unit}.stamp)
endforeach()
list(TRANSFORM units APPEND .stamp)
add_custom_target(tidy DEPENDS ${units})
