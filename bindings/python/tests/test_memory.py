"""GPU memory that crosses to or from another library: it lasts as long as it is used, and no longer."""

import threading
import time
import weakref

import pytest
from checks import STALL_CYCLES, side_stream, stalls

import ixview as ix

GIB = 2**30


@pytest.fixture
def most(torch):
    """So many bytes that the GPU cannot hold them twice, with none in PyTorch's cache."""
    ix.sync()
    torch.cuda.empty_cache()
    yield torch.cuda.mem_get_info()[0] * 6 // 10
    torch.cuda.empty_cache()


def filled(torch, value, size=2**20):
    """A result of ours, on PyTorch's current stream."""
    return ix.array(torch.full((1,), float(value), device="cuda")).broadcast_to(size).copy()


@pytest.mark.parametrize("maker", ["this thread", "an ended thread"])
@pytest.mark.parametrize("protocol", ["dlpack", "interface", "cupy"])
def test_an_export_lasts_until_its_reader_is_done(request, torch, maker, protocol):
    cupy = request.getfixturevalue("cupy") if protocol == "cupy" else None
    reader = torch.cuda.Stream()
    for cycles in (1, STALL_CYCLES):
        results = []
        thread = threading.Thread(target=lambda results=results: results.append(filled(torch, 1)))
        thread.run() if maker == "this thread" else (thread.start(), thread.join())
        ix.sync()
        stream = cupy.cuda.Stream(non_blocking=True) if cupy else reader
        with stream if cupy else torch.cuda.stream(stream):
            take = cupy.from_dlpack if cupy else torch.from_dlpack if protocol == "dlpack" else torch.as_tensor
            shared = take(results.pop())
            with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr) if cupy else stream):
                torch.cuda._sleep(cycles)
            total = shared.sum()
        del shared
        time.sleep(0.05)  # in which the collector ends any loan
        others = [filled(torch, 5) for _ in range(4)]
        ix.sync()
        assert cycles == 1 or not (stream.done if cupy else stream.query())  # nobody waited for the reader
        torch.cuda.synchronize()
        assert total.item() == 2**20
        del others


@pytest.mark.parametrize("maker", ["result", "later write", "ended thread"])
@pytest.mark.parametrize("take", ["from_dlpack", "as_tensor"])
def test_an_export_follows_the_work_that_wrote_it_on_any_stream(torch, maker, take):
    for value, stall in enumerate(stalls(torch), 1):
        results = [filled(torch, 0)]

        def write(value=value, stall=stall, results=results):
            with side_stream(torch):
                stall()
                if maker == "later write":
                    results[0] += value
                else:
                    results[0] = filled(torch, value)

        thread = threading.Thread(target=write)
        (thread.start(), thread.join()) if maker == "ended thread" else write()
        assert getattr(torch, take)(results[0]).sum().item() == value * 2**20


def test_the_memory_that_a_tensor_has_left_is_freed_with_no_sync(torch):
    x = torch.zeros(2**20, device="cuda")
    ix.view(x, [0])[...] += 1
    held = torch.cuda.memory_allocated()
    x.data = torch.zeros(0, device="cuda")
    deadline = time.monotonic() + 10
    while torch.cuda.memory_allocated() > held - 2**22 and time.monotonic() < deadline:
        time.sleep(0.01)
    assert torch.cuda.memory_allocated() <= held - 2**22


def test_a_loop_over_tensors_takes_no_more_memory_than_in_pytorch(torch):
    index = torch.arange(1000, device="cuda")
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    for _ in range(300):
        t = torch.zeros(GIB // 4, device="cuda")
        ix.view(t, index)[...] += 1
        del t
    assert torch.cuda.max_memory_allocated() - before == GIB


def test_a_loop_over_cupys_arrays_keeps_only_the_last(cupy):
    index, pool, peak = cupy.arange(1000), cupy.get_default_memory_pool(), 0
    before = pool.used_bytes()
    for _ in range(300):
        t = cupy.zeros(GIB // 4, "f4")
        peak = max(peak, pool.used_bytes() - before)
        ix.view(t, index)[...] += 1
        del t
    ix.sync()
    pool.free_all_blocks()
    assert peak <= 2 * GIB


def test_a_large_array_that_lasts_is_not_waited_for(torch, cupy):
    x, index = cupy.zeros(GIB // 4, "f4"), cupy.arange(1000)
    for stall in stalls(torch):
        stall()
        for _ in range(20):
            ix.view(x, index)[...] += 1
        busy = not torch.cuda.current_stream().query()
    assert busy


def test_a_tensor_from_another_stream_is_not_reused_under_our_work(torch):
    total = torch.zeros(2**20, device="cuda")
    for stall in stalls(torch):
        total.zero_()
        source = torch.ones(2**20, device="cuda")
        with side_stream(torch):
            stall()
            ix.array(total)[...] += source
        del source
        torch.full((2**20,), 5.0, device="cuda")
        torch.cuda.synchronize()
        assert total.sum().item() == 2**20


@pytest.mark.parametrize("passes", ["before", "after", "unwatched"])
@pytest.mark.parametrize("kind", ["result", "exported result", "tensor"])
def test_dropped_memory_is_free_for_pytorch_once_the_stream_has_passed(torch, most, kind, passes):
    one = torch.ones(1, dtype=torch.uint8, device="cuda")
    if kind == "tensor":
        held = torch.empty(most, dtype=torch.uint8, device="cuda")
        ix.array(held)[...] = one
    else:
        held = ix.array(one).broadcast_to(most).copy()
        held = torch.from_dlpack(held) if kind == "exported result" else held
    if passes == "before":
        torch.cuda.synchronize()
    del held
    if passes == "after":
        torch.cuda.synchronize()
    deadline = time.monotonic() + 30
    while passes == "unwatched" and kind != "tensor" and torch.cuda.mem_get_info()[0] < most:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert torch.empty(most, dtype=torch.uint8, device="cuda").numel() == most


def test_what_the_pool_keeps_is_pytorchs_if_it_needs_it(torch, most):
    ix.empty(1, device="cuda")
    torch.cuda.synchronize()
    free = torch.cuda.mem_get_info()[0]
    assert ix.empty(3 * GIB, "uint8", device="cuda").size
    torch.cuda.synchronize()
    assert torch.empty(free - GIB, dtype=torch.uint8, device="cuda").numel()


def test_another_librarys_array_is_let_go_with_no_further_call(torch, cupy):
    x = cupy.zeros(GIB // 4, "f4")
    torch.cuda._sleep(STALL_CYCLES // 10)
    ix.array(x)[...] += 1
    gone = threading.Event()
    watcher = weakref.ref(x, lambda _: gone.set())
    del x
    assert gone.wait(30)
    assert watcher() is None


@pytest.mark.parametrize("holder", ["torch", "cupy"])
def test_a_frameworks_cache_gives_way_to_a_result(request, torch, most, holder):
    if holder == "torch":
        torch.empty(most, dtype=torch.uint8, device="cuda")
    else:
        request.getfixturevalue("cupy").empty(most, "u1")
    assert ix.empty(most, "uint8", device="cuda").size == most
