"""An operation under vmap, as one call for the whole batch.

If the batch shares its indices, it becomes the first axis of the data. If not, its members are laid end to end, as
one graph of several separate parts.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ._edges import SOURCES

_Axis = int | None  # of the batch, in a tensor that has it


def _batch_first(tensor: Tensor | None, axis: _Axis, size: int) -> Tensor | None:
    if tensor is None:
        return None
    return tensor.expand(size, *tensor.shape) if axis is None else tensor.movedim(axis, 0)


def _joined(tensor: Tensor | None, dim: int) -> Tensor | None:
    """The members of a batch that is its first axis, end to end along `dim`."""
    return None if tensor is None else tensor.movedim(0, dim).flatten(dim, dim + 1)


def _joined_index(index: Tensor | None, extent: int, step: int, mode: str) -> Tensor | None:
    """Each member's index, moved on by `step` rows from the last one's.

    It is tested here, since a bad index would then land in another member's rows. It becomes -1, to be skipped.
    """
    if index is None:
        return None
    numbers = torch.arange(1, extent + 1, device=index.device)
    gather = None, index.flatten(), None, extent, index.numel(), 0, mode, "sum", torch.int64
    found = torch.ops.ixview.propagate(numbers, *gather).view(index.shape)
    starts = torch.arange(index.shape[0], device=index.device)[:, None] * step
    return torch.where(found > 0, found - 1 + starts, -1).flatten()


def call(
    operation: Callable[..., Tensor],
    places: Sequence[int],
    place: int,
    size: int,
    axes: Sequence[_Axis],
    arguments: Sequence[Any],
) -> tuple[Tensor, int]:
    """The result and its batch axis. The data are in `places`, and the result is in `place`."""
    count = len(places)
    data, (sources, extent, dim, mode, *options) = arguments[:count], arguments[count + 2 :]
    *batched, src, dst = (_batch_first(each, axis, size) for each, axis in zip(arguments, axes, strict=False))
    if axes[count] is None and axes[count + 1] is None:
        options = [
            [1, *each] if isinstance(each, list) else each for each in options
        ]  # a list has an item for each axis
        return operation(*batched, *arguments[count : count + 4], dim + 1, mode, *options), 0

    # Sources that the batch shares, such as a table of embeddings, are not copied.
    are_shared = src is not None and place != SOURCES
    are_shared &= all(axis is None for each, axis in zip(places, axes, strict=False) if each == SOURCES)
    joined = [data[k] if are_shared and places[k] == SOURCES else _joined(batched[k], dim) for k in range(count)]
    rows = (sources, sources if src is None else src.shape[1], extent)[place]
    src, dst = _joined_index(src, sources, 0 if are_shared else sources, mode), _joined_index(dst, extent, extent, mode)
    result = operation(
        *joined, src, dst, sources if are_shared else size * sources, size * extent, dim, "skip", *options
    )
    return result.unflatten(dim, (size, rows)), dim
