"""Stopping a loop at a fault, where torch.compile replays our kernels and so no call of ours would see it."""

import sys
import weakref
from threading import get_ident
from traceback import walk_stack

import torch

from .._errors import check
from .._library import lib
from .._queues import Queue, queue_of
from .._streams import Origin

_watched: "list[weakref.ref[Queue]]" = []


def _poll_before_each_replay() -> None:
    replay = torch.cuda.CUDAGraph.replay

    def polled_replay(self: torch.cuda.CUDAGraph) -> None:
        for reference in _watched:
            if (queue := reference()) and queue.faulted and queue.thread == get_ident():
                check(lib.ixv_poll(queue.handle))
        replay(self)

    torch.cuda.CUDAGraph.replay = polled_replay


def watch(origin: Origin) -> None:
    """Called while the origin's stream is being captured. Users who capture a graph themselves read its faults."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
    if not any(module.startswith("torch._inductor.") for module in modules):
        return
    if not _watched:
        _poll_before_each_replay()
    reference = weakref.ref(queue_of(origin))
    _watched[:] = [*(other for other in _watched if other() and other != reference), reference]
