"""The CPU's compiled code gives the interpreter's bits, on any number of threads, where no model could tell them."""

import ctypes

import numpy as np
import pytest

from . import dtypes as dt
from . import nodes
from . import operations as ops
from .abi import check, lib, raw
from .block import Statement
from .block_runner import Block, require_memory
from .runner import Program, Session
from .test_random import SCALE, run_programs

MIDDLE = 777  # of one of the CPU's blocks of elements


@pytest.fixture
def compare(make_queue, monkeypatch):
    """Runs one statement, or a list of them as a block: interpreted on one thread, and then in each other way."""

    def run(program, statements, when, threads):
        monkeypatch.setenv("IXVIEW_COMPILE", when)
        check(lib.ixv_set_threads(threads))
        session, text = Session(program, make_queue("cpu")), ctypes.c_char_p()
        check(lib.ixv_explain_begin(session.queue))
        if isinstance(statements, Statement):
            session.store(statements.dst, statements.op, statements.src)
        else:
            block = Block(session, statements)
            assert block.statements == statements
            check(lib.ixv_fused_run(session.queue, block))
        check(lib.ixv_explain_end(session.queue, ctypes.byref(text)))
        return session, text.value.decode(), session.finish()

    def compare(program, statements, threads=(1,)):
        """Gives the text of the last run's plans, and the fault."""
        first, _, expected = run(program, statements, "never", 1)
        others = [(when, count) for when in ("never", "always") for count in threads if (when, count) != ("never", 1)]
        runs = [run(program, statements, *other) for other in others]
        image = first.placed[program.device].read()
        for buffer in program.device.buffers:
            buffer.elements.view(np.uint8)[:] = image[buffer.offset :][: buffer.elements.nbytes]
        for other, (session, _, fault) in zip(others, runs, strict=True):
            assert fault == expected, other
            require_memory(session)
        loops = [line for line in runs[-1][1].splitlines() if line.startswith("loop ")]
        assert any(", compiled" in line for line in loops), runs[-1][1]
        return runs[-1][1], expected

    before = lib.ixv_threads()
    yield compare
    check(lib.ixv_set_threads(before))


def values_of(dtype):
    """Each pair of edge values, then some ordinary ones."""
    edges, numbers = dt.edges(dtype)[:: 3 if dt.kind(dtype) == dt.COMPLEX else 1], np.random.default_rng(0)
    a, b = np.repeat(edges, edges.size), np.tile(edges, edges.size)
    if dt.kind(dtype) < dt.FLOAT:
        return a, b
    more = numbers.standard_normal((2, 2, 200)) * 3
    more = (more[0] + 1j * more[1] if dt.kind(dtype) == dt.COMPLEX else more[0]).astype(dtype)
    return np.concatenate([a, more[0]]), np.concatenate([b, more[1]])


def every_result(program, dtype):
    """A fault would skip them all, so the operands that would raise one are replaced."""
    left, right = values_of(dtype)
    a, b = program.array(left), program.array(right)
    is_computed = dtype not in dt.HALVES  # halves are f32's operations between conversions
    for op in ops.OPERATIONS if is_computed else ("add", "less", "negate", "sqrt"):
        operands = [a] if op in ops.UNARY else [a, b]
        found = ops.signature(op, *[dtype] * len(operands))
        # A smaller integer is converted for these, so it has no code of its own.
        if not found or (dt.kind(dtype) < dt.FLOAT and dt.kind(found[0]) == dt.FLOAT and op != "divide"):
            continue
        if dt.kind(dtype) < dt.FLOAT and op in (*ops.DIVISIONS, "power"):
            plain = dt.canonical(right)
            operands[1] = program.array(np.where(plain < 0 if op == "power" else plain == 0, dtype.type(1), plain))
        if op == "copysign":
            operands[1] = program.array(np.where(np.isnan(right), dtype.type(1), right))
        yield (nodes.unary if op in ops.UNARY else nodes.binary)(op, *operands)
    yield nodes.where(a, b, a)
    for target in dt.ALL if dt.kind(dtype) != dt.COMPLEX else (dt.BOOL, *dt.COMPLEXES):
        is_tested = dt.kind(dtype) == dt.FLOAT and dt.kind(target) == dt.INTEGER
        yield nodes.cast(
            program.array(np.where(dt.fits(left, target), left, dtype.type(0))) if is_tested else a, target
        )


