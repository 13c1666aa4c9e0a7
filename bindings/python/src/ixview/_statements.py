"""Running an operation on the right queue."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial

from . import _callbacks, _collector, _native, _raw
from ._errors import ArgumentError, DeviceError, DTypeError, check
from ._library import Returned, lib
from ._native import ASSIGN, require_fresh
from ._node import Node, derive, is_same
from ._queues import Queue, choose, local
from ._recording import Block, current, open_blocks, refusal_of
from ._streams import Origin, ProducerOrigin, is_instance, merge


def start(
    origins: tuple[Origin, ...], function: Callable[..., Returned | None], *arguments: object, retry: bool = True
) -> tuple[Queue, Returned | None]:
    """Call `function(queue, *arguments)`, after the operands' streams and before their later work.

    With `retry`, it is called again if room can be made after a shortage of GPU memory.
    """
    queue, others = choose(origins)
    queue.label()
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
        Queue(queue.key, None).sync()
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
        _native.note_write(queue, node)
    queue.poll()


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
    queue.label()
    try:
        with local.plans._including(queue) if local.plans else nullcontext():
            _callbacks.guarded(lambda: _finish(queue, function(queue.handle, *arguments), written))
    finally:
        # An interrupt may have left a fault unread. That of a callable only stands for its exception.
        if (fault := lib.ixv_poll(queue.handle)) and lib.ixv_error_code(fault) == _raw.IXV_FAULT_FUNCTOR:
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


def _run_statement(dst: Node, op: int, src: Node) -> None:
    """What the extension leaves: a statement in a block, with callables, on several streams or short of memory."""
    flags = dst.write_flags
    if open_blocks and (block := current()):
        if op != ASSIGN:
            record(block, "ixv_fused_update", dst, (op, src), flags)
        elif not is_same(dst, src):  # `a[1:] += v` ends by assigning the slice to itself
            record(block, "ixv_fused_assign", dst, (src,), flags)
    elif dst.callbacks or src.callbacks:
        run_callables(dst.origins, _native.write, (dst, op, src, flags), [dst])
    else:
        origins = dst.origins and merge(dst.origins, src.origins)
        _finish(*start(origins, _native.write, dst, op, src, flags), [dst])


def _require_update_sign(dst: Node, op: int, src: Node) -> None:
    require_sign(dst, derive("ixv_binary", op, dst, src))


_native.connect(
    open_blocks=open_blocks, refuse=_refuse, require_sign=_require_update_sign, run_statement=_run_statement
)
