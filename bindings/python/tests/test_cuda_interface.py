"""__cuda_array_interface__ in both directions, with PyTorch, CuPy and a producer that we know nothing about."""

import weakref

import numpy as np
import pytest
from checks import STALL_CYCLES, fault_of, next_line, side_stream, stalls

import ixview as ix


class Producer:
    """Offers only the interface of the array that it holds."""

    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = {**array.__cuda_array_interface__, **changes}


def test_our_interface(gpu):
    x = ix.empty((2, 3), "float32", device=gpu)
    interface = x.__cuda_array_interface__
    address, read_only = interface.pop("data")
    assert interface == {"version": 3, "shape": (2, 3), "typestr": "<f4", "strides": None, "stream": 1}
    assert not read_only
    assert x[:, 1:].T.__cuda_array_interface__["strides"] == (4, 12)
    assert x[:, 1:].__cuda_array_interface__["data"] == (address + 4, False)
    assert x[:0].__cuda_array_interface__["data"] == (0, False)
    assert not hasattr(x, "__array_interface__")
    assert not hasattr(x + 1, "__cuda_array_interface__")


@pytest.mark.parametrize("stream", [None, 1, 2])
def test_any_producer_works_in_place(gpu, stream):
    x = ix.array(np.zeros(4)).copy(gpu)
    ix.sync()
    address, read_only = x[::-2].__cuda_array_interface__["data"]
    assert read_only  # which keeps PyTorch from a reversed array
    v = ix.view(Producer(x[::-2], stream=stream, data=(address, False)), [0, 0, 1])
    v += 1.0
    ix.sync()
    assert v.device == gpu
    assert x.tolist() == [0, 1, 0, 2]
    assert ix.array(Producer(x[:0], stream=stream)).tolist() == []


def test_a_bad_interface_names_its_cause(gpu):
    x, host = ix.empty(2, device=gpu), np.zeros(2)
    address = x.__cuda_array_interface__["data"][0]
    with pytest.raises(ValueError, match="read-only"):
        ix.array(Producer(x, data=(address, True)))[...] = 0
    with pytest.raises(ValueError, match="stream 0"):
        ix.array(Producer(x, stream=0))
    with pytest.raises(ValueError, match="mask"):
        ix.array(Producer(x, mask=x))
    with pytest.raises(ix.DeviceError, match="not CUDA memory"):
        ix.array(Producer(x, data=(host.ctypes.data, False)))


def test_a_host_destination_does_not_take_a_gpu_source(gpu):
    with pytest.raises(ix.DeviceError):
        ix.array(np.zeros(2))[...] = ix.empty(2, device=gpu)


def test_adding_a_scalar_through_an_index_on_torch_tensors(torch):
    x, idx = torch.zeros(10_000_000, dtype=torch.float64, device="cuda"), torch.arange(5_000_000, device="cuda")
    v = ix.view(x, idx)
    v += 1.0
    np.testing.assert_array_equal(x.cpu().numpy(), np.repeat([1.0, 0.0], 5_000_000))
    idx[3] = 10_000_000
    error = fault_of(ix.BoundsError, lambda: v.maximum_(0.0))
    assert (error.index, error.position) == (10_000_000, 3)
    assert x[:2].tolist() == [1, 1]  # PyTorch's context is unharmed


@pytest.mark.parametrize("name", ["float32", "bfloat16"])
def test_a_strided_tensor_is_updated_in_place(torch, name):
    x = torch.zeros(3, 4, dtype=getattr(torch, name), device="cuda")
    v = ix.view(x.T[1::2], [2, 2, 0], axis=1)
    v += 1
    assert v.dtype == v.astype(x.dtype).dtype == name
    assert x.tolist() == [[0, 1, 0, 1], [0, 0, 0, 0], [0, 2, 0, 2]]


def test_torch_shares_our_result(torch):
    result = ix.view(torch.arange(4.0, device="cuda"), [3, 1]).copy()
    tensor = torch.as_tensor(result, device="cuda")
    result += 1
    del result
    assert tensor.tolist() == [4, 2]


def test_a_reversed_array_is_refused_by_torch_and_shared_with_cupy(torch, cupy):
    reverse = ix.array(torch.arange(3.0, device="cuda")).copy()[::-1]
    with pytest.raises(TypeError, match="read only"):
        torch.as_tensor(reverse, device="cuda")
    assert cupy.asarray(reverse).tolist() == [2, 1, 0]


