"""Scans, positions of maxima, searches and distinct elements from Python: against PyTorch on a GPU, and NumPy."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import ixview as ix
import numpy as np

from ..gpu.events import checked, time_on_gpu
from ..gpu.libraries import Bench
from ..harness.timing import OURS, Contender, measure, report, run_tables


class Case(NamedTuple):
    """A function that the three libraries spell alike."""

    name: str
    function: str
    arrays: tuple[Any, ...]
    options: dict[str, Any]


def cases(power: int) -> Iterator[Case]:
    """Of 10 to that power elements. The sums are small whole numbers, and so exact in any grouping."""
    rng, count = np.random.default_rng(1), 10**power
    steps, numbers = rng.integers(-1, 2, count, np.int8).astype(np.float32), rng.random(count, np.float32)
    shapes = {f"1e{power}": ((count,), 0), "rows of 1,000": ((-1, 1000), 1), "1,000 columns": ((-1, 1000), 0)}
    for function, source in ("cumsum", steps), ("argmax", numbers):
        for name, (shape, axis) in shapes.items():
            yield Case(f"`{function}` of `f32`, {name}", function, (source.reshape(shape),), {"axis": axis})
    wanted, labels = numbers[: count // 10], rng.integers(0, count // 100, count // 10)
    yield Case(f"`searchsorted` of 1e{power - 1} `f32` among as many", "searchsorted", (np.sort(wanted), wanted), {})
    options = {"return_inverse": True, "return_counts": True}
    yield Case(f"`unique` of 1e{power - 1} `i64`, with inverse and counts", "unique", (labels,), options)


def job(library: Any, case: Case, arrays: list[Any]) -> Callable[[], tuple[Any, ...]]:
    def run() -> tuple[Any, ...]:
        results = getattr(library, case.function)(*arrays, **case.options)
        return results if isinstance(results, tuple) else (results,)

    return run


def agree(library: Any, equal: Callable[[Any, Any], bool], expected: tuple[Any, ...], results: tuple[Any, ...]) -> bool:
    return all(equal(library.from_dlpack(own), other) for own, other in zip(results, expected, strict=True))


def on_gpu() -> None:
    bench = Bench.if_possible()
    if not bench:
        return
    torch = bench.torch
    for case in cases(8):
        tensors = [torch.from_numpy(array).cuda() for array in case.arrays]
        jobs = {OURS: job(ix, case, [ix.array(tensor) for tensor in tensors]), "PyTorch": job(torch, case, tensors)}
        contenders = checked(dict(jobs), partial(agree, torch, torch.equal, jobs["PyTorch"]()))
        report(case.name, time_on_gpu(torch, contenders), 0)


def on_cpu() -> None:
    ix.set_threads(1)
    for case in cases(7):
        jobs = {OURS: job(ix, case, [ix.array(array) for array in case.arrays]), "NumPy": job(np, case, [*case.arrays])}
        is_right = partial(agree, np, np.array_equal, jobs["NumPy"](), jobs[OURS]())
        report(f"{case.name}, 1 thread", measure([Contender(name, run, is_right) for name, run in jobs.items()]), 0)


if __name__ == "__main__":
    run_tables({"gpu-algorithms": on_gpu, "cpu-algorithms": on_cpu}, sys.argv[1:])
