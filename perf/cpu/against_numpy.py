"""Statements on the CPU from Python, against NumPy. That has one thread, and so have we."""

import sys
from collections.abc import Callable
from typing import Any

import ixview as ix
import numpy as np

from ..harness.timing import OURS, Contender, draw_indices, measure, report, run_tables, small_numbers

COUNT = 10_000_000
GOAL = 1


def compare(case: str, expected: Any, statements: dict[str, Callable[[Any], object]]) -> None:
    """Each statement is given zeros of its own to write to."""

    def contender(name: str) -> Contender:
        out = np.zeros_like(expected)
        return Contender(name, lambda: statements[name](out), lambda: np.array_equal(out, expected))

    report(f"{case}, 1 thread", measure([contender(name) for name in statements]), GOAL)


def through(pattern: str, index: Any, table: Any, values: Any) -> None:
    def gather(out: Any) -> None:
        ix.array(out)[...] = ix.view(table, index)

    def scatter_add(out: Any) -> None:
        ix.view(out, index)[...] += values

    compare(
        f"Gather 1e7, {pattern}",
        table[index],
        {OURS: gather, "`numpy.take`": lambda out: np.take(table, index, out=out, mode="clip")},
    )
    compare(
        f"Scatter-add 1e7, {pattern}",
        np.bincount(index, values, len(table)),
        {OURS: scatter_add, "`numpy.add.at`": lambda out: np.add.at(out, index, values)},
    )


def run() -> None:
    ix.set_threads(1)
    rng = np.random.default_rng(1)
    a, b, c, table = (small_numbers(rng, count) for count in (COUNT, COUNT, COUNT, 2 * COUNT))
    indices = draw_indices(rng, COUNT, len(table))

    def multiply_add(out: Any) -> None:
        ix.array(out)[...] = ix.array(a) * b + c

    compare(
        "`a*b + c` of 1e7",
        a * b + c,
        {OURS: multiply_add, "NumPy with `out=`": lambda out: np.add(np.multiply(a, b, out=out), c, out=out)},
    )
    for pattern, index in indices.items():
        through(pattern, index, table, a)


if __name__ == "__main__":
    run_tables({"cpu-numpy": run}, sys.argv[1:])
