"""Statements on a GPU from Python, against PyTorch, CuPy and JAX. Each time is a call and the wait for it.

Arguments, if any, name the groups of jobs to run.
"""

import sys
from typing import Any

import ixview as ix
import numpy as np
from gpu_libraries import Library, installed_libraries
from harness import measure, report, small_numbers

ROUNDS = 101
COLUMNS = 128


def summed_rows(rows: int, index: Any, values: Any) -> Any:
    """What numpy.add.at gives, in a fraction of its time."""
    order = np.argsort(index)
    targets, starts, counts = np.unique(index[order], return_index=True, return_counts=True)
    total = np.zeros((rows, values.shape[1]), values.dtype)
    for repeat in range(counts.max()):
        more = counts > repeat
        total[targets[more]] += values[order[starts[more] + repeat]]
    return total


class Jobs:
    def __init__(self, libraries: list[Library]) -> None:
        self.libraries = libraries
        self.device = ix.device_name("cuda:0")
        self.rng = np.random.default_rng(1)

    def time(self, statement: str, expected: Any, *inputs: Any) -> dict[str, float]:
        out = np.zeros(expected.shape, expected.dtype)
        able = [library for library in self.libraries if statement in library.statements]
        return measure([library.contender(statement, out, list(inputs)) for library in able], expected, ROUNDS)

    def gather(self) -> None:
        count = 5_000_000
        x = small_numbers(self.rng, (2 * count,), np.float64)
        for name, index in (("range", np.arange(count)), ("random", self.rng.permutation(2 * count)[:count])):
            report(self.device, f"gather 5e6 f64, {name}", 24 * count, self.time("gather", x[index], x, index), 1)

    def rows(self) -> None:
        count = 1_000_000
        x = small_numbers(self.rng, (2 * count, COLUMNS), np.float32)
        index = self.rng.integers(0, len(x), count)
        values = x[index]
        report(self.device, "gather 1e6 rows of 128 f32", 2 * values.nbytes, self.time("gather", values, x, index), 1)
        times = self.time("scatter-add", summed_rows(len(x), index, values), index, values)
        report(self.device, "scatter-add 1e6 rows of 128 f32", 3 * values.nbytes, times, 1)

    def fill(self) -> None:
        expected = np.full(100_000_000, 1.5)
        report(self.device, "fill 1e8 f64", expected.nbytes, self.time("fill", expected), 1)

    def matrix(self) -> None:
        size = 16_384
        a, row = small_numbers(self.rng, (size, size), np.float32), small_numbers(self.rng, (size,), np.float32)
        report(self.device, "16384^2 f32: matrix + row", 2 * a.nbytes, self.time("add", a + row, a, row), 1.1)
        expected = np.empty_like(a)
        for start in range(0, size, 64):  # in strips, which is many times faster than a + a.T
            expected[:, start : start + 64] = a[:, start : start + 64] + a[start : start + 64].T
        report(
            self.device, "16384^2 f32: matrix + transpose", 3 * a.nbytes, self.time("add transposed", expected, a), 2
        )

    def messages(self) -> None:
        edges, nodes = 1_166_243, 169_343
        dst, src = self.rng.integers(0, nodes, (2, edges))
        w, x = small_numbers(self.rng, (edges, 1), np.float32), small_numbers(self.rng, (nodes, COLUMNS), np.float32)
        times = self.time("messages", summed_rows(nodes, dst, w * x[src]), dst, w, x, src)
        for peer, limit in (("PyTorch", 3.5), ("torch.compile", 1.0)):
            report(self.device, "out[dst] += w * x[src]", 0, times, limit, peer)


def main(groups: list[str]) -> None:
    if not ix.device_count("cuda"):
        print("Skipping the GPU rows in Python: there is no GPU.", file=sys.stderr)
        return
    jobs = Jobs(installed_libraries())
    for group in groups or ("gather", "rows", "fill", "matrix", "messages"):
        getattr(jobs, group)()


if __name__ == "__main__":
    main(sys.argv[1:])
