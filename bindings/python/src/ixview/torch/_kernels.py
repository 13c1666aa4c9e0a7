"""What each operation computes, in as few statements as it can. None stores the messages.

After its data, each takes the arguments of `Edges`, then its own options, and last the type of its result.
"""

from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor

from .._native import ASSIGN, borrow
from .._raw import (
    IXV_ADD,
    IXV_DIVIDE,
    IXV_EQUAL,
    IXV_EXP,
    IXV_FLOOR_DIVIDE,
    IXV_IS_NAN,
    IXV_LOGICAL_OR,
    IXV_MAXIMUM,
    IXV_MINIMUM,
)
from ._edges import DESTINATIONS, EDGES, SOURCES, Edges
from ._lazy import Lazy, borrow_as, number

EXTREMES = {"min": IXV_MINIMUM, "max": IXV_MAXIMUM}


def widened(dtype: torch.dtype) -> torch.dtype:
    """The type that arithmetic is done in, so that a result is rounded once."""
    return torch.float32 if dtype in (torch.float16, torch.bfloat16) else dtype


@cache
def _promoted(*dtypes: torch.dtype) -> torch.dtype:
    return widened(dtypes[0]) if len(dtypes) == 1 else torch.promote_types(widened(dtypes[0]), _promoted(*dtypes[1:]))


def _messages(edges: Edges, place: int, x: Tensor, weight: Tensor | None, dtype: torch.dtype) -> Lazy:
    """The rows of `x`, which is in that place, times their edges' weights."""
    rows = edges.read(place, borrow(x))
    rows = rows if x.dtype is dtype else rows.cast(dtype)
    return rows if weight is None else rows * borrow_as(weight, dtype, edges.ndim)


def _quotients(edges: Edges, sums: tuple[Tensor, Lazy], divisors: Lazy, dtype: torch.dtype) -> Tensor:
    tensor, array = sums
    op, divisors = IXV_DIVIDE if dtype.is_floating_point else IXV_FLOOR_DIVIDE, divisors.cast(tensor.dtype)
    if tensor.dtype is dtype:
        edges.update(array, op, divisors)
        return tensor
    tensor, out = edges.empty(edges.shape(DESTINATIONS), dtype)
    edges.fill(out, ASSIGN, array.apply(op, divisors))
    return tensor


def _over_counts(edges: Edges, rows: Lazy, counts: Lazy, dtype: torch.dtype) -> Lazy:
    """Each edge's row, divided by the count of its destination. That takes one division for the row."""
    return rows * (number(1) / edges.read(DESTINATIONS, counts, 0).cast(dtype))


def _mean(edges: Edges, x: Tensor, weight: Tensor | None, dtype: torch.dtype) -> Tensor:
    wide = widened(dtype) if dtype.is_floating_point else torch.uint64 if dtype is torch.uint64 else torch.int64
    messages = _messages(edges, SOURCES, x, weight, wide)
    # Dividing each term saves a pass, but in float32 the mean of ten ones would not be one. A half hides that.
    if wide is not dtype and dtype.is_floating_point and edges.needs_no_accumulators:
        return edges.reduce(DESTINATIONS, IXV_ADD, _over_counts(edges, messages, edges.counts(), wide), dtype)[0]
    return _quotients(edges, edges.reduce(DESTINATIONS, IXV_ADD, messages, wide), edges.counts(), dtype)


def propagate(
    x: Tensor,
    weight: Tensor | None,
    src: Tensor | None,
    dst: Tensor | None,
    sources: int,
    extent: int,
    dim: int,
    mode: str,
    reduce: str,
    dtype: torch.dtype,
) -> Tensor:
    """out[dst] = the reduction of weight * x[src]"""
    edges = Edges(x, src, dst, sources, extent, dim, mode)
    if reduce == "mean":
        return _mean(edges, x, weight, dtype)
    messages = _messages(edges, SOURCES, x, weight, dtype if weight is None else widened(dtype))
    return edges.reduce(DESTINATIONS, EXTREMES.get(reduce, IXV_ADD), messages, dtype)[0]


def _ties(edges: Edges, x: Tensor, weight: Tensor | None, extremes: Tensor, reduce: str) -> tuple[Lazy, Lazy]:
    """Which messages are their destination's extreme, as a NaN always is, and how many share each, or 1 if none."""
    dtype = extremes.dtype if weight is None else widened(extremes.dtype)
    messages = _messages(edges, SOURCES, x, weight, dtype)
    if dtype is extremes.dtype:
        exact = borrow(extremes)
    else:  # rounding has made ties of messages that differ
        exact = edges.reduce(DESTINATIONS, EXTREMES[reduce], messages, dtype)[1]
    wins = messages.apply(IXV_EQUAL, edges.read(DESTINATIONS, exact)).apply(IXV_LOGICAL_OR, messages.apply(IXV_IS_NAN))
    ties = edges.reduce(DESTINATIONS, IXV_ADD, wins.cast(edges.count_dtype), edges.count_dtype)[1]
    return wins, ties.apply(IXV_MAXIMUM, number(1))


