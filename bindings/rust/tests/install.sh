#!/bin/sh
# Builds and runs a crate outside the checkout that has ixview as a git dependency: first with no library to
# be found, so that the build script makes one, then with an installed one that pkg-config finds,
# static and then shared. Last it depends on the built package.
#
#     bindings/rust/tests/install.sh BUILD_DIR
set -eu

if [ $# -ne 1 ] || [ ! -d "$1" ]; then
    echo "usage: $0 BUILD_DIR (a folder that make has built the library in)" >&2
    exit 2
fi
root=$(cd "$(dirname "$0")/../../.." && pwd)
# Make knows a target by its spelling, so a folder inside the project keeps its relative name.
build=$(cd "$1" && pwd)
build=${build#"$root"/}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
: "${CARGO:=cargo}" "${MAKE:=make}"

fail() {
    echo "FAIL $1" >&2
    exit 1
}

MAKEFLAGS='' "$MAKE" -s -C "$root" install BUILD="$build" PREFIX="$work/prefix" DESTDIR=

# A repository of the files as they are now: the checkout may be shallow, or have changes.
git init -q --bare "$work/ixview.git"
snapshot() {
    git -C "$root" --git-dir="$work/ixview.git" --work-tree=. -c user.name=test -c user.email= "$@"
}
snapshot add -- . ':!.*'
snapshot commit -q --no-gpg-sign --no-verify -m snapshot

mkdir -p "$work/user/src"
cd "$work/user"
cat >Cargo.toml <<END
[package]
name = "user"
edition = "2021"

[dependencies]
ixview = { git = "file://$work/ixview.git" }
END
cat >src/main.rs <<'END'
fn main() -> ixview::Result<()> {
    let (queue, mut data) = (ixview::Queue::cpu()?, vec![0.0; 3]);
    let error = queue.view_mut(&mut data, &[2usize, 2, 7])?.add_assign(1.0).unwrap_err();
    assert_eq!((data, error.code()), (vec![0.0, 0.0, 2.0], ixview::Code::Bounds));
    Ok(())
}
END

unset IXVIEW_LIBRARY LD_LIBRARY_PATH PKG_CONFIG_PATH CARGO_NET_OFFLINE
export CARGO_HOME="$work/cargo" CARGO_TARGET_DIR="$work/target"
program=$work/target/debug/user

PKG_CONFIG_LIBDIR=$work/nowhere $CARGO build --quiet
"$program" || fail "the program does not run with the library that the build script made"
echo "ok   a git dependency builds the library"

export PKG_CONFIG_LIBDIR="$work/prefix/lib/pkgconfig"
$CARGO build --quiet
grep -qF "native=$work/prefix/lib" "$work"/target/debug/build/ixview-*/output || fail "pkg-config was passed over"
"$program" || fail "the program does not run with the installed static library"
echo "ok   pkg-config finds the installed static library"

rm "$work/prefix/lib/libixview.a"
$CARGO build --quiet
export LD_LIBRARY_PATH="$work/prefix/lib"
ldd "$program" | grep -qF "$work/prefix/lib/libixview.so.1" || fail "the installed library is not the one in use"
"$program" || fail "the program does not run with the installed shared library"
echo "ok   pkg-config finds the installed shared library"

unset LD_LIBRARY_PATH
tar -C "$work" -xf "$(sh "$root/bindings/rust/dist.sh" "$work")"
$CARGO package --quiet --offline --no-verify --manifest-path "$work/ixview/Cargo.toml"
mkdir "$work/unpacked"
tar -C "$work/unpacked" --strip-components=1 -xf "$work"/target/package/ixview-*.crate
sed -i 's|^ixview = .*|ixview = { path = "../unpacked" }|' Cargo.toml
PKG_CONFIG_LIBDIR=$work/nowhere $CARGO run --quiet || fail "the program does not run with the built package"
echo "ok   the built package builds the library"
