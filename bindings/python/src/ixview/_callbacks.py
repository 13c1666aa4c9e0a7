"""Carrying an exception from a Python callable, past the library, to the call that ran it.

ctypes prints and drops an exception that leaves a callback, and gives C an undefined result. None may leave `_enter`.
"""

import ctypes
import signal
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

from . import _raw

# Given the number of elements, the number of operands, and pointers to the types and the blocks.
Work = Callable[[int, int, Any, Any], None]

# Whose handlers may be written to raise. Each is looked up for every operation, so not all signals are.
_SIGNAL_NAMES = ("INT", "TERM", "ALRM", "HUP", "QUIT", "USR1", "USR2", "VTALRM", "PROF", "XCPU")
_SIGNALS: tuple[int, ...] = tuple(getattr(signal, f"SIG{name}") for name in _SIGNAL_NAMES)
_ENTRY_FRAMES = 8  # more than ctypes needs to reach `_enter`
_MAX_DEPTH = 16  # about 120 nested operations overflow a C stack of 8 MiB, before Python's own limit is met
_sigaction = ctypes.CDLL(None).sigaction


class _Local(threading.local):
    raised: BaseException | None = None
    depth = 0  # of operations under way that call Python


_local = _Local()


def _enter(work: Work, context: object, count: int, operand_count: int, dtypes: Any, blocks: Any) -> bool:
    try:
        if _local.raised is None:
            work(count, operand_count, dtypes, blocks)
    except BaseException as exception:
        _local.raised = exception
    return _local.raised is not None


def host_function(work: Work) -> object:
    """An ixv_host_function, which is valid while this object lives. Run what uses it under `guarded`."""
    return _raw.ixv_host_function(partial(_enter, work))


class _Handler:
    """Wraps a signal's handler. Python runs one on entry to a function, where no `try` can catch what it raises."""

    def __init__(self, inner: Callable[[int, FrameType | None], object]) -> None:
        self.inner = inner

    def __call__(self, number: int, frame: FrameType | None) -> None:
        try:
            self.inner(number, frame)
        except BaseException as exception:
            if frame is None or frame.f_code is not _enter.__code__:
                raise
            _local.raised = exception


def _set_handler(number: int, handler: Any) -> None:
    """Change only Python's side. The process's action may have flags, or belong to another library."""
    action = (ctypes.c_uint64 * 32)()  # room for a struct sigaction
    _sigaction(number, None, action)
    signal.signal(number, handler)
    _sigaction(number, action, None)


def _require_stack(frames: int) -> None:
    """Raise now the RecursionError that entering the callback would."""
    if frames:
        _require_stack(frames - 1)


def guarded(operation: Callable[[], None]) -> None:
    """Run an operation that calls host functions. If one of them raised, raise that in place of its fault."""
    depth = _local.depth
    if depth == _MAX_DEPTH:
        raise RecursionError(f"maximum recursion depth exceeded: operations with Python callables nest {depth} deep")
    _require_stack(_ENTRY_FRAMES)
    wrapped: dict[int, object] = {}
    try:
        _local.depth = depth + 1
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                if callable(handler := signal.getsignal(number)) and not isinstance(handler, _Handler):
                    wrapped[number] = handler
                    _set_handler(number, _Handler(handler))
        operation()
    except BaseException:
        if _local.raised is None:
            raise
    finally:
        raised, _local.raised, _local.depth = _local.raised, None, depth
        for number, inner in wrapped.items():
            if isinstance(signal.getsignal(number), _Handler):  # unless the callable has set another
                _set_handler(number, inner)
    if raised is not None:
        try:
            raise raised
        finally:
            del raised  # or its traceback and this frame would keep each other, and the operands, alive
