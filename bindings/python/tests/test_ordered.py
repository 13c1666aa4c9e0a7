"""Ordered writes give the bits of a sequential loop, and reproducible ones the same bits on every run."""

from contextlib import nullcontext

import numpy as np
import pytest
from checks import assert_same, side_stream

import ixview as ix
from ixview import _raw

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


@pytest.mark.parametrize("how", ["view", "block", "groups"])
def test_reproducible_sums_have_the_same_bits_on_every_run(put, index, how):
    values = terms((COUNT, 3))

    def run():
        if how == "groups":
            return ix.group_sum(put(values), index, EXTENT, reproducible=True).to_numpy()
        x, source = put(np.zeros((EXTENT, 3), "float32")), put(values)
        with ix.fused(reproducible=True) if how == "block" else nullcontext():
            ix.view(x, index, reproducible=how == "view")[...] += source
        return x.to_numpy()

    assert len({run().tobytes() for _ in range(3)}) == 1
    np.testing.assert_allclose(run(), summed(values.astype("float64")), atol=0.01)


def test_ordered_wins_over_reproducible(put, index):
    values = terms(COUNT, "float16")  # which only an ordered sum rounds at each step
    x, y = put(np.zeros(EXTENT, "float16")), put(np.zeros(EXTENT, "float16"))
    ix.view(ix.view(x, index, ordered=True), ix.arange(COUNT), reproducible=True)[...] += values
    with ix.fused(reproducible=True):
        ix.view(y, index, ordered=True)[...] += values
    for result in (x, y, ix.group_sum(put(values), index, EXTENT, ordered=True, reproducible=True)):
        assert result.to_numpy().tobytes() == summed(values).tobytes()


def test_a_block_gives_its_order_to_every_write():
    x = ix.array(np.zeros(2))
    with ix.fused(reproducible=True) as step:
        x[[0, 0]] = 1
        x[[0, 0]] += 1
    assert [statement.flags for statement in step._block.statements] == [_raw.IXV_REPRODUCIBLE] * 2


@pytest.mark.parametrize(("option", "flag"), [("ordered", _raw.IXV_ORDERED), ("reproducible", _raw.IXV_REPRODUCIBLE)])
def test_only_writes_through_the_view_and_its_views_have_its_order(put, option, flag):
    """The CPU is always ordered, so only the flags can show it there."""

    def flags_of_writes(array):
        with ix.fused() as step:
            array += 1
            array[...] = 2
            array.minimum_(3)
            if array is not masked:  # whose positions cannot be found inside a block
                ix.add(1, 2, out=array)
        return {statement.flags for statement in step._block.statements} | {ix.array(array)._node.write_flags}

    x = put(np.zeros((2, 2), "int64"))
    v, pairs = ix.view(x, [1, 1], **{option: True}), ix.view(x, ([0], [0]), axis=(0, 1), **{option: True})
    masked = ix.view(x, [True, False], **{option: True})
    for array in (v, pairs, masked, v[1:], v[0], v[None], v.T, v.reshape(4), v[[0]], v[[0], [1]], ix.view(v, [0])):
        assert flags_of_writes(array) == {flag}
    for array in (x, ix.view(x, [1, 1]), v.copy(), put(np.zeros(9))[v]):
        assert flags_of_writes(array) == {0}


def test_operands_of_two_frameworks(torch, cupy):
    values = terms(COUNT)
    x, index, source = torch.zeros(EXTENT, device="cuda"), cupy.asarray(INDEX), cupy.asarray(values)
    with side_stream(torch):
        ix.view(x, index, ordered=True)[...] += source
        assert x.cpu().numpy().tobytes() == summed(values).tobytes()
