"""DLPack in both directions, with NumPy and with producers that we know nothing about."""

import weakref

import numpy as np
import pytest
from checks import assert_same

import ixview as ix


class Versioned:
    """Offers only DLPack."""

    def __init__(self, array):
        self.array = array
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class Legacy(Versioned):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


either = pytest.mark.parametrize("producer", [Versioned, Legacy])


@either
def test_a_producer_is_updated_in_place(put, device, producer):
    x = put(np.zeros((2, 3)))
    v = ix.view(producer(x.T[::-1]), producer(put([0, 0, 2])))
    v += producer(put([1.0, 2.0]))
    assert v.device == device
    assert x.tolist() == [[1, 0, 2], [2, 0, 4]]


@either
@pytest.mark.parametrize("dtype", "?bBhHiIqQefdFD")
def test_every_type_makes_the_round_trip(producer, dtype):
    data = np.array([[0, 1], [1, 1]], dtype).T[::-1]
    back = np.from_dlpack(producer(ix.array(producer(data))))
    np.testing.assert_array_equal(back, data, strict=True)
    assert (back.ctypes.data, back.strides) == (data.ctypes.data, data.strides)


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3)])
def test_an_array_with_no_axes_or_no_elements(put, shape):
    assert_same(ix.array(Versioned(put(np.ones(shape)))), np.ones(shape))


@either
def test_a_producers_memory_lives_exactly_as_long_as_its_views(producer):
    data = np.arange(3.0)
    owner = weakref.ref(data)
    v = ix.view(producer(data), [2])
    del data
    assert v.item() == 2
    assert owner() is not None
    del v
    assert owner() is None


def test_a_refused_tensor_stays_the_producers():
    data = np.zeros((1,) * 9)
    owner = weakref.ref(data)
    with pytest.raises(ix.LimitError):
        ix.array(Versioned(data))
    del data
    assert owner() is None


def test_a_read_only_tensor_or_a_copy_is_no_destination():
    class Copying(Versioned):
        def __dlpack__(self, **options):
            return self.array.__dlpack__(copy=True, **options)

    for producer in (Versioned(np.broadcast_to(np.ones(2), 2)), Copying(np.ones(2)), Copying(ix.array([1, 1]))):
        x = ix.array(producer)
        with pytest.raises(ValueError, match="read-only"):
            x += 1
        assert x.tolist() == [1, 1]


def test_a_bad_producer_names_the_cause():
    with pytest.raises(ValueError, match=r"cannot be shared by DLPack.*byte order"):
        ix.array(Versioned(np.zeros(2, np.dtype("f8").newbyteorder())))
    producer = Versioned(np.zeros(2))
    capsule = producer.__dlpack__()
    producer.__dlpack__ = lambda **options: capsule
    ix.array(producer)
    with pytest.raises(ValueError, match="not an unused DLPack capsule"):
        ix.array(producer)
    producer.__dlpack_device__ = lambda: (8, 0)
    with pytest.raises(ix.DeviceError, match="device type 8"):
        ix.array(producer)


def test_numpy_shares_a_result_and_keeps_it_alive():
    result = ix.view(np.arange(4.0), [3, 1]).copy()
    shared = np.from_dlpack(result)
    result += 1
    shared[0] = 9
    assert result.tolist() == [9, 2]
    del result
    ix.sync()
    assert shared.tolist() == [9, 2]


def test_only_memory_is_shared_without_a_copy():
    v = ix.view(np.arange(4.0), [3, 1])
    with pytest.raises(BufferError, match=r"Call copy\(\)"):
        np.from_dlpack(v)
    assert np.from_dlpack(v, copy=True).tolist() == [3, 1]


def test_a_consumer_may_ask_for_the_cpu(put, device):
    x = put([1, 2])
    assert x.__dlpack_device__() == ((1, 0) if device == "cpu" else (2, 0))
    assert np.from_dlpack(x, device="cpu").tolist() == [1, 2]
    with pytest.raises(BufferError, match="without a copy"):
        x.__dlpack__(dl_device=(2, 0) if device == "cpu" else (1, 0), copy=False)


@pytest.mark.parametrize("stream", [0, -2, 2**64, "1"])
def test_a_bad_stream_is_refused(put, stream):
    with pytest.raises(ValueError, match=f"stream is {stream!r}"):
        put([1]).__dlpack__(stream=stream)


def test_an_export_stays_read_only():
    for x in (ix.array(b"ab")[::-1], ix.empty(2).broadcast_to((2, 2))):
        assert not np.from_dlpack(x).flags.writeable
        with pytest.raises(BufferError, match="read-only"):
            x.__dlpack__()


@pytest.mark.parametrize(
    "export",
    [np.from_dlpack, ix.Array.__dlpack__, lambda x: x.__dlpack__(max_version=(1, 0))],
    ids=["used", "unused legacy", "unused"],
)
def test_an_export_keeps_the_owner_until_it_is_dropped(export):
    data = np.zeros(2)
    owner = weakref.ref(data)
    exported = export(ix.array(memoryview(data)))
    del data
    ix.sync()
    assert owner() is not None
    del exported
    ix.sync()
    assert owner() is None


def test_exports_do_not_pile_up_without_a_sync():
    owners = []
    for _ in range(100):
        data = np.zeros(1)
        owners.append(weakref.ref(data))
        ix.array(data).__dlpack__()
    assert sum(owner() is not None for owner in owners) <= 4


def test_an_export_may_end_while_an_exception_is_raised():
    with pytest.raises(IndexError, match="99"):
        np.from_dlpack(ix.array(bytearray(2)))[99]
    with pytest.raises((RuntimeError, BufferError), match="dtype"):
        np.from_dlpack(ix.empty(2, "bfloat16"))
