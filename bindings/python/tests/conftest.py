"""A test that takes `device` or `put` runs on both back ends."""

import importlib
import os
from collections import Counter
from functools import partial

import numpy as np
import pytest

import ixview as ix

GPU_REQUIRED = os.environ.get("IXVIEW_TEST_GPU") == "1"
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of the GPU for itself
os.environ.setdefault("TORCH_CUDAGRAPH_GC", "1")  # or collecting an earlier test's graph may invalidate a capture


def pytest_terminal_summary(terminalreporter):
    """Says why tests were skipped, once for each reason."""
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.items():
        terminalreporter.write_line(f"{count} skipped: {reason.removeprefix('Skipped: ')}")


def pytest_itemcollected(item):
    if {"any_torch", "torch_here"} & set(item.fixturenames):
        item.add_marker("torch")


@pytest.fixture(scope="session")
def gpu():
    try:
        ix.device_name("cuda")
    except ix.DeviceError as error:
        (pytest.fail if GPU_REQUIRED else pytest.skip)(f"no GPU: {error}")
    return "cuda:0"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture
def put(device):
    """Copies values to the device under test."""
    return lambda values, dtype=None: ix.array(np.asarray(values, dtype)).copy(device)


@pytest.fixture(autouse=True)
def no_fault_is_left():
    yield
    ix.sync()


@pytest.fixture(scope="session")
def any_torch():
    return pytest.importorskip("torch", reason="PyTorch is not installed")


@pytest.fixture(scope="session")
def torch(gpu, any_torch):
    if not any_torch.cuda.is_available():
        pytest.skip("this PyTorch cannot use the GPU")
    return any_torch


@pytest.fixture
def torch_here(any_torch, device):
    """PyTorch, making its tensors on the device under test."""
    if device != "cpu" and not any_torch.cuda.is_available():
        pytest.skip("this PyTorch cannot use the GPU")
    any_torch.set_default_device(device)
    yield any_torch
    any_torch.set_default_device(None)


@pytest.fixture
def ixt(torch_here):
    """ixview.torch, with PyTorch's random numbers seeded."""
    torch_here.manual_seed(0)
    return importlib.import_module("ixview.torch")


@pytest.fixture
def rand(torch_here):
    return partial(torch_here.randn, dtype=torch_here.float64, requires_grad=True)


@pytest.fixture(scope="session")
def any_jax():
    return pytest.importorskip("jax", reason="JAX is not installed")


@pytest.fixture(scope="session")
def jax(gpu, any_jax):
    if any_jax.default_backend() != "gpu":
        pytest.skip("this JAX cannot use the GPU")
    return any_jax


@pytest.fixture
def jax_here(request, device):
    """JAX, making its arrays on the device under test."""
    module = request.getfixturevalue("any_jax" if device == "cpu" else "jax")
    with module.default_device(module.devices("cpu" if device == "cpu" else "gpu")[0]):
        yield module


@pytest.fixture(scope="session")
def numba(gpu):
    return pytest.importorskip("numba.cuda", reason="Numba is not installed")


@pytest.fixture(scope="session")
def cupy(gpu):
    return pytest.importorskip("cupy", reason="CuPy is not installed")


@pytest.fixture
def bfloat16():
    return pytest.importorskip("ml_dtypes", reason="ml_dtypes is not installed").bfloat16