def test_a_kept_view_follows_torchs_current_stream(torch):
    x = torch.zeros(2, device="cuda")
    v = ix.view(x, torch.tensor([1], device="cuda"))
    for stall in stalls(torch):
        x.zero_()
        with side_stream(torch):
            stall()
            x.fill_(5)
            v += 1
            assert x.tolist() == [5, 6]


def test_a_late_fault_names_its_line_and_drops_later_operations(torch):
    x, idx = torch.zeros(2, device="cuda"), torch.tensor([0], device="cuda")
    v = ix.view(x, idx)
    v += 1  # loads the kernel
    idx.fill_(2)
    torch.cuda._sleep(STALL_CYCLES)
    label = next_line()
    v += 1
    v += 1
    with pytest.raises(ix.BoundsError) as caught:
        ix.sync()
    assert (caught.value.label, caught.value.dropped) == (label, 1)
    assert x.tolist() == [1, 0]


def test_an_owner_lives_until_its_kernel_has_passed(torch):
    x = ix.array(torch.zeros(2, device="cuda"))
    x += torch.ones(2, device="cuda")  # loads the kernel
    source = Producer(torch.ones(2, device="cuda"))
    owner = weakref.ref(source)
    torch.cuda._sleep(STALL_CYCLES)
    x += source
    del source
    x += torch.ones(2, device="cuda")
    assert owner() is not None
    ix.sync()
    assert owner() is None
    assert x.tolist() == [3, 3]


def test_a_producers_stream_is_used_and_then_let_go(torch):
    x = torch.zeros(2, device="cuda")
    for stall in stalls(torch):
        x.zero_()
        with side_stream(torch) as stream:
            stall()
            x.fill_(5)
        producer = Producer(x, version=3, stream=stream.cuda_stream)
        owner = weakref.ref(producer)
        ix.array(producer)[...] += 1
        del producer
        ix.sync()
        assert x.tolist() == [6, 6]
        assert owner() is None


def test_a_source_on_another_stream_is_waited_for(torch):
    x, source = torch.zeros(2, device="cuda"), torch.zeros(2, device="cuda")
    for stall in stalls(torch):
        source.zero_()
        with side_stream(torch) as stream:
            stall()
            source.fill_(5)
        ix.array(x)[...] = Producer(source, version=3, stream=stream.cuda_stream)
        assert x.tolist() == [5, 5]


def test_a_source_on_another_stream_waits_for_us(torch):
    x, source = torch.zeros(2, device="cuda"), torch.zeros(2, device="cuda")
    for stall in stalls(torch):
        source.fill_(5)
        with side_stream(torch) as stream:
            producer = Producer(source, version=3, stream=stream.cuda_stream)
        stall()
        ix.array(x)[...] = producer
        with torch.cuda.stream(stream):
            source.fill_(9)
        assert x.tolist() == [5, 5]


def test_cupy_arrays_work_in_place_and_share_our_results(cupy):
    x = cupy.asarray(np.arange(6.0))
    v = ix.view(x[::-1], cupy.asarray([0, 0, 5]))
    v += 1.0
    assert x.get().tolist() == [1, 1, 2, 3, 4, 7]
    result = (x[:3] * v).copy()
    shared = cupy.asarray(result)
    assert shared.data.ptr == result.__cuda_array_interface__["data"][0]
    assert shared.get().tolist() == [7, 7, 2]
    assert fault_of(ix.BoundsError, ix.view(x, cupy.asarray([6])).copy).index == 6


def test_cupys_current_stream_is_used_and_kept_alive(cupy):
    v = ix.view(cupy.asarray(np.zeros(2)), [1])
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        v += 1.0
        assert v.copy().__cuda_array_interface__["stream"] == stream.ptr
    del stream
    ix.sync()
    assert v.tolist() == [1]


def test_streams_without_end_lose_no_work(cupy):
    x = cupy.asarray(np.zeros(200))
    cupy.cuda.Device().synchronize()
    for position in range(200):
        with cupy.cuda.Stream(non_blocking=True):
            ix.array(x)[position] += 1.0
    ix.sync()
    assert x.get().tolist() == [1] * 200


def test_torch_and_cupy_meet_in_one_statement(torch, cupy):
    x, idx = cupy.asarray(np.zeros(3)), torch.zeros(2, dtype=torch.int64, device="cuda")
    for count, stall in enumerate(stalls(torch), 1):
        idx.zero_()
        with side_stream(torch):
            stall()
            idx.fill_(2)
            ix.view(x, idx)[...] += 1.0
        assert x.get().tolist() == [0, 0, 2 * count]
