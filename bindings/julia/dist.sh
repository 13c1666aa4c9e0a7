#!/bin/sh
# Makes OUT/IxView-VERSION-SYSTEM-MACHINE.tar.gz: the package with the library inside. It unpacks to a folder
# IxView, for `Pkg.develop(path = abspath("IxView"))`.
#
#     bindings/julia/dist.sh LIBRARY OUT
set -eu

if [ $# -ne 2 ] || [ ! -f "$1" ]; then
    echo "usage: $0 LIBRARY OUT (a libixview.so that make has built, and the folder to write to)" >&2
    exit 2
fi
package=$(dirname "$0")
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$package/Project.toml")
archive=$2/IxView-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m).tar.gz
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$2" "$stage/IxView/lib"
for part in Project.toml LICENSE src ext test; do
    cp -R "$package/$part" "$stage/IxView"
done
cp -L "$1" "$stage/IxView/lib/libixview.so.1"
tar -C "$stage" --sort=name --owner=0 --group=0 -czf "$archive" IxView
echo "$archive"
