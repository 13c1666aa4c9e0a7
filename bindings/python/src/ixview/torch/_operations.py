"""The kernels as PyTorch's operations, with their shapes and derivatives.

Each derivative is made of these operations, so it has derivatives too. It skips the bad indices, since the operation
itself has reported them.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import _batching, _kernels
from ._dispatch import Rules, define
from ._kernels import sum_dtype

_Tensors = tuple[Tensor | None, ...]


def _product_rule(product: Callable[[Any, Any], Tensor], a: Any, b: Any, of_a: Any, of_b: Any) -> Tensor:
    """The tangent of what is linear in each of two tensors. At least one of them has a tangent."""
    if of_a is None:
        return product(a, of_b)
    return product(of_a, b) if of_b is None else product(of_a, b) + product(a, of_b)


class _Gather(Rules):
    schema = "Tensor x, Tensor index, bool skip"
    kernel = _kernels.gather
    vmap = _batching.gather

    @staticmethod
    def shape(x: Tensor, index: Tensor, skip: bool) -> tuple[int, ...]:
        return *index.shape, *x.shape[1:]

    @staticmethod
    def save(ctx: Any, out: Tensor, x: Tensor, index: Tensor, skip: bool) -> None:
        ctx.extent = x.shape[0]
        ctx.save_for_backward(index)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> _Tensors:
        return scatter_sum(grad, *ctx.saved_tensors, ctx.extent, True), None

    @staticmethod
    def jvp(tangents: _Tensors, x: Tensor, index: Tensor, skip: bool) -> Tensor:
        return gather(tangents[0], index, True)


class _Scatter(Rules):
    schema = "Tensor values, Tensor index, SymInt extent, bool skip"
    vmap = _batching.scatter

    @staticmethod
    def shape(values: Tensor, index: Tensor, extent: int, skip: bool) -> tuple[int, ...]:
        return extent, *values.shape[1:]


class _ScatterSum(_Scatter):
    kernel = _kernels.scatter_sum

    @staticmethod
    def save(ctx: Any, out: Tensor, values: Tensor, index: Tensor, extent: int, skip: bool) -> None:
        ctx.save_for_backward(index)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> _Tensors:
        return gather(grad, *ctx.saved_tensors, True), None

    @staticmethod
    def jvp(tangents: _Tensors, values: Tensor, index: Tensor, extent: int, skip: bool) -> Tensor:
        return scatter_sum(tangents[0], index, extent, True)


def _ties(values: Tensor, index: Tensor, out: Tensor) -> tuple[Tensor, Tensor]:
    """Which values are their row's maximum, as a NaN always is, and among how many each maximum is shared.

    They are counted in integers: a count stalls at 2^24 in float32, and float16 cannot hold 65,536.
    """
    is_greatest = (values == gather(out.detach(), index, True)) | values.isnan()
    counts = torch.int32 if isinstance(rows := values.shape[0], int) and rows < 2**31 else torch.int64
    return is_greatest, scatter_sum(is_greatest.to(counts), index, out.shape[0], True).clamp(min=1)


class _ScatterMax(_Scatter):
    kernel = _kernels.scatter_max

    @staticmethod
    def save(ctx: Any, out: Tensor, values: Tensor, index: Tensor, extent: int, skip: bool) -> None:
        ctx.save_for_backward(values, index, out)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> _Tensors:
        values, index, out = ctx.saved_tensors
        is_greatest, ties = _ties(values, index, out)
        # Gathered before it is rounded, since the derivative of that gather is a sum over the ties.
        shares = gather(grad.to(sum_dtype(grad.dtype)) / ties, index, True)
        return torch.where(is_greatest, shares.to(grad.dtype), 0), None

    @staticmethod
    def jvp(tangents: _Tensors, values: Tensor, index: Tensor, extent: int, skip: bool) -> Tensor:
        is_greatest, ties = _ties(values, index, scatter_max(values.detach(), index, extent, True))
        shares = torch.where(is_greatest, tangents[0], 0).to(sum_dtype(values.dtype))
        return (scatter_sum(shares, index, extent, True) / ties).to(values.dtype)


class _Propagate(Rules):
    schema = "Tensor x, Tensor src, Tensor dst, Tensor? weight, SymInt extent, bool skip"
    kernel = _kernels.propagate
    vmap = _batching.propagate

    @staticmethod
    def shape(x: Tensor, src: Tensor, dst: Tensor, weight: Tensor | None, extent: int, skip: bool) -> tuple[int, ...]:
        return extent, *x.shape[1:]

    @staticmethod
    def save(ctx: Any, out: Tensor, x: Tensor, src: Tensor, dst: Tensor, weight: Tensor | None, *_: object) -> None:
        ctx.extent = x.shape[0]
        ctx.save_for_backward(x if ctx.needs_input_grad[3] else None, src, dst, weight)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> _Tensors:
        x, src, dst, weight = ctx.saved_tensors
        of_x = propagate(grad, dst, src, weight, ctx.extent, True) if ctx.needs_input_grad[0] else None
        of_weight = None if x is None else row_products(grad, dst, x, src, weight.dim())
        return of_x, None, None, of_weight

    @staticmethod
    def jvp(
        tangents: _Tensors, x: Tensor, src: Tensor, dst: Tensor, weight: Tensor | None, extent: int, skip: bool
    ) -> Tensor:
        return _product_rule(lambda x, w: propagate(x, src, dst, w, extent, True), x, weight, tangents[0], tangents[3])


class _RowProducts(Rules):
    schema = "Tensor a, Tensor i, Tensor b, Tensor j, SymInt ndim"
    kernel = _kernels.row_products
    vmap = _batching.row_products

    @staticmethod
    def shape(a: Tensor, i: Tensor, b: Tensor, j: Tensor, ndim: int) -> tuple[int, ...]:
        return *i.shape, *a.shape[1:ndim]

    @staticmethod
    def save(ctx: Any, out: Tensor, a: Tensor, i: Tensor, b: Tensor, j: Tensor, ndim: int) -> None:
        ctx.save_for_backward(a, i, b, j)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> _Tensors:
        a, i, b, j = ctx.saved_tensors
        of_a = propagate(b, j, i, grad, a.shape[0], True) if ctx.needs_input_grad[0] else None
        of_b = propagate(a, i, j, grad, b.shape[0], True) if ctx.needs_input_grad[2] else None
        return of_a, None, of_b, None

    @staticmethod
    def jvp(tangents: _Tensors, a: Tensor, i: Tensor, b: Tensor, j: Tensor, ndim: int) -> Tensor:
        return _product_rule(lambda a, b: row_products(a, i, b, j, ndim), a, b, tangents[0], tangents[2])


gather = define(_Gather)
scatter_sum = define(_ScatterSum)
scatter_max = define(_ScatterMax)
propagate = define(_Propagate)
row_products = define(_RowProducts)
