"""The kernels as PyTorch's operations, with their derivatives.

Each derivative is made of these operations, so it has derivatives too. It skips the bad indices, since the operation
itself has reported them.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from . import _batching, _kernels
from ._dispatch import Rules, define
from ._edges import DESTINATIONS, EDGES, SOURCES, quiet
from ._kernels import EXTREMES, widened

_Tensors = Sequence[Tensor | None]
_Gradients = tuple[Tensor | None, ...]
_PLACES = SOURCES, EDGES, DESTINATIONS
_GRAPH = "Tensor? src, Tensor? dst, SymInt sources, SymInt extent, int dim, str mode"


class _OnEdges(Rules):
    """Its arguments are its data, those of _GRAPH, its own options, and the result's type."""

    places: tuple[int, ...]  # of the data

    @staticmethod
    def place(*arguments: Any) -> int:
        """Of the result."""
        return EDGES

    @classmethod
    def fake(cls, *arguments: Any) -> Tensor:
        return arguments[0].new_empty(arguments[0].shape, dtype=arguments[-1])

    @classmethod
    def vmap(cls, operation: Any, size: int, axes: Sequence[int | None], *arguments: Any) -> tuple[Tensor, int]:
        return _batching.call(operation, cls.places, cls.place(*arguments), size, axes, arguments)


def _kept(factor: Tensor, dim: int) -> list[int]:
    """For each axis of a factor on the edges, 0 if it is broadcast along that, and else 1."""
    return [0 if axis != dim and size == 1 else 1 for axis, size in enumerate(factor.shape)]


def _save_factors(ctx: Any, a: Any, u: Any, b: Any, *rest: Tensor | None) -> None:
    """Of a contraction, in which any may be None. A factor is needed only for the gradients of the others."""
    of_a, of_u, of_b = ctx.needs_input_grad[:3]
    ctx.wanted = of_a and a.dtype, of_u and (_kept(u, ctx.options[2]), u.dtype), of_b and b.dtype
    ctx.save_for_backward(a if of_u or of_b else None, u if of_a or of_b else None, b if of_a or of_u else None, *rest)


def _gradients(ctx: Any, a: Tensor | None, u: Tensor | None, b: Tensor | None, *rest: object) -> _Gradients:
    """Of a contraction, whose own gradient is among the factors. `rest` has its arguments up to `reduce`."""
    of_a, of_u, of_b = ctx.wanted
    return (
        contract(None, u, b, *rest, SOURCES, [], of_a) if of_a else None,
        contract(a, None, b, *rest, EDGES, *of_u) if of_u else None,
        contract(a, u, None, *rest, DESTINATIONS, [], of_b) if of_b else None,
    )


def _tangent(tangents: _Tensors, factors: _Tensors, rest: Sequence[object], dtype: torch.dtype) -> Tensor:
    """Of a contraction, by the product rule. `rest` has its arguments up to `kept`."""
    terms = [(*factors[:k], tangent, *factors[k + 1 :]) for k, tangent in enumerate(tangents) if tangent is not None]
    if len(terms) == 1:
        return contract(*terms[0], *rest, dtype)
    first, second = (contract(*term, *rest, widened(dtype)) for term in terms)
    return (first + second).to(dtype)


def _constant(*tensors: Tensor | None) -> _Tensors:
    return [None if tensor is None else tensor.detach() for tensor in tensors]


class _Propagate(_OnEdges):
    schema = f"Tensor x, Tensor? weight, {_GRAPH}, str reduce, ScalarType dtype"
    kernel = _kernels.propagate
    places = SOURCES, EDGES

    @staticmethod
    def place(*arguments: Any) -> int:
        return DESTINATIONS

    @classmethod
    def fake(cls, *arguments: Any) -> Tensor:
        x, *_, extent, dim, _, _, dtype = arguments
        shape = [*x.shape]
        shape[dim] = extent
        return x.new_empty(shape, dtype=dtype)

    @staticmethod
    def save(ctx: Any, out: Tensor, x: Tensor, weight: Tensor | None, src: Tensor | None, dst: Tensor | None) -> None:
        if ctx.options[4] in EXTREMES:
            _save_factors(ctx, x, weight, None, src, dst, x, weight, out)
        else:
            _save_factors(ctx, x, weight, None, src, dst)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> _Gradients:
        x, weight, _, src, dst, *contest = ctx.saved_tensors
        sources, extent, dim, mode, reduce, _ = ctx.options
        rows, factor, extremes = _constant(*contest) if contest else (None, None, None)
        return _gradients(
            ctx, x, weight, grad, rows, factor, extremes, src, dst, sources, extent, dim, quiet(mode), reduce
        )

    @staticmethod
    def jvp(tangents: _Tensors, x: Tensor, weight: Tensor | None, *arguments: Any) -> Tensor:
        *graph, mode, reduce, dtype = arguments
        rest, contest = (*graph, quiet(mode), reduce), _constant(None, None, None)
        if reduce in EXTREMES:
            contest = [*_constant(x, weight), propagate(*_constant(x, weight), *rest, dtype)]
        return _tangent(tangents[:2], (x, weight, None), (*contest, *rest, DESTINATIONS, []), dtype)


