#!/bin/sh
# Installs one thing that the tests need, unless it is there, and says what it installs.
# Usage: need.sh TOOLS_FOLDER NAME, where the names are the cases below. PYTHON and MPICC name the user's own.
set -eu
mkdir -p "$1"
tools=$(cd "$1" && pwd)

# Suites that run side by side may want the same thing. The second waits until it is whole.
exec 9>"$tools/$2.lock"
flock 9

has() { command -v "$1" >/dev/null 2>&1; }
has_module() { "$1" -c "import importlib.util as u; exit(not u.find_spec('$2'))"; }
has_header() { echo "#include <$1>" | ${CC:-cc} -E - >/dev/null 2>&1; }

# System packages are the only things that go outside the tools folder. One install runs at a time.
apt() {
    has apt-get || { echo "Please install $* (Debian's names): there is no apt-get here." >&2; exit 1; }
    echo "Installing with apt-get: $*"
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    exec 8>"$tools/apt.lock"
    flock 8
    if [ -z "$(find "$tools" -maxdepth 1 -name apt.updated -mmin -30)" ]; then
        $as_root apt-get -qq update
        touch "$tools/apt.updated"
    fi
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y install "$@" >/dev/null 8>&- 9>&-
}

# from_conda FOLDER PACKAGE...
from_conda() {
    folder=$1
    shift
    for manager in micromamba mamba conda; do
        if has $manager; then
            echo "Installing into $folder from conda-forge: $*"
            flock "$tools/conda.lock" $manager create -q -y -p "$folder" --override-channels -c conda-forge "$@" >/dev/null
            return
        fi
    done
    echo "Please install $*, or micromamba, mamba or conda so that it can come from conda-forge." >&2
    exit 1
}

case $2 in
criterion) has_header criterion/criterion.h || apt libcriterion-dev ;;
libffi) has_header ffi.h || apt libffi-dev ;;
pkg-config) has pkg-config || apt pkg-config ;;
cmake) has cmake || apt cmake ;;
gfortran) has gfortran || apt gfortran ;;
ccache) has ccache || apt ccache ;;
clang) has clang-format && has clang-tidy || apt clang-format clang-tidy ;;
libfuzzer)
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -x c -fsanitize=fuzzer,address,undefined - -o /dev/null 2>/dev/null || apt clang libclang-rt-dev llvm
    ;;
mpi) has "$MPICC" || apt --no-install-recommends libopenmpi-dev openmpi-bin ;;
rust) has cargo || [ -x "$tools/rust/bin/cargo" ] || from_conda "$tools/rust" rust ;;
julia) has julia || [ -x "$tools/julia/bin/julia" ] || from_conda "$tools/julia" julia=1.10 ;;
newest-julia) [ -x "$tools/$2/bin/julia" ] || from_conda "$tools/$2" julia=1.12 ;;
dlpack) [ -e "$tools/dlpack/include/dlpack/dlpack.h" ] || from_conda "$tools/dlpack" dlpack=1.3 ;;
manylinux)
    # Python is the oldest that the wheel serves, since later headers assume that None is immortal.
    [ -x "$tools/$2/bin/auditwheel" ] || from_conda "$tools/$2" gcc=12 "sysroot_linux-$(uname -m | sed s/x86_//)=2.28" \
        python=3.11 python-build auditwheel patchelf numpy pytest
    ;;
oldest-python) [ -x "$tools/$2/bin/python" ] || from_conda "$tools/$2" python=3.10 pip numpy pytest ;;
newest-python) [ -x "$tools/$2/bin/python" ] || from_conda "$tools/$2" python=3.14 python-gil pip numpy pytest ;;
free-threaded-python) [ -x "$tools/$2/bin/python" ] || from_conda "$tools/$2" python-freethreading=3.14 pip numpy pytest ;;
torch)
    # The build on OpenBLAS is the smallest.
    has_module "$PYTHON" torch || [ -x "$tools/torch/bin/torchrun" ] ||
        from_conda "$tools/torch" python=3.12 'pytorch=2.*=cpu_generic*' numpy pytest
    ;;
pyg)
    # It goes beside PyTorch, which need-torch has found or installed.
    python=$(has_module "$PYTHON" torch && command -v "$PYTHON" || echo "$tools/torch/bin/python")
    has_module "$python" torch_geometric && exit
    case $(cd "$(dirname "$python")" && pwd) in
    "$tools"/*) ;;
    *) echo "Please install torch_geometric for $python, which is your own." >&2; exit 1 ;;
    esac
    echo "Installing beside $python with pip: torch_geometric"
    "$python" -m pip install -q 'torch_geometric==2.8.*'
    ;;
oldest-torch)
    [ -x "$tools/$2/bin/torchrun" ] || from_conda "$tools/$2" python=3.12 'pytorch=2.4.*=cpu_generic*' numpy pytest
    ;;
python)
    wanted=$(dirname "$0")/requirements.txt
    cmp -s "$wanted" "$tools/python/requirements.txt" && exit
    python3 -c 'import ensurepip' 2>/dev/null || apt python3-venv
    echo "Installing into $tools/python with pip: $(tr '\n' ' ' <"$wanted")"
    # The system's packages stay visible, so that PyTorch and CuPy are tested where they are installed.
    python3 -m venv --system-site-packages "$tools/python"
    "$tools/python/bin/python" -m pip install -q -r "$wanted"
    cp "$wanted" "$tools/python/requirements.txt"
    ;;
cuda)
    [ -e "$tools/cuda/nvidia/cu13/include/nvrtc.h" ] && exit
    echo "Installing into $tools/cuda with pip: NVRTC and the CUDA headers"
    "$PYTHON" -m pip install -q --target "$tools/cuda" 'nvidia-cuda-nvrtc==13.0.*' 'nvidia-cuda-runtime==13.0.*'
    ;;
nvrtc-12.* | nvrtc-13.*)
    [ -e "$tools/$2/libnvrtc.so" ] && exit
    version=${2#nvrtc-}
    case $version in 12.*) wheel=nvidia-cuda-nvrtc-cu12 ;; *) wheel=nvidia-cuda-nvrtc ;; esac
    echo "Installing into $tools/$2 with pip: $wheel $version"
    "$PYTHON" -m pip install -q --upgrade --target "$tools/$2" "$wheel==$version.*"
    ln -sfr "$tools/$2"/nvidia/*/lib/libnvrtc.so."${version%.*}" "$tools/$2/libnvrtc.so"
    ;;
*) echo "need.sh: nothing is known as $2" >&2; exit 2 ;;
esac
