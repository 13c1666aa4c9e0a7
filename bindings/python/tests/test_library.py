"""Loading, settings, and what needs a process of its own."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ixview as ix


def python(code, **environment):
    environment = {**os.environ, "PYTHONPATH": str(Path(ix.__file__).parents[1]), **environment}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=60)


def test_the_package_and_the_library_have_one_version():
    manifest = (Path(__file__).parents[1] / "pyproject.toml").read_text()
    assert ix.version() == re.search(r'^version = "(.*)"', manifest, re.MULTILINE)[1]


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
