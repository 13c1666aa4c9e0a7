"""No fault is lost: not in a thread that ends, a pool, autograd, a child process, an exit or a compiled replay."""

import asyncio
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool
from pathlib import Path

import numpy as np
import pytest
from checks import STALL_CYCLES, fault_of, leave_fault, side_stream

import ixview as ix
from ixview import _queues


def sync_raises(index=7):
    with pytest.raises(ix.BoundsError) as caught:
        ix.sync()
    assert caught.value.index == index
    ix.sync()


def in_thread(function, *arguments):
    thread = threading.Thread(target=function, args=arguments)
    thread.start()
    thread.join()


def test_a_fault_names_its_operand(put):
    x, y = put([0.0, 0.0]), put([1.0, 2.0])
    good, bad = ix.view(y, [0, 1]), ix.view(y, [0, 5])
    assert fault_of(ix.BoundsError, lambda: ix.view(x, [0, 2]).__iadd__(good)).operand == 0
    error = fault_of(ix.BoundsError, lambda: x.__iadd__(good * y + bad))
    assert (error.operand, error.later_count) == (2, 0)
    assert "indexed source 2" in str(error)
    assert fault_of(ix.BoundsError, lambda: ix.prepare(put([3]), 2)).operand is None


def test_a_skipped_element_of_the_destination_has_no_bad_source(put):
    x = put([0.0, 0.0])
    ix.view(x, [1, -1], mode="skip")[...] += ix.view(put([5.0]), [0, 99])
    assert x.tolist() == [0, 5]


def test_a_result_that_is_shared_before_any_poll_is_right(torch):
    x, other = torch.zeros(2, device="cuda"), torch.ones(3, device="cuda")
    index = torch.tensor([7], device="cuda")
    fault_of(ix.BoundsError, lambda: ix.view(x, index).__iadd__(1))  # which loads the kernels
    ix.sum(other)
    torch.cuda._sleep(STALL_CYCLES)
    ix.view(x, index)[...] += 1
    assert torch.from_dlpack(ix.sum(other)).item() == 3
    sync_raises()


def test_sync_raises_the_faults_of_threads_that_have_ended(device, capfd):
    for _ in range(3):
        in_thread(leave_fault, device)
    for _ in range(3):
        with pytest.raises(ix.BoundsError):
            ix.sync()
    ix.sync()
    assert capfd.readouterr().err == ""


def test_also_if_a_traceback_keeps_the_threads_queue(device):
    kept = []
    in_thread(lambda: kept.append(leave_fault(device)))
    sync_raises()


@pytest.mark.parametrize("pool", ["executor", "multiprocessing", "asyncio"])
def test_sync_raises_the_fault_of_a_pools_finished_task(device, pool):
    def task():
        leave_fault(device)

    async def main():
        for _ in range(20):
            await asyncio.to_thread(task)
            sync_raises()

    if pool == "asyncio":
        return asyncio.run(main())
    with ThreadPoolExecutor(2) if pool == "executor" else ThreadPool(2) as workers:
        for _ in range(20):
            workers.submit(task).result() if pool == "executor" else workers.apply(task)
            sync_raises()


def test_also_if_something_wraps_the_run_of_each_thread(device, monkeypatch):
    run = threading.Thread.run
    monkeypatch.setattr(threading.Thread, "run", lambda self: [run(self)])
    with ThreadPoolExecutor(1) as pool:
        pool.submit(leave_fault, device).result()
        sync_raises()


def test_sync_waits_for_a_workers_own_default_stream(cupy):
    source = "void spin(long long n) { for (long long start = clock64(); clock64() - start < n;); }"
    spin = cupy.RawKernel(f'extern "C" __global__ {source}', "spin")
    x, index = cupy.zeros(2), cupy.array([7])
    cupy.cuda.Device().synchronize()

    def work(cycles):
        with cupy.cuda.Stream.ptds:
            spin((1,), (1,), (np.int64(cycles),))
            ix.view(x, index)[...] += 1

    fault_of(ix.BoundsError, lambda: work(1))  # which loads the kernels, and gives this thread a queue of the same name
    with ThreadPoolExecutor(1) as pool:
        pool.submit(work, STALL_CYCLES).result()
        sync_raises()


@pytest.mark.parametrize("pooled", [False, True])
def test_a_thread_at_work_keeps_its_fault(device, pooled):
    if pooled and not getattr(sys, "_is_gil_enabled", lambda: True)():
        pytest.skip("with no GIL, a pool's worker always counts as between tasks")
    faulted, go_on, raised = threading.Event(), threading.Event(), []

    def work():
        leave_fault(device)
        faulted.set()
        go_on.wait()
        raised.append(fault_of(ix.BoundsError, list).index)

    with ThreadPoolExecutor(1) as pool:
        thread = threading.Thread(target=work)
        pool.submit(work) if pooled else thread.start()
        faulted.wait()
        try:
            ix.sync()
        finally:
            go_on.set()
    pooled or thread.join()
    assert raised == [7]


def test_a_poll_and_a_checked_block_adopt_nothing(any_torch, put, device):
    import ixview.torch as ixt

    in_thread(leave_fault, device)
    with ixt.checked():
        assert (put([1]) + 1).tolist() == [2]
    sync_raises()


