"""Each thread's implicit queues, and running an operation on the right one."""

import os
import sys
import threading
from collections.abc import Callable
from types import CodeType

from . import _driver, _raw
from ._errors import check
from ._library import lib
from ._node import Handle
from ._streams import Origin

# A queue keeps its stream alive, so a program that makes streams without end must not keep a queue for each.
_MAX_QUEUES = 128

_OUR_FILES = os.path.dirname(__file__) + os.sep

_Key = tuple[int, int] | None  # a CUDA device and stream, or the CPU


class _Queue:
    __slots__ = ("borrowed", "code", "handle", "instruction", "keeper")

    def __init__(self, key: _Key, origin: Origin | None) -> None:
        self.handle = Handle()
        self.keeper = origin.keeper() if origin else None
        self.borrowed = origin is not None and origin.lender is not None
        self.code: CodeType | None = None  # with `instruction`, the place that the label names
        self.instruction = 0
        where = (_raw.IXV_CUDA, *key) if key else (_raw.IXV_CPU, 0, None)
        check(lib.ixv_queue_create(*where, self.handle))

    def __del__(self) -> None:
        del self.handle  # before the keeper, since the stream must outlive the queue


class _Local(threading.local):
    def __init__(self) -> None:
        self.queues: dict[_Key, _Queue] = {}


_local = _Local()
_inherited: list[dict[_Key, _Queue]] = []


def _start_afresh() -> None:
    """A forked child can neither use nor destroy its parent's streams."""
    _inherited.append(_local.queues)
    _local.queues = {}


os.register_at_fork(after_in_child=_start_afresh)


def _open(key: _Key, origin: Origin | None) -> _Queue:
    queues = _local.queues
    if len(queues) >= _MAX_QUEUES:
        oldest = queues.pop(next(iter(queues)))
        check(lib.ixv_sync(oldest.handle))
    queue = queues[key] = _Queue(key, origin)
    return queue


def run(origins: tuple[Origin, ...], function: Callable[..., int | None], *arguments: object) -> None:
    """Call `function(queue, *arguments)` on the first origin's stream, or on the CPU, and raise any fault."""
    origin = origins[0] if origins else None
    key = (origin.device, origin.stream()) if origin else None
    queue = _local.queues.get(key) or _open(key, origin)

    frame = sys._getframe(1)
    while frame.f_code.co_filename.startswith(_OUR_FILES) and frame.f_back:
        frame = frame.f_back
    if frame.f_lasti != queue.instruction or frame.f_code is not queue.code:
        check(lib.ixv_queue_set_label(queue.handle, os.fsencode(f"{frame.f_code.co_filename}:{frame.f_lineno}")))
        queue.code, queue.instruction = frame.f_code, frame.f_lasti

    # Operands that belong to other streams are waited for, and those streams then wait for us.
    others = _other_streams(origins, *key) if key and len(origins) > 1 else None
    if key and others:
        _driver.order(key[0], others, key[1:])
    if error := function(queue.handle, *arguments):
        check(error)
    if key and others:
        _driver.order(key[0], key[1:], others)
    if error := lib.ixv_poll(queue.handle):
        check(error)


def _other_streams(origins: tuple[Origin, ...], device: int, stream: int) -> set[int]:
    """An operand on another device is left out, for the library to refuse."""
    return {origin.stream() for origin in origins if origin.device == device} - {stream}


def sync() -> None:
    """Wait for the operations that this thread has queued, on every stream, and raise a fault if there is one.

    If several streams have faults, each call raises one of them.
    """
    queues = _local.queues
    for key, queue in list(queues.items()):
        check(lib.ixv_sync(queue.handle))
        if queue.borrowed:  # it would keep somebody's array alive, only for the sake of its stream
            del queues[key]
