"""Getting values out, and asking about an array."""

import copy
import sys
import weakref

import numpy as np
import pytest
from checks import assert_same

import ixview as ix


@pytest.mark.parametrize("dtype", "?bBhHiIqQefdFD")
def test_tolist_gives_numpys_numbers(put, dtype):
    data = np.array([[0, 1, -2], [100, 5, 6]]).astype(dtype)
    assert repr(put(data).tolist()) == repr(data.tolist())


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (0, 2), (1, 2, 1)])
def test_reads_keep_the_shape(put, shape):
    data = np.ones(shape)
    x = put(data)
    assert x.tolist() == data.tolist()
    np.testing.assert_array_equal(np.asarray(x), data, strict=True)


def test_item_needs_one_element(put):
    x = put([[1.5, 2.5]])
    assert x[0, 1].item() == x[:, 1:].item() == 2.5
    with pytest.raises(ValueError, match=r"shape \(1, 2\)"):
        x.item()


def test_iteration_goes_over_the_first_axis(put):
    x = put([[1, 2], [3, 4], [5, 6]])
    assert len(x) == 3
    assert [row.tolist() for row in x] == [[1, 2], [3, 4], [5, 6]]
    with pytest.raises(TypeError, match="no axes"):
        iter(x[0, 0])


def test_empty_and_copies_between_devices(device):
    x = ix.empty((2, 3), "int16", device=device)
    x[...] = np.arange(3)
    assert (x.shape, x.ndim, x.size, x.dtype, x.device) == ((2, 3), 2, 6, "int16", device)
    assert (x + 1).copy().device == device
    host = (x + 1).copy("cpu")
    assert host.device == "cpu"
    assert_same(host, np.array([[1, 2, 3]] * 2, "int16"))


def test_an_allocation_can_fail(device):
    with pytest.raises(MemoryError):
        ix.empty(2**55, "uint8", device=device)


def test_repr_computes_nothing(put, device):
    bad = ix.view(put([1.0]), [7, 8])
    assert repr(bad) == f"<ixview.Array view, shape=(2,), dtype=float64, device={device}>"
    assert "expression, shape=(2,), dtype=bool" in repr(bad > 0)


def test_a_handle_cannot_be_duplicated_or_invented(put):
    with pytest.raises(TypeError, match="cannot be pickled"):
        copy.copy(put([1]))
    with pytest.raises(TypeError, match=r"ixview\.array"):
        ix.Array()


def test_numpy_shares_host_memory_and_keeps_it_alive():
    x = ix.array(np.arange(6.0).reshape(2, 3)).copy()
    shared = np.asarray(x.T[::-1])
    x += 1
    assert not hasattr(x, "__cuda_array_interface__")
    del x
    assert shared.tolist() == [[3, 6], [2, 5], [1, 4]]
    assert shared.flags.writeable


def test_an_export_stays_read_only():
    assert not np.asarray(ix.array(b"ab")[::-1]).flags.writeable
    assert not np.asarray(ix.empty(2).broadcast_to((2, 2))).flags.writeable


def test_numpy_evaluates_what_it_cannot_share(put):
    v = put([5, 6, 7])[[2, 0]]
    np.testing.assert_array_equal(np.asarray(v, dtype="f4"), np.array([7, 5], "f4"), strict=True)
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(v, copy=False)


def test_out_is_written_and_returned(put):
    x, out = put([1.0, 4.0, 9.0]), put(np.zeros(3, "f4"))
    assert ix.sqrt(x, out=out) is out
    assert out.tolist() == [1, 2, 3]
    assert ix.add(x, out, out=out).tolist() == [2, 6, 12]
    assert ix.where(x > 1, x, -1, out=out).tolist() == [-1, 4, 9]
    assert ix.view(x, [2, -1, 0], mode="skip").copy(out=out).tolist() == [9, 4, 1]


def test_out_may_be_the_callers_array_and_is_checked_first():
    v, out = ix.view(np.array([1.5, 2.5]), [1, 0]), np.zeros(4)
    part = out[::-2]
    assert v.copy(out=part) is part
    with pytest.raises(ix.ShapeError):
        v.copy(out=out)
    with pytest.raises(TypeError, match="explicit cast"):
        v.copy(out=np.zeros(2, int))
    with pytest.raises(ValueError, match="a list is copied"):
        v.copy(out=[0.0, 0.0])
    with pytest.raises(ValueError, match="a device or out"):
        v.copy("cpu", out=part)
    assert out.tolist() == [0, 1.5, 0, 2.5]


def buffer_of(array):
    """Python calls the method by itself from 3.12."""
    return memoryview(array) if sys.version_info >= (3, 12) else array.__buffer__(0x11C)  # PyBUF_FULL_RO


@pytest.mark.parametrize("shape", [(), (0,), (3,), (2, 3)])
@pytest.mark.parametrize("dtype", "?bBhHiIlLefd")
def test_a_buffer_shares_a_result(dtype, shape):
    if dtype == "e" and sys.version_info < (3, 12):
        pytest.skip("memoryview has float16 from Python 3.12")
    result = ix.array(np.zeros(shape, dtype)).copy()
    shared = np.asarray(buffer_of(result))
    assert (shared.dtype.type, shared.shape) == (np.dtype(dtype).type, shape)
    shared[...] = 1
    assert result.tolist() == np.ones(shape).tolist()


def test_a_buffer_keeps_its_owner_and_stays_read_only():
    data = np.arange(3)
    data.flags.writeable = False
    owner, buffer = weakref.ref(data), buffer_of(ix.array(data))
    del data
    assert owner() is not None
    assert (buffer.tolist(), buffer.readonly) == ([0, 1, 2], True)
    del buffer
    assert owner() is None


@pytest.mark.parametrize("flags", [0, 1], ids=["PyBUF_SIMPLE", "PyBUF_WRITABLE"])
def test_a_buffer_is_not_shared_without_its_type(flags):
    with pytest.raises(BufferError, match=r"Pass memoryview\(\)"):
        ix.array(np.zeros(2)).__buffer__(flags)


def test_what_a_buffer_cannot_describe_is_refused():
    x = ix.array(np.zeros((2, 2)))
    for array, message in [(x[[0]], "copy"), (x.T, r"strides \(1, 2\)"), (x.astype(complex).copy(), "complex128")]:
        with pytest.raises(BufferError, match=message):
            buffer_of(array)
        assert np.asarray(array).tolist() == array.tolist()
