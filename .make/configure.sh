#!/bin/sh
# usage: configure.sh FOLDER COMPILER OPTION...
# Configures a build tree afresh if it was last configured otherwise, or somewhere else.
set -eu
settings="$(pwd -P) $*"
folder=$1 compiler=$2
shift 2

if [ ! -f "$folder/build.ninja" ] || [ "$(cat "$folder/settings" 2>/dev/null)" != "$settings" ]; then
  rm -f "$folder/CMakeCache.txt" "$folder/settings"
  CXX=$compiler cmake -S . -B "$folder" -G Ninja --log-level=WARNING --no-warn-unused-cli "$@"
  printf '%s\n' "$settings" >"$folder/settings"
fi
