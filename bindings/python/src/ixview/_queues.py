"""Each thread's implicit queues, and running an operation on the right one."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from ctypes import POINTER, addressof, byref, c_uint32, c_void_p
from types import CodeType, FrameType
from typing import TypeVar

from . import _callbacks, _loans, _nvrtc, _raw, _torch
from ._errors import ArgumentError, DeviceError, check
from ._inputs import readers, to_node, to_source
from ._library import lib, undeclared
from ._node import Handle, HasNode, Node
from ._streams import DEFAULT_STREAM, Origin, TorchOrigin, is_instance, merge

# A queue keeps its stream alive, so a program that makes streams without end must not keep a queue for each.
_MAX_QUEUES = 128

_passed_over: tuple[str, ...] = (os.path.dirname(__file__) + os.sep,)  # folders whose lines no label names

ASSIGN = 0  # in place of an update's operator

_assign, _update = undeclared("ixv_assign"), undeclared("ixv_update")
_poll, _sync = undeclared("ixv_poll"), undeclared("ixv_sync")
_set_label = undeclared("ixv_queue_set_label")
_get_frame = sys._getframe

_Array = TypeVar("_Array", bound=HasNode)
_Key = tuple[int, int] | None  # a CUDA device and stream, or the CPU


def pass_over(folder: str) -> None:
    """Let labels name the callers of a package that calls us."""
    global _passed_over
    _passed_over += (folder + os.sep,)


class _Queue:
    __slots__ = ("code", "faulted", "handle", "instruction", "keeper", "labels", "pointer")

    def __init__(self, key: _Key, origin: Origin | None) -> None:
        self.handle = Handle()
        self.keeper = origin.keeper() if origin else None
        self.code: CodeType | None = None  # with `instruction`, the place that the label names
        self.instruction = 0
        self.labels: dict[int, tuple[CodeType, bytes]] = {}  # by instruction: a line number is slow to find
        where = (_raw.IXV_CUDA, *key) if key else (_raw.IXV_CPU, 0, None)
        check(lib.ixv_queue_create(*where, self.handle))
        self.pointer = c_void_p.from_param(self.handle.value)  # the handle, as ctypes would convert it for each call
        flag = POINTER(c_uint32)()
        check(lib.ixv_poll_flag(self.handle, byref(flag)))
        self.faulted = flag.contents  # true if a poll would find something, and far quicker to ask

    def __del__(self) -> None:
        del self.handle  # before the keeper, since the stream must outlive the queue

    def label(self, frame: FrameType) -> None:
        """Name what is queued next after the nearest frame that is not ours."""
        code = frame.f_code
        while code.co_filename.startswith(_passed_over) and frame.f_back:
            frame = frame.f_back
            code = frame.f_code
        instruction = frame.f_lasti
        known = self.labels.get(instruction)
        if not known or known[0] is not code:
            known = self.labels[instruction] = code, os.fsencode(f"{code.co_filename}:{frame.f_lineno}")
        if error := _set_label(self.handle, known[1]):
            check(error)
        self.code, self.instruction = code, instruction


class _Local(threading.local):
    def __init__(self) -> None:
        self.queues: dict[_Key, _Queue] = {}
        self.borrowed: list[_Key] = []  # queues that keep somebody's object alive, only for the sake of its stream
        self.replayers: set[Origin] = set()  # whose current streams may be replaying what these queues captured


_local = _Local()
_inherited: list[dict[_Key, _Queue]] = []


def _start_afresh() -> None:
    """A forked child can neither use nor destroy its parent's streams."""
    _inherited.append(_local.queues)
    _Local.__init__(_local)


os.register_at_fork(after_in_child=_start_afresh)


def _make_room() -> None:
    """Close the oldest queue that keeps a stream alive, if there is one."""
    queues = _local.queues
    for key, queue in queues.items():
        if queue.keeper is not None:
            check(_sync(queue.handle))
            del queues[key]
            if key in _local.borrowed:
                _local.borrowed.remove(key)
            return


def _open(key: _Key, origin: Origin | None) -> _Queue:
    if len(_local.queues) >= _MAX_QUEUES:
        _make_room()
    queue = _local.queues[key] = _Queue(key, origin)
    if key and origin:
        _nvrtc.settle()
        if origin.lender is not None:
            _local.borrowed.append(key)
        if isinstance(origin, TorchOrigin) and key[1] != DEFAULT_STREAM:
            _local.replayers.add(origin)
    return queue


def _queue_of(origin: Origin | None) -> _Queue:
    key = (origin.device, origin.stream()) if origin else None
    return _local.queues.get(key) or _open(key, origin)


def _choose(origins: tuple[Origin, ...]) -> tuple[_Queue, set[int]]:
    """The queue for an operation, and the other streams that it must be ordered with."""
    first = origins[0] if origins else None
    if not first or len(origins) == 1:
        return _queue_of(first), set()
    # An operand on another device is left out, for the library to refuse.
    here = [origin for origin in origins if origin.device == first.device]
    others = {origin.stream() for origin in here} - {first.stream()}
    # A statement belongs in a graph if any operand does. A graph cannot be ordered with streams outside it.
    if others and (capturing := [origin for origin in here if origin.is_capturing()]):
        first = capturing[0]
        others = {origin.stream() for origin in capturing} - {first.stream()}
    return _queue_of(first), others


def _start(origins: tuple[Origin, ...], function: Callable[..., int | None], *arguments: object) -> tuple[_Queue, int]:
    """Call `function(queue, *arguments)`, after the operands' streams and before their later work."""
    queue, others = _choose(origins)
    queue.label(_get_frame())
    for stream in others:
        check(lib.ixv_queue_follow(queue.handle, stream))
    if error := function(queue.handle, *arguments):
        return queue, error
    for stream in others:
        check(lib.ixv_queue_precede(queue.handle, stream))
    return queue, 0


