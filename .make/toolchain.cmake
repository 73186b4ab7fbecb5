# The flags and libraries of every target.

# Contraction would make results depend on the compiler and the processor.
# g++ 12 sees overlapping copies in plain uses of std::string, hence -Wno-restrict.
set(project_flags -std=c++20 -DSPV_ENABLE_UTILITY_CODE -pthread -ffp-contract=off
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-restrict)
# Each of Highway's targets is one more build of the CPU's kernels. Processors with SVE have NEON too,
# and SSSE3 without SSE4 is for those of before 2010.
add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
if(WERROR)
  list(APPEND project_flags -Werror)
endif()
# Ahead of the user's flags, so that those win.
list(JOIN project_flags " " joined_flags)
string(PREPEND CMAKE_CXX_FLAGS "${joined_flags} ")
include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # The first warns of any local type in a unity file. ccache needs the second.
  add_compile_options(-Wno-subobject-linkage -fpch-preprocess)
  # No file needs a gigabyte, so collecting garbage only costs time.
  add_compile_options(--param=ggc-min-heapsize=1000000)
else()
  list(APPEND CMAKE_CXX_COMPILE_OPTIONS_CREATE_PCH -fpch-codegen -Xclang -fno-pch-timestamp)
  # A few precompiled functions that nothing uses call what libstdc++ does not export.
  add_compile_options(-ffunction-sections -Wno-unknown-warning-option -Wno-deprecated-declarations)
  add_link_options(-Wl,--gc-sections)
endif()

# ccache fails where it cannot write, as in a container without a home folder.
execute_process(COMMAND ccache ${CMAKE_CXX_COMPILER} -c -xc++ /dev/null -o CMakeFiles/empty.o
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR} RESULT_VARIABLE ccache_failed OUTPUT_QUIET ERROR_QUIET)
if(NOT ccache_failed)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ccache)
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold HAS_MOLD)
if(HAS_MOLD)
  string(PREPEND CMAKE_EXE_LINKER_FLAGS "-fuse-ld=mold ")
endif()

include(.make/shader_tools.cmake)
link_libraries(${shader_libraries} benchmark cpuinfo hwy fmt muparser ${CMAKE_DL_LIBS})
