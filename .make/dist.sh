#!/bin/sh
# usage: dist.sh BINARY VERSION FOLDER
set -eu
umask 022
binary=$1 version=$2 folder=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
name=vkdrift-$version-linux-$(uname -m)
root=$work/$name
own=$root/lib/vkdrift
licences=$root/share/doc/vkdrift/licences

sh .make/install.sh "$binary" "$root" >/dev/null
mkdir -p "$own" "$licences"
mv "$root/bin/vkdrift" "$own"
install .make/launcher.sh "$root/bin/vkdrift"

carry() {
  mkdir -p "$2"
  cp -L "$1" "$2"
  # Debian lists a file under /lib or /usr/lib, whichever it had first.
  owner=$(dpkg -S "*/$(basename "$(readlink -f "$1")")" 2>/dev/null | cut -d: -f1 | head -n 1)
  copy_licence "$owner"
}
copy_licence() {
  [ ! -f "/usr/share/doc/$1/copyright" ] || cp "/usr/share/doc/$1/copyright" "$licences/$1"
}

# The driver shares the C++ runtime and the loader with vkdrift, and may need newer ones than these.
# So the launcher uses each spare only where the device lacks it.
for library in $(ldd "$binary" | awk '$2 == "=>" { print $3 }') \
  "$("${CXX:-g++}" -print-file-name=libvulkan.so.1)"; do
  file=$(basename "$library")
  case $file in
    libc.so.* | libm.so.* | libdl.so.* | libpthread.so.* | librt.so.* | ld-linux*) ;;
    libstdc++.so.* | libgcc_s.so.* | libvulkan.so.*) carry "$library" "$own/spare/$file" ;;
    *) carry "$library" "$own" ;;
  esac
done
for linked in libcli11-dev nlohmann-json3-dev libshaderc-dev glslang-dev spirv-tools \
  libspirv-cross-c-shared-dev libvulkan-dev libxxhash-dev; do
  copy_licence "$linked"
done

tar -C "$work" --owner=0 --group=0 -czf "$work/$name.tar.gz" "$name"
mv "$work/$name.tar.gz" "$folder"
echo "built $folder/$name.tar.gz"
