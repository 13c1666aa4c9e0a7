"""What the Python binding costs: small queued calls against PyTorch, and the main job against C."""

import ctypes
import importlib
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import ixview as ix
import numpy as np
from harness import Contender, measure

SMALL_COUNT = 20
CALLS = 1000
MAIN_LENGTH, MAIN_COUNT = 10_000_000, 5_000_000
CPU, CUDA = 1, 2


@dataclass
class Framework:
    """Whose arrays a job runs on."""

    name: str
    device: str
    device_type: int
    rounds: int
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
    def run() -> None:
        for _ in range(calls):
            x[index] += 1
        framework.wait()

    return run


def from_c(framework: Framework, x: Any, index: Any, calls: int) -> Callable[[], object]:
    library = os.environ.get("IXVIEW_LIBRARY")
    build = Path(library).parent if library else Path(__file__).parents[1] / "build"
    add_one = ctypes.CDLL(str(build / "perf" / "libfrom_c.so")).from_c_add_one
    add_one.restype = None
    pointer, size = ctypes.c_void_p, ctypes.c_int64
    add_one.argtypes = [ctypes.c_int32, pointer, size, pointer, size, ctypes.c_int32]
    arguments = framework.device_type, framework.address(x), len(x), framework.address(index), len(index), calls
    add_one.arrays = x, index  # type: ignore[attr-defined]  # C has only their addresses
    return partial(add_one, *arguments)


def time_loops(framework: Framework, length: int, count: int, calls: int, loops: dict[str, Loop]) -> dict[str, float]:
    """The microseconds of one x[0:count] += 1 through an index array, in a run of `calls` and one wait."""

    def contender(name: str) -> Contender:
        x, index = framework.put(np.zeros(length)), framework.put(np.arange(count, dtype=np.int64))
        return Contender(name, loops[name](framework, x, index, calls), lambda: framework.get(x))

    expected = np.where(np.arange(length) < count, float(calls), 0.0)
    times = measure([contender(name) for name in loops], expected, framework.rounds)
    return {name: time / calls for name, time in times.items()}


def report(framework: Framework, job: str, times: dict[str, float], how: str, peer: str, **goal: object) -> None:
    job = f"{job} from Python, {framework.name} arrays, view {how}"
    row = {"device": framework.device, "job": job, "microseconds": times[how], "peers": {peer: times[peer]}}
    print(json.dumps(row | goal), flush=True)


def small_calls(framework: Framework) -> None:
    """The goals are for a GPU. On the CPU there is no launch to save, and the rows are for information."""
    loops: dict[str, Loop] = {"kept": view_kept, "made each time": view_each_time, framework.name: natively}
    times = time_loops(framework, 2 * SMALL_COUNT, SMALL_COUNT, CALLS, loops)
    goal = "speed" if framework.device_type == CUDA else "none"
    for how, limit in (("kept", 4), ("made each time", 2)):
        report(framework, "20 elements", times, how, framework.name, bytes=0, goal=goal, limit=limit)


def main_job(framework: Framework) -> None:
    """One call and a wait. C makes its view for each call, so the second row is the like for like."""
    loops: dict[str, Loop] = {"kept": view_kept, "made each time": view_each_time, "C": from_c}
    times = time_loops(framework, MAIN_LENGTH, MAIN_COUNT, 1, loops)
    for how in ("kept", "made each time"):
        report(framework, "main job", times, how, "C", bytes=24 * MAIN_COUNT, goal="time", limit=1.1)


def pytorch_on_gpu() -> Framework | None:
    if not ix.device_count("cuda"):
        print("Skipping the GPU rows of small calls from Python: there is no GPU.", file=sys.stderr)
        return None
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        torch = None
    if not torch or not torch.cuda.is_available():
        print("Skipping the GPU rows of small calls from Python: they need PyTorch with CUDA.", file=sys.stderr)
        return None
    return Framework(
        name="PyTorch",
        device=ix.device_name("cuda:0"),
        device_type=CUDA,
        rounds=101,
        put=lambda host: torch.from_numpy(host).cuda(),
        get=lambda x: x.cpu().numpy(),
        address=torch.Tensor.data_ptr,
        wait=torch.cuda.current_stream().synchronize,
    )


def main() -> None:
    numpy = Framework("NumPy", "CPU", CPU, 31, np.copy, np.asarray, lambda x: int(x.ctypes.data), lambda: None)
    for framework in filter(None, (numpy, pytorch_on_gpu())):
        small_calls(framework)
        main_job(framework)


if __name__ == "__main__":
    main()
