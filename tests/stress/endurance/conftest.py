import os

import pytest
from model.abi import LibraryError, Queue, raw


@pytest.fixture(scope="session")
def gpu():
    try:
        Queue(raw.IXV_CUDA)
    except LibraryError as error:
        if error.code != raw.IXV_ERROR_DEVICE or os.environ.get("IXVIEW_TEST_GPU") == "1":
            raise
        pytest.skip(f"no GPU: {error}")
    return "gpu"


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")
