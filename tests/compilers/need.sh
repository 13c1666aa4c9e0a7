#!/bin/sh
# Installs NVIDIA's wheel of one version of NVRTC, unless it is there, and prints the library's path.
# Usage: need.sh TOOLS_FOLDER PYTHON MAJOR.MINOR
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)/nvrtc-$3

case $3 in
12.*) wheel=nvidia-cuda-nvrtc-cu12 library=$folder/nvidia/cuda_nvrtc/lib/libnvrtc.so.12 ;;
13.*) wheel=nvidia-cuda-nvrtc library=$folder/nvidia/cu13/lib/libnvrtc.so.13 ;;
*) echo "need.sh: no wheel is known for NVRTC $3" >&2; exit 2 ;;
esac

if [ ! -e "$library" ]; then
    echo "Installing into $folder with pip: $wheel $3" >&2
    "$2" -m pip install -q --upgrade --target "$folder" "$wheel==$3.*" >&2
fi
echo "$library"
