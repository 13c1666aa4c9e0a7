"""Jobs on PyTorch's stream, checked by their results and timed by the GPU's clock."""

import time
from collections.abc import Callable
from typing import Any

import ixview as ix

from ..harness.timing import Contender, Timing, check, time_checked

Job = Callable[[], Any]  # queues its work, and gives the result

CALLS, ROUNDS = 10, 7
CYCLES_A_SECOND = 2e9  # about the fastest clock of a GPU. A slower one only makes the pause longer.
SHORTEST_PAUSE, LONGEST_PAUSE = 2e-3, 20e-3


def checked(jobs: dict[str, Job], is_right: Callable[[Any], object]) -> list[Contender]:
    def contender(name: str, job: Job) -> Contender:
        return Contender(name, job, lambda: is_right(job()))

    contenders = [contender(name, job) for name, job in jobs.items()]
    check(contenders)
    ix.sync()
    return contenders


def time_on_gpu(torch: Any, contenders: list[Contender]) -> dict[str, Timing]:
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)

    def clock(run: Callable[[], object], settles: bool) -> float:
        """The calls are queued while the GPU pauses, so that it then runs them with no gaps."""
        calls, began = CALLS if settles else 1, time.perf_counter()
        if settles:
            run()
        pause = min(max(1.5 * calls * (time.perf_counter() - began), SHORTEST_PAUSE), LONGEST_PAUSE)
        torch.cuda._sleep(int(pause * CYCLES_A_SECOND))
        start.record()
        for _ in range(calls):
            run()
        stop.record()
        stop.synchronize()
        return float(1e3 * start.elapsed_time(stop) / calls)

    return time_checked(contenders, ROUNDS, clock)


def with_gradients(torch: Any, forward: Job, inputs: list[Any], grad: Any) -> Job:
    """A forward and a backward pass, which gives the result and then the gradients of `inputs`."""

    def both() -> tuple[Any, ...]:
        out = forward()
        return out.detach(), *torch.autograd.grad(out, inputs, grad.to(out.dtype))

    return both
