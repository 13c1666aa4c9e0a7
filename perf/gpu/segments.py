"""ixview.torch's softmax, maximum and mean of each node's edges, against torch.compile and segment_reduce."""

import math
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from itertools import product
from typing import Any, NamedTuple

from ..harness.timing import OURS, Contender, report, run_tables
from . import graphs
from .events import Job, checked, time_on_gpu, with_gradients
from .graphs import EDGES, EXPONENTS, NODES
from .libraries import COMPILED, PREPARED, Bench

POOLS = 1024
SEGMENTED = "`segment_reduce`"


class Groups:
    """An index, and what a user who keeps it would work out once."""

    def __init__(self, torch: Any, index: Any, extent: int, is_sorted: bool) -> None:
        in_order, order = index.sort()
        self.index, self.order = in_order if is_sorted else index, None if is_sorted else order
        self.torch, self.extent, self.offsets = torch, extent, graphs.offsets(torch, in_order, extent)
        self.sizes = self.offsets.diff().float()[:, None]

    def reduce(self, values: Any, how: str) -> Any:
        in_order = values if self.order is None else values.index_select(0, self.order)
        return self.torch.segment_reduce(in_order, how, offsets=self.offsets, unsafe=True)


def plain_sum(values: Any, index: Any, sizes: Any) -> Any:
    return values.new_zeros(len(sizes), values.shape[1]).index_add_(0, index, values)


def plain_mean(values: Any, index: Any, sizes: Any) -> Any:
    return plain_sum(values, index, sizes) / sizes.clamp(min=1)


def plain_max(values: Any, index: Any, sizes: Any) -> Any:
    out = values.new_zeros(len(sizes), values.shape[1])
    return out.scatter_reduce_(0, index[:, None].expand_as(values), values, "amax", include_self=False)


def plain_softmax(values: Any, index: Any, sizes: Any) -> Any:
    top = values.new_full((len(sizes), values.shape[1]), -math.inf)
    top.scatter_reduce_(0, index[:, None].expand_as(values), values.detach(), "amax")
    powers = (values - top.index_select(0, index)).exp()
    return powers / plain_sum(powers, index, sizes).index_select(0, index)


def segmented(how: str, values: Any, groups: Groups) -> Any:
    """An empty group's result is left as it comes, and the check passes over it."""
    if how != "softmax":
        return groups.reduce(values, how)
    powers = (values - groups.reduce(values.detach(), "max").index_select(0, groups.index)).exp()
    return powers / groups.reduce(powers, "sum").index_select(0, groups.index)


PLAIN = {"softmax": plain_softmax, "max": plain_max, "mean": plain_mean}


class Shape(NamedTuple):
    """What torch.compile compiles once."""

    width: int
    backward: bool
    extent: int = NODES


@cache
def compiled(torch: Any, how: str) -> Callable[..., Any]:
    return torch.compile(PLAIN[how], dynamic=False)  # type: ignore[no-any-return]


def distinct_values(torch: Any, width: int) -> Any:
    """Between -2 and 2. No column has a tie or a zero, over which the peers' gradients of a maximum would differ."""
    odd = torch.arange(width, device="cuda") * 20_222 + 1
    return (torch.randperm(EDGES, device="cuda")[:, None] * odd % 2**21 + 0.5) / 2**19 - 2


def contenders(torch: Any, how: str, shape: Shape, groups: Groups) -> list[Contender]:
    ixt = import_module("ixview.torch")
    ours = ixt.softmax if how == "softmax" else partial(ixt.scatter, reduce=how)
    values = distinct_values(torch, shape.width).requires_grad_(shape.backward)
    grad = torch.randn(EDGES if how == "softmax" else groups.extent, shape.width, device="cuda")

    def job(forward: Job) -> Job:
        return with_gradients(torch, forward, [values], grad) if shape.backward else lambda: (forward(),)

    expected = [each.float() for each in job(lambda: PLAIN[how](values.double(), groups.index, groups.sizes))()]
    filled = slice(None) if how == "softmax" else groups.sizes[:, 0] > 0
    is_close = partial(torch.allclose, rtol=1e-3, atol=1e-5)

    def is_right(results: tuple[Any, ...]) -> bool:
        return is_close(results[0][filled], expected[0][filled]) and all(map(is_close, results[1:], expected[1:]))

    forwards: dict[str, Job] = {
        PREPARED: partial(ours, values, ixt.prepare(groups.index, groups.extent), groups.extent),
        OURS: partial(ours, values, groups.index, groups.extent),
        COMPILED: partial(compiled(torch, how), values, groups.index, groups.sizes),
        SEGMENTED: partial(segmented, how, values, groups),
    }
    return checked({name: job(forward) for name, forward in forwards.items()}, is_right)


def cases(torch: Any, shape: Shape) -> list[tuple[str, str, Groups]]:
    """How the index is ordered, the graph's name, and its groups."""
    if shape.extent == POOLS:
        return [("pooled", "", Groups(torch, graphs.ends(torch, 0.7, EDGES, POOLS), POOLS, True))]
    ends = {name: graphs.ends(torch, exponent, EDGES, NODES) for name, exponent in EXPONENTS.items()}
    return [
        (order, f", {name}", Groups(torch, index, NODES, order == "sorted"))
        for order, (name, index) in product(("unsorted", "sorted"), ends.items())
    ]


def run(torch: Any, how: str, shapes: list[Shape], goal: float) -> None:
    for shape in shapes:  # compiles before any is timed
        for _, _, groups in cases(torch, shape)[:: len(EXPONENTS)]:
            contenders(torch, how, shape, groups)
    torch.cuda.empty_cache()
    for shape in shapes:
        job = f"{how.capitalize()}{' and its gradient' if shape.backward else ''}, rows of {shape.width}"
        for order, name, groups in cases(torch, shape):
            times = time_on_gpu(torch, contenders(torch, how, shape, groups))
            report(f"{job}, {order}, prepared{name}", times, goal, PREPARED, kind=f"{job}, {order}, prepared")
            report(f"{job}, {order}, plain{name}", times, 0, OURS, COMPILED, kind=f"{job}, {order}, plain")


if __name__ == "__main__" and (bench := Bench.if_possible()):
    heads, features = [Shape(8, False), Shape(64, False), Shape(8, True)], [Shape(64, True), Shape(64, True, POOLS)]
    tables: dict[str, Job] = {
        "gpu-softmax": partial(run, bench.torch, "softmax", heads, 1.8),
        "gpu-scatter-max": partial(run, bench.torch, "max", features, 1.2),
        "gpu-scatter-mean": partial(run, bench.torch, "mean", features, 1.2),
    }
    run_tables(tables, sys.argv[1:])
