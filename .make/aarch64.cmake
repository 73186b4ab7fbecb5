# The toolchain of `make aarch64`, with the libraries that sysroot.sh has unpacked into the build tree.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
# CMake's own test projects have other build trees.
set(CMAKE_SYSROOT ${CMAKE_BINARY_DIR}/root CACHE PATH "Debian's arm64 packages")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_SYSROOT)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
# fakeroot's library is the host's.
set(CMAKE_CROSSCOMPILING_EMULATOR env -u LD_PRELOAD qemu-aarch64 -L ${CMAKE_SYSROOT})
