#!/bin/sh
# Installs clang and libFuzzer, unless they are there, and says what it installs.
# Usage: need.sh TOOLS_FOLDER
set -eu
mkdir -p "$1"

echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
    clang -x c -fsanitize=fuzzer,address,undefined - -o /dev/null 2>/dev/null && exit

packages="clang libclang-rt-dev llvm"
command -v apt-get >/dev/null ||
    { echo "Please install $packages (Debian's names): there is no apt-get here." >&2; exit 1; }
echo "Installing with apt-get: $packages"
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
flock "$1/apt.lock" $as_root apt-get -qq update
flock "$1/apt.lock" $as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y install $packages >/dev/null
