"""out[index] += values on a GPU, in each library's fastest spelling, for jobs too large to pass through the host.

PyTorch makes the arrays, and every library works on those. The values are whole numbers, so a result is checked by
subtracting them again, which also clears it for the next library.
"""

import importlib
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import ixview as ix
from harness import OURS, Contender

BINS = 1000


def installed(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"Not comparing with {name}: it is not installed.", file=sys.stderr)
        return None


class Bench:
    """The libraries, and the patterns of index. A pattern gives the index and the extent of the target."""

    def __init__(self, torch: Any) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of the GPU for itself
        self.torch, self.cupy, self.jax = torch, installed("cupy"), installed("jax")
        self.device = ix.device_name("cuda:0")
        torch.manual_seed(1)
        if self.jax:
            self.jax.config.update("jax_enable_x64", True)
            self.jax = self.jax if self.jax.default_backend() == "gpu" else None

    @classmethod
    def if_possible(cls, rows: str) -> "Bench | None":
        torch = installed("torch") if ix.device_count("cuda") else None
        if torch and torch.cuda.is_available():
            return cls(torch)
        print(f"Skipping {rows}: that needs a GPU and PyTorch.", file=sys.stderr)
        return None

    def below(self, limit: int, count: int) -> Any:
        return self.torch.randint(limit, (count,), device="cuda")

    def values(self, count: int) -> Any:
        return self.below(15, count).double().add_(1)

    def pattern(self, name: str, count: int) -> tuple[Any, int]:
        torch, extent = self.torch, 2 * count
        patterns: dict[str, Callable[[], Any]] = {
            "range": lambda: torch.arange(count, device="cuda"),
            "sorted": lambda: self.below(2, count).add_(torch.arange(0, extent, 2, device="cuda")),
            "random": lambda: self.below(extent, count),
            "unique": lambda: torch.randperm(extent, device="cuda")[:count].clone(),
            # Zipf's law: position k is selected in proportion to 1 / k.
            "skewed": lambda: (extent ** torch.rand(count, dtype=torch.float64, device="cuda")).long().sub_(1),
            "hot": lambda: torch.where(self.below(2, count) == 0, extent // 3, self.below(extent, count)),
            "binned": lambda: self.below(BINS, count),
        }
        return patterns[name](), BINS if name == "binned" else extent


class Job:
    """`values` is a tensor, or None to add 1."""

    def __init__(self, bench: Bench, index: Any, extent: int, values: Any = None) -> None:
        self.bench, self.index, self.values = bench, index, values
        self.out = bench.torch.zeros(extent, dtype=bench.torch.float64, device="cuda")
        self.terms = self.out.new_ones(1).expand(len(index)) if values is None else values

    def is_right(self, out: Any) -> bool:
        return not out.index_add_(0, self.index, self.terms, alpha=-1).any().item()

    def contender(self, name: str, statement: Callable[[], object], wait: Callable[[], object]) -> Contender:
        def run() -> None:
            statement()
            wait()

        self.bench.torch.cuda.synchronize()
        return Contender(name, run, lambda: self.is_right(self.out))

    def ours(self, name: str = OURS, prepared: bool = False, ordered: bool = False) -> Contender:
        index = ix.prepare(self.index, len(self.out)) if prepared else self.index
        source = 1.0 if self.values is None else ix.array(self.values)
        return self.contender(name, partial(ix.view(self.out, index, ordered=ordered).__iadd__, source), ix.sync)

    def pytorch(self, deterministic: bool = False) -> Contender:
        torch = self.bench.torch
        add = partial(self.out.index_add_, 0, self.index, self.terms)

        def add_in_order() -> None:
            torch.use_deterministic_algorithms(True)
            add()
            torch.use_deterministic_algorithms(False)

        name, statement = ("PyTorch, deterministic", add_in_order) if deterministic else ("PyTorch", add)
        return self.contender(name, statement, torch.cuda.current_stream().synchronize)

    def cupy(self) -> Contender:
        cp = self.bench.cupy
        values = 1.0 if self.values is None else cp.from_dlpack(self.values)
        add = partial(cp.add.at, cp.from_dlpack(self.out), cp.from_dlpack(self.index), values)
        return self.contender("CuPy", add, cp.cuda.get_current_stream().synchronize)

    def jax(self) -> Contender:
        """JAX cannot write into our array, so it has its own, whose memory is donated to each result."""
        jax = self.bench.jax
        add = jax.jit(lambda out, index, values=1.0: out.at[index].add(values), donate_argnums=0)
        inputs = [jax.numpy.from_dlpack(x) for x in (self.index, self.values) if x is not None]
        out = [jax.numpy.zeros(len(self.out))]

        def run() -> None:
            out[0] = add(out[0], *inputs).block_until_ready()

        return Contender("JAX", run, lambda: self.is_right(self.out.copy_(self.bench.torch.from_dlpack(out[0]))))

    def peers(self) -> list[Contender]:
        others = [make() for library, make in ((self.bench.cupy, self.cupy), (self.bench.jax, self.jax)) if library]
        return [self.pytorch(), *others]
