# CPack runs this on the staged installation, before it packs it.
cmake_minimum_required(VERSION 3.22)
set(root ${CPACK_TEMPORARY_DIRECTORY})

if(CPACK_GENERATOR STREQUAL "DEB")
  execute_process(COMMAND gzip -9n ${root}/usr/share/man/man1/vkdrift.1 COMMAND_ERROR_IS_FATAL ANY)
  # Debian's zsh keeps site-functions for /usr/local.
  file(RENAME ${root}/usr/share/zsh/site-functions ${root}/usr/share/zsh/vendor-completions)
  return()
endif()

# The archive carries its libraries, and a launcher that finds them.
set(own ${root}/lib/vkdrift)
set(licences ${root}/share/doc/vkdrift/licences)
file(MAKE_DIRECTORY ${own} ${licences})
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${root}/bin/vkdrift RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^lib(c|m|dl|pthread|rt)\\.so" "^ld-linux")
list(FILTER libraries EXCLUDE REGEX /lib/vkdrift/)
file(RENAME ${root}/bin/vkdrift ${own}/vkdrift)
configure_file(${CMAKE_CURRENT_LIST_DIR}/launcher.sh ${root}/bin/vkdrift COPYONLY FILE_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

execute_process(COMMAND ${CPACK_CXX_COMPILER} -print-file-name=libvulkan.so.1
  OUTPUT_VARIABLE loader OUTPUT_STRIP_TRAILING_WHITESPACE)

foreach(library IN LISTS libraries loader)
  cmake_path(GET library FILENAME name)
  # The driver shares the C++ runtime and the loader with vkdrift, and may need newer ones than
  # these. So the launcher uses each spare only where the device lacks it.
  set(folder ${own})
  if(name MATCHES "^lib(stdc\\+\\+|gcc_s|vulkan)\\.so")
    set(folder ${own}/spare/${name})
  endif()
  file(MAKE_DIRECTORY ${folder})
  file(COPY_FILE ${library} ${folder}/${name})
  # Debian lists a file under /lib or /usr/lib, whichever it had first.
  list(APPEND patterns */${name})
endforeach()

execute_process(COMMAND dpkg -S ${patterns} OUTPUT_VARIABLE owners ERROR_QUIET)
string(REGEX REPLACE ":[^\n]*\n" ";" owners "${owners}")
foreach(package IN LISTS owners ITEMS libcli11-dev nlohmann-json3-dev libshaderc-dev glslang-dev
    spirv-tools libspirv-cross-c-shared-dev libvulkan-dev libxxhash-dev libutfcpp-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(COPY_FILE /usr/share/doc/${package}/copyright ${licences}/${package})
  endif()
endforeach()
