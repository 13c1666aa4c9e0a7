"""Host memory that the caller already holds."""

import array
import ctypes
import weakref

import numpy as np
import pytest
from checks import assert_same

import ixview as ix

LAYOUTS = {
    "reversed": lambda a: a[::-1, ::-2],
    "fortran": lambda a: a.T,
    "block": lambda a: a[1:3, 2:5],
    "no axes": lambda a: a[1, 1, ...],
    "empty": lambda a: a[:0],
}


@pytest.mark.parametrize("through", [lambda a: a, memoryview], ids=["interface", "buffer"])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_strides_work_in_place(device, layout, through):
    data, expected = np.arange(24.0).reshape(4, 6), np.arange(24.0).reshape(4, 6)
    x = ix.array(through(layout(data)))
    x += 100
    layout(expected)[...] += 100
    np.testing.assert_array_equal(data, expected)
    assert_same(x.copy(device), layout(expected))


def test_buffers_work_in_place():
    for buffer in (bytearray(3), array.array("l", [0] * 3), array.array("f", [0] * 3), (ctypes.c_int16 * 3)()):
        ix.view(buffer, b"\2\2\0")[...] += 1
        assert list(buffer) == [1, 0, 2]


@pytest.mark.parametrize("dtype", "?bBhHiIlLqQefdFD")
def test_every_type_is_recognised(dtype):
    data = np.array([0, 1], dtype)
    assert_same(ix.array(data), data)
    assert_same(ix.array(memoryview(data)), data)


def test_bfloat16(put, bfloat16):
    data = np.array([1.5, -256], bfloat16)
    x = put(data)
    x[[0, 0]] += bfloat16(1)
    assert x.dtype == x.astype(bfloat16).dtype == "bfloat16"
    assert x.tolist() == [3.5, -256]
    assert np.asarray(x).dtype == bfloat16


@pytest.mark.parametrize(
    "values",
    [[True], [[1, 2], (3, 4)], [1, 2.5], [1j, 2], [np.int64(1), 2], [2**63], range(5, 0, -2), 3, 0.5],
    ids=repr,
)
def test_lists_and_numbers_get_numpys_types(device, values):
    assert_same(ix.array(values).copy(device), values)


@pytest.mark.parametrize("source", [np.broadcast_to(np.zeros(2), 2), b"\0\0", [0, 0]], ids=["numpy", "bytes", "list"])
def test_read_only_memory_is_only_a_source(source):
    v = ix.view(source, [0])
    with pytest.raises(ValueError, match="read-only"):
        v += 1
    assert v.tolist() == [0]


@pytest.mark.parametrize(
    ("value", "kind", "message"),
    [
        (np.zeros(2, np.dtype("f8").newbyteorder()), TypeError, "byte order"),
        (memoryview(np.zeros(2, np.dtype("i4").newbyteorder())), TypeError, "byte order"),
        (np.zeros(17, "u1")[1:].view("f8"), ValueError, "misaligned"),
        (np.zeros(2, "f8,u1")["f0"], ValueError, r"misaligned: its strides \(9,\)"),
        (np.array([1, None]), TypeError, "dtype object"),
        (np.zeros(2, "M8[s]"), TypeError, "datetime64"),
        (np.zeros(2, "V2"), TypeError, "V2"),
        (memoryview(b"ab").cast("c"), TypeError, "format 'c'"),
        (np.ma.array([1, 2], mask=[0, 1]), ValueError, "mask"),
        (np.zeros((1,) * 9), ix.LimitError, "8 axes"),
        ([1, "2"], TypeError, "not str"),
        ({1: 2}, TypeError, "cannot use a dict"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_in_place_names_the_cause(value, kind, message):
    with pytest.raises(kind, match=message):
        ix.array(value)


def test_an_owner_lives_exactly_as_long_as_its_views():
    data = np.arange(4.0)
    owner = weakref.ref(data)
    expression = ix.view(data, [3])[::-1] + 1
    del data
    assert owner() is not None
    assert expression.item() == 4
    del expression
    assert owner() is None


def test_a_buffer_cannot_be_resized_under_a_view():
    data = bytearray(2)
    x = ix.array(data)
    with pytest.raises(BufferError):
        data.append(0)
    del x
    data.append(0)
    assert len(data) == 3
