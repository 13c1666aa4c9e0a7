"""The GPU libraries that we compare with. PyTorch makes the arrays, and the others borrow them through DLPack."""

import sys
from collections.abc import Callable
from typing import Any

import ixview as ix

from ..harness.timing import Contender, installed

RANGE, SORTED, UNIQUE, RANDOM = "a range", "sorted", "random without repeats", "random with repeats"
POWER_LAW, HOT, BINNED = "power law", "half on one element", "1,000 bins"
PREPARED, COMPILED = "ixview, prepared", "`torch.compile`"
BINS = 1000
WIDTHS = (3, 100, 128)  # of rows


class Bench:
    """`cupy` and `jax` are None unless they were asked for, are installed and have a GPU."""

    def __init__(self, torch: Any, others: dict[str, Any]) -> None:
        self.torch = torch
        self.cupy: Any = others.get("cupy")
        self.jax: Any = others.get("jax")
        torch.manual_seed(1)
        if self.jax:
            self.jax.config.update("jax_enable_x64", True)
            self.jax = self.jax if self.jax.default_backend() == "gpu" else None

    @classmethod
    def if_possible(cls, *others: str) -> "Bench | None":
        torch = installed("torch") if ix.device_count("cuda") else None
        if torch and torch.cuda.is_available():
            return cls(torch, {name: installed(name) for name in others})
        print(f"Skipping {' '.join(sys.argv[1:])}: that needs a GPU and PyTorch.", file=sys.stderr)
        return None

    def below(self, limit: int, count: int) -> Any:
        return self.torch.randint(limit, (count,), device="cuda")

    def values(self, *shape: int, dtype: str = "float64") -> Any:
        """Whole numbers, whose sums are exact in any order, so that results can be compared for equality."""
        return self.torch.randint(1, 16, shape, dtype=getattr(self.torch, dtype), device="cuda")

    def indices(self, pattern: str, count: int, extent: int) -> Any:
        """Under the power law, element k is selected in proportion to 1 / k. Sorted ones need twice the extent."""
        torch = self.torch
        patterns: dict[str, Callable[[], Any]] = {
            RANGE: lambda: torch.arange(count, device="cuda"),
            SORTED: lambda: self.below(2, count).add_(torch.arange(0, 2 * count, 2, device="cuda")),
            RANDOM: lambda: self.below(extent, count),
            UNIQUE: lambda: torch.randperm(extent, device="cuda")[:count].clone(),
            POWER_LAW: lambda: (extent ** torch.rand(count, dtype=torch.float64, device="cuda")).long().sub_(1),
            HOT: lambda: torch.where(self.below(2, count) == 0, extent // 3, self.below(extent, count)),
            BINNED: lambda: self.below(BINS, count),
        }
        return patterns[pattern]()

    def contender(self, name: str, statement: Callable[[], object], is_right: Callable[[], object]) -> Contender:
        """A statement, and the wait of the library that `name` starts with."""
        wait: Callable[[], object] = self.torch.cuda.current_stream().synchronize
        if name.startswith(("ixview", "our")):
            wait = ix.sync
        elif name.startswith("CuPy"):
            wait = self.cupy.cuda.get_current_stream().synchronize

        def run() -> None:
            statement()
            wait()

        self.torch.cuda.synchronize()
        return Contender(name, run, is_right)

    def jitted(
        self, function: Callable[..., Any], out: Any, inputs: list[Any], is_right: Callable[[], object]
    ) -> Contender:
        """JAX has no `out=`. Its own zeros are donated to each result, which is copied to `out` for the check."""
        jax = self.jax
        self.torch.cuda.synchronize()
        compiled = jax.jit(function, donate_argnums=0, keep_unused=True)
        arrays = [jax.numpy.from_dlpack(x) for x in inputs]
        result = [jax.numpy.zeros(tuple(out.shape), str(out.dtype).removeprefix("torch."))]

        def run() -> None:
            result[0] = compiled(result[0], *arrays).block_until_ready()

        def copy_and_check() -> object:
            out.copy_(self.torch.from_dlpack(result[0]))
            return is_right()

        return Contender("JAX", run, copy_and_check)
