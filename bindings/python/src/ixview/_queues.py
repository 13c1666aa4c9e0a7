"""Each thread's implicit queues."""

import os
import threading
import weakref
from ctypes import POINTER, addressof, byref, c_uint32
from functools import partial
from types import FrameType
from typing import TYPE_CHECKING

from . import _collector, _exit, _native, _nvrtc, _raw
from ._callers import is_in_pool
from ._errors import check
from ._inputs import to_node
from ._library import lib
from ._native import queue_of
from ._streams import DEFAULT_STREAM, Origin, TorchOrigin

if TYPE_CHECKING:
    from ._plans import Plans

# A queue keeps its stream alive, so a program that makes streams without end must not keep a queue for each.
_MAX_QUEUES = 128

_passed_over: list[str] = []  # folders whose lines no label names

_Key = tuple[int, int] | None  # a CUDA device and stream, or the CPU


def pass_over(folder: str) -> None:
    """Let labels name the callers of a package that calls us."""
    _passed_over.append(folder + os.sep)
    _native.connect(passed_over=tuple(_passed_over))


def label_of(frame: FrameType) -> bytes:
    return os.fsencode(f"{frame.f_code.co_filename}:{frame.f_lineno}")


class Queue(_native.QueueBase):
    """Only its thread refers to it, so it is released when that ends, and the library keeps any fault."""

    __slots__ = ("__weakref__", "is_in_pool", "key", "thread")
    is_in_pool: bool  # set only in those that other threads can find

    def __init__(self, key: _Key, origin: Origin | None) -> None:
        self.key, self.thread = key, threading.get_ident()
        self.keeper = origin.keeper() if origin else None
        self.may_capture = key is not None and key[1] != DEFAULT_STREAM
        where = (_raw.IXV_CUDA, *key) if key else (_raw.IXV_CPU, 0, None)
        check(_collector.with_room(lambda: lib.ixv_queue_create(*where, self.handle), key[0] if key else None))


class _Local(threading.local):
    def __init__(self) -> None:
        self.queues: dict[_Key, Queue] = {}
        self.borrowed: list[_Key] = []  # queues that keep somebody's object alive, only for the sake of its stream
        self.plans: Plans | None = None  # inside explain()


local = _Local()
everyones: "dict[int, weakref.ref[Queue]]" = {}  # by id. A WeakSet would run Python code that swallows Ctrl-C.
replayers: set[Origin] = set()  # whose current streams may be replaying what some queue captured
_inherited: list[dict[_Key, Queue]] = []


def all_queues() -> list[Queue]:
    return [queue for reference in everyones.copy().values() if (queue := reference())]


def _start_afresh() -> None:
    """A forked child can neither use nor destroy its parent's streams."""
    _inherited.append(local.queues)
    _Local.__init__(local)
    everyones.clear()
    replayers.clear()


os.register_at_fork(after_in_child=_start_afresh)


def _close_oldest() -> None:
    """Close the oldest queue that keeps a stream alive, if there is one."""
    queues = local.queues
    for key, queue in queues.items():
        if queue.keeper is not None:
            queue.sync()
            del queues[key]
            if key in local.borrowed:
                local.borrowed.remove(key)
            return


def _open_queue(key: _Key, origin: Origin | None) -> Queue:
    if len(local.queues) >= _MAX_QUEUES:
        _close_oldest()
    queue = local.queues[key] = Queue(key, origin)
    queue.is_in_pool = is_in_pool()
    everyones[id(queue)] = weakref.ref(queue, partial(everyones.pop, id(queue)))
    if local.plans:
        local.plans._record(queue)
    _exit.report_at_exit(all_queues, on_gpu=key is not None)
    if key and origin:
        _nvrtc.settle()
        _collector.start()
        if origin.lender is not None:
            local.borrowed.append(key)
        if isinstance(origin, TorchOrigin) and queue.may_capture:
            replayers.add(origin)
    return queue


def choose(origins: tuple[Origin, ...]) -> tuple[Queue, set[int]]:
    """The queue for an operation, and the other streams that it must be ordered with."""
    first = origins[0] if origins else None
    if not first or len(origins) == 1:
        return queue_of(first), set()
    # An operand on another device is left out, for the library to refuse.
    here = [origin for origin in origins if origin.device == first.device]
    others = {origin.stream() for origin in here} - {first.stream()}
    # A statement belongs in a graph if any operand does. A graph cannot be ordered with streams outside it.
    if others and (capturing := [origin for origin in here if origin.is_capturing()]):
        first = capturing[0]
        others = {origin.stream() for origin in capturing} - {first.stream()}
    return queue_of(first), others


def precede(origin: Origin, stream: int) -> None:
    """Make a consumer's stream wait for what is now on the origin's."""
    if stream != origin.stream():
        check(lib.ixv_queue_precede(queue_of(origin).handle, stream))


def fault_flag(a: object) -> int:
    """The address of a uint32 on the device of `a`, for your own kernels to test.

    It is not 0 while this thread has an unread fault on the stream that writes `a`. It is valid until the next sync().
    """
    flag = POINTER(c_uint32)()
    check(lib.ixv_fault_flag(choose(to_node(a).origins)[0].handle, byref(flag)))
    return addressof(flag.contents)


_native.connect(label_of=label_of, local=local, open_queue=_open_queue)
pass_over(os.path.dirname(__file__))
