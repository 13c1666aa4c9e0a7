#!/bin/sh
# Runs the programs in docs/c.md as they are printed there. Usage: manual.sh BUILD_FOLDER PYTHON JULIA
set -eu
build=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LD_LIBRARY_PATH="$build${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

for language in c python julia; do
    sed -n "/^\`\`\`$language\$/,/^\`\`\`\$/p" docs/c.md | sed '1d;$d' >"$work/program.$language"
done
${CC:-cc} -std=c11 -Wall -Werror -Iinclude "$work/program.c" -L"$build" -lixview -o "$work/program"

expect() {
    printed=$("$@")
    [ "$printed" = "2 1, bad index 12" ] || { echo "$1 printed: $printed" >&2; exit 1; }
}
expect "$work/program"
expect "$2" "$work/program.python"
expect "$3" --startup-file=no "$work/program.julia"
echo "The programs in docs/c.md print what it says."
