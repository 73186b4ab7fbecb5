# CPack runs this on the staged installation, before it packs it.
cmake_minimum_required(VERSION 3.22)
set(root ${CPACK_TEMPORARY_DIRECTORY})

if(CPACK_MISSING_LICENCES)
  message(WARNING "The package lacks the licences of these, which were not found: ${CPACK_MISSING_LICENCES}")
endif()

if(CPACK_GENERATOR STREQUAL "DEB")
  set(changelog ${root}/usr/share/doc/vkdrift/changelog)
  string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/debian/changelog.in ${changelog} @ONLY)
  execute_process(COMMAND gzip -9n ${changelog} ${root}/usr/share/man/man1/vkdrift.1
    COMMAND_ERROR_IS_FATAL ANY)
  # conda-forge leaves their symbols in.
  file(GLOB libraries ${root}/usr/lib/vkdrift/*)
  execute_process(COMMAND strip --strip-unneeded ${libraries} COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE_RECURSE ${root}/usr/share/doc/vkdrift/licences/common-licenses)
  # Debian's zsh keeps site-functions for /usr/local.
  file(RENAME ${root}/usr/share/zsh/site-functions ${root}/usr/share/zsh/vendor-completions)
  return()
endif()

# The archive carries its libraries, and a launcher that finds them.
set(own ${root}/lib/vkdrift)
set(ldd env -u LD_PRELOAD ldd)
if(CPACK_EMULATOR)
  set(ldd ${CPACK_EMULATOR} -E LD_TRACE_LOADED_OBJECTS=1)
endif()
execute_process(COMMAND ${ldd} ${root}/bin/vkdrift OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
if(listing MATCHES "[^\t\n]* => not found")
  message(FATAL_ERROR ${CMAKE_MATCH_0})
endif()
string(REGEX MATCHALL "=> [^\n]* \\(0x" libraries "${listing}")
list(TRANSFORM libraries REPLACE "=> (.*) \\(0x" "\\1")
list(FILTER libraries EXCLUDE REGEX "/lib/vkdrift/|/lib(c|m|dl|pthread|rt)\\.so|/ld-linux")
list(TRANSFORM libraries PREPEND "${CPACK_SYSROOT}")
file(RENAME ${root}/bin/vkdrift ${own}/vkdrift)
configure_file(${CMAKE_CURRENT_LIST_DIR}/launcher.sh ${root}/bin/vkdrift COPYONLY FILE_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

execute_process(COMMAND ${CPACK_CXX_COMPILER} --sysroot=${CPACK_SYSROOT}/ -print-file-name=libvulkan.so.1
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
endforeach()
