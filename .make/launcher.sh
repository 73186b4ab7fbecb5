#!/bin/sh
# Starts vkdrift with the libraries of this archive, wherever it was unpacked.
own=$(dirname "$(readlink -f "$0")")/../lib/vkdrift
known=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null)
# A program that is captured gets the user's own.
export VKDRIFT_OUTER_LIBRARY_PATH="${LD_LIBRARY_PATH-}"
LD_LIBRARY_PATH=$own${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
for spare in "$own"/spare/*; do
  case $known in
    *"${spare##*/} "*) ;;
    *) LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$spare ;;
  esac
done
# The command that reruns a row must come through here too.
export LD_LIBRARY_PATH VKDRIFT_COMMAND="$0"
exec "$own/vkdrift" "$@"
