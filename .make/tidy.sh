#!/bin/sh
# usage: tidy.sh CLANG_TIDY FOLDER SCRATCH FLAGS...
# Most of clang-tidy's time goes to headers, so a folder's sources are checked as one file.
set -eu
tidy=$1 folder=$2 scratch=$3
shift 3
mkdir -p "$scratch"

# By this name the analyser knows to look into the included sources.
joined=$scratch/UnifiedSource.cpp
# These include themselves, or have an entry point.
alone='HWY_TARGET_INCLUDE|LLVMFuzzerTestOneInput|^int main'
grep -LE "$alone" "$folder"/*.cpp | sed 's/.*/#include "&"/' >"$joined"
sources=$(grep -lE "$alone" "$folder"/*.cpp || true)

# The analyser would spend its time in doctest's macros.
case $folder in
  tests/*) checks='-clang-analyzer-*' ;;
  *) checks= ;;
esac
tidy="$tidy --quiet --config-file=.clang-tidy --checks=$checks"

# Two sources may also just have a local name in common, so each one alone decides.
if ! $tidy "$joined" -- "$@" -Wno-shadow >"$joined.log" 2>&1; then
  echo "$folder: checking each source alone, after: $(grep -m 1 error "$joined.log")"
  sources=$(echo "$folder"/*.cpp)
fi
# shellcheck disable=SC2086 # the list is meant to split
[ -z "$sources" ] || $tidy $sources -- "$@"
