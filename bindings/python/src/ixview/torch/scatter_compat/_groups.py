"""An index that is broadcast against its data, as the index with one axis that ixview.torch takes."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from ..._errors import DTypeError, ShapeError
from .. import _arguments, _functions
from .._functions import Mode, Reduce
from . import _operations


def require_integers(name: str, index: Tensor, like: Tensor) -> None:
    _arguments.require_rows(name, index[None] if isinstance(index, Tensor) and not index.dim() else index, like)
    if index.is_floating_point() or index.is_complex() or index.dtype == torch.bool:
        raise DTypeError(f"{name} must hold integers, not {index.dtype}")


def resized(shape: Sequence[int], dim: int, size: int) -> tuple[int, ...]:
    return *shape[:dim], size, *shape[dim + 1 :]


def require_out(out: Tensor, src: Tensor, dim: int, size: int | None = None, dtype: torch.dtype | None = None) -> int:
    """Gives its size along `dim`, which may be any if `size` is None."""
    _arguments.require_rows("out", out, src)
    if out.dtype != (dtype or src.dtype):
        raise DTypeError(f"out holds {out.dtype}, but the result is {dtype or src.dtype}")
    if size is None:
        size = out.shape[dim] if out.dim() == src.dim() else 0
    if tuple(out.shape) != resized(src.shape, dim, size):
        raise ShapeError(
            f"out has shape {tuple(out.shape)}, but must be like src's {tuple(src.shape)}, "
            + (f"with {size} along axis {dim}" if out.dim() == src.dim() else "with as many axes")
        )
    return size


def aligned(name: str, index: Tensor, shape: Sequence[int], dim: int) -> Tensor:
    """With as many axes as `shape`, to which it can be broadcast."""
    shape, sizes = tuple(shape), [*[1] * (dim if index.dim() == 1 else 0), *index.shape]
    sizes += [1] * (len(shape) - len(sizes))
    fits = len(sizes) == len(shape)
    for size, full in zip(sizes, shape, strict=False):
        fits = fits and (size == full or size == 1)
    if not fits:
        raise ShapeError(
            f"{name} has shape {tuple(index.shape)}, taken as {tuple(sizes)}, which does not broadcast to {shape}"
        )
    return index if index.dim() == len(sizes) else index.view(sizes)


def _cells(index: Tensor, dim: int, extent: int, mode: Mode) -> Tensor:
    """For each entry, the row-major number of its place in a result that has `extent` along `dim`.

    The index is tested here, since a bad one would then land in another place. It becomes -1, to be skipped.
    """
    numbers = torch.arange(1, extent + 1, device=index.device)
    found = _functions.gather(numbers, index.flatten(), mode=mode).view(index.shape)
    shape = resized(index.shape, dim, extent)
    cells = (found - 1) * math.prod(shape[dim + 1 :])
    for axis, size in enumerate(shape):
        if axis != dim and size != 1:
            steps = torch.arange(size, device=index.device) * math.prod(shape[axis + 1 :])
            cells = cells + steps.view(size, *[1] * (len(shape) - 1 - axis))
    return torch.where(found > 0, cells, -1).flatten()


class Groups:
    """The groups that an index makes along `dim` of data of some shape. Only its first use reports a bad index.

    If the index differs along other axes too, those are joined with `dim` into one axis, which comes first.
    """

    def __init__(self, index: Tensor, shape: Sequence[int], dim: int, extent: int, mode: Mode = "checked") -> None:
        self.dim, self.count, self.extent, self.mode = dim, shape[dim], extent, mode
        self._axes, self._column = [dim], resized([1] * len(shape), dim, shape[dim])
        self._index, self._rows, self._dim = index, extent, dim
        if index.dim() == 1 and index.shape[0] == self.count:
            return
        index = aligned("index", index, shape, dim)
        for axis, size in enumerate(index.shape):
            if axis != dim and size > 1 and index.stride(axis) == 0:  # as the caller's own expand() leaves it
                index = index.narrow(axis, 0, 1)
        self._column = resized(index.shape, dim, self.count)
        self._axes = [axis for axis, size in enumerate(self._column) if axis == dim or size != 1]
        index = index.expand(self._column)
        if len(self._axes) == 1:
            self._index = index.view(self.count)
        else:
            self._index, self.mode = _cells(index, dim, extent, mode), "skip"
            self._rows, self._dim = math.prod(resized(self._column, dim, extent)), 0

    def prepare(self) -> None:
        self._index = _functions.prepare(self._index, self._rows, mode=self.mode)

    def _use(self) -> Mode:
        mode, self.mode = self.mode, "skip"
        return mode

    def _join(self, tensor: Tensor) -> Tensor:
        if len(self._axes) == 1:
            return tensor
        return tensor.movedim(self._axes, [*range(len(self._axes))]).flatten(0, len(self._axes) - 1)

    def _split(self, rows: Tensor, size: int) -> Tensor:
        if len(self._axes) == 1:
            return rows
        sizes = [size if axis == self.dim else self._column[axis] for axis in self._axes]
        return torch.unflatten(rows, 0, sizes).movedim([*range(len(self._axes))], self._axes).contiguous()

    def reduce(self, src: Tensor, reduce: Reduce) -> Tensor:
        rows = _functions.scatter(
            self._join(src), self._index, self._rows, reduce=reduce, dim=self._dim, mode=self._use()
        )
        return self._split(rows, self.extent)

    def multiply(self, src: Tensor) -> Tensor:
        rows = _operations.multiply(self._join(src), self._index, self._rows, self._dim, self._use())
        return self._split(rows, self.extent)

    def softmax(self, src: Tensor) -> Tensor:
        rows = _functions.softmax(self._join(src), self._index, self._rows, dim=self._dim, mode=self._use())
        return self._split(rows, self.count)

    def spread(self, results: Tensor) -> Tensor:
        """For each entry, its group's result."""
        rows = _functions.gather(self._join(results), self._index, dim=self._dim, mode=self._use())
        return self._split(rows, self.count)

    def sizes(self) -> Tensor:
        """How many entries each group has, in a shape that broadcasts to a result's."""
        return self.reduce(torch.ones((), dtype=torch.int64, device=self._index.device).expand(self._column), "sum")

    def positions(self, src: Tensor, extremes: Tensor) -> Tensor:
        """Of the first entry that equals its group's extreme, or `count` for an empty group."""
        # The first has the greatest distance from the end, and the maximum of an empty group is 0.
        dtype = torch.int32 if self.count < 2**31 else torch.int64
        distances = torch.arange(self.count, 0, -1, dtype=dtype, device=src.device)
        distances = aligned("distances", distances, self._column, self.dim).expand(self._column)
        operands = self._join(src), self._join(distances), self._join(extremes)
        rows = _operations.greatest_of_winners(*operands, self._index, self._rows, self._dim, self._use())
        return self.count - self._split(rows, self.extent).long()


def groups_of(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None, dtype: torch.dtype | None = None
) -> Groups:
    """From a scatter's arguments, which it tests. `dtype` is the result's, if that is not the data's."""
    dim = _arguments.axis_of("src", src, dim)
    require_integers("index", index, src)
    if out is not None:
        dim_size = require_out(out, src, dim, dtype=dtype)
    elif dim_size is None:
        dim_size = max(int(index.long().max()) + 1, 0) if index.numel() else 0
    elif isinstance(dim_size, Tensor):  # such as index.max() + 1
        dim_size = int(dim_size)
    if dim_size < 0:
        raise ShapeError(f"dim_size is {dim_size}, but cannot be negative")
    return Groups(index, src.shape, dim, dim_size)