def test_threads_without_end_leave_no_queues():
    before = len(_queues.everyones)
    for _ in range(200):
        in_thread(lambda: ix.array(np.zeros(1)).__iadd__(1))
    assert len(_queues.everyones) <= before


def test_sync_leaves_a_workers_capture_alone(torch):
    x, graph, stream = torch.zeros(2, device="cuda"), torch.cuda.CUDAGraph(), torch.cuda.Stream()
    ix.array(x)[...] += 1
    torch.cuda.synchronize()

    def begin():
        torch.cuda.set_stream(stream)
        graph.capture_begin(capture_error_mode="thread_local")
        ix.array(x)[...] += 1

    with ThreadPoolExecutor(1) as pool:
        pool.submit(begin).result()
        ix.sync()
        pool.submit(graph.capture_end).result()
    graph.replay()
    assert x.tolist() == [2, 2]


def test_sync_raises_the_fault_of_a_backward_pass(torch):
    x = torch.ones(2, device="cuda", requires_grad=True)
    y = x * 2
    y.register_hook(lambda gradient: leave_fault("cuda:0") and None)
    y.sum().backward()
    sync_raises()


def test_sync_waits_for_an_ended_threads_stream(torch):
    x, index = torch.zeros(2, device="cuda"), torch.tensor([0, 7], device="cuda")
    fault_of(ix.BoundsError, lambda: ix.view(x, index).__iadd__(1))

    def work():
        with side_stream(torch):
            torch.cuda._sleep(STALL_CYCLES)
            ix.view(x, index)[...] += 1

    in_thread(work)
    sync_raises()
    assert x.tolist() == [2, 0]


def run_program(text, device):
    header = "import multiprocessing, sys, threading\nfrom checks import leave_fault\nimport ixview as ix\n"
    path = os.pathsep.join([str(Path(__file__).parent), str(Path(ix.__file__).parents[1])])
    command = [sys.executable, "-c", f"{header}device = {device!r}\n{text}"]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True, timeout=200)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("leave_fault(device)", 1),
        ("leave_fault(device); sys.exit(0)", 1),
        ("leave_fault(device); sys.exit(3)", 3),
        ("threading.Thread(target=leave_fault, args=(device,)).start()", 1),
    ],
)
def test_a_program_that_ends_with_an_unread_fault_fails(device, text, status):
    done = run_program(f"print('its output'); {text}", device)
    assert (done.returncode, done.stdout) == (status, "its output\n")
    assert done.stderr.count("index 7 at position 0") == 1


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_so_does_a_process(device, method):
    start = f"multiprocessing.get_context({method!r}).Process(target=leave_fault, args=(device,))"
    done = run_program(f"child = {start}; child.start(); child.join(); print(child.exitcode)", device)
    assert (done.returncode, done.stdout) == (0, "1\n")
    assert done.stderr.count("index 7 at position 0") == 1


def test_a_pools_worker_prints_its_fault_when_it_is_terminated(gpu):
    text = "with multiprocessing.get_context('fork').Pool(1) as pool: pool.apply(exec, ('{}',))"
    task = f'from checks import leave_fault; leave_fault("{gpu}")'
    assert run_program(text.format(task), gpu).stderr.count("index 7 at position 0") == 1


def test_a_worker_that_is_terminated_as_it_ends_still_prints_its_fault():
    text = """
import builtins, os, signal, time
from ixview import _exit
def slowly(*words, **options):
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(0.3)
    builtins.print(*words, **options)
queues = [leave_fault(device)]
_exit.print = slowly
_exit._report_at_sigterm(lambda: queues)
_exit._exit(lambda: queues, 0)
"""
    assert run_program(text, "cpu").stderr.count("index 7 at position 0") == 1


@pytest.mark.parametrize("delay", [0, 0.05])
def test_a_worker_outlives_a_child_that_it_terminates(delay):
    text = f"""
import os, signal, time
from ixview import _exit
_exit._report_at_sigterm(list)  # as a worker's first statement on a GPU does
child = os.fork()
if not child:
    time.sleep(100)
{delay} and time.sleep({delay})
os.kill(child, signal.SIGTERM)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
time.sleep(0.1)
print("alive", flush=True)
os.kill(os.getpid(), signal.SIGTERM)
time.sleep(100)
"""
    done = run_program(text, "cpu")
    assert (done.returncode, done.stdout) == (-15, "-15\nalive\n")


def test_a_compiled_loop_stops_within_a_few_steps_of_a_bad_index(torch):
    import ixview.torch as ixt

    weight = torch.ones(8, 4, device="cuda", requires_grad=True)
    step = torch.compile(lambda index: ixt.gather(weight, index).square().sum(), mode="reduce-overhead")
    good, bad = torch.tensor([[0, 1, 2], [0, 99, 2]], device="cuda")
    losses = []

    def train(steps, spoiled):
        for number in range(steps):
            torch.compiler.cudagraph_mark_step_begin()
            weight.grad = None
            loss = step((bad if number == spoiled else good).clone())
            loss.backward()
            losses.append(loss.item())

    with pytest.raises(ix.BoundsError, match="index 99"):
        train(200, spoiled=11)
    assert losses == [12] * 11 + [8]
    train(5, spoiled=None)
    assert losses[12:] == [12] * 5
