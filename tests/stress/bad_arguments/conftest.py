"""Each test gets a world of its own, on each device."""

import ctypes
import os

import pytest

from .library import IXV, lib, outcome
from .world import World

# The library reads this when it first needs it. It gives ixv_threads a known answer.
os.environ["IXVIEW_THREADS"] = "3"


@pytest.fixture(scope="session", params=[IXV.CPU, IXV.CUDA], ids=["cpu", "gpu"])
def device(request):
    code, message = outcome(lib.ixv_device_count(request.param, ctypes.byref(ctypes.c_int32())))
    if code == IXV.ERROR_DEVICE and os.environ.get("IXVIEW_TEST_GPU") != "1":
        pytest.skip(f"no GPU: {message}")
    assert not code, message
    return request.param


@pytest.fixture
def world(device):
    made = World(device)
    yield made
    made.close()