def run(
    origins: tuple[Origin, ...], function: Callable[..., int | None], *arguments: object, written: Sequence[Node] = ()
) -> None:
    """Call `function(queue, *arguments)` on the first origin's stream, or on the CPU, and raise any fault.

    `written` has the caller's arrays that it may change, with any destination first.
    """
    for argument in arguments:
        if type(argument) is Node and argument.callbacks:
            return _run_callables(origins, function, arguments, written)
    _finish(*_start(origins, function, *arguments), written)


def _finish(queue: _Queue, error: int | None, written: Sequence[Node]) -> None:
    if error:
        _refuse(error, written[0].owner if written else None)
    for node in written:
        if node.tensors and node.tensors[0][0] is node.owner:
            _torch.increment_versions((node.owner,))
    check(_poll(queue.handle))


def _run_callables(
    origins: tuple[Origin, ...],
    function: Callable[..., int | None],
    arguments: Sequence[object],
    written: Sequence[Node],
) -> None:
    """A queue refuses work from a callable that it is calling. So this makes one, and leaves the thread's free."""
    if origins:
        raise DeviceError(
            f"a Python callable cannot run on cuda:{origins[0].device}. Make the functor from C source, or use "
            'copy("cpu") on the arrays.'
        )
    queue = _Queue(None, None)
    queue.label(_get_frame())
    try:
        _callbacks.guarded(lambda: _finish(queue, function(queue.handle, *arguments), written))
    finally:
        lib.ixv_release(_poll(queue.handle))  # an interrupt may have left the fault unread


def _refuse(error: int, owner: object) -> None:
    """Raise the library's refusal of a statement, with the reason for a read-only destination if we know it."""
    try:
        check(error)
    except ArgumentError as refusal:
        if "read-only" in str(refusal) and is_instance(owner, "jax", "Array"):
            raise ArgumentError(f"{refusal}: a JAX array is immutable. Write to its copy().") from None
        if "read-only" in str(refusal) and isinstance(owner, list | tuple | range):
            raise ArgumentError(f"{refusal}: a {type(owner).__name__} is copied. Write to an array.") from None
        raise


def statement(op: int, depth: int = 1) -> Callable[[_Array, object], _Array]:
    """A method that assigns or updates, and raises any fault. The user's frame is usually `depth` calls above it.

    This is most of the time of a small statement, so the case of one stream is spelled out with no further calls.
    """

    # Never NotImplemented: Python would fall back on the plain operator, and rebind the name without writing.
    def method(self: _Array, other: object) -> _Array:
        dst = self._node
        try:
            src = readers[type(other)](other)
        except (KeyError, OverflowError):
            src = None
        if src is None:
            src = to_source(other, self)

        tensors = dst.tensors
        for tensor, address in tensors + src.tensors:
            if tensor.requires_grad or tensor.data_ptr() != address:
                _torch.require_usable(((tensor, address),))

        origins, flags = dst.origins, dst.write_flags
        if dst.callbacks or src.callbacks:
            _run_callables(
                origins, _update if op else _assign, (dst, op, src, flags) if op else (dst, src, flags), [dst]
            )
            return self
        if origins and (len(origins) > 1 or (src.origins and src.origins is not origins)):
            operands = (_update, dst, op, src, flags) if op else (_assign, dst, src, flags)
            queue, error = _start(merge(origins, src.origins), *operands)
        else:
            origin = origins[0] if origins else None
            key = (origin.device, origin.stream()) if origin else None
            queue = _local.queues.get(key) or _open(key, origin)
            try:
                frame = _get_frame(depth)
                if frame.f_lasti != queue.instruction or frame.f_code is not queue.code:
                    queue.label(frame)
            except ValueError:  # there is no such frame, as when a thread starts here
                queue.label(_get_frame())
            error = _update(queue.pointer, dst, op, src, flags) if op else _assign(queue.pointer, dst, src, flags)
        if error:
            _refuse(error, dst.owner)

        if tensors and tensors[0][0] is dst.owner:
            _torch.increment_versions((dst.owner,))
        if queue.faulted:
            check(_poll(queue.pointer))
        return self

    return method


def precede(origin: Origin, stream: int) -> None:
    """Make a consumer's stream wait for what is now on the origin's."""
    if stream != origin.stream():
        check(lib.ixv_queue_precede(_queue_of(origin).handle, stream))


def fault_flag(a: object) -> int:
    """The address of a uint32 on the device of `a`, for your own kernels to test.

    It is not 0 while this thread has an unread fault on the stream that writes `a`. It is valid until the next sync().
    """
    flag = POINTER(c_uint32)()
    check(lib.ixv_fault_flag(_choose(to_node(a).origins)[0].handle, byref(flag)))
    return addressof(flag.contents)


def sync() -> None:
    """Wait for the operations that this thread has queued, on every stream, and raise a fault if there is one.

    If several streams have faults, each call raises one of them.
    """
    local = _local
    if local.replayers:  # a graph runs on the current stream, but faults into the queue that captured it
        for origin in tuple(local.replayers):
            check(_sync(_queue_of(origin).pointer))
    try:
        for queue in [*local.queues.values()]:
            if error := _sync(queue.pointer):
                check(error)
    finally:
        if _torch.recent:
            _torch.recent.clear()
    while local.borrowed:
        del local.queues[local.borrowed.pop()]
    if _loans.pending:
        _loans.collect()
