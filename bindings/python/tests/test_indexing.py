"""Keys and shapes, against NumPy."""

import numpy as np
import pytest
from checks import assert_same

import ixview as ix

DATA = np.arange(120).reshape(2, 3, 4, 5)
ROWS, COLUMNS = np.array([[1], [0]]), np.array([2, -1, 0])


@pytest.mark.parametrize(
    "key",
    [
        (),
        -1,
        np.int8(1),
        (1, 2, 3, -5),
        np.s_[::-1, 1:, 9:0:-2, -99:99],
        np.s_[:, 3:, :: 2**70],
        np.s_[None, ..., 1, None],
        [],
        [[1], [0]],
        range(1, -1, -1),
        np.array(1),
        np.s_[:, ROWS, COLUMNS],
        np.s_[:, ROWS, :, COLUMNS],
        np.s_[1, :, COLUMNS],
        np.s_[:, 1, COLUMNS],
        np.s_[:, ROWS, None, COLUMNS],
        np.s_[:, ROWS, ..., COLUMNS, :],
        np.s_[:, ROWS, 1, COLUMNS],
    ],
    ids=lambda key: "".join(repr(key).split()),
)
def test_a_key_selects_what_numpy_selects(put, key):
    assert_same(put(DATA)[key], DATA[key])


def random_key(rng, shape):
    index_shapes = [(), (3,), (1,), (2, 1)]
    key = []
    for size in shape:
        choices = [
            int(rng.integers(-size, size)),
            slice(*rng.choice([None, -3, -1, 0, 1, 6], 2), rng.choice([None, 2, -1])),
            slice(None),
            rng.integers(-size, size, index_shapes[rng.integers(4)], dtype=np.int16)[...],
        ]
        key.append(choices[rng.integers(4)])
    start, stop = sorted(rng.integers(len(key) + 1, size=2))
    if rng.random() < 0.4:
        key[start:stop] = [...]
    for _ in range(rng.integers(3)):
        key.insert(rng.integers(len(key) + 1), None)
    return tuple(key)


def test_random_keys_read_and_update_as_in_numpy(put, device):
    rng = np.random.default_rng(2)
    # On a GPU nearly every key compiles kernels of its own.
    for _ in range(1500 if device == "cpu" else 12):
        key, x, expected = random_key(rng, DATA.shape), put(DATA), DATA.copy()
        assert_same(x[key], DATA[key])
        x[key] += 1000
        np.add.at(expected.reshape(-1), DATA[key], 1000)  # DATA holds its own positions
        assert_same(x, expected)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"])
def test_every_integer_type_is_an_index(put, dtype):
    assert put([5, 6, 7])[put([2, 0], dtype)].tolist() == [7, 5]


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_tuple_of_indices_needs_its_axes(put, kind):
    a, pair = put(np.eye(3)), (kind([0, 1]), kind([0, 2]))
    with pytest.raises(ix.ArgumentError, match=r"axis=\(0, 1\)"):
        ix.view(a, pair)
    assert ix.view(a, pair, axis=(0, 1)).tolist() == [1, 0]
    assert ix.view(a, (2,)).tolist() == [[0, 0, 1]]


def test_views_nest_and_an_expression_is_an_index(put):
    data, positions = np.arange(10.0), np.array([0.2, 1.9, 0.6])
    cells = (put(positions) * 2).astype("int32")
    assert_same(ix.view(ix.view(put(data), [9, 7, 5, 3]), cells), data[[9, 7, 5, 3]][(positions * 2).astype(int)])


def test_transpose_reshape_and_broadcast(put):
    x = put(DATA)
    assert_same(x.T, DATA.T)
    assert_same(x.transpose(1, -1, 0, 2), DATA.transpose(1, -1, 0, 2))
    assert_same(x.transpose([0, 2, 1, 3]).reshape(-1, 6), DATA.transpose([0, 2, 1, 3]).reshape(-1, 6))
    assert_same(x.reshape((120,)), DATA.reshape(120))
    assert_same(ix.broadcast_to(x[0, 0, :, :1], (2, 4, 3)), np.broadcast_to(DATA[0, 0, :, :1], (2, 4, 3)))


def test_a_reshape_that_numpy_would_copy_still_writes_through(put):
    x = put(np.zeros((2, 3), int))
    x.T.reshape(-1)[...] = range(6)
    assert x.tolist() == [[0, 2, 4], [1, 3, 5]]


@pytest.mark.parametrize(
    ("key", "kind", "message"),
    [
        (2, IndexError, "index 2 is out of bounds for axis 0 with size 2"),
        ((0, -4), IndexError, "index -4 is out of bounds for axis 1 with size 3"),
        ((0, [0], 4), IndexError, "index 4 is out of bounds for axis 2 with size 4"),
        (2**64, IndexError, f"index {2**64} is out of bounds"),
        ((0,) * 5, IndexError, "too many indices: 5"),
        ((..., ...), IndexError, "one ellipsis"),
        (np.array([True]), IndexError, r"mask of shape \(1,\)"),
        ((0, [True, False]), IndexError, "from axis 1 on"),
        (1.0, TypeError, "integer type"),
        ("a", TypeError, "cannot use a str"),
        (([0, 1], [0, 1, 2]), ValueError, "indices"),
        ([[0], [0, 1]], ValueError, "ragged"),
        ([2**64], OverflowError, str(2**64)),
        (np.s_[::0], ValueError, "zero"),
        ((None,) * 5, ix.LimitError, "8 axes"),
    ],
)
def test_a_bad_key_names_its_cause(put, key, kind, message):
    with pytest.raises(kind, match=message):
        put(DATA)[key]


@pytest.mark.parametrize(
    ("make", "kind", "message"),
    [
        (lambda x: ix.view(x, [0], axis=-5), ValueError, "no axis -5"),
        (lambda x: ix.view(x, [0], axis=2**32), OverflowError, "axis 4294967296"),
        (lambda x: ix.view(x, [0], mode="raise"), ValueError, "'raise', but must be one of 'checked'"),
        (lambda x: ix.view(x, [0, 1], axis=(0, 1)), ValueError, "tuple of 2 indices"),
        (lambda x: x.reshape(7, -1), ValueError, r"120 elements, to \(7, -1\)"),
        (lambda x: x.reshape(-1, -1), ValueError, "cannot reshape"),
        (lambda x: x.reshape(2**64 + 120), OverflowError, "64-bit"),
        (lambda x: x.transpose(0, 0, 1, 2), ValueError, "given twice"),
        (lambda x: x.broadcast_to(5), ValueError, "cannot broadcast"),
    ],
)
def test_a_bad_view_names_its_cause(put, make, kind, message):
    with pytest.raises(kind, match=message):
        make(put(DATA))
