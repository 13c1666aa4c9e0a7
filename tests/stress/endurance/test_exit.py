"""A program that ends with live handles and running work has status 0, and the library prints nothing.

rules.mk names the built programs and Julia in the environment.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
BINDINGS = HERE.parents[2] / "bindings"


def check_exits(command, times, **settings):
    """The exit races with the other threads, so the program runs several times."""

    def run(_):
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=200)
        return done.returncode, done.stdout, done.stderr

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(times))) == [(0, "leaving\n", "")] * times


def test_c(device):
    check_exits([os.environ["LEAVE_C"], device], 4)


def test_c_while_other_threads_compile(device, tmp_path):
    check_exits([os.environ["LEAVE_C"], device, "functors"], 2, IXVIEW_CACHE_DIR=str(tmp_path), TMPDIR=str(tmp_path))


def test_c_while_other_threads_are_in_nvrtc():
    check_exits([os.environ["LEAVE_C"], "cpu", "nvrtc"], 4)


@pytest.mark.parametrize("milliseconds", [3, 10, 30, 60])
def test_c_during_the_first_compile(milliseconds):
    check_exits([os.environ["LEAVE_C"], "first", str(milliseconds)], 1)


def test_python(device):
    check_exits([sys.executable, HERE / "leave.py", device], 4, PYTHONPATH=str(BINDINGS / "python/src"))


@pytest.mark.parametrize("kind", ["Array", "CuArray"])
def test_julia(kind):
    options = ["--startup-file=no", "--threads=3", "--optimize=0", f"--project={BINDINGS / 'julia'}"]
    check_exits([os.environ["JULIA"], *options, HERE / "leave.jl", kind], 1)


def test_rust(device):
    check_exits([os.environ["LEAVE_RUST"], device], 4)
