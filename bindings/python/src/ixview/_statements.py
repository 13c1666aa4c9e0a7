"""Running an operation on the right queue."""

import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TypeVar

from . import _callbacks, _collector, _raw, _torch
from ._errors import ArgumentError, DeviceError, DTypeError, check
from ._inputs import readers, to_source
from ._library import Returned, lib, undeclared
from ._node import HasNode, Node, derive, is_same
from ._queues import Queue, choose, local, open_queue
from ._recording import Block, current, open_blocks, refusal_of
from ._streams import Origin, ProducerOrigin, is_instance, merge
from ._watches import log_write, require_fresh, watching

ASSIGN = 0  # in place of an update's operator

_assign, _update, _poll = undeclared("ixv_assign"), undeclared("ixv_update"), undeclared("ixv_poll")
_dtype_of = undeclared("ixv_array_dtype")
_get_frame = sys._getframe

_UNSIGNED = frozenset((_raw.IXV_U8, _raw.IXV_U16, _raw.IXV_U32, _raw.IXV_U64))

_Array = TypeVar("_Array", bound=HasNode)


def start(
    origins: tuple[Origin, ...], function: Callable[..., Returned | None], *arguments: object, retry: bool = True
) -> tuple[Queue, Returned | None]:
    """Call `function(queue, *arguments)`, after the operands' streams and before their later work.

    With `retry`, it is called again if room can be made after a shortage of GPU memory.
    """
    queue, others = choose(origins)
    queue.label(_get_frame())
    producers = [origin for origin in origins if type(origin) is ProducerOrigin]
    if producers and any(origin.is_capturing() for origin in origins):
        producers = []
    for producer in producers:
        producer.catch_up()
    for stream in others:
        check(lib.ixv_queue_follow(queue.handle, stream))
    device = queue.key[0] if queue.key and retry else None
    if error := _collector.with_room(partial(function, queue.handle, *arguments), device):
        return queue, error
    for stream in others:
        check(lib.ixv_queue_precede(queue.handle, stream))
    if producers:  # through another queue, so that any fault stays in this one until the statement has ended
        check(lib.ixv_sync(Queue(queue.key, None).handle))
    return queue, None


def run(
    origins: tuple[Origin, ...],
    function: Callable[..., Returned | None],
    *arguments: object,
    written: Sequence[Node] = (),
) -> None:
    """Call `function(queue, *arguments)` on the first origin's stream, or on the CPU, and raise any fault.

    `written` has the caller's arrays that it may change, with any destination first.
    """
    if open_blocks and current():
        raise refusal_of(function.__name__)
    calls_python = False
    for place, argument in enumerate(arguments):
        if type(argument) is Node:
            if watches := argument.watches:
                require_fresh(watches[1:] if place == 0 and written and written[0] is argument else watches)
            if argument.callbacks:
                calls_python = True
    if calls_python:
        run_callables(origins, function, arguments, written)
    else:
        _finish(*start(origins, function, *arguments), written)


def _finish(queue: Queue, error: Returned | None, written: Sequence[Node]) -> None:
    if error:
        _refuse(error, written[0].owner if written else None)
    for node in written:
        if watching:
            log_write(node, queue.code, queue.instruction)
        if node.tensors and node.tensors[0][0] is node.owner:
            _torch.increment_versions((node.owner,))
    check(_poll(queue.handle))


def run_callables(
    origins: tuple[Origin, ...],
    function: Callable[..., Returned | None],
    arguments: Sequence[object],
    written: Sequence[Node],
) -> None:
    """A queue refuses work from a callable that it is calling. So this makes one, and leaves the thread's free."""
    if origins:
        raise DeviceError(
            f"a Python callable cannot run on cuda:{origins[0].device}. Make the functor from C source, or use "
            'copy("cpu") on the arrays.'
        )
    queue = Queue(None, None)
    queue.label(_get_frame())
    try:
        with local.plans._including(queue) if local.plans else nullcontext():
            _callbacks.guarded(lambda: _finish(queue, function(queue.handle, *arguments), written))
    finally:
        # An interrupt may have left a fault unread. That of a callable only stands for its exception.
        if (fault := _poll(queue.handle)) and lib.ixv_error_code(fault) == _raw.IXV_FAULT_FUNCTOR:
            lib.ixv_clear(fault)


