"""Recording the statements of a fused block, in place of running them."""

import threading
from collections.abc import Sequence
from contextvars import ContextVar
from typing import NamedTuple

from . import _raw
from ._errors import ArgumentError, LimitError, check
from ._library import Returned, lib
from ._native import Handle, blank, log_write, users_frame
from ._node import Node, inherit
from ._queues import label_of
from ._watches import Writes


class Statement(NamedTuple):
    """It holds handles and not nodes, whose watches would make every later statement log its write."""

    function: str
    arguments: tuple[object, ...]  # between the block and the flags
    flags: int | None  # None for a reduction, which has no order to ask for
    label: bytes


class Block:
    """An ixv_fused, with what the library cannot be asked."""

    def __init__(self, flags: int) -> None:
        self.handle = Handle()
        check(lib.ixv_fused_create(self.handle))
        self.flags = flags  # of every assignment and update
        self.thread = 0  # that records it
        self.outer: Block | None = None  # that it lies in, while it is open
        self.statements: list[Statement] = []
        self.operands = blank()  # has the origins, tensors and callbacks of them all
        self.writes = Writes()
        self.written_tensors: dict[int, object] = {}  # by id

    def _append(self, statement: Statement) -> Returned | None:
        check(lib.ixv_fused_set_label(self.handle, statement.label))
        flags = 0 if statement.flags is None else statement.flags | self.flags
        error: Returned | None = getattr(lib, statement.function)(self.handle, *statement.arguments, flags)
        if not error:
            self.statements.append(statement if statement.flags is None else statement._replace(flags=flags))
        return error

    def add(self, function: str, dst: Node, arguments: Sequence[object], flags: int | None) -> Returned | None:
        """Record `function(block, dst, *arguments, flags)`, or give the library's refusal."""
        frame = users_frame()
        code = frame.f_code
        held = tuple(Handle().share(each) if type(each) is Node else each for each in (dst, *arguments))
        if error := self._append(Statement(function, held, flags, label_of(frame))):
            return error
        for node in (dst, *arguments):
            if type(node) is Node:
                inherit(self.operands, node)
        if region := dst.region():
            self.writes.places[region] = code, frame.f_lasti
        if dst.tensors and dst.tensors[0][0] is dst.owner:
            self.written_tensors[id(dst.owner)] = dst.owner
        log_write(dst, code, frame.f_lasti)  # the rest of the block must treat it as done
        return None

    def extend(self, other: "Block") -> None:
        """Record the statements of another block, all or none."""
        if (count := len(self.statements) + len(other.statements)) > _raw.IXV_MAX_STATEMENTS:
            raise LimitError(
                f"the block would have {count} statements, and the limit is {_raw.IXV_MAX_STATEMENTS}. Split it."
            )
        for statement in other.statements:  # they share one device, so the first is refused if any is
            check(self._append(statement))
        inherit(self.operands, other.operands)
        self.writes.places.update(other.writes.places)
        self.written_tensors.update(other.written_tensors)


open_blocks: set[Block] = set()  # of all threads. It is far quicker to ask than current().
innermost: ContextVar[Block | None] = ContextVar("ixview.fused", default=None)


def current() -> Block | None:
    """The block that records this thread's statements. A task or thread may have inherited one that is not its own."""
    block = innermost.get()
    return block if block and block in open_blocks and block.thread == threading.get_ident() else None


_READING = "reading a value", "Read it after the block, or choose between values with ix.where()."
_BEFORE = "Do it before the block or after it."
# What the user was doing, and what to do instead, by the function that it needs.
_UNRECORDED = {
    "ixv_read": _READING,
    "ixv_table_read_row": _READING,
    "ixv_copy": ("copy() or take()", "Make the memory with ix.empty(), and write to it: e.copy(out=memory)."),
    "ixv_nonzero": (
        "finding a mask's positions, as nonzero() does,",
        "Use ix.where(), or the same mask on both sides of a statement.",
    ),
    "ixv_prepare": ("prepare()", "Prepare the index before the block."),
    "ixv_prepare_offsets": ("prepare_offsets()", "Prepare the index before the block."),
    "ixv_scan": ("cumsum() or another scan", _BEFORE),
    "ixv_argreduce": ("argmin() or argmax()", _BEFORE),
    "ixv_argreduce_groups": ("finding the rows of each group's extremes", _BEFORE),
    "ixv_reduce_with": ("reduce() with a functor", _BEFORE),
}


def refusal(action: str, advice: str) -> ArgumentError:
    return ArgumentError(f"{action} is not possible inside a fused block, where nothing has run yet. {advice}")


def require_unwritten(node: Node) -> None:
    """Refuse to share memory whose values the open blocks have yet to write."""
    block = current()
    while block:
        if block.writes.find(node.region()):
            raise refusal("sharing memory that the block writes", "Share it before the block or after it.")
        block = block.outer


def refusal_of(function: str) -> ArgumentError:
    """For an operation of the library that a block cannot record."""
    action = "an operation on a table" if "table" in function else f"{function.removeprefix('ixv_')}()"
    return refusal(*_UNRECORDED.get(function, (action, _BEFORE)))
