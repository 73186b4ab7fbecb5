#!/bin/sh
# usage: parallel.sh SHARDS BASELINE CONFIG...
# Gates the configs in shards with GNU parallel, and writes results.json and report.html here.
#
# Shards that share a device disturb each other's times, so each machine runs one at a time. For more
# machines, which need vkdrift and this folder at the same path:
#   PARALLEL='--sshlogin one,two --workdir .' parallel.sh ...
set -eu
shards=$1 baseline=$2
shift 2

folder=$(mktemp -d shards.XXXXXX)
trap 'rm -r "$folder"' EXIT
# A shard that fails has still written its rows, and `merge` names one that has not.
seq "$shards" | parallel --jobs 1 --quote \
  vkdrift run "$@" --shard "{}/$shards" --baseline "$baseline" --json "$folder/{}.json" || true
vkdrift merge "$folder"/*.json --json results.json
vkdrift compare "$baseline" results.json --html report.html
