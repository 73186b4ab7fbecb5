#!/bin/sh
# usage: shader-tools.sh system | conda PREFIX | PREFIX PREFIX
# Says where shaderc, glslang, SPIRV-Tools and Vulkan's headers come from, and fetches conda-forge's.
set -eu
case $1 in
  system) echo "Shader tools: the distribution's" ;;
  conda)
    echo "Shader tools: conda-forge's, in $2"
    [ -f "$2/complete" ] && exit
    rm -rf "$2"
    mkdir -p "$(dirname "$2")"
    if ! micromamba create --yes --quiet --prefix "$(cd "$(dirname "$2")" && pwd)/${2##*/}" \
      --channel conda-forge shaderc glslang spirv-tools spirv-headers libvulkan-headers; then
      echo "micromamba could not install them. SHADER_TOOLS=system takes the distribution's." >&2
      exit 1
    fi
    touch "$2/complete"
    ;;
  *)
    echo "Shader tools: those in $1"
    if [ ! -f "$1/include/shaderc/shaderc.h" ]; then
      echo "There is no shaderc there. Mend VULKAN_SDK or SHADER_TOOLS, or set SHADER_TOOLS=system." >&2
      exit 1
    fi
    ;;
esac
