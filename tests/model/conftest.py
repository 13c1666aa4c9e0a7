"""The back ends. Each test gets a queue of its own, so that no fault outlives it."""

import os

import numpy as np
import pytest

pytest.register_assert_rewrite(f"{__package__}.runner", f"{__package__}.block_runner")

from .abi import LibraryError, Queue, check, lib, raw  # noqa: E402


@pytest.fixture(autouse=True, scope="session")
def _three_threads():
    """Large work is split, and split unevenly, whatever the number of cores."""
    check(lib.ixv_set_threads(3))


@pytest.fixture(autouse=True)
def _quiet_arithmetic():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def make_queue(monkeypatch):
    for name in ("IXVIEW_PORTABLE", "IXVIEW_CHECK_BOUNDS", "IXVIEW_TRAP", "IXVIEW_PATH", "IXVIEW_COMPILE"):
        monkeypatch.delenv(name, raising=False)

    def make(back_end):
        if back_end == "portable":
            monkeypatch.setenv("IXVIEW_PORTABLE", "1")
        if back_end != "gpu":
            return Queue(raw.IXV_CPU)
        try:
            return Queue(raw.IXV_CUDA)
        except LibraryError as error:
            if error.code != raw.IXV_ERROR_DEVICE or os.environ.get("IXVIEW_TEST_GPU") == "1":
                raise
            pytest.skip(f"no GPU: {error}")

    return make


@pytest.fixture(params=["cpu", "portable", "gpu"])
def queue(request, make_queue):
    return make_queue(request.param)