def _sum_rows(edges: Edges, products: Lazy, kept: Sequence[int], dtype: torch.dtype) -> Tensor:
    shape = edges.shape(EDGES)
    axes = [axis for axis in range(len(shape)) if axis >= len(kept) or not kept[axis]]
    sizes = tuple(size if is_kept else 1 for size, is_kept in zip(shape, kept, strict=False))
    tensor, out = edges.empty(sizes, dtype)
    edges.fill(out, ASSIGN, edges.sum(products, shape, axes).reshape(sizes) if axes else products)
    return tensor


def contract(
    a: Tensor | None,
    u: Tensor | None,
    b: Tensor | None,
    x: Tensor | None,
    weight: Tensor | None,
    extremes: Tensor | None,
    src: Tensor | None,
    dst: Tensor | None,
    sources: int,
    extent: int,
    dim: int,
    mode: str,
    reduce: str,
    place: int,
    kept: Sequence[int],
    dtype: torch.dtype,
) -> Tensor:
    """Any derivative of `propagate`: the sum of share * a[src] * u * b[dst] into a place, whose own factor is None.

    A message's share of its destination is 1 in a sum, and 1 / count in a mean. In an extreme it is 1 / ties or 0,
    which is found from `x`, `weight` and `extremes`. A result on the edges has as many axes as `kept`, and is summed
    along the later ones, and along those where that is 0.
    """
    like: Tensor = b if a is None else a
    edges = Edges(like, src, dst, sources, extent, dim, mode)
    # The library sums halves in float32, so they need be widened only to be multiplied.
    if reduce == "sum" and u is None and (a is None or b is None) and like.dtype is dtype:
        wide = dtype
    else:
        wide = _promoted(dtype, *[each.dtype for each in (a, u, b) if each is not None])
    wins = divisors = None
    if reduce == "mean":
        divisors = edges.counts()
    elif reduce != "sum":
        wins, divisors = _ties(edges, x, weight, extremes, reduce)

    if b is None:
        products = _messages(edges, SOURCES, a, u, wide)
    else:
        if wins and divisors:  # so that each edge reads one row, not two
            shares = edges.empty(edges.shape(DESTINATIONS), wide)[1]
            edges.fill(shares, ASSIGN, borrow_as(b, wide) / divisors.cast(wide))
            products = edges.read(DESTINATIONS, shares)
        else:
            products = _messages(edges, DESTINATIONS, b, None, wide)
            if divisors:
                products = _over_counts(edges, products, divisors, wide)
        if u is not None:
            products *= borrow_as(u, wide, edges.ndim)
        if a is not None:
            products *= _messages(edges, SOURCES, a, None, wide)
    if wins:  # not a product, which an infinite factor would spoil
        products = products.zero_unless(wins)

    if place == EDGES:
        return _sum_rows(edges, products, kept, dtype)
    if place == DESTINATIONS and divisors:
        return _quotients(edges, edges.reduce(place, IXV_ADD, products, wide), divisors, dtype)
    return edges.reduce(place, IXV_ADD, products, dtype)[0]


def shares_of(edges: Edges, values: Lazy, wide: torch.dtype) -> Lazy:
    """The softmax over each destination's edges, of values of that type."""
    # The two bounds change only a group of -inf, from NaN to zeros.
    finite = values.apply(IXV_MAXIMUM, number(torch.finfo(wide).min))
    greatest = edges.reduce(DESTINATIONS, IXV_MAXIMUM, finite, wide)[1]
    powers = (values - edges.read(DESTINATIONS, greatest)).apply(IXV_EXP)
    totals = edges.reduce(DESTINATIONS, IXV_ADD, powers, wide)[1]
    return powers / edges.read(DESTINATIONS, totals).apply(IXV_MAXIMUM, number(1))


def change_of_shares(edges: Edges, shares: Lazy, change: Lazy, wide: torch.dtype) -> Lazy:
    """`change` times the Jacobian of the softmax that gave `shares`. That is symmetric, so this serves both modes."""
    means = edges.reduce(DESTINATIONS, IXV_ADD, shares * change, wide)[1]
    return shares * (change - edges.read(DESTINATIONS, means))


def softmax(
    scores: Tensor, src: Tensor | None, dst: Tensor, sources: int, extent: int, dim: int, mode: str, dtype: torch.dtype
) -> Tensor:
    """Over each destination's edges. `src` serves only to leave out those that it skips."""
    edges, wide = Edges(scores, src, dst, sources, extent, dim, mode), widened(dtype)
    shares = shares_of(edges, edges.with_good_sources(borrow_as(scores, wide)), wide)
    return edges.reduce(EDGES, IXV_ADD, shares, dtype)[0]


def softmax_derivative(
    shares: Tensor,
    change: Tensor,
    src: Tensor | None,
    dst: Tensor,
    sources: int,
    extent: int,
    dim: int,
    mode: str,
    dtype: torch.dtype,
) -> Tensor:
    edges, wide = Edges(shares, src, dst, sources, extent, dim, mode), _promoted(dtype, shares.dtype, change.dtype)
    y, g = edges.with_good_sources(borrow_as(shares, wide)), borrow_as(change, wide)
    return edges.reduce(EDGES, IXV_ADD, change_of_shares(edges, y, g, wide), dtype)[0]
