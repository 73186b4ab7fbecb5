#!/bin/sh
# usage: install.sh BINARY PREFIX, or install.sh --remove PREFIX
set -eu
umask 022
binary=$1 prefix=$2

generated='schema share/vkdrift/config.schema.json
man share/man/man1/vkdrift.1
bash share/bash-completion/completions/vkdrift
zsh share/zsh/site-functions/_vkdrift
fish share/fish/vendor_completions.d/vkdrift.fish'

if [ "$binary" = --remove ]; then
  echo "$generated" | while read -r _ file; do rm -f "$prefix/$file"; done
  rm -rf "$prefix/bin/vkdrift" "$prefix/share/vkdrift" "$prefix/share/doc/vkdrift"
  exit
fi

install -D -s "$binary" "$prefix/bin/vkdrift"
echo "$generated" | while read -r kind file; do
  mkdir -p "$(dirname "$prefix/$file")"
  "$binary" generate "$kind" >"$prefix/$file"
done
# As in the checkout, so that the manual's links and commands hold.
mkdir -p "$prefix/share/doc/vkdrift"
cp -R README.md docs configs results "$prefix/share/doc/vkdrift"
chmod -R u=rwX,go=rX "$prefix/share/doc/vkdrift"
echo "installed $prefix/bin/vkdrift"
