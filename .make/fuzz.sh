#!/bin/sh
# usage: fuzz.sh BUILD NAME SECONDS
# The corpus stays in the build folder and grows from run to run. A finding is saved beside it.
set -eu
build=$1 name=$2 seconds=$3
corpus=$build/fuzz/$name-corpus
mkdir -p "$corpus"

case $name in
  config) cp tests/fixtures/config-*.json configs/default/*.json configs/gallery/*.json "$corpus" ;;
  results) cp tests/fixtures/results-*.json "$corpus" ;;
  npy) cp tests/fixtures/*.npy "$corpus" ;;
esac
"$build/fuzz/$name-fuzzer" -max_total_time="$seconds" -timeout=60 -max_len=32768 \
  -artifact_prefix="$build/fuzz/$name-" -print_final_stats=1 -verbosity=0 "$corpus"
