# The Vulkan layer. It is loaded into other people's programs, so it brings its own C++ runtime and
# shows one symbol.

find_sources(layer_sources cmd/capture/layer/*.cpp)
add_library(capture-layer MODULE ${layer_sources} kernels/plan/image.cpp kernels/shader/uses.cpp
  kernels/platform/atomic_file.cpp kernels/platform/whole_file.cpp
  kernels/tensor/format.cpp kernels/tensor/hash.cpp kernels/tensor/shape.cpp)
file(CONFIGURE OUTPUT layer.map CONTENT "{ global: vkNegotiateLoaderLayerInterfaceVersion; local: *; };")
set_target_properties(capture-layer PROPERTIES
  OUTPUT_NAME VkLayer_vkdrift_capture LIBRARY_OUTPUT_DIRECTORY lib/vkdrift LINK_LIBRARIES ""
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_VISIBILITY_PRESET hidden BUILD_RPATH "" INSTALL_RPATH "")
target_compile_definitions(capture-layer PRIVATE FMT_HEADER_ONLY)
target_compile_options(capture-layer PRIVATE -O1 -ffunction-sections)
# Its journal outlives an instance, after which the loader would unload it.
target_link_options(capture-layer PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--gc-sections,-z,nodelete,-z,defs,--version-script=${PROJECT_BINARY_DIR}/layer.map)

set(layer_manifest share/vulkan/explicit_layer.d/VkLayer_vkdrift_capture.json)
configure_file(cmd/capture/layer/manifest.json ${layer_manifest} COPYONLY)
