"""Assertions that the test files share."""

import sys
from contextlib import contextmanager

import numpy as np
import pytest

import ixview as ix
from ixview import _queues, _raw
from ixview._library import lib

STALL_CYCLES = 400_000_000  # about 0.2 s: ample for the host to queue what follows


def assert_same(actual, expected):
    """The same shape, type and values."""
    np.testing.assert_array_equal(actual.to_numpy(), np.asarray(expected), strict=True)


def fault_of(kind, operation):
    """The fault of an operation. A GPU raises it there or at the wait, depending on when the kernel runs."""

    def run_and_wait():
        operation()
        ix.sync()

    with pytest.raises(kind) as caught:
        run_and_wait()
    return caught.value


def leave_fault(device):
    """Queue a statement with the bad index 7 and do not poll, as when its kernel runs late. Returns the queue."""
    view = ix.view(ix.array(np.zeros(1)).copy(device), [7])._node
    queue = _queues.choose(view.origins)[0]
    assert not lib.ixv_update(queue.handle, view, _raw.IXV_ADD, ix.array(1.0)._node, 0)
    return queue


def next_line():
    """The label of the line after the caller's."""
    frame = sys._getframe(1)
    return f"{frame.f_code.co_filename}:{frame.f_lineno + 1}"


@contextmanager
def side_stream(torch):
    """A stream that is not ordered with the default one."""
    torch.cuda.synchronize()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        yield stream


def stalls(torch):
    """Rounds of a test. Loading a kernel may wait for the device and so hide a race: the first round loads them."""
    for cycles in (1, STALL_CYCLES):
        yield lambda cycles=cycles: torch.cuda._sleep(cycles)
        torch.cuda.synchronize()
