"""Blocks of statements that run as few kernels, any number of times."""

import threading
from contextvars import Token
from ctypes import c_char_p, c_int32
from types import TracebackType

from . import _collector
from ._errors import ArgumentError, check
from ._indexing import order_flags
from ._library import lib
from ._native import count_watches, increment_versions, queue_of, require_usable, run_block
from ._node import drop_repeats
from ._queues import choose
from ._recording import Block, current, innermost, open_blocks
from ._statements import run_callables, start
from ._streams import Origin, ProducerOrigin
from ._watches import Writes, checkpoint, log_replay, roll_back

_COMPLETE = "is complete"


def _share(origins: tuple[Origin, ...], stream: int) -> bool:
    """Whether work on that stream is in order with them all."""
    return all(type(origin) is not ProducerOrigin and origin.stream() == stream for origin in origins)


class Fused:
    """The statements of a `with fused()` block. Call it to run them again, and print it to see their kernels."""

    __slots__ = ("__weakref__", "_began", "_block", "_state", "_token", "_writes", "_written_tensors")

    _began: int  # the time in the log of writes
    _token: Token[Block | None]
    _writes: Writes
    _written_tensors: tuple[object, ...]

    def __init__(self, *, ordered: bool = False, reproducible: bool = False) -> None:
        self._block = Block(order_flags(ordered, reproducible))
        self._state = "has not begun"

    def __enter__(self) -> "Fused":
        if self._state != "has not begun":
            raise ArgumentError(f"this fused block {self._state}. Call fused() again to record another.")
        self._state = "has not ended"
        block = self._block
        block.thread, block.outer, self._began = threading.get_ident(), current(), checkpoint()
        open_blocks.add(block)
        self._token = innermost.set(block)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, exception: BaseException | None, traceback: TracebackType | None
    ) -> None:
        block = self._block
        open_blocks.discard(block)
        innermost.reset(self._token)
        del self._token
        block.outer = None
        if kind:
            roll_back(block.writes, self._began)
            self._state = f"raised {kind.__name__}, so it is incomplete"
            return
        drop_repeats(block.operands)
        self._written_tensors = tuple(block.written_tensors.values())
        self._state = _COMPLETE
        self._writes = Writes()  # those of the first run were logged as they were recorded, each at its place
        try:
            self()
        finally:
            self._writes = block.writes

    def _complete(self, use: str) -> Block:
        if self._state is not _COMPLETE:
            raise ArgumentError(f"cannot {use} a fused block that {self._state}")
        return self._block

    def __call__(self) -> None:
        """Run the statements again, from the memory as it now stands. Inside another block, add them to that."""
        block = self._complete("run")
        operands = block.operands
        require_usable(operands.tensors)
        if open_blocks and (outer := current()):
            outer.extend(block)
            log_replay(self._writes)
            return
        origins = operands.origins
        try:
            if operands.callbacks:
                run_callables(origins, run_block, (block.handle,), ())
                return
            if len(origins) > 1 and not _share(origins, origins[0].stream()):
                queue, error = start(origins, run_block, block.handle, retry=False)
            else:
                queue = queue_of(origins[0] if origins else None)
                error = run_block(queue.handle, block.handle)
            if error and _collector.is_shortage(error) and self.kernels == 1:  # else earlier kernels would run twice
                queue, error = start(origins, run_block, block.handle)
        finally:  # a run that fails may have done its first kernels
            if count_watches():
                log_replay(self._writes)
            if self._written_tensors:
                increment_versions(self._written_tensors)
        if error:
            check(error)
        queue.poll()

    @property
    def kernels(self) -> int:
        """How many kernels the statements have become. It is the same on every device."""
        count = c_int32()
        check(lib.ixv_fused_kernels(self._complete("count the kernels of").handle, count))
        return count.value

    def __str__(self) -> str:
        if self._state is not _COMPLETE:
            return repr(self)
        text, block = c_char_p(), self._block
        check(lib.ixv_fused_describe(choose(block.operands.origins)[0].handle, block.handle, text))
        return (text.value or b"").decode(errors="replace").rstrip("\n")

    def __repr__(self) -> str:
        if self._state is not _COMPLETE:
            return f"<ixview.Fused that {self._state}>"
        return f"<ixview.Fused, statements={len(self._block.statements)}, kernels={self.kernels}>"


def fused(*, ordered: bool = False, reproducible: bool = False) -> Fused:
    """Record the statements of a `with` block, and run them as few kernels when it ends.

        with ix.fused() as step:
            flux = ix.view(u, right) - ix.view(u, left)
            ix.view(r, left)[...] += flux
            ix.view(r, right)[...] -= flux
        step()  # again, with no planning

    The result is that of the statements run in order, except that an iteration with a fault is skipped in every
    statement of its kernel, and that updates of one array interleave. With `ordered` they do so bit for bit as in the
    loop "for each iteration, for each statement". With `reproducible` they give the same bits on every run.
    If the block raises, nothing has run.
    """
    return Fused(ordered=ordered, reproducible=reproducible)
