"""Operators and functions, against NumPy."""

import math
import operator

import numpy as np
import pytest
from checks import assert_same

import ixview as ix

A, B = np.array([-7, 0, 2, 5], np.int32), np.array([2, 3, 2, 1], np.int32)
FLOATS = np.array([-2.5, -0.75, 0.5, 1.5, np.inf, np.nan])

OPERATORS = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift eq ne lt le gt ge"
BINARY = """add subtract multiply divide floor_divide remainder fmod power minimum maximum bitwise_and bitwise_or
    bitwise_xor left_shift right_shift equal not_equal less less_equal greater greater_equal logical_and logical_or
    logical_xor arctan2 hypot copysign"""
UNARY = """negative abs sign logical_not floor ceil trunc round sqrt cbrt exp exp2 expm1 log log2 log10
    log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh isnan isinf isfinite"""


def assert_close(actual, expected):
    assert actual.dtype == expected.dtype
    np.testing.assert_allclose(actual.to_numpy().astype(float), expected.astype(float), rtol=1e-13)


@pytest.mark.parametrize("name", OPERATORS.split())
def test_operators_work_from_both_sides(put, name):
    op = getattr(operator, name)
    assert_same(op(put(A), put(B)), op(A, B))
    assert_same(op(A, put(B)), op(A, B))


@pytest.mark.parametrize("name", BINARY.split())
def test_binary_functions(put, name):
    assert_close(getattr(ix, name)(put(A), B), getattr(np, name)(A, B))


@pytest.mark.parametrize("name", UNARY.split())
def test_unary_functions(put, name):
    with np.errstate(all="ignore"):
        assert_close(getattr(ix, name)(put(FLOATS)), getattr(np, name)(FLOATS))


def test_functions_that_numpy_lacks(put):
    assert_close(ix.erf(put(FLOATS)), np.array([math.erf(x) for x in FLOATS]))
    assert_close(ix.erfc(put(FLOATS)), np.array([math.erfc(x) for x in FLOATS]))
    assert_same(ix.trunc_divide(put(A), B), np.trunc(A / B).astype(np.int32))


def test_unary_operators_and_divmod(put):
    a = put(A)
    assert_same(abs(-(~(+a))), abs(-(~(+A))))
    assert_same(ix.invert(a), ~A)
    for actual, expected in zip(divmod(a, B) + divmod(A, put(B)), divmod(A, B) * 2, strict=True):
        assert_same(actual, expected)


def test_complex_parts(put):
    data = np.array([1 + 2j, -3j], np.complex64)
    z = put(data)
    assert_same(z.real - z.imag + z.conj() * 2j, data.real - data.imag + data.conj() * 2j)
    assert_same(ix.real(z) - ix.imag(z) + ix.conj(ix.conj(z)), data.real - data.imag + data)


def test_where_broadcasts(put):
    assert_same(ix.where(put(A)[:, None] > 0, put(B), 0.5), np.where(A[:, None] > 0, B, 0.5))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32", "complex64"])
@pytest.mark.parametrize("number", [True, 3, 0.1, 1j, np.float64(0.1), np.int16(3), np.bool_(True)], ids=repr)
def test_numbers_promote_as_in_numpy(put, dtype, number):
    data = np.ones(2, dtype)
    assert (put(data) * number).dtype == (number * put(data)).dtype == (data * number).dtype


def test_numbers_keep_their_values(put):
    assert_same(put([1, 3], "float32") * 0.1, np.array([1, 3], "float32") * 0.1)
    assert_same(put([1, 3], "float32") * np.float64(0.1), np.array([1, 3], "float32") * np.float64(0.1))
    assert (put([0], "uint64") + (2**64 - 1)).item() == 2**64 - 1
    assert [ix.copysign(put([1.0]), zero).item() for zero in (0.0, -0.0)] == [1, -1]
    with pytest.raises(OverflowError, match=str(2**64)):
        put([0]) + 2**64


@pytest.mark.parametrize("dtype", ["float32", np.float32, np.dtype("int8"), np.longlong, int, float, complex, bool])
def test_astype_takes_the_usual_spellings(put, dtype):
    assert_same(put(FLOATS[:4]).astype(dtype), FLOATS[:4].astype(dtype))


@pytest.mark.parametrize("dtype", ["i8", None, object, str, np.dtype(">f8")])
def test_astype_refuses_other_types(dtype):
    with pytest.raises(TypeError, match="the element types are"):
        ix.array(A).astype(dtype)


def test_a_live_expression_reads_memory_each_time(put):
    x = put([1, 2])
    doubled = ix.lazy(x * 2)
    x += 1
    assert doubled.tolist() == [4, 6]


def test_an_expression_has_a_size_limit(put):
    with pytest.raises(ix.LimitError, match="the limit is 4096"):
        sum([put(A)] * 4100)


def test_an_unknown_operand_gets_its_turn():
    class Other:
        def __radd__(self, array):
            return "other"

    assert ix.array(A) + Other() == "other"


def test_an_integer_beyond_64_bits_may_meet_a_float(put):
    data = np.array([2.0**69], "f4")
    x = put(data)
    assert_same(x + 2**70, data + 2**70)
    assert_same(ix.subtract(2**70, x), 2**70 - data)
    assert_same(ix.where(False, x, 2**70), 2 * data)
    x *= -2
    x += 2**72
    assert_same(x, data * -2 + 2**72)


def test_equal_numbers_of_different_kinds_stay_apart(put):
    x = put([1], "int8")
    assert [(x * one).dtype for one in (1, 1.0, True, 1 + 0j)] == ["int8", "float64", "int8", "complex128"]
    assert [ix.copysign(x, zero).item() for zero in (0.0, -0.0)] == [1, -1]
