"""The operations that only torch_scatter's interface needs: products, and the positions of extremes."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..._native import borrow
from ..._raw import IXV_EQUAL, IXV_IS_NAN, IXV_LOGICAL_OR, IXV_MAXIMUM, IXV_MULTIPLY
from .. import _functions
from .._batching import _batch_first
from .._dispatch import Rules, define
from .._edges import DESTINATIONS, EDGES, Edges
from .._kernels import widened
from .._lazy import borrow_as
from .._operations import _GRAPH, _OnEdges

_Tensors = Sequence[Tensor | None]


def product(values: Tensor, *arguments: Any) -> Tensor:
    *graph, dtype = arguments
    return Edges(values, *graph).reduce(DESTINATIONS, IXV_MULTIPLY, borrow_as(values, dtype), dtype)[0]


def winners(values: Tensor, numbers: Tensor, extremes: Tensor, *arguments: Any) -> Tensor:
    *graph, dtype = arguments
    edges, entries = Edges(values, *graph), borrow(values)
    wins = entries.apply(IXV_EQUAL, edges.read(DESTINATIONS, borrow(extremes)))
    wins = wins.apply(IXV_LOGICAL_OR, entries.apply(IXV_IS_NAN))
    candidates = borrow(numbers).zero_unless(wins)
    return edges.reduce(DESTINATIONS, IXV_MAXIMUM, candidates, dtype)[0]


def chosen(values: Tensor, extremes: Tensor, positions: Tensor, dim: int) -> Tensor:
    return extremes.clone(memory_format=torch.contiguous_format)


class _IntoGroups(_OnEdges):
    @staticmethod
    def place(*arguments: Any) -> int:
        return DESTINATIONS

    @classmethod
    def fake(cls, *arguments: Any) -> Tensor:
        values, *_, extent, dim, _, dtype = arguments
        shape = [*values.shape]
        shape[dim] = extent
        return values.new_empty(shape, dtype=dtype)


def _cofactors(values: Tensor, index: Tensor, extent: int, dim: int) -> Tensor:
    """For each value, the product of the others in its group. Its own derivative is right too, even at zeros."""

    def spread(results: Tensor) -> Tensor:
        return _functions.gather(results, index, dim=dim, mode="skip")

    def sum_of_others(terms: Tensor) -> Tensor:
        return spread(_functions.scatter(terms, index, extent, dim=dim, mode="skip")) - terms

    values = values.to(widened(values.dtype))
    is_zero = values == 0
    factors, zeros = torch.where(is_zero, 1, values), sum_of_others(is_zero.long())
    # A lone zero among the others is their sum, through which its derivative passes.
    of_zeros = torch.where(zeros == 1, sum_of_others(torch.where(is_zero, values, 0)), zeros == 0)
    return spread(multiply(factors, index, extent, dim, "skip")) / factors * of_zeros


class _Product(_IntoGroups):
    schema = f"Tensor values, {_GRAPH}, ScalarType dtype"
    kernel = product
    places = (EDGES,)

    @staticmethod
    def save(ctx: Any, out: Tensor, values: Tensor, src: None, dst: Tensor) -> None:
        ctx.save_for_backward(values, dst)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor]:
        (values, index), (_, extent, dim, _, _) = ctx.saved_tensors, ctx.options
        grads = _functions.gather(grad, index, dim=dim, mode="skip")
        return ((grads * _cofactors(values, index, extent, dim).conj()).to(values.dtype),)

    @staticmethod
    def jvp(tangents: _Tensors, values: Tensor, src: None, index: Tensor, *options: Any) -> Tensor:
        _, extent, dim, _, _ = options
        terms = tangents[0] * _cofactors(values, index, extent, dim)
        return _functions.scatter(terms, index, extent, dim=dim, mode="skip")


class _Winners(_IntoGroups):
    """Its result is integers, so it has no derivatives."""

    schema = f"Tensor values, Tensor numbers, Tensor extremes, {_GRAPH}, ScalarType dtype"
    kernel = winners
    places = EDGES, EDGES, DESTINATIONS

    @staticmethod
    def save(*arguments: object) -> None:
        pass


class _Chosen(Rules):
    """Extremes that are already known, as a function of the values at their positions along `dim`.

    Unlike torch.gather, it neither reads the values nor keeps them. The position after the last stands for a constant.
    """

    schema = "Tensor values, Tensor extremes, Tensor positions, int dim"
    kernel = fake = chosen

    @staticmethod
    def save(ctx: Any, out: Tensor, values: Tensor, extremes: Tensor, positions: Tensor) -> None:
        ctx.count = values.shape[ctx.options[0]]
        ctx.save_for_backward(positions)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor]:
        (positions,), (dim,), shape = ctx.saved_tensors, ctx.options, [*grad.shape]
        shape[dim] = ctx.count + 1
        return (grad.new_zeros(()).expand(shape).scatter(dim, positions, grad).narrow(dim, 0, ctx.count),)

    @staticmethod
    def jvp(tangents: _Tensors, values: Tensor, extremes: Tensor, positions: Tensor, dim: int) -> Tensor:
        zeros = values.new_zeros((*values.shape[:dim], 1, *values.shape[dim + 1 :]))
        return torch.cat([tangents[0], zeros], dim).gather(dim, positions)

    @staticmethod
    def vmap(operation: Any, size: int, axes: Sequence[int | None], *arguments: Any) -> tuple[Tensor, int]:
        *tensors, dim = arguments
        return operation(*(_batch_first(*pair, size) for pair in zip(tensors, axes, strict=True)), dim + 1), 0


_product, _winners, as_chosen = define(_Product), define(_Winners), define(_Chosen)


def _graph(index: Tensor, extent: int, dim: int, mode: str) -> tuple[object, ...]:
    return None, index, index.shape[0], extent, dim, mode


def multiply(values: Tensor, index: Tensor, extent: int, dim: int, mode: str) -> Tensor:
    """The product of each group, or 1 if it is empty. Halves are multiplied in float32."""
    return _product(values, *_graph(index, extent, dim, mode), widened(values.dtype)).to(values.dtype)


def greatest_of_winners(
    values: Tensor, numbers: Tensor, extremes: Tensor, index: Tensor, extent: int, dim: int, mode: str
) -> Tensor:
    """For each group, the greatest of the numbers whose values are its extreme, as a NaN always is, or 0 if none is."""
    return _winners(values.detach(), numbers, extremes.detach(), *_graph(index, extent, dim, mode), numbers.dtype)
