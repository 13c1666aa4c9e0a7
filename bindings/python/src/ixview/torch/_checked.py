"""Keeping the faults of a training step inside that step."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from .._errors import Fault
from .._waiting import sync_own


def _drain() -> Fault | None:
    """Wait for this thread's queues, clear the fault of each, and give the first."""
    first = None
    while True:
        try:
            sync_own()
        except Fault as fault:
            first = first or fault
        else:
            return first


@contextmanager
def checked() -> Iterator[None]:
    """A block for a forward and a backward pass. It waits as it ends, and raises a fault if they had any.

    However it ends, no fault is left unread. Inside it `backward()` runs on the calling thread, and so on its queues.
    """
    try:
        with torch.autograd.set_multithreading_enabled(False):
            yield
    except BaseException as error:
        fault = _drain()
        # The CPU would have stopped at the fault, before the error that its zeros may have caused.
        if fault and isinstance(error, Exception) and not isinstance(error, Fault):
            raise fault from error
        raise
    if fault := _drain():
        raise fault
