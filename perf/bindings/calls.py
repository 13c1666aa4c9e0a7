"""What the Python binding costs: small queued calls against PyTorch and NumPy, and a large one against C."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import ixview as ix
import numpy as np

from ..harness.timing import Contender, Timing, installed, measure, report, report_alone, run_tables

SMALL_COUNT = 20
CALLS = 1000
DATA_LENGTH, INDEX_COUNT = 10_000_000, 5_000_000
CPU, CUDA = 1, 2


@dataclass
class Framework:
    """Whose arrays a job runs on."""

    device_type: int
    peer: str
    add_one: Callable[[Any, Any], Callable[[], object]]  # its own x[index] += 1, in which repeats accumulate
    put: Callable[[Any], Any]
    get: Callable[[Any], Any]
    address: Callable[[Any], int]
    wait: Callable[[], object]


Loop = Callable[[Framework, Any, Any, int], Callable[[], object]]


def view_kept(framework: Framework, x: Any, index: Any, calls: int) -> Callable[[], object]:
    kept = ix.view(x, index)

    def run() -> None:
        v = kept
        for _ in range(calls):
            v += 1
        ix.sync()

    return run


def view_each_time(framework: Framework, x: Any, index: Any, calls: int) -> Callable[[], object]:
    def run() -> None:
        for _ in range(calls):
            ix.view(x, index)[...] += 1
        ix.sync()

    return run


def natively(framework: Framework, x: Any, index: Any, calls: int) -> Callable[[], object]:
    add_one = framework.add_one(x, index)

    def run() -> None:
        for _ in range(calls):
            add_one()
        framework.wait()

    return run


def from_c(framework: Framework, x: Any, index: Any, calls: int) -> Callable[[], object]:
    add_one = ctypes.CDLL(os.environ["PERF_FROM_C"]).from_c_add_one
    add_one.restype = None
    pointer, size = ctypes.c_void_p, ctypes.c_int64
    add_one.argtypes = [ctypes.c_int32, pointer, size, pointer, size, ctypes.c_int32]
    arguments = framework.device_type, framework.address(x), len(x), framework.address(index), len(index), calls
    add_one.arrays = x, index  # type: ignore[attr-defined]  # C has only their addresses
    return partial(add_one, *arguments)


def time_loops(framework: Framework, length: int, count: int, calls: int, loops: dict[str, Loop]) -> dict[str, Timing]:
    """The microseconds of one x[0:count] += 1 through an index array, in a run of `calls` and one wait."""

    def contender(name: str) -> Contender:
        x, index = framework.put(np.zeros(length)), framework.put(np.arange(count, dtype=np.int64))
        return Contender(
            name, loops[name](framework, x, index, calls), lambda: np.array_equal(framework.get(x), expected)
        )

    expected = np.where(np.arange(length) < count, float(calls), 0.0)
    times = measure([contender(name) for name in loops])
    return {name: Timing(time.microseconds / calls, time.spread) for name, time in times.items()}


def compare(framework: Framework) -> None:
    """C makes its view for each large call, so a view made each time is the like for like."""
    ours: dict[str, Loop] = {"view kept": view_kept, "view made each time": view_each_time}
    times = time_loops(framework, 2 * SMALL_COUNT, SMALL_COUNT, CALLS, ours | {framework.peer: natively})
    for how in ours:
        report(f"Small call from Python, {how}", times, 1, how, framework.peer)
    times = time_loops(framework, DATA_LENGTH, INDEX_COUNT, 1, ours | {"ours, from C": from_c})
    for how in ours:
        report(f"A range of 5e6 from Python, {how}", times, 1 / 1.1, how, "ours, from C", bytes=24 * INDEX_COUNT)


def time_import() -> float:
    """In a new process, from compiled bytecode."""
    script = "import time; start = time.perf_counter(); import ixview; print(time.perf_counter() - start)"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return 1e6 * float(subprocess.check_output([sys.executable, "-c", script], env=environment))


def on_gpu() -> None:
    torch = installed("torch")
    if not torch or not torch.cuda.is_available():
        print("Skipping gpu-python: it needs PyTorch with CUDA.", file=sys.stderr)
        return
    framework = Framework(
        device_type=CUDA,
        peer="PyTorch's `index_add_`",
        add_one=lambda x, index: partial(x.index_add_, 0, index, x.new_ones(len(index))),
        put=lambda host: torch.from_numpy(host).cuda(),
        get=lambda x: x.cpu().numpy(),
        address=torch.Tensor.data_ptr,
        wait=torch.cuda.current_stream().synchronize,
    )
    compare(framework)


def on_cpu() -> None:
    framework = Framework(
        device_type=CPU,
        peer="`numpy.add.at`",
        add_one=lambda x, index: partial(np.add.at, x, index, 1.0),
        put=np.copy,
        get=np.asarray,
        address=lambda x: int(x.ctypes.data),
        wait=lambda: None,
    )
    compare(framework)
    report_alone("`import ixview`", min(time_import() for _ in range(9)), 30_000)


if __name__ == "__main__":
    run_tables({"gpu-python": on_gpu, "cpu-python": on_cpu}, sys.argv[1:])
