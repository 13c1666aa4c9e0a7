"""Ordering with the frameworks' streams, in exports, in graphs and between threads."""

import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checks import STALL_CYCLES, next_line, side_stream, stalls

import ixview as ix


def test_the_host_waits_for_nothing(torch, cupy, jax):
    x, source, idx = torch.zeros(2, device="cuda"), cupy.ones(2, "f4"), jax.numpy.array([1, 1])
    bystander, mine = torch.cuda.Stream(), cupy.cuda.Stream(non_blocking=True)
    for cycles in (1, STALL_CYCLES):  # the first round loads the kernels
        with side_stream(torch) as stream, mine:
            with torch.cuda.stream(bystander):
                torch.cuda._sleep(3 * cycles)
            torch.cuda._sleep(cycles)
            ix.view(x, idx)[...] += source
            result = cupy.from_dlpack(ix.array(x).copy())
            busy = not stream.query()
            ix.sync()
            still_busy = not bystander.query()
    assert busy
    assert still_busy
    assert result.get().tolist() == [0, 4]


def test_torch_and_cupy_each_on_a_stream_of_its_own(torch, cupy):
    x, source = cupy.zeros(2, "f4"), torch.zeros(2, device="cuda")
    for stall in stalls(torch):
        x.fill(0)
        source.zero_()
        with side_stream(torch), cupy.cuda.Stream(non_blocking=True) as stream:
            stall()
            source.fill_(5)
            ix.array(x)[...] += source
            with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
                stall()
            ix.array(x)[...] += source
            source.fill_(9)
            assert x.get().tolist() == [10, 10]


@pytest.mark.parametrize("consumer", ["torch", "cupy", "jax"])
def test_a_consumers_stream_waits_for_a_result(request, torch, consumer):
    module, other = request.getfixturevalue(consumer), torch.cuda.Stream()
    x = torch.zeros(2, device="cuda")
    for value, stall in enumerate(stalls(torch), 1):
        if consumer == "torch":  # a result on the default stream
            source = ix.array(np.full(2, value, "f4")).copy("cuda")
            stall()
            result = source.copy()
            with torch.cuda.stream(other):
                assert (torch.from_dlpack(result) * 2).tolist() == [2 * value] * 2
            continue
        with side_stream(torch):
            stall()
            x.fill_(value)
            result = ix.array(x).copy()
            shared = getattr(module, "numpy", module).from_dlpack(result)
            assert (shared * 2).tolist() == [2 * value] * 2


class Producer:
    def __init__(self, tensor):
        self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__


def test_a_dlpack_producer_is_ordered_both_ways_at_each_use_of_a_kept_view(torch):
    x = torch.zeros(2, device="cuda")
    view = ix.array(Producer(x))
    for stall in stalls(torch):
        with side_stream(torch):
            stall()
            x.fill_(5)
            with torch.cuda.stream(torch.cuda.default_stream()):
                stall()
            view += 1
            assert x.tolist() == [6, 6]


def test_a_dlpack_producers_pending_work_is_waited_for(torch):
    x = torch.zeros(2, device="cuda")
    for value, stall in enumerate(stalls(torch), 1):
        with side_stream(torch):
            stall()
            x.fill_(value)
            assert (ix.array(Producer(x)) + 1).tolist() == [value + 1] * 2


def test_numba_arrays_work_on_their_own_stream(torch, numba):
    side = torch.cuda.Stream()
    stream, source = numba.external_stream(side.cuda_stream), torch.zeros(1, dtype=torch.float64, device="cuda")
    for stall in stalls(torch):
        x, idx = numba.to_device(np.zeros(3), stream), numba.to_device(np.array([2, 2]))
        source.zero_()
        stall()
        source.fill_(4)
        ix.view(x, idx)[...] += source
        host = x.copy_to_host(stream=stream)
        stream.synchronize()
        assert host.tolist() == [0, 0, 8]


def test_numbas_streams_and_results(numba):
    for stream in (0, numba.default_stream(), numba.per_thread_default_stream(), numba.stream()):
        x = numba.to_device(np.asfortranarray(np.arange(6.0).reshape(2, 3)), stream)
        result = ix.view(x, [2, 0], axis=1).copy()
        del x, stream
        shared = numba.as_cuda_array(result)
        assert shared.__cuda_array_interface__["data"] == result.__cuda_array_interface__["data"]
        assert shared.copy_to_host().tolist() == [[2, 0], [5, 3]]


