"""Sums of other types, and products, against our own sum of f32 through the same index on a GPU.

The power law here is Zipf's with the exponent 1.1, and has its hot elements side by side.
"""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import ixview as ix
import numpy as np

from ..harness.timing import OURS, Contender, check, measure, report, run_tables
from .libraries import POWER_LAW, RANDOM, Bench

COUNT, ROWS, WIDTHS = 2_000_000, 200_000, (3, 64, 100)
ONE = "all on one element"
ROUNDS = 21
SAME_TYPE = "our `float32 += float32`"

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
    if pattern == ONE:
        return torch.zeros(count, dtype=torch.int64, device="cuda")
    drawn = numbers.integers(0, extent, count) if pattern == RANDOM else (numbers.zipf(1.1, count) - 1) % extent
    return torch.from_numpy(drawn).cuda()


def cases(torch: Any) -> Iterator[tuple[str, str, list[Contender], float]]:
    """Each kind of update, its case, ours and the sum of f32, and the goal."""
    jobs: list[tuple[int, tuple[int, ...]]] = [(COUNT, (extent,)) for extent in (10**3, 10**6, 10**8)]
    jobs += [(ROWS, (extent, width)) for extent in (10**3, 10**6) for width in WIDTHS]
    for count, shape in jobs:
        for pattern in (RANDOM, POWER_LAW, ONE):
            index = indices(torch, pattern, count, shape[0])
            for target, operator, source, limit in UPDATES if count == COUNT else ROW_UPDATES:
                kind = f"`{target} {operator} {source}`{'' if count == COUNT else ' of rows'}"
                pair = [(OURS, (target, operator, source)), (SAME_TYPE, ("float32", "+=", "float32"))]
                case = f"{kind}, {pattern}, into {' by '.join(f'{size:,}' for size in shape)}"
                yield kind, case, [contender(torch, name, index, shape, update) for name, update in pair], 1 / limit


def run(torch: Any) -> None:
    for _, _, pair, _ in cases(torch):  # compiles every kernel before any is timed
        check(pair)
    torch.cuda.empty_cache()
    for kind, case, pair, goal in cases(torch):
        report(case, measure(pair, ROUNDS), goal, kind=kind)


if __name__ == "__main__" and (bench := Bench.if_possible()):
    run_tables({"gpu-update-types": partial(run, bench.torch)}, sys.argv[1:])
