"""Every update, for every type that has it, through an index."""

import numpy as np
import pytest

from . import dtypes as dt
from . import nodes
from . import operations as ops
from .runner import Program, run
from .statement import Store

SLOTS, COUNT = 67, 1500


def is_defined(op, target, source):
    types = ops.signature(op, dt.TYPES[target], dt.TYPES[source])
    return types is not None and dt.kind(types[-1]) <= dt.kind(dt.TYPES[target])


MIXED = [("i8", "i64"), ("u32", "i32"), ("i64", "u8"), ("f16", "f32"), ("bf16", "f64"), ("f32", "f64")]
MIXED += [("f64", "i32"), ("complex64", "complex128"), ("complex128", "f32")]
CASES = [(op, name, name) for op in ops.UPDATES for name in dt.TYPES]
CASES += [(op, *pair) for op in ("add", "subtract", "multiply", "xor") for pair in MIXED]
CASES += [("maximum", "f16", "f32"), ("minimum", "f32", "f64"), ("floor_divide", "i16", "i64")]
CASES = [case for case in CASES if is_defined(*case)]
EXACT_CASES = [(op, target, source) for op, target, source in CASES if ops.is_exact(op, dt.TYPES[target])]


def crowded_index(numbers):
    """From hundreds of repeats on some slots to none on others. Neighbouring slots share a word if they are narrow."""
    return (np.minimum(numbers.geometric(0.12, COUNT) - 1, SLOTS - 1) * 3 % SLOTS).astype(dt.I32)


def commuting_values(op, target, source, index, numbers):
    """Old elements and operands for which every order of the update gives one result, and each operand counts."""
    kind = dt.kind(target)

    def draw(choices, dtype, count=COUNT):
        return np.asarray(choices)[numbers.integers(0, len(choices), count)].astype(dtype)

    def rarely(choices, neutral):
        """About three operands of each slot do something, so that the result neither saturates nor rounds."""
        chosen = numbers.random(COUNT) * np.bincount(index)[index] < 3
        return np.where(chosen, draw(choices, source), np.array(neutral).astype(source))

    if kind == dt.LOGICAL:
        neutral = op in ("multiply", "minimum", "and")
        return draw([0, 1], target, SLOTS), draw([0, 1], source) if op == "xor" else rarely([0, 0, 1, 1], neutral)
    if op in ("minimum", "maximum"):
        wide = numbers.integers(0, 2**64, SLOTS + COUNT, dt.U64)
        wide = wide if kind == dt.INTEGER else numbers.standard_normal(wide.size) * 100
        return wide[:SLOTS].astype(target), wide[SLOTS:].astype(source)
    if kind == dt.INTEGER:
        old = numbers.integers(0, 2**64, SLOTS, dt.U64).astype(target)
        wide = numbers.integers(0, 2**64, COUNT, dt.U64)
        bits = np.uint64(1) << np.arange(8 * target.itemsize, dtype=dt.U64)
        if op in ("add", "subtract", "xor", "multiply"):
            return old, (wide | np.uint64(op == "multiply")).astype(source)
        if op in ("and", "or"):
            return old, rarely(~bits, -1) if op == "and" else rarely(bits, 0)
        if op.endswith("remainder"):
            return old, (index + 2).astype(source)
        return old, rarely([1, 2], 0) if op.startswith("shift") else rarely([2, 3], 1)
    units = [1, -1, 1j, -1j] if dt.kind(source) == dt.COMPLEX else [1, -1]
    old = draw([1, -2, 3, 5, -7], target, SLOTS)
    if op in ("add", "subtract"):
        # Even bf16 holds every partial sum of these.
        return old, draw(units, source)
    if op in ("multiply", "divide"):
        return old, rarely([2, 0.5], 1) * draw(units, source)
    if op == "power":
        return draw([0.5, 2, -2, -1], target, SLOTS), rarely([2], 1) if kind == dt.COMPLEX else draw([2], source)
    if op.endswith("remainder"):
        return old * old.dtype.type(16), (index + 2).astype(source)
    return old * old.dtype.type(16), rarely([2], 1)


def update(queue, op, old, index, values):
    program = Program()
    dst = nodes.view(program.array(old), [0], [program.array(index)])
    run(queue, program, Store(dst, op, program.array(values)))


@pytest.mark.parametrize(("op", "target", "source"), CASES)
def test_every_repeat_is_applied(queue, op, target, source):
    numbers = np.random.default_rng(1)
    index = crowded_index(numbers)
    old, values = commuting_values(op, dt.TYPES[target], dt.TYPES[source], index, numbers)
    update(queue, op, old, index, values)


@pytest.mark.parametrize(("op", "target", "source"), EXACT_CASES)
def test_indexed_update_is_exact_on_edge_values(queue, op, target, source):
    old, values = dt.edges(dt.TYPES[target]), dt.edges(dt.TYPES[source])
    index = np.random.default_rng(2).permutation(old.size * values.size).astype(dt.I32)
    update(queue, op, np.repeat(old, values.size), index, np.tile(values, old.size)[index])


@pytest.mark.parametrize("queue", ["cpu", "portable"], indirect=True)
@pytest.mark.parametrize(("op", "target", "source"), EXACT_CASES)
def test_the_cpu_applies_repeats_in_order(queue, op, target, source):
    numbers = np.random.default_rng(3)

    def draw(name, count):
        real, imag = 1 + numbers.standard_normal((2, count)) * (0.3 if dt.kind(dt.TYPES[name]) >= dt.FLOAT else 9)
        values = real + 1j * imag if name.startswith("complex") else real
        return (values if dt.kind(dt.TYPES[name]) >= dt.FLOAT else values.astype(dt.I64)).astype(dt.TYPES[name])

    update(queue, op, draw(target, SLOTS), crowded_index(numbers)[:400], draw(source, 400))


@pytest.mark.parametrize("name", dt.TYPES)
def test_repeated_assignments_leave_one_whole_value(queue, name):
    numbers, values = np.random.default_rng(4), dt.edges(dt.TYPES[name])
    update(queue, None, np.resize(values, SLOTS), crowded_index(numbers), numbers.choice(values, COUNT))


@pytest.mark.parametrize("width", [1, 3, 16])
@pytest.mark.parametrize(
    ("op", "target", "source"),
    [case for case in CASES if dt.TYPES[case[1]].itemsize < 4 and case[0] in ("add", "multiply")],
)
def test_narrow_elements_of_a_far_larger_target(queue, op, target, source, width):
    """Their accumulators are found by hashing. The columns are reversed, and the others must keep their bits."""
    numbers, spacing = np.random.default_rng(5), 4000 // width
    index = crowded_index(numbers)
    old, values = commuting_values(op, dt.TYPES[target], dt.TYPES[source], index, numbers)
    program = Program()
    parent = program.array(np.repeat(old, spacing * width).reshape(-1, width))
    rows = nodes.view(nodes.sliced(parent, 1, width - 1, width, -1), [0], [program.array(index * spacing)])
    run(queue, program, Store(rows, op, program.array(values[:, None])))
