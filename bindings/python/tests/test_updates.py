"""Writing: in-place operators, assignment and the modes."""

import operator

import numpy as np
import pytest
from checks import assert_same, fault_of

import ixview as ix


def test_adding_a_scalar_through_an_index(put):
    data, idx = np.arange(10_000_000, dtype=np.float64), np.arange(5_000_000)
    x = put(data)
    v = ix.view(x, put(idx))
    v += 1.0
    data[:5_000_000] += 1.0
    assert_same(x, data)


def test_each_spelling_of_an_update_applies_once(put):
    x, i = put([0.0, 0.0, 0.0]), put([0, 0, 2])
    v = kept = ix.view(x, i)
    v += 1.0
    assert v is kept
    assert x.tolist() == [2, 0, 1]
    ix.view(x, i)[...] += 1.0
    assert x.tolist() == [4, 0, 2]
    x[i] += 1.0
    assert x.tolist() == [6, 0, 3]
    x[[0, 0, 2]] += 1.0
    assert x.tolist() == [8, 0, 4]
    x[range(2)] += 1.0
    x[1:] += 1.0
    x[-1] += 1.0
    assert x.tolist() == [9, 2, 6]


def test_an_array_that_indexes_itself_is_updated_once(put):
    x = put([1, 1, 0])
    x[x] += 5
    assert x.tolist() == [6, 11, 0]


@pytest.mark.parametrize(
    ("update", "ufunc", "dtype"),
    [
        (operator.iadd, np.add, "int32"),
        (operator.iadd, np.add, "complex64"),
        (operator.isub, np.subtract, "float16"),
        (operator.imul, np.multiply, "int8"),
        (operator.itruediv, np.divide, "float64"),
        (operator.ifloordiv, np.floor_divide, "int64"),
        (operator.imod, np.remainder, "int64"),
        (operator.ipow, np.power, "int64"),
        (operator.iand, np.bitwise_and, "int16"),
        (operator.ior, np.bitwise_or, "int16"),
        (operator.ixor, np.bitwise_xor, "int16"),
        (operator.ilshift, np.left_shift, "int32"),
        (operator.irshift, np.right_shift, "int32"),
        (ix.Array.maximum_, np.maximum, "float32"),
        (ix.Array.minimum_, np.minimum, "float32"),
    ],
)
def test_updates_accumulate_as_ufunc_at_does(put, update, ufunc, dtype):
    # The repeated index has equal values, so the order of the two does not matter.
    data, idx, values = np.array([-7, 9, 1, 40], dtype), np.array([3, 0, 3, 2]), np.array([2, 4, 2, 3], dtype)
    x = put(data)
    update(ix.view(x, put(idx)), put(values))
    ufunc.at(data, idx, values)
    assert_same(x, data)


def test_fill_scatter_and_gather(put):
    x = put(np.zeros(4))
    x[...] = 7
    v = ix.view(x, put([3, 0]), unique=True)
    v[...] = [1.5, 2.5]
    gathered = v.copy()
    assert x.tolist() == [2.5, 7, 7, 1.5]
    x[...] = 0
    assert gathered.tolist() == [1.5, 2.5]
    assert v.tolist() == [0, 0]


def test_weighted_rows_accumulate(put):
    rng = np.random.default_rng(1)
    x, w = rng.integers(9, size=(6, 4)).astype("f4"), rng.integers(9, size=(20, 1)).astype("f4")
    src, dst, expected = rng.integers(6, size=20), rng.integers(5, size=20), np.zeros((5, 4), "f4")
    acc = put(expected)
    out = ix.view(acc, put(dst))
    out += ix.array(w) * ix.view(put(x), put(src))
    np.add.at(expected, dst, w * x[src])
    assert_same(acc, expected)


def test_overlap_reads_before_it_writes(put):
    x = put([1, 2, 3, 4])
    x[1:] += x[:-1]
    assert x.tolist() == [1, 3, 5, 7]
    x[[3, 2, 1, 0]] = x
    assert x.tolist() == [7, 5, 3, 1]


@pytest.mark.parametrize("mode", ["checked", "strict", "inbounds"])
def test_a_negative_index_counts_from_the_end(put, mode):
    x = put([1.0, 2.0, 3.0])
    ix.view(x, put([-1]), mode=mode)[...] += 5.0
    assert x.tolist() == [1, 2, 8]


def test_skip_leaves_out_negative_padding(put):
    x = put([0.0, 0.0])
    ix.view(x, put([-1, 0, 2]), mode="skip")[...] += 1.0
    assert x.tolist() == [1, 0]


@pytest.mark.parametrize("mode", ["clip", "wrap"])
def test_clip_and_wrap_match_numpy_take(put, mode):
    data, idx = np.arange(6.0).reshape(2, 3), np.array([-4, -1, 0, 3, 7])
    assert_same(ix.view(put(data), put(idx), axis=-1, mode=mode), np.take(data, idx, axis=-1, mode=mode))


def test_paired_indices_take_a_mode(put):
    x = put(np.zeros((2, 3)))
    ix.view(x, ([0, 1, 2], [2, -1, 0]), axis=(0, 1), mode="skip")[...] = 1.0
    assert x.tolist() == [[0, 0, 1], [0, 0, 0]]


def test_a_wrong_statement_fails_at_once_and_writes_nothing(put):
    x = put([1, 2, 3], "int8")
    with pytest.raises(TypeError, match="explicit cast"):
        x += 1.5
    with pytest.raises(OverflowError, match="300"):
        x += 300
    with pytest.raises(ValueError, match=r"\(2,?\)"):
        x[...] = [1, 2]
    with pytest.raises(TypeError, match="cannot use a str"):
        x += "1"
    with pytest.raises(ValueError, match="expression"):
        ix.lazy(x + 1)[...] = 0
    with pytest.raises(ValueError, match="coincide"):
        x.broadcast_to((2, 3))[...] = 0
    assert x.tolist() == [1, 2, 3]


def test_many_long_rows_that_repeat_are_added_and_checked(torch):
    """So many that a GPU sorts them first."""
    rows, count = 200_000, 700_000
    x = torch.randint(4, (rows, 128), device="cuda", dtype=torch.float32)
    src, dst = torch.randint(rows, (2, count), device="cuda")
    good = torch.ones(count, dtype=torch.bool, device="cuda")
    good[[5, 9]], src[5], dst[9] = False, rows, rows + 1
    out = torch.zeros_like(x)
    fault = fault_of(ix.BoundsError, lambda: ix.view(out, dst).__iadd__(ix.view(x, src)))
    assert (fault.index, fault.position, fault.count) == (rows, 5, 256)
    assert torch.equal(out, torch.zeros_like(x).index_add_(0, dst[good], x[src[good]]))
