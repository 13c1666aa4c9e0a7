#!/bin/sh
# Installs Open MPI unless the compiler wrapper is there, under the same lock as tests/tools/need.sh.
# Usage: need.sh TOOLS_FOLDER MPICC
set -eu
command -v "$2" >/dev/null && exit
command -v apt-get >/dev/null || { echo "Please install Open MPI: there is no $2, nor apt-get." >&2; exit 1; }
echo "Installing with apt-get: libopenmpi-dev openmpi-bin"
mkdir -p "$1"
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
flock "$1/apt.lock" $as_root apt-get -qq update
flock "$1/apt.lock" $as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -y --no-install-recommends install libopenmpi-dev openmpi-bin >/dev/null
