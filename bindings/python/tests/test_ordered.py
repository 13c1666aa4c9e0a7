"""Ordered writes give the bits of a sequential loop."""

import numpy as np
import pytest
from checks import assert_same, side_stream

import ixview as ix
from ixview import _raw, _statements

EXTENT, COUNT = 300, 20_000
INDEX = np.random.default_rng(1).integers(EXTENT, size=COUNT)


def terms(shape, dtype="float32"):
    """Of many magnitudes, so that their sums depend on the order."""
    rng = np.random.default_rng(2)
    return (rng.normal(size=shape) * 10.0 ** rng.integers(-3, 3, size=shape)).astype(dtype)


def summed(values, index=INDEX):
    result = np.zeros((EXTENT, *values.shape[1:]), values.dtype)
    np.add.at(result, index, values)
    return result


@pytest.fixture(params=["plain", "prepared"])
def index(request, put):
    return put(INDEX) if request.param == "plain" else ix.prepare(put(INDEX), EXTENT)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("row", [(), (3,)])
def test_sums_have_the_bits_of_numpy_add_at(put, index, dtype, row):
    values = terms((COUNT, *row), dtype)
    expected = summed(values)
    assert expected.tobytes() != summed(values[::-1], INDEX[::-1]).tobytes()
    x = put(np.zeros_like(expected))
    ix.view(x, index, ordered=True)[...] += put(values)
    assert x.to_numpy().tobytes() == expected.tobytes()


def test_the_last_assignment_wins(put, index):
    expected = np.zeros(EXTENT, "int64")
    np.maximum.at(expected, INDEX, np.arange(COUNT))
    x = put(np.zeros_like(expected))
    ix.view(x, index, ordered=True)[...] = put(np.arange(COUNT))
    assert_same(x, expected)


def test_a_part_of_an_ordered_view_is_applied_in_its_own_order(put, index):
    values, x = terms(COUNT // 2), put(np.zeros(EXTENT, "float32"))
    ix.view(x, index, ordered=True)[::-2] += put(values)
    assert x.to_numpy().tobytes() == summed(values, INDEX[::-2]).tobytes()


def test_only_writes_through_the_view_and_its_views_are_ordered(put, monkeypatch):
    """The CPU is always ordered, so only the flags can show it there."""
    seen = []

    def spy(function):
        return lambda *arguments: seen.append(arguments[-1]) or function(*arguments)

    def flags_of_writes(array):
        seen.clear()
        array += 1
        array[...] = 2
        array.minimum_(3)
        ix.add(1, 2, out=array)
        return seen

    for name in ("_assign", "_update"):
        monkeypatch.setattr(_statements, name, spy(getattr(_statements, name)))
    x = put(np.zeros((2, 2), "int64"))
    v, pairs = ix.view(x, [1, 1], ordered=True), ix.view(x, ([0], [0]), axis=(0, 1), ordered=True)
    for array in (v, pairs, v[1:], v[0], v[None], v.T, v.reshape(4), v[[0]], v[[0], [1]], ix.view(v, [0])):
        assert flags_of_writes(array) == [_raw.IXV_ORDERED] * 4
    for array in (x, ix.view(x, [1, 1]), v.copy(), put(np.zeros(9))[v]):
        assert flags_of_writes(array) == [0] * 4


def test_operands_of_two_frameworks(torch, cupy):
    values = terms(COUNT)
    x, index, source = torch.zeros(EXTENT, device="cuda"), cupy.asarray(INDEX), cupy.asarray(values)
    with side_stream(torch):
        ix.view(x, index, ordered=True)[...] += source
        assert x.cpu().numpy().tobytes() == summed(values).tobytes()
