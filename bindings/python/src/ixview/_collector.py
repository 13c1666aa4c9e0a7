"""Giving GPU memory back: in the background while the program does other things, and when it has run out."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Callable

from . import _loans, _raw, _torch
from ._library import Returned, lib
from ._streams import current_origins

_PERIOD = 0.02  # seconds
_LOANS_EACH_TIME = 64

_stopping = threading.Event()
_threads: dict[int, threading.Thread] = {}  # by process


def _collect() -> None:
    """Another library's array may be waiting for a stream to pass, and only a call of ours can let it go."""
    while not _stopping.wait(_PERIOD):
        _torch.recent.clear()
        _loans.collect(_LOANS_EACH_TIME)
        lib.ixv_collect()


def start() -> None:
    if os.getpid() in _threads:
        return
    thread = threading.Thread(target=_collect, name="ixview collector", daemon=True)
    if _threads.setdefault(os.getpid(), thread) is thread:
        try:
            thread.start()
        except RuntimeError:  # the interpreter is ending, or has no thread to spare
            del _threads[os.getpid()]


@atexit.register
def _stop() -> None:
    """The interpreter must not end it in the middle of a call."""
    _stopping.set()
    if thread := _threads.get(os.getpid()):
        thread.join()


def _make_room() -> None:
    _torch.recent.clear()
    gc.collect()
    _loans.collect()
    lib.ixv_collect()
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()


def is_shortage(error: Returned) -> bool:
    return bool(lib.ixv_error_code(error) == _raw.IXV_ERROR_MEMORY)


def with_room(call: Callable[[], Returned | None], device: int | None) -> Returned | None:
    """If the call runs out of a GPU's memory, empty the frameworks' caches, and make it once more.

    That would break a capture.
    """
    error = call()
    if not error or device is None or not is_shortage(error):
        return error
    if any(origin.is_capturing() for origin in current_origins(device)):
        return error
    _make_room()
    return call()
