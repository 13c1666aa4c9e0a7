#!/bin/sh
# Makes the sdist in OUT, and from it a wheel for CPython 3.11 and later on any Linux with glibc 2.28 or later.
#
#     bindings/python/dist.sh TOOLCHAIN OUT
set -eu

if [ $# -ne 2 ] || [ ! -x "$1/bin/auditwheel" ]; then
    echo "usage: $0 TOOLCHAIN OUT (the folder that \`make need-manylinux\` installs, and the folder to write to)" >&2
    exit 2
fi
PATH=$(realpath "$1")/bin:$PATH
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

quietly() { "$@" >"$stage/log" 2>&1 || { cat "$stage/log" >&2; exit 1; }; }

# conda-forge's gcc makes all that it links search its own folder for libraries. Its built-in specs do not.
gcc -dumpspecs >"$stage/specs"
# With no options, `build` makes the sdist and then makes the wheel from it.
quietly env CC=gcc LDFLAGS="-specs=$stage/specs" python -m build --outdir "$stage/built" "$(dirname "$0")/../.."
# This gives the wheel its tag, and fails if a binary needs more than the tag allows.
quietly auditwheel repair --plat "manylinux_2_28_$(uname -m)" --only-plat --wheel-dir "$stage/repaired" "$stage"/built/*.whl

mkdir -p "$2"
for archive in "$stage"/built/*.tar.gz "$stage"/repaired/*.whl; do
    cp "$archive" "$2"
    echo "$2/${archive##*/}"
done
