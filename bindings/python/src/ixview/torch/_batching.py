"""The operations under vmap, each as one call for the whole batch.

If the batch shares its indices, it becomes axis 1 of the data, so that it only makes the rows longer. If not, its
members are laid end to end, as one graph of several separate parts.
"""

from collections.abc import Callable

import torch
from torch import Tensor

_Operation = Callable[..., Tensor]
_Axis = int | None  # of the batch, in a tensor that has it
_Axes = tuple[_Axis, ...]


def _batch_at(place: int, tensor: Tensor, axis: _Axis, size: int) -> Tensor:
    if axis is None:
        tensor, axis = tensor.expand(size, *tensor.shape), 0
    return tensor.movedim(axis, place)


def _joined(tensor: Tensor, axis: _Axis, size: int) -> Tensor:
    return _batch_at(0, tensor, axis, size).flatten(0, 1)


def _rows_each(tensor: Tensor, axis: _Axis) -> int:
    rows: int = tensor.shape[1 if axis == 0 else 0]
    return rows


def _joined_index(index: Tensor, axis: _Axis, size: int, extent: int, step: int, skip: bool) -> Tensor:
    """Each member's index, moved on by `step` rows from the last one's.

    It is tested here, since a bad index would then land in another member's rows. It becomes -1, to be skipped.
    """
    numbers = torch.arange(1, extent + 1, device=index.device)
    found = torch.ops.ixview.gather(numbers, _joined(index, axis, size), skip).view(size, _rows_each(index, axis))
    starts = torch.arange(size, device=index.device)[:, None] * step
    return torch.where(found > 0, found - 1 + starts, -1).flatten()


def _source(x: Tensor, index: Tensor, axes: _Axes, size: int, skip: bool) -> tuple[Tensor, Tensor]:
    """The operands of x[index]. An `x` that the batch shares is not copied."""
    extent = _rows_each(x, axes[0])
    if axes[0] is None:
        return x, _joined_index(index, axes[1], size, extent, 0, skip)
    return _joined(x, axes[0], size), _joined_index(index, axes[1], size, extent, extent, skip)


def gather(operation: _Operation, size: int, axes: _Axes, x: Tensor, index: Tensor, skip: bool) -> tuple[Tensor, int]:
    if axes[1] is None:
        return operation(_batch_at(1, x, axes[0], size), index, skip), 1
    return operation(*_source(x, index, axes, size, skip), True).unflatten(0, (size, _rows_each(index, axes[1]))), 0


def scatter(
    operation: _Operation, size: int, axes: _Axes, values: Tensor, index: Tensor, extent: int, skip: bool
) -> tuple[Tensor, int]:
    if axes[1] is None:
        return operation(_batch_at(1, values, axes[0], size), index, extent, skip), 1
    index = _joined_index(index, axes[1], size, extent, extent, skip)
    return operation(_joined(values, axes[0], size), index, size * extent, True).unflatten(0, (size, extent)), 0


def propagate(
    operation: _Operation,
    size: int,
    axes: _Axes,
    x: Tensor,
    src: Tensor,
    dst: Tensor,
    weight: Tensor | None,
    extent: int,
    skip: bool,
) -> tuple[Tensor, int]:
    if axes[1] is None and axes[2] is None:
        weight = None if weight is None else _batch_at(1, weight, axes[3], size)
        return operation(_batch_at(1, x, axes[0], size), src, dst, weight, extent, skip), 1
    x, src = _source(x, src, axes[:2], size, skip)
    dst = _joined_index(dst, axes[2], size, extent, extent, skip)
    weight = None if weight is None else _joined(weight, axes[3], size)
    return operation(x, src, dst, weight, size * extent, True).unflatten(0, (size, extent)), 0


def row_products(
    operation: _Operation, size: int, axes: _Axes, a: Tensor, i: Tensor, b: Tensor, j: Tensor, ndim: int
) -> tuple[Tensor, int]:
    if axes[1] is None and axes[3] is None:
        return operation(_batch_at(1, a, axes[0], size), i, _batch_at(1, b, axes[2], size), j, ndim + 1), 1
    products = operation(*_source(a, i, axes[:2], size, True), *_source(b, j, axes[2:], size, True), ndim)
    return products.unflatten(0, (size, _rows_each(i, axes[1]))), 0
