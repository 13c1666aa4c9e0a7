"""Stopping a loop at a fault, where torch.compile replays our kernels and so no call of ours would see it."""

import weakref
from threading import get_ident

import torch

from .._callers import is_called_from
from .._native import queue_of
from .._queues import Queue
from .._streams import Origin

_polled: "list[weakref.ref[Queue]]" = []


def _poll_before_each_replay() -> None:
    replay = torch.cuda.CUDAGraph.replay

    def polled_replay(self: torch.cuda.CUDAGraph) -> None:
        for reference in _polled:
            if (queue := reference()) and queue.thread == get_ident():
                queue.poll()
        replay(self)

    torch.cuda.CUDAGraph.replay = polled_replay


def note_capture(origin: Origin) -> bool:
    """Whether the origin's stream is being captured. Users who capture a graph themselves read its faults."""
    if not origin.is_capturing():
        return False
    if is_called_from("torch._inductor"):
        if not _polled:
            _poll_before_each_replay()
        reference = weakref.ref(queue_of(origin))
        _polled[:] = [*(other for other in _polled if other() and other != reference), reference]
    return True
