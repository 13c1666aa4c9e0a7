#!/bin/sh
# Installs the package in each of the three ways, and uses it away from the checkout.
# Usage, from the checkout's root: install.sh [PYTHON]. It needs git, and pip must reach an index for the build tools.
set -eu
python=${1:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH IXVIEW_LIBRARY LD_LIBRARY_PATH
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

# A repository of the working tree, so that changes which are not committed are tested too.
mkdir "$work/checkout"
git ls-files -z --cached --others --exclude-standard |
    tar -c --null --ignore-failed-read -T - 2>/dev/null | tar -x -C "$work/checkout"
git -C "$work/checkout" init -q
git -C "$work/checkout" add .
git -C "$work/checkout" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q -m test

"$python" -m venv "$work/tools"
tools=$work/tools/bin/python
"$tools" -m pip install -q build

(cd "$work/checkout" && "$tools" -m pip install -q --target "$work/folder" .)
"$tools" -m pip install -q --target "$work/git" "git+file://$work/checkout"
# With no options, `build` makes the sdist and then makes the wheel from it.
"$tools" -m build --outdir "$work/dist" "$work/checkout" >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
"$tools" -m pip install -q --no-index --target "$work/wheel" "$work"/dist/ixview-*-py3-none-linux_*.whl

[ -z "$(git -C "$work/checkout" status --porcelain)" ] || { echo "Building left files in the checkout." >&2; exit 1; }
rm -rf "$work/checkout"

for way in folder git wheel; do
    (cd / && PYTHONPATH=$work/$way "$tools" - "$(realpath "$work/$way")" <<'END')
import array
import pathlib
import sys

import ixview as ix

package = pathlib.Path(sys.argv[1], "ixview")
assert (package / "py.typed").is_file()
loaded = {line.split(maxsplit=5)[-1].strip() for line in open("/proc/self/maps") if "libixview" in line}
assert loaded == {str(package / "libixview.so.1")}, loaded

x = array.array("d", [0, 0, 0])
try:
    ix.view(x, [2, 2, 7])[...] += 1.5
except ix.BoundsError as error:
    assert (error.index, list(x)) == (7, [0, 0, 3])
else:
    sys.exit("a bad index was not reported")
END
done
echo "The Python package installs from a folder, from git, and as a wheel built from the sdist."
