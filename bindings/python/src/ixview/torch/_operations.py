"""The kernels as operations of torch.library, with their shapes and gradients.

Each gradient is made of these operations, so it has a gradient too. It skips the bad indices that the forward pass
has reported: a second fault could land on a queue of autograd's own thread, which nobody waits for.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import _kernels

_Gradients = tuple[Tensor | None, ...]


def _define(
    kernel: Callable[..., Tensor],
    save: Callable[..., None],
    backward: Callable[[Any, Tensor], _Gradients],
    shape: Callable[..., tuple[int, ...]],
) -> Any:
    """`shape` takes the kernel's arguments. The result has the type and device of the first."""
    name = f"ixview::{kernel.__name__}"
    operation = torch.library.custom_op(name, kernel, mutates_args=(), device_types=("cpu", "cuda"))
    operation.register_fake(lambda *arguments: arguments[0].new_empty(shape(*arguments)))
    operation.register_autograd(backward, setup_context=save)
    return operation


def _save_index(ctx: Any, inputs: Any, output: Tensor) -> None:
    ctx.extent = inputs[0].shape[0]
    ctx.save_for_backward(inputs[1])


def _gather_backward(ctx: Any, grad: Tensor) -> _Gradients:
    return scatter_sum(grad, *ctx.saved_tensors, ctx.extent, True), None, None


def _scatter_sum_backward(ctx: Any, grad: Tensor) -> _Gradients:
    return gather(grad, *ctx.saved_tensors, True), None, None, None


def _scatter_max_save(ctx: Any, inputs: Any, output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:2], output)


def _scatter_max_backward(ctx: Any, grad: Tensor) -> _Gradients:
    values, index, out = ctx.saved_tensors
    is_greatest = values == gather(out.detach(), index, True)
    ties = scatter_sum(is_greatest.to(grad.dtype), index, out.shape[0], True)
    return torch.where(is_greatest, gather(grad / ties.clamp(min=1), index, True), 0), None, None, None


def _propagate_save(ctx: Any, inputs: Any, output: Tensor) -> None:
    x, src, dst, weight = inputs[:4]
    ctx.extent = x.shape[0]
    ctx.save_for_backward(x if weight is not None and weight.requires_grad else None, src, dst, weight)


def _propagate_backward(ctx: Any, grad: Tensor) -> _Gradients:
    x, src, dst, weight = ctx.saved_tensors
    of_x = propagate(grad, dst, src, weight, ctx.extent, True) if ctx.needs_input_grad[0] else None
    of_weight = None if x is None else row_products(grad, dst, x, src, weight.dim())
    return of_x, None, None, of_weight, None, None


def _row_products_save(ctx: Any, inputs: Any, output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:4])


def _row_products_backward(ctx: Any, grad: Tensor) -> _Gradients:
    a, i, b, j = ctx.saved_tensors
    of_a = propagate(b, j, i, grad, a.shape[0], True) if ctx.needs_input_grad[0] else None
    of_b = propagate(a, i, j, grad, b.shape[0], True) if ctx.needs_input_grad[2] else None
    return of_a, None, of_b, None, None


def _scattered_shape(values: Tensor, index: Tensor, extent: int, skip: bool) -> tuple[int, ...]:
    return extent, *values.shape[1:]


gather = _define(_kernels.gather, _save_index, _gather_backward, lambda x, index, skip: (*index.shape, *x.shape[1:]))
scatter_sum = _define(_kernels.scatter_sum, _save_index, _scatter_sum_backward, _scattered_shape)
scatter_max = _define(_kernels.scatter_max, _scatter_max_save, _scatter_max_backward, _scattered_shape)
propagate = _define(
    _kernels.propagate,
    _propagate_save,
    _propagate_backward,
    lambda x, src, dst, weight, extent, skip: (extent, *x.shape[1:]),
)
row_products = _define(
    _kernels.row_products,
    _row_products_save,
    _row_products_backward,
    lambda a, i, b, j, ndim: (*i.shape, *a.shape[1:ndim]),
)
