"""Every operation, for every type that has it, on edge values."""

import functools

import numpy as np
import pytest

from . import dtypes as dt
from . import nodes
from . import operations as ops
from .runner import Program, run
from .statement import Evaluation

# The most that a maths function may be off, in units in the last place. Those of glibc and CUDA stay within these.
ULPS = {dt.F16: 1, dt.BF16: 1, dt.F32: 6, dt.F64: 6}
# For a complex result, as a share of its size, in epsilons. A power also multiplies the error of a logarithm.
COMPLEX_EPSILONS, COMPLEX_POWER_EPSILONS = 16, 128


def cases(table, arity):
    return [(op, name) for op in table for name, dtype in dt.TYPES.items() if ops.signature(op, *[dtype] * arity)]


def finite_complex(op, dtype):
    sizes = [0, 1e-3, 0.1, 0.6, 0.8, 1, 1.5, 3, 20]
    info = np.finfo(dtype)
    if op == "power":
        sizes = [0.5, 1, 2, 0]
    elif op == "divide":
        sizes = [0, 1, 3.3, float(info.max) ** 0.6, float(info.max) ** -0.3]
    elif op in ("sqrt", "log"):
        sizes += [info.smallest_subnormal, info.tiny, info.max]
    sides = np.array([*sizes, *(-float(size) for size in sizes)], dt.part(dtype))
    return dt.pair(sides[:, None], sides).ravel()


def inputs(op, dtype):
    if dt.kind(dtype) == dt.COMPLEX and not ops.is_exact(op, dtype) and op != "abs":
        return finite_complex(op, dtype)
    if dtype in dt.HALVES and op in ops.UNARY:
        return np.arange(2**16, dtype=dt.U16).view(dtype)
    if dt.kind(dtype) == dt.FLOAT:
        numbers = np.random.default_rng(0)
        count = 1000 if op in ops.UNARY else 30
        ordinary = numbers.standard_normal(count) * 10.0 ** numbers.integers(-3, 4, count)
        return np.concatenate([dt.edges(dtype), ordinary.astype(dtype)])
    return dt.edges(dtype)


def close(actual, expected, epsilons):
    if dt.kind(actual.dtype) != dt.COMPLEX:
        return dt.within_ulps(actual, expected, ULPS[actual.dtype])
    info, exact = np.finfo(actual.dtype), expected.astype(np.clongdouble)
    near = abs(actual - exact) <= epsilons * (info.eps * abs(exact) + info.smallest_subnormal)
    return np.where(np.isfinite(expected), near, ~np.isfinite(actual))


def compare(queue, program, op, node):
    agree = functools.partial(close, epsilons=COMPLEX_POWER_EPSILONS if op == "power" else COMPLEX_EPSILONS)
    is_exact = ops.is_exact(op, nodes.signature(op, *node.call[2:])[0])
    run(queue, program, Evaluation("copy", node), dt.same if is_exact else agree)


def all_pairs(program, a, b):
    return program.array(np.repeat(a, b.size)), program.array(np.tile(b, a.size))


@pytest.mark.parametrize(("op", "name"), cases(ops.UNARY, 1))
def test_unary_operation_matches_numpy(queue, op, name):
    program = Program()
    compare(queue, program, op, nodes.unary(op, program.array(inputs(op, dt.TYPES[name]))))


@pytest.mark.parametrize(("op", "name"), cases(ops.BINARY, 2))
def test_binary_operation_matches_numpy(queue, op, name):
    program, values = Program(), inputs(op, dt.TYPES[name])
    compare(queue, program, op, nodes.binary(op, *all_pairs(program, values, values)))


@pytest.mark.parametrize("op", ops.COMPARISONS)
@pytest.mark.parametrize(("left", "right"), [("i64", "u64"), ("u64", "i64"), ("i8", "u64"), ("u32", "i32")])
def test_integers_of_mixed_sign_compare_exactly(queue, op, left, right):
    program = Program()
    a, b = all_pairs(program, dt.edges(dt.TYPES[left]), dt.edges(dt.TYPES[right]))
    compare(queue, program, op, nodes.binary(op, a, b))


@pytest.mark.parametrize("op", ["less", "equal"])
@pytest.mark.parametrize("name", ["bool", "i8", "u8", "i64", "u64"])
def test_a_literal_that_does_not_fit_compares_exactly(queue, op, name):
    for number in (-(2**63), -129, -1, 128, 256, 2**63 - 1, 2**63, 2**64 - 1):
        program = Program()
        compare(queue, program, op, nodes.binary(op, program.array(dt.edges(dt.TYPES[name])), nodes.literal(number)))


@pytest.mark.parametrize("name", dt.TYPES)
def test_where_takes_any_type_as_condition_and_as_branch(queue, name):
    program, values = Program(), dt.edges(dt.TYPES[name])
    condition, a = all_pairs(program, values, values)
    run(
        queue,
        program,
        Evaluation("copy", nodes.where(condition, a, nodes.sliced(a, 0, a.shape[0] - 1, a.shape[0], -1))),
    )
