#!/bin/sh
# Installs whichever of the named Debian packages are missing. Elsewhere it only lists them.
set -eu

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "This system has no apt, so nothing is installed. vkdrift needs the equivalents of:"
  printf '  %s\n' "$@"
  exit 0
fi

missing=
for package in "$@"; do
  if ! dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed; then
    missing="$missing $package"
  fi
done
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" -ne 0 ]; then
  if ! command -v sudo >/dev/null; then
    echo "Packages are missing and there is no sudo. As root, run: apt-get install$missing" >&2
    exit 1
  fi
  as_root=sudo
fi

echo "Installing missing packages${as_root:+ with sudo}:$missing"
# One unreachable third-party source fails the update but rarely the install.
$as_root apt-get update -qq || echo "apt-get update failed; trying the lists at hand." >&2
# shellcheck disable=SC2086 # the list is meant to split
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
