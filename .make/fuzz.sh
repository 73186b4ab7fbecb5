#!/bin/sh
# usage: fuzz.sh BUILD NAME SECONDS
# The corpus stays in the build folder and grows from run to run. A finding is saved beside it.
set -eu
build=$1 name=$2 seconds=$3
corpus=$build/fuzz/$name-corpus
mkdir -p "$corpus"

/usr/bin/python3 tests/fuzz/seeds.py "$name" "$corpus" --vkdrift "$build/vkdrift"
"$build/fuzz/$name-fuzzer" -max_total_time="$seconds" -timeout=60 -max_len=32768 -verbosity=0 \
  -print_funcs=0 -print_final_stats=1 -artifact_prefix="$build/fuzz/$name-" "$corpus"
