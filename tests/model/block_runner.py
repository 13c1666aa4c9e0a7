"""Runs a block in the library, and compares all that it did with the model."""

import ctypes
import os
import re
from unittest import mock

import numpy as np

from . import dtypes as dt
from .abi import Handle, LibraryError, Queue, check, constant, int32s, lib, raw
from .block import Kernel, OpenError, Rules, run_kernels
from .runner import Session, require_right


class Block(Handle):
    """Holds those of the statements that are within the library's limits."""

    def __init__(self, session, statements):
        super().__init__("fused_create")
        self.session, self.statements = session, []
        for statement in statements:
            try:
                self.add(statement)
            except LibraryError as error:
                if error.code != raw.IXV_ERROR_LIMIT:
                    raise

    def add(self, statement):
        dst, src = self.session.build(statement.dst), self.session.build(statement.src)
        op, axes, flags = statement.op and constant(statement.op), statement.axes, self.session.queue.flags
        check(lib.ixv_fused_set_label(self, f"line {len(self.statements) + 1}".encode()))
        if axes is not None:
            check(lib.ixv_fused_reduce(self, dst, src, op, len(axes), int32s(axes), 0))
        else:
            check(
                lib.ixv_fused_update(self, dst, op, src, flags) if op else lib.ixv_fused_assign(self, dst, src, flags)
            )
        self.statements.append(statement)

    def describe(self):
        text = ctypes.c_char_p()
        check(lib.ixv_fused_describe(self.session.queue, self, ctypes.byref(text)))
        return text.value.decode()

    def kernels(self):
        parts = re.split(r"^kernel ", self.describe(), flags=re.M)[1:]
        numbers = [[int(n) - 1 for n in re.findall(r"^  statement (\d+):", part, re.M)] for part in parts]
        assert [n for kernel in numbers for n in kernel] == list(range(len(self.statements)))
        has_rows = [bool(re.match(r"\d+: loop \(\d+, \d", part)) for part in parts]
        return [Kernel([self.statements[n] for n in own], rows) for own, rows in zip(numbers, has_rows, strict=True)]

    def run(self):
        """The fault."""
        self.session.build(self.session.program.witness)
        check(lib.ixv_fused_run(self.session.queue, self))
        return self.session.finish()


def require_memory(session):
    """The library's memory is the model's, but for the payloads of NaNs and the bytes of true bools."""
    for arena, placed in session.placed.items():
        image, expected = placed.read().copy(), arena.image()
        for buffer in arena.buffers if (image != expected).any() else ():
            where = slice(buffer.offset, buffer.offset + buffer.elements.nbytes)
            actual, right = dt.canonical(image[where].copy().view(buffer.elements.dtype)), dt.canonical(buffer.elements)
            try:
                require_right(dt.same(actual, right), actual, right)
            except AssertionError as error:
                raise AssertionError(f"at {'host' if arena.on_host else 'device'} + {buffer.offset}: {error}") from None
            image[where] = expected[where]
        stray = np.flatnonzero(image != expected)
        assert stray.size == 0, (
            f"guard bytes {stray[:8]} of the {'host' if arena.on_host else 'device'} arena are wrong"
        )


def _buffers(program):
    return [*program.device.buffers, *program.host.buffers]


def _run_one_by_one(program, statements, like):
    """On the CPU's interpreter, whatever runs the block, since anything else would compile each."""
    with mock.patch.dict(os.environ, IXVIEW_COMPILE="never"):
        queue = Queue(raw.IXV_CPU, like.ordered, prepares=like.prepares)
    session, start = Session(program, queue), [buffer.elements.copy() for buffer in _buffers(program)]
    try:
        run_kernels([Kernel([statement]) for statement in statements], Rules(False, like.ordered, False, like.prepares))
    except OpenError:
        pass
    else:
        for statement in statements:
            if statement.axes is None:
                session.store(statement.dst, statement.op, statement.src)
                continue
            axes = len(statement.axes), int32s(statement.axes)
            total = Handle("reduce", queue, session.build(statement.src), constant(statement.op), *axes, 0)
            check(lib.ixv_assign(queue, session.build(statement.dst), total, 0))
        assert session.finish() is None
        require_memory(session)
    for buffer, elements in zip(_buffers(program), start, strict=True):
        buffer.elements[:] = elements


def _run_once(block, kernels):
    queue = block.session.queue
    expected = run_kernels(kernels, Rules(True, queue.ordered, queue.any_order, queue.prepares))
    fault = block.run()
    is_right = fault and expected and all(fault[name] in expected[name] for name in expected)
    assert is_right or (fault is None and expected is None), f"the fault is {fault}, not {expected}"
    require_memory(block.session)


def run_block(queue, program, statements, change):
    """Raises OpenError if the first run has no one result. `change()` alters the model's memory for a replay."""
    session = Session(program, queue)
    block = Block(session, statements)
    kernels, stage = block.kernels(), "one by one"
    try:
        _run_one_by_one(program, block.statements, queue)
        stage = "the first run"
        _run_once(block, kernels)
        stage = "the replay"
        change()
        program.witness.buffer.elements[0] = 0
        for arena, placed in session.placed.items():
            placed.write(arena.image())
        _run_once(block, kernels)
    except OpenError:
        if stage != "the replay":
            raise
    except (AssertionError, LibraryError) as error:
        raise AssertionError(f"{block.describe()}{stage}: {error}") from error
    return block
