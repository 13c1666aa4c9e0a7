#!/bin/sh
# Installs the package in each way, on the oldest, the newest and a free-threaded Python, and uses it away from the checkout.
# Usage, from the checkout's root: install.sh TOOLS. It needs git, and pip must reach an index for the build tools.
set -eu
tools=$(realpath "$1")
root=$PWD
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH IXVIEW_LIBRARY LD_LIBRARY_PATH
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore PYTHONNOUSERSITE=1

oldest=$tools/oldest-python/bin/python
first_stable=$tools/manylinux/bin/python
newest=$tools/newest-python/bin/python
free_threaded=$tools/free-threaded-python/bin/python
machine=$(uname -m)
checkout=$work/checkout
source=$checkout/bindings/python/src/ixview

fail() { echo "$*" >&2; exit 1; }

# install PYTHON WAY ARGUMENT...
install() {
    python=$1 way=$2
    shift 2
    "$python" -m pip install -q --no-compile --target "$work/$way" "$@"
}

# check PYTHON WAY TAG runs the README's samples, test_installed.py and the test of threads.
check() {
    (cd / && INSTALLED=$work/$2 TAG=$3 "$1" -m pytest -q -p no:cacheprovider -c "$root/bindings/python/pytest.ini" \
        -o "pythonpath=$work/$2" --noconftest -k 'README or test_installed or threads_share' \
        "$root/bindings/python/tests/test_manual.py" "$root/bindings/python/tests/test_extension.py" \
        "$root/tests/packaging/python/test_installed.py")
}

# A repository of the working tree, so that changes which are not committed are tested too.
mkdir "$checkout"
git ls-files -z --cached --others --exclude-standard |
    tar -c --null --ignore-failed-read -T - 2>/dev/null | tar -x -C "$checkout"
git -C "$checkout" init -q
git -C "$checkout" add .
git -C "$checkout" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q -m test
# What earlier builds may have left. An archive with one of these would not import, or would hold a file too many.
echo stale | tee "$source/_native.abi3.so" >"$source/_native.cpython-310-$machine-linux-gnu.so"

sh "$checkout/bindings/python/dist.sh" "$tools/manylinux" "$work/dist" >/dev/null
wheel=$(echo "$work"/dist/*.whl) sdist=$(echo "$work"/dist/*.tar.gz)
"$tools/manylinux/bin/auditwheel" show "$wheel" | tr '\n' ' ' |
    grep -Eq 'platform +tag: +"manylinux_2_(1.|2[0-8])_' || fail "auditwheel does not find $wheel fit for glibc 2.28."
! tar -tf "$sdist" | grep -E '\.(so|so\..*|o|a|pyc)$' || fail "The sdist holds those built files."

install "$first_stable" wheel --no-index "$wheel"
install "$oldest" sdist --no-cache-dir "$sdist"
install "$free_threaded" git --no-cache-dir "git+file://$checkout"
install "$first_stable" folder "$checkout"

# Only a site folder's .pth files are read, and an editable install is one of those.
install "$newest" editable --editable "$checkout"
(cd / && "$newest" - "$work/editable" "$source" <<'END')
import site
import sys

site.addsitedir(sys.argv[1])
import ixview as ix

assert ix._native.__file__ == f"{sys.argv[2]}/_native.abi3.so", ix._native.__file__
assert ix.view(ix.array([1, 2, 3]), [2, 0]).tolist() == [3, 1]
END

[ -z "$(git -C "$checkout" status --porcelain)" ] || fail "Building left files in the checkout."
rm -rf "$checkout"

check "$first_stable" wheel "cp311-abi3-manylinux_2_28_$machine"
check "$newest" wheel "cp311-abi3-manylinux_2_28_$machine"
check "$oldest" sdist "cp310-cp310-linux_$machine"
check "$free_threaded" git "cp314-cp314t-linux_$machine"
check "$first_stable" folder "cp311-abi3-linux_$machine"
echo "The Python package installs from the wheel, the sdist, git and a folder, and as an editable one."
