#!/bin/sh
# Installs the package outside the checkout, in an empty depot: with Pkg.add from a git URL, which then finds
# the library in each way that it can, and from the archive that dist.sh makes.
#
#     bindings/julia/test/install.sh LIBRARY
set -eu

if [ $# -ne 1 ] || [ ! -f "$1" ]; then
    echo "usage: $0 LIBRARY (a libixview.so that make has built)" >&2
    exit 2
fi
root=$(cd "$(dirname "$0")/../../.." && pwd)
library=$(realpath "$1")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
: "${JULIA:=julia}"

fail() {
    echo "FAIL $1" >&2
    cat "$work/log" >&2
    exit 1
}

# in_project NAME CODE: interpreted, since compiling would take longer than the run
in_project() {
    $JULIA --startup-file=no -O0 --pkgimages=no --compile=min --project="$work/$1" -e "$2" >"$work/log" 2>&1
}

# works PROJECT LIBRARY MESSAGE: a statement and a fault, by that copy of the library
works() {
    in_project "$1" 'using IxView
        x = zeros(3)
        try ixview(x, [3, 3, 7]) .+= 1 catch fault; println(fault.index, " ", x) end
        foreach(println, Base.Libc.Libdl.dllist())' || fail "$3"
    grep -qxF '7 [0.0, 0.0, 2.0]' "$work/log" && grep -qxF "$2" "$work/log" || fail "$3"
    echo "ok   $3"
}

# A repository of the files as they are now: the checkout may be shallow, or have changes.
git init -q --bare "$work/ixview.git"
snapshot() {
    git -C "$root" --git-dir="$work/ixview.git" --work-tree=. -c user.name=test -c user.email=test@example.org "$@"
}
snapshot add bindings/julia include
snapshot commit -q --no-gpg-sign --no-verify -m snapshot

# Pkg fetches a registry unless it has one. The empty entry of the depot path adds Julia's own compiled libraries.
unset IXVIEW_LIBRARY JULIA_LOAD_PATH JULIA_PROJECT
export HOME="$work/home" JULIA_DEPOT_PATH="$work/depot:" JULIA_PKG_SERVER= JULIA_PKG_PRECOMPILE_AUTO=0
mkdir -p "$work/depot/registries/Empty" "$HOME" "$work/elsewhere"
printf '%s\n' 'name = "Empty"' 'uuid = "5f0c6d0e-6a53-4a7b-9b0e-1d2c3e4f5a6b"' '[packages]' \
    >"$work/depot/registries/Empty/Registry.toml"
cd "$work"

in_project git "using Pkg; Pkg.add(url = \"file://$work/ixview.git\", subdir = \"bindings/julia\")" ||
    fail "Pkg.add from a git URL"

cp "$library" elsewhere/libixview.so.1
(export IXVIEW_LIBRARY="$work/elsewhere/libixview.so.1" && works git "$IXVIEW_LIBRARY" "Pkg.add, and IXVIEW_LIBRARY")
(export LD_LIBRARY_PATH="$work/elsewhere${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" &&
    works git "$work/elsewhere/libixview.so.1" "a library on the loader's path is found")

if in_project git 'using IxView'; then
    echo "skipped: the error for a missing library, and ~/.local/lib, since this system has libixview installed"
else
    grep -qF 'make install PREFIX=$HOME/.local' log || fail "the error must give the command that builds the library"
    echo "ok   with no library, the error gives the command"
    mkdir -p "$HOME/.local/lib"
    cp "$library" "$HOME/.local/lib/libixview.so.1"
    works git "$HOME/.local/lib/libixview.so.1" "a library in ~/.local/lib is found"
fi

tar -xf "$(sh "$root/bindings/julia/dist.sh" "$library" "$work/dist")"
in_project archive 'using Pkg; Pkg.develop(path = abspath("IxView"))' || fail "Pkg.develop of the archive"
works archive "$work/IxView/lib/libixview.so.1" "the archive's package uses the library inside it"
