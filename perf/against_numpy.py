"""Statements on the CPU from Python, against NumPy."""

from collections.abc import Callable
from typing import Any

import ixview as ix
import numpy as np
from harness import OURS, Contender, measure, report, small_numbers

COUNT = 10_000_000
THREADS = 2
ROUNDS = 15
GOAL = 1.5


def compare(job: str, size: int, expected: Any, statements: dict[str, Callable[[Any], object]]) -> None:
    """Each statement is given zeros of its own to write to."""

    def contender(name: str) -> Contender:
        out = np.zeros_like(expected)
        return Contender(name, lambda: statements[name](out), lambda: out)

    times = measure([contender(name) for name in statements], expected, ROUNDS)
    report("CPU", f"{job}, 1e7 f64, {THREADS} threads", size, times, GOAL)


def main() -> None:
    ix.set_threads(THREADS)
    rng = np.random.default_rng(1)
    a, b, c = (small_numbers(rng, (COUNT,), np.float64) for _ in range(3))
    table = small_numbers(rng, (2 * COUNT,), np.float64)
    index = rng.integers(0, len(table), COUNT)

    def multiply_add(out: Any) -> None:
        ix.array(out)[...] = ix.array(a) * b + c

    def gather(out: Any) -> None:
        ix.array(out)[...] = ix.view(table, index)

    def scatter_add(out: Any) -> None:
        ix.view(out, index)[...] += a

    compare(
        "a*b + c",
        32 * COUNT,
        a * b + c,
        {OURS: multiply_add, "NumPy, out=": lambda out: np.add(np.multiply(a, b, out=out), c, out=out)},
    )
    compare(
        "random gather",
        24 * COUNT,
        table[index],
        {OURS: gather, "NumPy take": lambda out: np.take(table, index, out=out, mode="clip")},
    )
    compare(
        "random scatter-add",
        32 * COUNT,
        np.bincount(index, a, len(table)),
        {OURS: scatter_add, "NumPy add.at": lambda out: np.add.at(out, index, a)},
    )


if __name__ == "__main__":
    main()
