"""Sums of other types, and products, against our own sum of f32 through the same index on a GPU.

Each time is a call and the wait for it. Zipf indices have their hot elements side by side.
"""

from functools import partial
from typing import Any

import ixview as ix
import numpy as np
from harness import OURS, Contender, measure, report
from scatter_add import Bench

COUNT, ROWS, WIDTH = 2_000_000, 200_000, 64
SAME_TYPE = "our f32 += f32"

# The types of the destination and the source, the operator, and the most times as long as the sum of f32.
UPDATES = [
    ("float32", "+=", "float64", 3),
    ("float16", "+=", "float16", 3),
    ("float16", "+=", "float32", 3),
    ("bfloat16", "+=", "float64", 3),
    ("float64", "+=", "float64", 3),
    ("uint8", "+=", "uint8", 3),
    ("complex64", "+=", "complex128", 6),
    ("complex128", "+=", "complex128", 6),
    ("float32", "*=", "float32", 10),
    ("float64", "*=", "float64", 10),
    ("int32", "*=", "int32", 10),
    ("complex64", "*=", "complex64", 10),
    ("complex128", "*=", "complex128", 10),
]
ROW_UPDATES = [("bfloat16", "+=", "float32", 3), ("float32", "+=", "float64", 3), ("float32", "*=", "float32", 10)]


def contender(torch: Any, name: str, index: Any, shape: tuple[int, ...], update: tuple[str, str, str]) -> Contender:
    """Factors are near 1, so that no product ends in a zero, which takes no more work."""
    target, operator, source = getattr(torch, update[0]), update[1], getattr(torch, update[2])
    exact = torch.complex128 if source.is_complex else torch.float64
    values = torch.randn((len(index), *shape[1:]), dtype=exact, device="cuda")
    if not (source.is_floating_point or source.is_complex):
        values = values.sign() if operator == "*=" else (values > 0).double()
    elif operator == "*=":
        values = (values * 1e-4).exp()
    values = values.to(source)
    data = torch.ones(shape, dtype=target, device="cuda")
    statement = partial(getattr(ix.view(data, index), "__iadd__" if operator == "+=" else "__imul__"), ix.array(values))

    def run() -> None:
        statement()
        ix.sync()

    def is_right() -> bool:
        expected, terms = torch.zeros(shape, dtype=exact, device="cuda"), values.to(exact)
        if operator == "+=":
            expected = expected.index_add_(0, index, terms) + 1
            expected = expected % 256 if target == torch.uint8 else expected
        elif target == torch.int32:
            expected = 1 - 2 * (expected.index_add_(0, index, (terms < 0).double()) % 2)
        else:
            expected = expected.index_add_(0, index, terms.log()).exp()
        tolerance = {torch.bfloat16: 1e-2}.get(target, 2e-3)
        return bool(torch.allclose(data.to(exact), expected, rtol=tolerance, atol=0.05))

    return Contender(name, run, is_right)


def indices(torch: Any, pattern: str, count: int, extent: int) -> Any:
    numbers = np.random.default_rng(1)
    if pattern == "one element":
        return torch.zeros(count, dtype=torch.int64, device="cuda")
    drawn = numbers.integers(0, extent, count) if pattern == "uniform" else (numbers.zipf(1.1, count) - 1) % extent
    return torch.from_numpy(drawn).cuda()


def main() -> None:
    bench = Bench.if_possible("the rows for sums of other types")
    if not bench:
        return
    jobs = [(COUNT, (extent,), UPDATES) for extent in (10**3, 10**6, 10**8)]
    for count, shape, updates in [*jobs, *((ROWS, (extent, WIDTH), ROW_UPDATES) for extent in (10**3, 10**6))]:
        for pattern in ("uniform", "Zipf", "one element"):
            index = indices(bench.torch, pattern, count, shape[0])
            peer = ("float32", "+=", "float32")
            for target, operator, source, limit in updates:
                pair = [(OURS, (target, operator, source)), (SAME_TYPE, peer)]
                times = measure([contender(bench.torch, name, index, shape, update) for name, update in pair], True, 11)
                name = f"{target} {operator} {source}, {pattern}, into {' x '.join(f'{size:,}' for size in shape)}"
                report(bench.device, name, 0, times, limit, goal="time")


if __name__ == "__main__":
    main()
