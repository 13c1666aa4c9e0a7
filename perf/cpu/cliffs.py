"""Statements that a general loop does badly, against the best of NumPy and PyTorch, on one thread and on two."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import ixview as ix
import numpy as np

from ..harness.timing import OURS, Contender, installed, measure, report, run_tables, small_numbers

GOAL = 1 / 1.5


@dataclass
class Case:
    """A statement is given zeros of its own to write to. NumPy's have one thread."""

    title: str
    expected: Any
    statements: dict[str, Callable[[Any], object]]


def masked_rows(torch: Any, rng: np.random.Generator) -> Iterator[Case]:
    rows = small_numbers(rng, 100_000 * 100).reshape(-1, 100)
    mask = rng.random(len(rows)) < 0.001
    tensor, tensor_mask, one = torch.from_numpy(rows), torch.from_numpy(mask), torch.ones((), dtype=torch.float64)

    def ours(out: Any) -> None:
        ix.array(out)[mask] += 1.0

    def by_numpy(out: Any) -> None:
        out[mask] += 1.0

    def by_torch(out: Any) -> None:
        torch.from_numpy(out).index_put_((tensor_mask,), one, accumulate=True)

    what = "a mask of 0.1% of 1e5 rows of 100"
    updated = np.broadcast_to(mask[:, None], rows.shape).astype(np.float64)
    yield Case(f"`+= 1` through {what}", updated, {OURS: ours, "NumPy": by_numpy, "PyTorch": by_torch})
    sums = {
        OURS: lambda out: ix.sum(ix.array(rows)[mask], out=out),
        "NumPy": lambda out: rows[mask].sum(out=out),
        "PyTorch": lambda out: torch.from_numpy(out).copy_(tensor[tensor_mask].sum()),
    }
    yield Case(f"Sum through {what}", np.array(rows[mask].sum()), sums)


def middle_axis(torch: Any, rng: np.random.Generator) -> Iterator[Case]:
    a, ones = small_numbers(rng, 100 * 33333 * 3).reshape(100, 33333, 3), np.ones(33333)
    sums = {
        OURS: lambda out: ix.sum(a, axis=1, out=out),
        "`numpy.einsum`": lambda out: np.einsum("ijk->ik", a, out=out),
        "PyTorch": lambda out: torch.sum(torch.from_numpy(a), dim=1, out=torch.from_numpy(out)),
        "PyTorch, as a product": lambda out: torch.from_numpy(out).copy_(torch.from_numpy(ones) @ torch.from_numpy(a)),
    }
    yield Case("`sum(axis=1)` of (100, 33333, 3)", a.sum(axis=1), sums)


def roots(torch: Any, rng: np.random.Generator) -> Iterator[Case]:
    a = rng.random(10_000_000)
    statements = {
        OURS: lambda out: (ix.array(a) ** 0.5).copy(out=out),
        "`numpy.sqrt`": lambda out: np.sqrt(a, out=out),
        "PyTorch": lambda out: torch.pow(torch.from_numpy(a), 0.5, out=torch.from_numpy(out)),
    }
    yield Case("`a ** 0.5` of 1e7", np.sqrt(a), statements)


def half_rows(torch: Any, rng: np.random.Generator) -> Iterator[Case]:
    """NumPy has no bf16, so the results are held as their bits. The sums are small enough to be exact."""
    index = torch.from_numpy(rng.integers(0, 100_000, 200_000))
    rows = torch.from_numpy(small_numbers(rng, len(index) * 64)).reshape(-1, 64).bfloat16()
    expected = torch.zeros(100_000, 64).index_add_(0, index, rows.float()).bfloat16().view(torch.int16).numpy()

    def halves(out: Any) -> Any:
        return torch.from_numpy(out).view(torch.bfloat16)

    def ours(out: Any) -> None:
        ix.view(halves(out), index)[...] += rows

    statements = {
        OURS: ours,
        "`index_add_`": lambda out: halves(out).index_add_(0, index, rows),
        "`scatter_add_`": lambda out: halves(out).scatter_add_(0, index[:, None].expand_as(rows), rows),
    }
    yield Case("Scatter-add 2e5 rows of 64 `bf16` into 1e5", expected, statements)


def scaled_rows(torch: Any, rng: np.random.Generator) -> Iterator[Case]:
    a, row = rng.random((10_000, 1000)), rng.random(1000)
    statements = {
        OURS: lambda out: (ix.array(a) * ix.exp(row)).copy(out=out),
        "NumPy": lambda out: np.multiply(a, np.exp(row), out=out),
        "PyTorch": lambda out: torch.mul(torch.from_numpy(a), torch.from_numpy(row).exp(), out=torch.from_numpy(out)),
    }
    yield Case("`a * exp(row)` of (10000, 1000)", a * np.exp(row), statements)


def contender(case: Case, name: str) -> Contender:
    out = np.zeros_like(case.expected)
    return Contender(name, partial(case.statements[name], out), lambda: np.allclose(out, case.expected, 1e-12, 0))


def run(torch: Any) -> None:
    for cases in (masked_rows, middle_axis, roots, half_rows, scaled_rows):
        for case in cases(torch, np.random.default_rng(1)):
            for threads, text in ((1, "1 thread"), (2, "2 threads")):
                ix.set_threads(threads)
                torch.set_num_threads(threads)
                report(f"{case.title}, {text}", measure([contender(case, name) for name in case.statements]), GOAL)


if __name__ == "__main__":
    os.environ.setdefault("IXVIEW_COMPILE", "always")
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")  # as runner.py sets it for the programs in C
    if pytorch := installed("torch"):
        run_tables({"cpu-cliffs": partial(run, pytorch)}, sys.argv[1:])
