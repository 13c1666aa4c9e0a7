"""Waiting for queued work: this thread's, and that of the queues whose faults nobody else will read."""

import sys
from itertools import dropwhile
from threading import get_ident
from types import FrameType

from . import _loans
from ._callers import POOL_LOOPS, stack
from ._errors import CaptureError
from ._native import queue_of, sync_ended
from ._queues import Queue, all_queues, everyones, local, replayers
from ._streams import LEGACY_STREAM, PER_THREAD_STREAM

_has_gil = getattr(sys, "_is_gil_enabled", lambda: True)


def _is_between_tasks(frame: FrameType | None) -> bool:
    """Whether a thread is a pool's worker that waits, or hands over a result. Its caller may have that already."""
    calls = list(dropwhile(lambda call: call not in POOL_LOOPS.items(), reversed(list(stack(frame)))))
    called = next((module for module, _ in calls if module != "threading" and module not in POOL_LOOPS), None)
    return bool(calls) and called in (None, "concurrent.futures._base")


def _is_unattended(queue: Queue) -> bool:
    """A thread that runs no Python code has ended, or is another library's, as autograd's are."""
    frame = sys._current_frames().get(queue.thread)
    if frame is None:
        return True
    # With no GIL, reading a running thread's frames may crash. A fault is better taken from a task than missed.
    return _is_between_tasks(frame) if _has_gil() else queue.is_in_pool


def _adopt(queue: Queue) -> None:
    """It waits through a queue of its own, and looks again, so as not to take the fault of a worker's next task."""
    key = queue.key
    if key and (key not in local.queues or key[1] == PER_THREAD_STREAM):  # which is another stream in each thread
        try:
            Queue((key[0], LEGACY_STREAM) if key[1] == PER_THREAD_STREAM else key, None).sync()
        except CaptureError:
            return
    if queue.faulted and _is_unattended(queue):
        queue.poll()


def sync_own() -> None:
    """Wait for this thread's queues, and raise the first fault."""
    if replayers:  # a graph runs on the current stream, but faults into the queue that captured it
        for origin in tuple(replayers):
            queue_of(origin).sync()
    for queue in [*local.queues.values()]:
        queue.sync()
    while local.borrowed:
        del local.queues[local.borrowed.pop()]
    if _loans.pending:
        _loans.collect()


def sync() -> None:
    """Wait for the operations that this thread has queued, on every stream, and raise a fault if there is one.

    It does the same for threads that have ended, for autograd's, and for the workers of the standard library's thread
    pools between tasks. If several streams have faults, each call raises one of them.
    """
    sync_own()
    if len(everyones) > len(local.queues):
        for queue in all_queues():
            if queue.thread != get_ident() and _is_unattended(queue):
                _adopt(queue)
    sync_ended()
