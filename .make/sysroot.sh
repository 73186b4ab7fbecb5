#!/bin/sh
# usage: sysroot.sh FOLDER RELEASE PACKAGE...
# Unpacks these arm64 packages of a Debian release, and all that they need. It installs nothing.
set -eu
root=$1 release=$2
shift 2
[ "$(cat "$root/packages" 2>/dev/null)" = "$release $*" ] && exit

rm -rf "$root"
mkdir -p "$root"
mmdebstrap --variant=extract --architectures=arm64 --include="$*" "$release" "$root"
[ -e "$root/lib" ] || ln -s usr/lib "$root/lib"
# An absolute link would lead out of the folder.
find "$root" -type l -lname '/*' | while read -r link; do
  ln -sfnr "$root$(readlink "$link")" "$link"
done
echo "$release $*" >"$root/packages"
