#!/bin/sh
# Runs the samples in docs/c.md, docs/algorithms.md and docs/functors.md as they are printed there.
# Usage: manual.sh BUILD_FOLDER PYTHON JULIA
set -eu
build=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LD_LIBRARY_PATH="$build${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

# sample PAGE LANGUAGE NUMBER
sample() {
    awk -v start="\`\`\`$2" -v wanted="$3" '/^```/ { on = $0 == start && ++seen == wanted; next } on' "docs/$1.md"
}

# compile SOURCE PROGRAM
compile() {
    ${CC:-cc} -std=c11 -Wall -Werror -Iinclude -I"$work" -x c "$1" -L"$build" -lixview -o "$work/$2"
}

# expect TEXT COMMAND...
expect() {
    wanted=$1
    shift
    printed=$("$@")
    [ "$printed" = "$wanted" ] || { echo "$1 printed: $printed" >&2; exit 1; }
}

for language in c python julia; do
    sample c $language 1 >"$work/program.$language"
done
compile "$work/program.c" program
expect "320 0 4, bad index 12" "$work/program"
expect "2 1, bad index 12" "$2" "$work/program.python"
expect "2 1, bad index 12" "$3" --startup-file=no "$work/program.julia"

sample c c 2 >"$work/fused.c"
compile "$work/fused.c" fused
expect "-5 3 2, bad index in statement 2" "$work/fused"

sample algorithms c 1 >"$work/rows.c"
compile "$work/rows.c" rows
expect "7 at 1, 0 at 5, 9 at 3" "$work/rows"

sample functors c 1 >"$work/functor.1"
for number in 2 3; do
    sample functors c $number | sed 's/.*/"&\\n"/' >"$work/functor.$number"
done
compile tests/packaging/c_callers/functor_samples.c.in functors
expect "5 2 1.25 0.75 0.5" "$work/functors"
echo "The samples in docs/c.md, docs/algorithms.md and docs/functors.md do what they say."
