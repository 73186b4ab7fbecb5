# shaderc, glslang, SPIRV-Tools and Vulkan's headers and registry, all from SHADER_TOOLS or else from
# the distribution. The libraries go to `shader_libraries`.

set(SHADER_TOOLS "" CACHE PATH "The prefix of the shader tools; empty for the distribution's")
if(SHADER_TOOLS)
  include_directories(SYSTEM ${SHADER_TOOLS}/include)
  list(APPEND include_flags -isystem${SHADER_TOOLS}/include)
  set(only_there PATHS ${SHADER_TOOLS} NO_DEFAULT_PATH)
else()
  set(only_there PATHS ${CMAKE_SYSTEM_PREFIX_PATH})
endif()

find_library(SHADERC NAMES libshaderc_combined.a shaderc_shared shaderc ${only_there}
  PATH_SUFFIXES lib REQUIRED)
if(SHADER_TOOLS AND NOT SHADERC MATCHES "\\.a$")
  # Copies go wherever the tool goes. The prefix may also hold a C++ runtime, which must not be loaded.
  file(GLOB originals ${SHADER_TOOLS}/lib/libSPIRV-Tools.so ${SHADER_TOOLS}/lib/libSPIRV-Tools-opt.so
    ${SHADER_TOOLS}/lib/libglslang.so.[0-9][0-9] ${SHADER_TOOLS}/lib/libshaderc*.so.[0-9])
  foreach(original IN LISTS originals)
    cmake_path(GET original FILENAME name)
    configure_file(${original} lib/vkdrift/${name} COPYONLY)
    list(APPEND private_libraries ${PROJECT_BINARY_DIR}/lib/vkdrift/${name})
  endforeach()
  set(shader_libraries ${private_libraries})
  # CMake adds their absolute folder, so that a copy of the binary runs too.
  set(CMAKE_BUILD_RPATH "$ORIGIN/lib/vkdrift")
  set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../lib/vkdrift")
else()
  # Debian's shaderc does not bring its dependencies along, and they differ between releases.
  foreach(name glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler SPIRV
      SPIRV-Tools-opt SPIRV-Tools)
    find_library(LIBRARY_${name} lib${name}.a ${only_there} PATH_SUFFIXES lib)
    if(LIBRARY_${name})
      list(APPEND shaderc_parts ${LIBRARY_${name}})
    endif()
  endforeach()
  set(shader_libraries -Wl,--start-group ${SHADERC} ${shaderc_parts} -Wl,--end-group)
endif()

# The Vulkan SDK has its own SPIRV-Cross, whose headers then come first.
foreach(name msl hlsl glsl core)
  find_library(CROSS_${name} spirv-cross-${name} HINTS ${SHADER_TOOLS}/lib REQUIRED)
  list(APPEND shader_libraries ${CROSS_${name}})
endforeach()

find_file(REGISTRY vk.xml ${only_there} PATH_SUFFIXES share/vulkan/registry REQUIRED)
find_file(SPIRV_HEADER spirv.h HINTS ${SHADER_TOOLS}/include
  PATH_SUFFIXES spirv/unified1 spirv-headers spirv_cross REQUIRED)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS .make/registry.py ${REGISTRY})
execute_process(COMMAND python3 ${PROJECT_SOURCE_DIR}/.make/registry.py ${REGISTRY} ${SPIRV_HEADER}
  OUTPUT_VARIABLE registry COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT registry/vulkan_registry.hpp CONTENT "${registry}" @ONLY)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/registry)
list(APPEND include_flags -isystem${PROJECT_BINARY_DIR}/registry)