@pytest.mark.parametrize("name", dt.TYPES)
def test_each_operation_and_cast_is_compiled_to_the_same_bits(compare, name):
    program = Program()
    results = list(every_result(program, dt.TYPES[name]))
    _, fault = compare(program, [Statement(program.array(np.zeros(x.shape, x.dtype)), None, x) for x in results])
    assert fault is None


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_a_float_that_has_been_an_integer_has_no_negative_zero(compare, name):
    """A gather and a skip keep the loop scalar, where a compiler may make one rounding of the two conversions."""
    program, dtype = Program(), dt.TYPES[name]
    x = nodes.view(program.array(np.array([-0.5, -0.0, -1.5], dtype)), [0], [program.array(np.arange(4))], raw.IXV_SKIP)
    results = [nodes.cast(nodes.cast(x, whole), dtype) for whole in (dt.I32, dt.I64)]
    compare(program, [Statement(program.array(np.ones(4, dtype)), None, result) for result in results])


def deposit(program, cells, bad, count=150_000):
    """Inexact weights, which go to two neighbouring cells and into a total."""
    numbers = np.random.default_rng(1)
    positions = numbers.uniform(0, cells - 1.01, count).astype(dt.F32)
    positions[MIDDLE :: count // 3] += bad * cells
    x, grid = program.array(positions), program.array(numbers.standard_normal(cells).astype(dt.F32))
    cell, weight = nodes.cast(x, dt.I32), nodes.unary("sin", x)
    return [
        Statement(nodes.view(grid, [0], [cell]), "add", weight),
        Statement(nodes.view(grid, [0], [nodes.binary("add", cell, nodes.literal(1))]), "subtract", x),
        Statement(program.array(np.zeros((), dt.F32)), "add", weight, (0,)),
        Statement(program.array(np.zeros(count, dt.F32)), None, weight),
    ]


@pytest.mark.parametrize("bad", [False, True])
@pytest.mark.parametrize(("cells", "strategy"), [(100, "binned"), (50_000, "plain")])
def test_float_bins_and_totals_do_not_depend_on_the_threads(compare, cells, strategy, bad):
    program = Program()
    text, fault = compare(program, deposit(program, cells, bad), threads=(1, 2, 5))
    assert f"strategy {strategy}" in text
    assert (fault and (fault["position"], fault["count"])) == ((MIDDLE, 3) if bad else None)


@pytest.mark.parametrize("path", ["plain", "owned", "binned"])
def test_a_lone_scatter_with_a_fault_does_not_depend_on_the_threads(compare, path, monkeypatch):
    program = Program()
    statement = deposit(program, 1000, bad=True, count=30_000)[0]
    monkeypatch.setenv("IXVIEW_PATH", path)
    _, fault = compare(program, statement, threads=(1, 2, 5))
    assert fault["count"] == 3


@pytest.mark.parametrize(
    ("row", "op", "path"),
    [((4, 4), "add", "plain"), ((4, 4), "add", "grouped"), ((2, 3, 8), "maximum", "plain"), ((16,), None, "plain")],
)
def test_short_rows_that_run_many_at_a_time_stop_and_go_on_at_each_bad_index(compare, row, op, path, monkeypatch):
    program, numbers, count = Program(), np.random.default_rng(2), 1000
    sources, targets = numbers.integers(50, size=count), numbers.permutation(count) // (3 if op else 1)
    sources[[0, 130, 131, count - 1]] = 50
    x, out = (program.array(numbers.standard_normal((length, *row)).astype(dt.F32)) for length in (50, count))
    weights = program.array(numbers.standard_normal((count, *row[:-1], 1)).astype(dt.F32))
    messages = nodes.binary("multiply", nodes.view(x, [0], [program.array(sources)]), weights)
    monkeypatch.setenv("IXVIEW_PATH", path)
    _, fault = compare(program, Statement(nodes.view(out, [0], [program.array(targets)]), op, messages), (1, 3))
    assert (fault["position"], fault["count"]) == (0, 4 * np.prod(row))


def test_random_statements_match_the_model_when_compiled(make_queue, monkeypatch):
    monkeypatch.setenv("IXVIEW_COMPILE", "always")
    count = round(8 * SCALE)
    run_programs(make_queue("cpu"), range(count), scatters=False)
    run_programs(make_queue("cpu"), range(count, 2 * count), scatters=True)
