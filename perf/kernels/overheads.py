"""What a fused block costs beside its work: compiling it once, and queueing it each time."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import ixview as ix
import numpy as np

from ..gpu.libraries import Bench
from ..harness.timing import OURS, Contender, Timing, measure, report, report_alone, run_tables, wait_for_turn
from .placed import Placed, on_cpu, on_gpu, peers
from .problems import Case, chosen_cases

MOST_COMPILING = 500e3  # microseconds, as is the next
MOST_BEYOND_A_LAUNCH = 2
REPLAYS = 1000


def first_runs(device: str, place: Callable[[Case], Placed]) -> None:
    """Each kernel's first case only, since the others may find its code in the cache."""
    ix.array(np.zeros(1)).copy(device)[...] += 1.0  # loads the compiler, which a process does once
    ix.sync()
    cases = chosen_cases()
    for kernel in dict.fromkeys(case.kernel for case in cases):
        placed = place(next(case for case in cases if case.kernel == kernel))
        placed.wait()
        wait_for_turn()
        start = time.perf_counter()
        step = placed.record()
        first = 1e6 * (time.perf_counter() - start)
        later = placed.time([placed.checked(OURS, step, ix.sync)], most_rounds=3)[OURS].microseconds
        report_alone(f"{placed.case.title}: first run, less a later one", first - later, MOST_COMPILING)


def replay(torch: Any, kernels: int) -> None:
    """Each kernel has two statements, and a loop of a length of its own."""
    arrays = [torch.zeros(2, 20 + k, dtype=torch.float64, device="cuda") for k in range(kernels)]
    indices = [torch.arange(20 + k, dtype=torch.int32, device="cuda") for k in range(kernels)]
    with ix.fused() as step:
        for (gains, losses), index in zip(arrays, indices, strict=True):
            ix.view(gains, index)[...] += 1.0
            ix.view(losses, index)[...] -= 1.0
    if step.kernels != kernels:
        raise RuntimeError(f"a block of {kernels} kernels became {step.kernels}:\n{step}")

    def ours() -> None:
        for _ in range(REPLAYS):
            step()
        ix.sync()

    def is_right() -> bool:
        return all((gains == 1 + REPLAYS).all() and (losses == -1 - REPLAYS).all() for gains, losses in arrays)

    def bare() -> int:
        status: int = peers("kernels").launch_nothing(kernels * REPLAYS)
        torch.cuda.current_stream().synchronize()
        return status

    peer = "empty kernels from C"
    totals = measure([Contender(OURS, ours, is_right), Contender(peer, bare, lambda: bare() == 0)])
    times = {name: Timing(total.microseconds / REPLAYS, total.spread) for name, total in totals.items()}
    goal = times[peer].microseconds / (times[peer].microseconds + kernels * MOST_BEYOND_A_LAUNCH)
    report(f"Replay of a small block of {kernels} kernel{'s' * (kernels > 1)}", times, goal)


def on_a_gpu() -> None:
    if bench := Bench.if_possible():
        first_runs("cuda", partial(on_gpu, bench.torch))
        for kernels in (1, 3):
            replay(bench.torch, kernels)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="ixview-perf-") as cache:
        # NVRTC keeps what it compiles in CUDA's own cache too.
        os.environ.update(IXVIEW_CACHE_DIR=cache, CUDA_CACHE_DISABLE="1", IXVIEW_COMPILE="always")
        on_the_cpu = partial(first_runs, "cpu", on_cpu)
        run_tables({"gpu-fused-overheads": on_a_gpu, "cpu-fused-overheads": on_the_cpu}, sys.argv[1:])