class _Contract(_OnEdges):
    schema = (
        f"Tensor? a, Tensor? u, Tensor? b, Tensor? x, Tensor? weight, Tensor? extremes, {_GRAPH}, "
        "str reduce, int place, int[] kept, ScalarType dtype"
    )
    kernel = _kernels.contract
    places = _PLACES * 2

    @staticmethod
    def place(*arguments: Any) -> int:
        return int(arguments[-3])

    @classmethod
    def fake(cls, *arguments: Any) -> Tensor:
        a, _, b, *_, src, _, sources, extent, dim, _, _, place, kept, dtype = arguments
        like = b if a is None else a
        shape = [*like.shape]
        if place == EDGES:
            shape = [size if is_kept else 1 for size, is_kept in zip(shape, kept, strict=False)]
        shape[dim] = (sources, sources if src is None else src.shape[0], extent)[place]
        return like.new_empty(shape, dtype=dtype)

    @staticmethod
    def save(ctx: Any, out: Tensor, *tensors: Tensor | None) -> None:
        _save_factors(ctx, *tensors)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> _Gradients:
        saved, (*options, place, _, _) = [*ctx.saved_tensors], ctx.options
        saved[place] = grad
        return _gradients(ctx, *saved, *options)

    @staticmethod
    def jvp(tangents: _Tensors, *arguments: Any) -> Tensor:
        return _tangent(tangents[:3], arguments[:3], arguments[3:-1], arguments[-1])


class _Softmax(_OnEdges):
    schema = f"Tensor scores, {_GRAPH}, ScalarType dtype"
    kernel = _kernels.softmax
    places = (EDGES,)

    @staticmethod
    def save(ctx: Any, out: Tensor, scores: Tensor, src: Tensor | None, dst: Tensor) -> None:
        ctx.dtype = scores.dtype
        ctx.save_for_backward(out, src, dst)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> _Gradients:
        (shares, src, dst), (*sizes, mode, _) = ctx.saved_tensors, ctx.options
        return (softmax_derivative(shares, grad, src, dst, *sizes, quiet(mode), ctx.dtype),)

    @staticmethod
    def jvp(tangents: _Tensors, scores: Tensor, *arguments: Any) -> Tensor:
        *graph, mode, dtype = arguments
        shares = softmax(scores, *graph, quiet(mode), widened(dtype))
        return softmax_derivative(shares, tangents[0], *graph, quiet(mode), dtype)


def _group_sums(values: Tensor, graph: Sequence[Any]) -> Tensor:
    """For each edge, the sum over the edges that have its destination."""
    _, dst, _, extent, dim, mode = graph
    count = dst.shape[0]
    sums = propagate(values, None, None, dst, count, extent, dim, mode, "sum", values.dtype)
    return propagate(sums, None, dst, None, extent, count, dim, mode, "sum", values.dtype)


def _where_kept(graph: Sequence[Any], dtype: torch.dtype, *tensors: Tensor) -> list[Tensor]:
    """Widened, and zero on the edges that are skipped, whatever they held there."""
    src, dst, sources, extent, dim, mode = graph
    kept = true = torch.ones((), dtype=torch.bool, device=dst.device)
    for index, size in (src, sources), (dst, extent):
        if index is not None:
            ones = true.expand(size, *[1] * (tensors[0].dim() - 1 - dim))
            kept = kept & propagate(ones, None, index, None, size, index.shape[0], 0, mode, "sum", torch.bool)
    return [torch.where(kept, tensor.to(widened(dtype)), 0) for tensor in tensors]


class _SoftmaxDerivative(_OnEdges):
    """y * (g - sums(y * g)), for the shares y and the change g."""

    schema = f"Tensor shares, Tensor change, {_GRAPH}, ScalarType dtype"
    kernel = _kernels.softmax_derivative
    places = EDGES, EDGES

    @staticmethod
    def save(ctx: Any, out: Tensor, *tensors: Tensor | None) -> None:
        ctx.save_for_backward(*tensors)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> _Gradients:
        (shares, change, src, dst), (*options, dtype) = ctx.saved_tensors, ctx.options
        graph, of_shares, of_change = (src, dst, *options), None, None
        if ctx.needs_input_grad[0]:
            y, g, h = _where_kept(graph, dtype, shares, change, grad)
            of_shares = (h * (g - _group_sums(y * g, graph)) - g * _group_sums(y * h, graph)).to(shares.dtype)
        if ctx.needs_input_grad[1]:
            of_change = softmax_derivative(shares, grad, *graph, change.dtype)
        return of_shares, of_change

    @staticmethod
    def jvp(tangents: _Tensors, shares: Tensor, change: Tensor, *arguments: Any) -> Tensor:
        (of_shares, of_change), (*graph, dtype) = tangents[:2], arguments
        if of_shares is None:
            return softmax_derivative(shares, of_change, *graph, dtype)
        y, g, h = _where_kept(graph, dtype, shares, change, of_shares)
        tangent = h * (g - _group_sums(y * g, graph)) - y * _group_sums(h * g, graph)
        if of_change is not None:
            tangent = tangent + softmax_derivative(shares, of_change, *graph, widened(dtype))
        return tangent.to(dtype)


propagate = define(_Propagate)
contract = define(_Contract)
softmax = define(_Softmax)
softmax_derivative = define(_SoftmaxDerivative)
