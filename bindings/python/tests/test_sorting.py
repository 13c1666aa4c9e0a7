"""Sorts against NumPy and sorted()."""

import numpy as np
import pytest
from checks import assert_same, fault_of

import ixview as ix

KEYS = np.random.default_rng(0).integers(-50, 50, 5000).astype("f8")
NEARER = "bool f(double a, double b, const double *to) { return fabs(a - *to) < fabs(b - *to); }"


@pytest.mark.parametrize("descending", [False, True])
def test_a_sort_is_stable_with_nan_last(put, device, descending):
    keys = np.where(KEYS == 7, np.nan, KEYS)
    order = np.argsort(-keys if descending else keys, kind="stable")
    result = ix.sort(put(keys), descending=descending)
    assert result.device == device
    assert_same(result, keys[order])
    assert_same(ix.argsort(put(keys), descending=descending), order)


def test_rows_follow_their_keys(put):
    values, order = np.arange(10000).reshape(-1, 2), np.argsort(KEYS, kind="stable")
    keys, rows = ix.sort_by_key(put(KEYS), put(values))
    assert_same(keys, KEYS[order])
    assert_same(rows, values[order])


@pytest.mark.parametrize("descending", [False, True])
def test_a_comparator_with_state(put, descending):
    f = ix.functor(NEARER, "f", state=np.float64(3))
    order = sorted(range(len(KEYS)), key=lambda k: abs(KEYS[k] - 3), reverse=descending)
    assert ix.argsort(put(KEYS), less=f, descending=descending).tolist() == order


def test_out_sorts_in_place(put):
    x = put(KEYS)
    assert ix.sort(x, out=x) is x
    assert_same(x, np.sort(KEYS))


def test_out_takes_positions_and_pairs():
    keys, values, order = np.array([2, 0, 1], "u1"), np.array([0.5, 1.5, 2.5]), np.zeros(3, "i4")
    assert ix.argsort(keys, out=order) is order
    results = ix.sort_by_key(keys, values, out=(keys, values))
    assert results[0] is keys
    assert results[1] is values
    assert (order.tolist(), keys.tolist(), values.tolist()) == ([1, 2, 0], [0, 1, 2], [1.5, 2.5, 0.5])


@pytest.mark.parametrize("target", [np.zeros(2), np.zeros(3, "i4"), np.broadcast_to(0.0, 3)])
def test_keys_stay_if_the_values_cannot_be_written(target):
    keys = np.array([3, 1, 2])
    with pytest.raises(ix.Error):
        ix.sort_by_key(keys, np.array([0.5, 1.5, 2.5]), out=(keys, target))
    assert keys.tolist() == [3, 1, 2]


def test_keys_may_be_a_view_an_expression_or_empty():
    assert ix.sort(-ix.view([5, 1, 9], [2, 0, 2])).tolist() == [-9, -9, -5]
    assert ix.argsort(np.zeros(0)).tolist() == []


def test_a_failed_sort_leaves_out_as_it_was():
    x, f = np.array([2.0, 1.0]), ix.functor("bool f(double a, double b) { fail(4); return a < b; }", "f")
    error = fault_of(ix.FunctorError, lambda: ix.sort(x, less=f, out=x))
    assert (error.code, error.position, x.tolist()) == (4, -1, [2, 1])


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: ix.sort([[1]]), ix.ShapeError, "one axis"),
        (lambda: ix.sort([1j]), ix.DTypeError, "comparator"),
        (lambda: ix.sort([1], less=True), ix.DTypeError, "callable"),
        (lambda: ix.sort_by_key([1], [1, 2]), ix.ShapeError, "row for each"),
        (lambda: ix.sort_by_key([1], [1], out=np.zeros(2)), ix.ArgumentError, "two arrays"),
    ],
)
def test_a_wrong_argument_is_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call()
