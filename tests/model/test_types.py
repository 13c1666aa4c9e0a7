"""Result types and refusals, for every pair of types and every kind of literal. No kernel runs."""

import itertools

import numpy as np
import pytest

from . import dtypes as dt
from . import nodes
from . import operations as ops
from .abi import LibraryError, lib
from .runner import Program, Session
from .statement import Store

LITERALS = [0, 1, 2, -1, 127, 128, -129, 255, 256, 2**31, 2**32, 2**63 - 1, -(2**63), 0.5, 1e300, 1j]

pytestmark = pytest.mark.parametrize("queue", ["cpu", "gpu"], indirect=True)


@pytest.fixture
def session(queue):
    return Session(Program(), queue)


@pytest.fixture
def arrays(session):
    """One of each type, with no elements, so that even a store runs nothing."""
    return [nodes.memory(session.program.witness.buffer, 0, (0,), (1,), dtype) for dtype in dt.ALL]


def operand_pairs(arrays):
    literals = [nodes.literal(number) for number in LITERALS]
    return [*itertools.product(arrays, arrays + literals), *itertools.product(literals, arrays)]


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (nodes.RefusedError, LibraryError) as error:
        return f"error {error.code}"


def name(x):
    if not isinstance(x, nodes.Node):
        return str(x)
    return str(x.values) if x.is_literal else dt.NAMES[x.dtype]


def disagreements(session, function, calls):
    """The calls for which the library and the model give different types or errors."""

    def actual(call):
        return lib.ixv_dtype_name(lib.ixv_array_dtype(session.call(function, *call))).decode()

    def expected(call):
        return dt.NAMES[getattr(nodes, function)(*call).dtype]

    results = [([*map(name, call)], outcome(actual, call), outcome(expected, call)) for call in calls]
    return [f"{call} gives {got}, not {wanted}" for call, got, wanted in results if got != wanted]


def test_types_promote_as_numpy_result_type(session, arrays):
    for a, b in itertools.product([node for node in arrays if node.dtype != dt.BF16], repeat=2):
        total = session.call("binary", "add", a, b)
        assert lib.ixv_array_dtype(total) == dt.code(np.result_type(a.dtype, b.dtype)), (a.dtype, b.dtype)


@pytest.mark.parametrize("op", ops.UNARY)
def test_unary_types(session, arrays, op):
    assert disagreements(session, "unary", [(op, a) for a in arrays]) == []


@pytest.mark.parametrize("op", ops.BINARY)
def test_binary_types(session, arrays, op):
    assert disagreements(session, "binary", [(op, a, b) for a, b in operand_pairs(arrays)]) == []


def test_where_types(session, arrays):
    assert disagreements(session, "where", [(arrays[0], a, b) for a, b in operand_pairs(arrays)]) == []


def test_cast_types(session, arrays):
    assert disagreements(session, "cast", itertools.product(arrays, dt.ALL)) == []


@pytest.mark.parametrize("op", [None, *ops.UPDATES])
def test_a_store_refuses_a_higher_kind_or_a_literal_that_does_not_fit(session, arrays, op):
    for dst, src in operand_pairs(arrays):
        if not dst.is_literal:
            expected = outcome(Store, dst, op, src)
            refusal = expected if isinstance(expected, str) else None
            assert outcome(session.store, dst, op, src) == refusal, (name(dst), name(src))
