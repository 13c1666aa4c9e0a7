"""out[index] += values on a GPU, in each library's fastest spelling.

The values are whole numbers, so a result is checked by subtracting them again, which also clears it for the next.
"""

from functools import partial
from typing import Any

import ixview as ix

from ..harness.timing import OURS, Contender
from .libraries import BINNED, BINS, Bench


def add_at(out: Any, index: Any, values: Any = 1.0) -> Any:
    """One function for all cases, so that JAX compiles it once for each shape."""
    return out.at[index].add(values)


class ScatterAdd:
    """`values` is a tensor of elements or of rows, or None to add 1."""

    def __init__(self, bench: Bench, index: Any, extent: int, values: Any = None) -> None:
        self.bench, self.index, self.values = bench, index, values
        self.terms = index.new_ones(1, dtype=bench.torch.float64).expand(len(index)) if values is None else values
        self.out = self.terms.new_zeros((extent, *self.terms.shape[1:]))

    @classmethod
    def of_pattern(cls, bench: Bench, pattern: str, count: int, values: Any = None) -> "ScatterAdd":
        extent = BINS if pattern == BINNED else 2 * count
        return cls(bench, bench.indices(pattern, count, extent), extent, values)

    def is_right(self) -> bool:
        return not self.out.index_add_(0, self.index, self.terms, alpha=-1).any().item()

    def ours(self, name: str = OURS, prepared: bool = False, ordered: bool = False) -> Contender:
        index = ix.prepare(self.index, len(self.out)) if prepared else self.index
        source = 1.0 if self.values is None else ix.array(self.values)
        return self.bench.contender(
            name, partial(ix.view(self.out, index, ordered=ordered).__iadd__, source), self.is_right
        )

    def pytorch(self, deterministic: bool = False) -> Contender:
        torch = self.bench.torch
        add = partial(self.out.index_add_, 0, self.index, self.terms)

        def add_in_order() -> None:
            torch.use_deterministic_algorithms(True)
            add()
            torch.use_deterministic_algorithms(False)

        name, statement = ("PyTorch, deterministic", add_in_order) if deterministic else ("PyTorch", add)
        return self.bench.contender(name, statement, self.is_right)

    def cupy(self) -> Contender:
        cp = self.bench.cupy
        values = 1.0 if self.values is None else cp.from_dlpack(self.values)
        add = partial(cp.add.at, cp.from_dlpack(self.out), cp.from_dlpack(self.index), values)
        return self.bench.contender("CuPy", add, self.is_right)

    def jax(self) -> Contender:
        inputs = [x for x in (self.index, self.values) if x is not None]
        return self.bench.jitted(add_at, self.out, inputs, self.is_right)

    def peers(self) -> list[Contender]:
        others = [make() for library, make in ((self.bench.cupy, self.cupy), (self.bench.jax, self.jax)) if library]
        return [self.pytorch(), *others]
