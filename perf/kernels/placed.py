"""A problem in one device's memory, which all contenders share, and the check of their results."""

import ctypes
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ixview as ix
import numpy as np

from ..harness.timing import Contender, Timing, time_checked
from .problems import Case, Fields

SERIAL, ATOMIC, PRIVATE = range(3)  # Sharing in loops.c
TOLERANCE = 1e-10  # of an array's largest element: sums differ in their order
MOST_ROUNDS = 31  # too few for conjugate gradients to converge as far as subnormal numbers


@cache
def peers(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(Path(os.environ["PERF_BIN"]) / f"lib{name}.so"))


def is_number(value: object) -> bool:
    return isinstance(value, int | float)


def struct_of(fields: Fields) -> Any:
    """A pointer to the C struct. The caller keeps the arrays alive."""

    def member(value: Any) -> Any:
        if is_number(value):
            return ctypes.c_int64(value) if isinstance(value, int) else ctypes.c_double(value)
        return ctypes.c_void_p(value.ctypes.data if isinstance(value, np.ndarray) else value.data_ptr())

    members = {name: member(value) for name, value in fields.items()}
    layout = [(name, type(value)) for name, value in members.items()]
    return ctypes.pointer(type("Struct", (ctypes.Structure,), {"_fields_": layout})(**members))


class Placed:
    """`put` copies a NumPy array to the device, and `wait` waits for it. A timed run is `batch` steps and one wait."""

    def __init__(self, case: Case, put: Callable[[Any], Any], wait: Callable[[], object], batch: int) -> None:
        self.case, self.wait, self.batch = case, wait, batch
        self.problem = problem = case.make()
        self.fields = {name: value if is_number(value) else put(value) for name, value in problem.fields.items()}
        self.struct = struct_of(self.fields)
        self.initial = {name: put(problem.fields[name]) for name in problem.outputs}
        # Two steps, so that the second shows what the first left behind. They overwrite the host's copy.
        for _ in range(2):
            peers("loops")[case.kernel](struct_of(problem.fields), SERIAL)
        self.expected = {name: put(problem.fields[name]) for name in problem.outputs}

    def record(self) -> Any:
        """Our block, which has then run once."""
        arrays = {name: value if is_number(value) else ix.array(value) for name, value in self.fields.items()}
        step = self.case.record(SimpleNamespace(**arrays))
        ix.sync()
        return step

    def reset(self) -> None:
        for name, initial in self.initial.items():
            self.fields[name][...] = initial
        self.wait()

    def checked(self, name: str, step: Callable[[], object], wait: Callable[[], object]) -> Contender:
        """Raises unless two steps give what two of the serial loop gave."""
        self.reset()
        step()
        step()
        wait()
        for output, expected in self.expected.items():
            error = float(abs(self.fields[output] - expected).max())
            if not error <= TOLERANCE * float(abs(expected).max()):
                raise RuntimeError(f"{self.case.title}: the {output} of {name} is wrong by {error:g}")

        def run() -> None:
            for _ in range(self.batch):
                step()
            wait()

        return Contender(name, run, lambda: True)

    def time(self, contenders: list[Contender], most_rounds: int = MOST_ROUNDS) -> dict[str, Timing]:
        """The time of one step."""
        self.reset()
        times = time_checked(contenders, most_rounds)
        return {name: Timing(timing.microseconds / self.batch, timing.spread) for name, timing in times.items()}

    def fastest(self, contenders: list[Contender], rounds: int) -> Contender:
        times = self.time(contenders, rounds)
        return min(contenders, key=lambda contender: times[contender.name])


def on_cpu(case: Case) -> Placed:
    return Placed(case, np.copy, lambda: None, batch=1)


def on_gpu(torch: Any, case: Case) -> Placed:
    wait = torch.cuda.current_stream().synchronize
    return Placed(case, lambda array: torch.from_numpy(array).cuda(), wait, batch=10)
