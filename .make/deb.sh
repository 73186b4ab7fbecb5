#!/bin/sh
# usage: deb.sh BINARY VERSION FOLDER
set -eu
umask 022
binary=$1 version=$2 folder=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/vkdrift

sh .make/install.sh "$binary" "$root/usr" >/dev/null
gzip -9n "$root/usr/share/man/man1/vkdrift.1"
# Debian's zsh keeps site-functions for /usr/local.
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
mkdir "$root/DEBIAN"

# dpkg-shlibdeps wants to be in a source package.
touch "$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$root/usr/bin/vkdrift")
architecture=$(dpkg --print-architecture)
cat >"$root/DEBIAN/control" <<CONTROL
Package: vkdrift
Version: $version
Architecture: $architecture
Maintainer: The vkdrift developers
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, libvulkan1
Recommends: mesa-vulkan-drivers | vulkan-icd
Suggests: vulkan-validationlayers
Section: devel
Priority: optional
Description: accuracy drift and timings of GPU kernel variants
 Runs every variant of a kernel on Vulkan compute and on the CPU, checks it
 against an f64 reference with a derived error bound, and times it.
CONTROL

package=vkdrift_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zgzip --build "$root" "$work/$package" >/dev/null
mv "$work/$package" "$folder"
echo "built $folder/$package"
