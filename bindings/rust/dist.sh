#!/bin/sh
# Makes OUT/ixview-VERSION.tar.gz: the crate with the library's sources inside. It unpacks to a folder ixview,
# for a path dependency or `cargo package`.
#
#     bindings/rust/dist.sh OUT
set -eu

if [ $# -ne 1 ]; then
    echo "usage: $0 OUT (the folder to write to)" >&2
    exit 2
fi
crate=$(dirname "$0")
archive=$1/ixview-$(sed -n 's/^version = "\(.*\)"/\1/p' "$crate/Cargo.toml").tar.gz
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$1" "$stage/ixview/library"
for part in Cargo.toml LICENSE build.rs src examples; do
    cp -R "$crate/$part" "$stage/ixview"
done
cp -R "$crate/../../include" "$crate/../../lib" "$stage/ixview/library"
tar -C "$stage" --sort=name --owner=0 --group=0 -czf "$archive" ixview
echo "$archive"