def test_a_temporary_is_not_reused_under_a_kernel_on_another_stream(torch):
    x = torch.zeros(1000, device="cuda")
    for stall in stalls(torch):
        source = torch.ones(1000, device="cuda")
        with side_stream(torch):
            stall()
            ix.array(x)[...] = source
        del source
        torch.full((1000,), 7.0, device="cuda")  # would take the same block
        ix.sync()
        assert x.tolist() == [1] * 1000


def test_each_thread_uses_its_own_current_stream(torch):
    def work(number):
        with torch.cuda.stream(torch.cuda.Stream()):
            x, idx = torch.zeros(2, device="cuda"), torch.tensor([1], device="cuda")
            for _ in range(200):
                ix.view(x, idx)[...] += number
            return x.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [[0, 200 * number] for number in range(4)]


def test_a_graph_replays_statements_and_reports_their_faults(torch):
    x, idx = torch.zeros(3, device="cuda"), torch.tensor([0, 2], device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        label = next_line()
        ix.view(x, idx)[...] += torch.ones(2, device="cuda")
        doubled = torch.from_dlpack(ix.view(x, [2]).copy()) * 2
    assert x.tolist() == [0, 0, 0]
    graph.replay()
    graph.replay()
    assert (x.tolist(), doubled.tolist()) == ([2, 0, 2], [4])

    idx[0] = 3
    torch.cuda._sleep(STALL_CYCLES)
    graph.replay()
    with pytest.raises(ix.BoundsError) as caught:
        ix.sync()
    assert (caught.value.index, caught.value.label) == (3, label)
    idx[0] = 1
    graph.replay()
    ix.sync()
    assert x.tolist() == [2, 1, 4]


def test_a_graph_takes_other_libraries_operands_and_keeps_them(torch, cupy):
    x, source, own = torch.ones(2, device="cuda"), cupy.ones(2, "f4"), ix.array(np.zeros(2, "f4")).copy("cuda")
    idx = torch.tensor([1, 1], device="cuda")
    owner, graph = weakref.ref(idx.untyped_storage()), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ix.view(x, idx)[...] += source
        own += x
    del idx, source
    ix.sync()
    cupy.full(2, 7, "f4")
    torch.full((2,), 0, device="cuda")
    assert owner() is not None
    assert own.tolist() == [0, 0]
    graph.replay()
    assert (x.tolist(), own.tolist()) == ([1, 3], [1, 3])


def test_a_wait_during_capture_is_refused_and_spoils_nothing(torch):
    x, graph = torch.zeros(1, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ix.array(x)[...] += 1
        for wait in (ix.sync, ix.array(x).item):
            with pytest.raises(ix.CaptureError):
                wait()
    graph.replay()
    assert x.tolist() == [1]


def test_a_cupy_graph(cupy):
    x, stream = cupy.zeros(2), cupy.cuda.Stream(non_blocking=True)
    v = ix.view(x, cupy.asarray([1, 1]))
    cupy.cuda.Device().synchronize()
    with stream:
        stream.begin_capture()
        v += 1
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
        assert x.get().tolist() == [0, 4]


def test_a_tensor_that_changes_between_statements_is_read_anew(torch):
    x = torch.arange(4, device="cuda").reshape(2, 2)
    for change in (x.t_, lambda: x.unsqueeze_(0), lambda: setattr(x, "data", x.view(torch.float64)), x.requires_grad_):
        with torch.no_grad():
            ix.array(x)
            change()
            assert ix.array(x).tolist() == x.tolist()
    with pytest.raises(ValueError, match="requires grad"):
        ix.array(x)


def test_temporaries_are_let_go_without_a_sync(torch):
    x, owners = torch.zeros(2, device="cuda"), []
    for _ in range(20):
        source = torch.ones(2, device="cuda")
        owners.append(weakref.ref(source))
        ix.array(x)[...] += source
        torch.cuda.synchronize()
    assert [owner() for owner in owners[:-4]] == [None] * 16
    assert x.tolist() == [20, 20]
