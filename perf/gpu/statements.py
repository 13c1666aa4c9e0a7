"""Gathers, scatters of rows and dense statements on a GPU, against the fastest of PyTorch, CuPy and JAX."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import ixview as ix

from ..harness.timing import OURS, Timing, measure, report
from .libraries import POWER_LAW, RANDOM, RANGE, UNIQUE, WIDTHS, Bench
from .scatter_add import ScatterAdd


class Spellings(NamedTuple):
    """Each library's fastest. PyTorch's and CuPy's take the module and `out`, and give a function that runs once."""

    ours: Callable[..., Any]  # the source to assign
    torch: Callable[..., Callable[[], object]]
    cupy: Callable[..., Callable[[], object]]
    jax: Callable[..., Any]  # takes jax.numpy and `out`, and gives the result


GATHER = Spellings(
    ix.view,
    lambda torch, out, x, index: partial(torch.index_select, x, 0, index, out=out),
    lambda cp, out, x, index: partial(cp.take, x, index, 0, out),
    lambda jnp, out, x, index: x[index],
)
FILL = Spellings(
    lambda: 1.5,
    lambda torch, out: partial(out.fill_, 1.5),
    lambda cp, out: partial(out.fill, 1.5),
    lambda jnp, out: jnp.full_like(out, 1.5),
)
ADD = Spellings(
    lambda a, b: a + b,
    lambda torch, out, a, b: partial(torch.add, a, b, out=out),
    lambda cp, out, a, b: partial(cp.add, a, b, out),
    lambda jnp, out, a, b: a + b,
)
ADD_TRANSPOSE = Spellings(
    lambda a: a + a.T,
    lambda torch, out, a: partial(torch.add, a, a.T, out=out),
    lambda cp, out, a: partial(cp.add, a, a.T, out),
    lambda jnp, out, a: a + a.T,
)


def time(bench: Bench, spellings: Spellings, expected: Any, *inputs: Any) -> dict[str, Timing]:
    torch, cp, out = bench.torch, bench.cupy, expected.new_zeros(expected.shape)

    def is_right() -> bool:
        equal = torch.equal(out, expected)
        out.zero_()
        torch.cuda.synchronize()
        return bool(equal)

    statements: dict[str, Callable[[], object]] = {
        OURS: partial(ix.array(out).__setitem__, ..., spellings.ours(*map(ix.array, inputs))),
        "PyTorch": spellings.torch(torch, out, *inputs),
    }
    if cp:
        statements["CuPy"] = spellings.cupy(cp, *map(cp.from_dlpack, (out, *inputs)))
    contenders = [bench.contender(name, statement, is_right) for name, statement in statements.items()]
    if bench.jax:
        contenders.append(bench.jitted(partial(spellings.jax, bench.jax.numpy), out, list(inputs), is_right))
    return measure(contenders)


def elements(bench: Bench) -> None:
    count = 5_000_000
    x = bench.values(2 * count)
    for pattern in (RANGE, UNIQUE, POWER_LAW):
        index = bench.indices(pattern, count, len(x))
        report(f"Gather 5e6, {pattern}", time(bench, GATHER, x[index], x, index), 1, bytes=24 * count)


def rows(bench: Bench) -> None:
    count = 1_000_000
    for width in WIDTHS:
        x = bench.values(2 * count, width, dtype="float32")
        for pattern in (RANDOM, POWER_LAW):
            index, name = bench.indices(pattern, count, len(x)), f"1e6 rows of {width} `f32`, {pattern}"
            report(f"Gather {name}", time(bench, GATHER, x[index], x, index), 1)
            job = ScatterAdd(bench, index, len(x), bench.values(count, width, dtype="float32"))
            report(f"Scatter-add {name}", measure([job.ours(), *job.peers()]), 1)


def dense(bench: Bench) -> None:
    filled = bench.values(100_000_000).fill_(1.5)
    report("Fill 1e8", time(bench, FILL, filled), 1, bytes=filled.nbytes)
    a, row = bench.values(16_384, 16_384, dtype="float32"), bench.values(16_384, dtype="float32")
    report("16,384² `f32`: matrix + row", time(bench, ADD, a + row, a, row), 1.1, bytes=2 * a.nbytes)
    report("16,384² `f32`: matrix + its transpose", time(bench, ADD_TRANSPOSE, a + a.T, a), 2, bytes=3 * a.nbytes)


def run(bench: Bench) -> None:
    for group in (elements, rows, dense):
        group(bench)
