"""Loading, settings, and what needs a process of its own."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ixview as ix
from ixview import _nvrtc


def python(code, **environment):
    environment = {**os.environ, "PYTHONPATH": str(Path(ix.__file__).parents[1]), **environment}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=60)


def test_the_package_and_the_library_have_one_version():
    assert ix.version() == ix.__version__


def test_device_queries(device):
    assert ix.device_count(device.partition(":")[0]) >= 1
    assert ix.device_name(device)


def test_a_missing_device_is_an_error():
    with pytest.raises(ix.DeviceError, match="CUDA"):
        ix.empty(1, device=f"cuda:{ix.device_count()}")
    with pytest.raises(ValueError, match="'gpu', but must be"):
        ix.empty(1, device="gpu")


def test_threads_can_be_set_and_restored():
    default = ix.threads()
    ix.set_threads(default + 1)
    assert ix.threads() == default + 1
    ix.set_threads(0)
    assert ix.threads() == default
    with pytest.raises(ValueError, match="-1"):
        ix.set_threads(-1)


def test_a_missing_library_says_how_to_build_it(tmp_path):
    result = python("import ixview", IXVIEW_LIBRARY=str(tmp_path / "absent.so"))
    assert "ImportError" in result.stderr
    assert "absent.so" in result.stderr
    assert "Build it with `make" in result.stderr


def test_it_works_without_numpy_and_exits_quietly_with_arrays_alive(device):
    result = python(f"""
import array, sys
sys.modules["numpy"] = None
import ixview as ix
host = ix.array(array.array("d", [1, 2, 3]))
x = host.copy({device!r})
cycle = [host[[0]], x[[2, 2]]]
cycle.append(cycle)
cycle[1] += 1.0
print(x.tolist())
cycle[1] += 1.0
""")
    assert (result.stdout, result.stderr, result.returncode) == ("[1.0, 2.0, 5.0]\n", "", 0)


def test_tables_need_neither_pyarrow_nor_numpy(device):
    result = python(f"""
import sys
sys.modules["numpy"] = sys.modules["pyarrow"] = None
import ixview as ix
table = ix.table(dict(n=[4, 5], s=ix.full_column(2, "a")), device={device!r})
unused = table.__arrow_c_device_array__()
print(ix.filter(table, [False, True]).row(0))
""")
    assert (result.stdout, result.stderr, result.returncode) == ("{'n': 5, 's': 'a'}\n", "", 0)


def test_a_forked_child_can_use_the_cpu(device):
    result = python(f"""
import os, warnings
import ixview as ix
warnings.simplefilter("ignore", DeprecationWarning)  # of forking beside the driver's threads
ix.empty(1, device={device!r})
if os.fork() == 0:
    data = bytearray(2)
    ix.view(data, [1])[...] += 3
    ix.sync()
    print(list(data), flush=True)
    os._exit(0)
os.wait()
""")
    assert (result.stdout, result.stderr) == ("[0, 3]\n", "")


def test_no_framework_is_imported():
    result = python("""
import sys
import ixview as ix
x = ix.view(bytearray(2), [1])
x += 1
x.copy().__dlpack__()
ix.sync()
print(x.tolist(), sorted({"numpy", "torch", "cupy", "jax", "numba"} & set(sys.modules)))
""")
    assert (result.stdout, result.stderr) == ("[1] []\n", "")


@pytest.mark.parametrize(
    ("files", "driver", "chosen"),
    [
        (["nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "nvidia/cu13/lib/libnvrtc.so.13"], 13, 1),
        (["nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "nvidia/cu13/lib/libnvrtc.so.13"], 12, 0),
        (["nvidia/cu13/lib/libnvrtc.so.13"], 12, None),
        (["torch/lib/libnvrtc-builtins.so.12", "torch/lib/libnvrtc-b51b459d.so.12"], 13, 1),
        (["lib/libnvrtc.so.13"], 14, 0),
    ],
)
def test_the_newest_nvrtc_that_the_driver_takes_is_chosen(tmp_path, monkeypatch, files, driver, chosen):
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(_nvrtc, "_is_loaded", lambda name: False)
    assert _nvrtc.find(driver) == (None if chosen is None else str(tmp_path / files[chosen]))


def test_the_nvrtc_of_a_wheel_compiles_our_kernels(gpu, tmp_path):
    if not any(any(Path(entry).glob("nvidia/*/lib/libnvrtc.so.*")) for entry in sys.path):
        pytest.skip("no wheel with NVRTC is installed")
    code = """
import ixview as ix
print((ix.array([1, 2]).copy("cuda") * 3).tolist())
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libnvrtc.so" in line})
"""
    result = python(code, IXVIEW_NVRTC="", IXVIEW_CACHE_DIR=str(tmp_path))
    assert re.fullmatch(r"\[3, 6\]\n\S*/nvidia/\w+/lib/libnvrtc\.so\S*\n", result.stdout), result


def test_a_named_nvrtc_is_not_replaced(gpu, tmp_path):
    code = "import ixview as ix; ix.set_nvrtc('/absent.so'); ix.array([1]).copy('cuda')"
    assert "absent.so" in python(code, IXVIEW_CACHE_DIR=str(tmp_path)).stderr.splitlines()[-1]
