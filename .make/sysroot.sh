#!/bin/sh
# usage: sysroot.sh FOLDER PACKAGE...
# Unpacks these arm64 packages of this Debian release, and all that they need. It installs nothing.
set -eu
root=$1
shift
[ "$(cat "$root/packages" 2>/dev/null)" = "$*" ] && exit

rm -rf "$root"
mkdir -p "$root"
mmdebstrap --variant=extract --architectures=arm64 --include="$*" \
  "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$root"
# An absolute link would lead out of the folder.
find "$root" -type l -lname '/*' | while read -r link; do
  ln -sfnr "$root$(readlink "$link")" "$link"
done
echo "$*" >"$root/packages"
