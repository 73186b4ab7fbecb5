# Finding sources, grouping them into unity files, and embedding text.

# The files that match the patterns at any depth. A new or deleted one is noticed by the next build.
function(find_sources result)
  file(GLOB_RECURSE files RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# The most bytes of source in one unity file, which bounds the rebuild after an edit.
set(unity_bytes 30000)
if(JOIN STREQUAL "folders" OR NOT MODE STREQUAL "release")
  set(unity_bytes 1000000)
endif()

# The unity file of each source. Those that have an entry point get none. Nor, if they are compiled,
# do those that include themselves for each vector target, and the CPU's kernels, so that how they
# are optimised does not depend on their neighbours.
function(group_sources)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} is_entry REGEX "LLVMFuzzerTestOneInput|^int main")
    file(STRINGS ${source} has_targets REGEX "HWY_TARGET_INCLUDE")
    if(is_entry OR NOT JOIN OR
       (NOT MODE STREQUAL "tidy" AND (has_targets OR source MATCHES "^kernels/(cpu/|ops/.*/cpu)")))
      continue()
    endif()
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} folder)
    file(SIZE ${PROJECT_SOURCE_DIR}/${source} bytes)
    math(EXPR part "(0${bytes_of_${folder}} + ${bytes} / 2) / ${unity_bytes}")
    math(EXPR bytes_of_${folder} "0${bytes_of_${folder}} + ${bytes}")
    # By this name clang's analyser knows to look into the included sources.
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource_${folder}_${part})
  endforeach()
endfunction()

function(add_unity_library target)
  group_sources(${ARGN})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# add_objects(TARGET PRECOMPILED_HEADER SOURCE...) compiles them, and appends to `objects`.
function(add_objects target header)
  add_unity_library(${target} ${ARGN})
  if(NOT JOIN)
    # Without the project's own headers, so that a missing include shows.
    set(header .make/common.hpp)
  endif()
  target_precompile_headers(${target} PRIVATE "<${header}>")
  set(objects ${objects} $<TARGET_OBJECTS:${target}>)

  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # clang can compile the header's inline functions once, and leave them out of every other object.
    set(pch ${PROJECT_BINARY_DIR}/CMakeFiles/${target}.dir/cmake_pch.hxx.pch)
    separate_arguments(flags UNIX_COMMAND ${CMAKE_CXX_FLAGS})
    add_custom_command(OUTPUT ${target}-pch.o DEPENDS ${target} ${pch} COMMAND_EXPAND_LISTS VERBATIM
      COMMAND ${CMAKE_CXX_COMPILER} ${flags} $<TARGET_PROPERTY:${target},COMPILE_OPTIONS> -w
              -c ${pch} -o ${target}-pch.o)
    list(APPEND objects ${PROJECT_BINARY_DIR}/${target}-pch.o)
  endif()
  set(objects ${objects} PARENT_SCOPE)
endfunction()

# add_part(FOLDER PRECOMPILED_HEADER PLUMBING) compiles the `sources` in FOLDER. Those in the
# subfolders that match PLUMBING have no hot loops, so by default g++ optimises them less.
function(add_part folder header plumbing)
  list(FILTER sources INCLUDE REGEX "^${folder}/")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_FLAGS MATCHES " -O2$")
    set(light ${sources})
    list(FILTER light INCLUDE REGEX "^${folder}/(${plumbing})/")
    list(REMOVE_ITEM sources ${light})
  endif()
  add_objects(${folder} ${header} ${sources})
  if(light)
    add_unity_library(${folder}-plumbing ${light})
    target_compile_options(${folder}-plumbing PRIVATE -O1)
    target_precompile_headers(${folder}-plumbing REUSE_FROM ${folder})
    list(APPEND objects $<TARGET_OBJECTS:${folder}-plumbing>)
  endif()
  set(objects ${objects} PARENT_SCOPE)
endfunction()

# embed(FUNCTION HEADER FOLDER PATTERN...) defines FUNCTION, which HEADER declares, to return the
# text of each matching file by its path below FOLDER, and that of the files `also_embedded`.
function(embed function header folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  find_sources(files ${ARGN})
  list(APPEND files ${also_embedded})
  set(source ${PROJECT_BINARY_DIR}/generated/${function}.cpp)
  add_custom_command(OUTPUT ${source} DEPENDS .make/embed.sh ${files} VERBATIM
    COMMAND sh .make/embed.sh ${header} ${function} ${folder} ${files} > ${source}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(embedded ${embedded} ${source} PARENT_SCOPE)
endfunction()