def _refuse(error: Returned, owner: object) -> None:
    """Raise the library's refusal of a statement, with the reason for a read-only destination if we know it."""
    try:
        check(error)
    except ArgumentError as refusal:
        if "read-only" in str(refusal) and is_instance(owner, "jax", "Array"):
            raise ArgumentError(f"{refusal}: a JAX array is immutable. Write to its copy().") from None
        if "read-only" in str(refusal) and isinstance(owner, list | tuple | range):
            raise ArgumentError(f"{refusal}: a {type(owner).__name__} is copied. Write to an array.") from None
        raise


def record(block: Block, function: str, dst: Node, arguments: Sequence[object], flags: int | None) -> None:
    """Add a statement to a block, once its operands are known to be usable."""
    if error := block.add(function, dst, arguments, flags):
        _refuse(error, dst.owner)


def run_now(origins: tuple[Origin, ...], function: Callable[..., Returned | None], *arguments: object) -> None:
    """As run(), also inside a fused block: for a call that reads nothing that a statement could have written."""
    _finish(*start(origins, function, *arguments), ())


def require_sign(dst: Node, result: Node) -> None:
    """As NumPy does, refuse to store the signed result of an operator in an unsigned array."""
    if dst.dtype.kind == "u" and result.dtype.kind == "i":
        raise DTypeError(
            f"cannot store a result of type {result.dtype.name} in an array of {dst.dtype.name}, where it could "
            f'wrap. Convert the signed operand with astype("{dst.dtype.name}").'
        )


def statement(op: int, depth: int = 1) -> Callable[[_Array, object], _Array]:
    """A method that assigns or updates, and raises any fault. The user's frame is usually `depth` calls above it.

    This is most of the time of a small statement, so the case of one stream is spelled out with no further calls.
    """

    # Never NotImplemented: Python would fall back on the plain operator, and rebind the name without writing.
    def method(self: _Array, other: object) -> _Array:
        dst, kind = self._node, type(other)
        try:
            src = readers[kind](other)
        except (KeyError, OverflowError):
            src = None
        if src is None:
            src = to_source(other, self)
        if op and kind is not float and kind is not int and _dtype_of(dst) in _UNSIGNED:
            require_sign(dst, derive("ixv_binary", op, dst, src))

        if dst.watches:  # a write goes to the parent, whatever that holds, so only the indices must be unchanged
            require_fresh(dst.watches[1:])
        if src.watches:
            require_fresh(src.watches)
        tensors = dst.tensors
        if used := tensors + src.tensors:
            if _torch.forward_ad._current_level >= 0:
                _torch.require_usable(used)
            for tensor, address in used:
                if tensor.requires_grad or tensor.data_ptr() != address:
                    _torch.require_usable(((tensor, address),))

        origins, flags = dst.origins, dst.write_flags
        if open_blocks and (block := current()):
            if op:
                record(block, "ixv_fused_update", dst, (op, src), flags)
            elif not is_same(dst, src):  # `a[1:] += v` ends by assigning the slice to itself
                record(block, "ixv_fused_assign", dst, (src,), flags)
            return self
        if dst.callbacks or src.callbacks:
            run_callables(
                origins, _update if op else _assign, (dst, op, src, flags) if op else (dst, src, flags), [dst]
            )
            return self
        if origins and (len(origins) > 1 or (src.origins and src.origins is not origins)):
            operands = (_update, dst, op, src, flags) if op else (_assign, dst, src, flags)
            queue, error = start(merge(origins, src.origins), *operands)
        else:
            origin = origins[0] if origins else None
            key = (origin.device, origin.stream()) if origin else None
            queue = local.queues.get(key) or open_queue(key, origin)
            try:
                frame = _get_frame(depth)
                if frame.f_lasti != queue.instruction or frame.f_code is not queue.code:
                    queue.label(frame)
            except ValueError:  # there is no such frame, as when a thread starts here
                queue.label(_get_frame())
            error = _update(queue.pointer, dst, op, src, flags) if op else _assign(queue.pointer, dst, src, flags)
            if error and origin and _collector.is_shortage(error):
                queue, error = start(origins, *((_update, dst, op) if op else (_assign, dst)), src, flags)
        if error:
            _refuse(error, dst.owner)

        if watching:
            log_write(dst, queue.code, queue.instruction)
        if tensors and tensors[0][0] is (owner := dst.owner):
            _torch.increment_versions((owner,))
        if queue.faulted:
            check(_poll(queue.pointer))
        return self

    return method
