# What is installed, and CPack's Debian package and archive of it.

set(CMAKE_INSTALL_MESSAGE NEVER)
install(TARGETS vkdrift DESTINATION bin)
install(FILES ${private_libraries} DESTINATION lib/vkdrift)
install(TARGETS capture-layer DESTINATION lib/vkdrift)
install(FILES ${PROJECT_BINARY_DIR}/${layer_manifest} DESTINATION share/vulkan/explicit_layer.d)
# As in the checkout, so that the manual's links and commands hold.
install(FILES README.md DESTINATION share/doc/vkdrift)
install(DIRECTORY docs configs results DESTINATION share/doc/vkdrift)
include(.make/licences.cmake)
install(FILES .make/debian/copyright DESTINATION share/doc/vkdrift)
install(DIRECTORY ${licences} DESTINATION share/doc/vkdrift)

list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "\" \"" emulator)
if(emulator)
  set(emulator "\"${emulator}\"")
endif()
function(install_generated kind file)
  install(CODE "
    set(file \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/share/${file}\")
    cmake_path(GET file PARENT_PATH folder)
    file(MAKE_DIRECTORY \"\${folder}\")
    execute_process(COMMAND ${emulator} \"$<TARGET_FILE:vkdrift>\" generate ${kind}
      OUTPUT_FILE \"\${file}\" COMMAND_ERROR_IS_FATAL ANY)")
endfunction()
install_generated(schema vkdrift/config.schema.json)
install_generated(man man/man1/vkdrift.1)
install_generated(bash bash-completion/completions/vkdrift)
install_generated(zsh zsh/site-functions/_vkdrift)
install_generated(fish fish/vendor_completions.d/vkdrift.fish)

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME vkdrift-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
# Debian wants an address, and the project has none. This domain is reserved, and takes no mail.
set(CPACK_PACKAGE_CONTACT "The vkdrift project <vkdrift@example.org>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "accuracy drift and timings of GPU kernel variants")
set(CPACK_PACKAGE_DESCRIPTION
  "Runs every variant of a kernel on Vulkan compute and on the CPU, checks it
against an f64 reference with a derived error bound, and times it.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libvulkan1)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS vulkan-validationlayers)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/.make/layout.cmake)
# For that script.
set(CPACK_CXX_COMPILER ${CMAKE_CXX_COMPILER})
set(CPACK_SYSROOT ${CMAKE_SYSROOT})
set(CPACK_EMULATOR ${CMAKE_CROSSCOMPILING_EMULATOR})
set(CPACK_MISSING_LICENCES ${missing_licences})
include(CPack)
