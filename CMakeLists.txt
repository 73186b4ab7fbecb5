# The Makefile drives this, with one build tree for each MODE.
cmake_minimum_required(VERSION 3.22)
project(vkdrift VERSION 0.1.0 LANGUAGES CXX)

set(MODE release CACHE STRING "release, tidy, asan, tsan or fuzz")
set(JOIN yes CACHE STRING "Compile in unity files: yes, no, or folders for one each")
option(WERROR "Treat warnings as errors" OFF)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(.make/sources.cmake)
include(.make/toolchain.cmake)

find_sources(sources kernels/*.cpp cmd/*.cpp)
find_sources(test_sources tests/support/*.cpp tests/unit/*.cpp tests/e2e/*.cpp)
find_sources(fuzz_sources tests/fuzz/*.cpp)
find_sources(client_sources tests/clients/*.cpp)

if(MODE STREQUAL "tidy")
  include(.make/tidy.cmake)
  return()
endif()

# The replayer is embedded as text, and built by whoever gets a bundle.
list(FILTER sources EXCLUDE REGEX "^cmd/(main.cpp|diagnose/replayer/|capture/layer/)")

if(NOT MODE STREQUAL "release")
  include(.make/sanitizers.cmake)
  return()
endif()

embed(shader_sources kernels/shader/compiler.hpp shaders *.comp *.glsl)
embed(embedded_suite cmd/config/embedded.hpp configs/default *.json)
embed(embedded_starters cmd/config/embedded.hpp cmd/config/starters *.in)
embed(page_assets cmd/report/files.hpp cmd/report/html/assets page.*)
set(also_embedded kernels/vulkan/device_setup.hpp ${PROJECT_BINARY_DIR}/registry/vulkan_registry.hpp)
embed(replayer_files cmd/diagnose/bundle.hpp cmd/diagnose/replayer *)

add_custom_target(version BYPRODUCTS generated/version.cpp VERBATIM
  COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION} -DSOURCE=${PROJECT_SOURCE_DIR}
          -P ${PROJECT_SOURCE_DIR}/.make/version.cmake)

# Of an inline function's copies the linker keeps the first, so the kernels lead and the tests are last.
add_part(kernels .make/kernels.hpp "interpreter/decode|own|platform|shader|vulkan")
add_part(cmd .make/core.hpp "capture|cli|commands|config|diagnose|inspect|report")

add_library(generated OBJECT ${embedded} ${PROJECT_BINARY_DIR}/generated/version.cpp)
set_target_properties(generated PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(${PROJECT_BINARY_DIR}/generated/version.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
list(APPEND objects $<TARGET_OBJECTS:generated>)

add_library(main OBJECT cmd/main.cpp)
add_executable(vkdrift ${objects} $<TARGET_OBJECTS:main>)
include(.make/layer.cmake)
add_dependencies(vkdrift capture-layer)
# The sanitizers take from this what they do not instrument.
add_library(uninstrumented STATIC EXCLUDE_FROM_ALL ${objects})

# The tests' own code takes longer to optimise than to run.
set(tool_objects ${objects})
set(objects "")
add_objects(test-code .make/core.hpp ${test_sources})
target_compile_options(test-code PRIVATE -O0)
add_executable(vkdrift-tests EXCLUDE_FROM_ALL ${tool_objects} ${objects})
add_library(uninstrumented-tests STATIC EXCLUDE_FROM_ALL ${objects})

# A program for the tests to capture, and a layer that makes its driver faulty.
add_executable(capture-client EXCLUDE_FROM_ALL tests/clients/client.cpp)
add_library(faulty-driver MODULE EXCLUDE_FROM_ALL tests/clients/faulty_driver.cpp)
set_target_properties(capture-client faulty-driver PROPERTIES LINK_LIBRARIES "${CMAKE_DL_LIBS}" COMPILE_OPTIONS -O0)
target_link_options(faulty-driver PRIVATE LINKER:-Bsymbolic)
add_dependencies(vkdrift-tests capture-client faulty-driver)

include(.make/package.cmake)
