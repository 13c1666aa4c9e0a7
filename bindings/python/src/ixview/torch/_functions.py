"""The public functions. Each tests its arguments and calls the operations, in code that torch.compile can trace."""

from typing import Literal

import torch
from torch import Tensor

from .._errors import ArgumentError, DeviceError, ShapeError
from .._integers import fit
from . import _arguments, _operations, _prepared
from ._edges import quiet
from ._kernels import widened

Mode = Literal["checked", "skip", "clip", "wrap"]
Reduce = Literal["sum", "mean", "min", "max"]


def gather(x: Tensor, index: Tensor, *, dim: int = 0, mode: Mode = "checked") -> Tensor:
    """The rows x[index], along `dim`.

    An index out of range, as any negative one is, is a BoundsError. In "skip" mode it gives zeros, in "clip" mode the
    nearest row, and in "wrap" mode it is taken modulo the number of rows.
    """
    dim = _arguments.axis_of("x", x, dim)
    _arguments.require_index("index", index, x)
    _arguments.require_mode(mode)
    return _operations.propagate(x, None, index, None, x.shape[dim], index.shape[0], dim, mode, "sum", x.dtype)


def scatter(
    values: Tensor, index: Tensor, extent: int, *, reduce: Reduce = "sum", dim: int = 0, mode: Mode = "checked"
) -> Tensor:
    """`extent` rows, of which row k combines the rows of `values` whose index is k, or is zero if there are none.

    Values that tie for a minimum or maximum share its gradient evenly. A mean of integers is rounded down. `dim` and
    `mode` are as for `gather`: a skipped row is left out.
    """
    dim = _arguments.axis_of("values", values, dim)
    extent = _arguments.extent_of(extent)
    _arguments.require_groups(values, index, dim)
    _arguments.require_reduce(reduce, values.dtype)
    _arguments.require_mode(mode)
    return _operations.propagate(values, None, None, index, index.shape[0], extent, dim, mode, reduce, values.dtype)


def softmax(values: Tensor, index: Tensor, extent: int, *, dim: int = 0, mode: Mode = "checked") -> Tensor:
    """The softmax of each group of rows that have the same index, which is below `extent`.

    A group with nothing but -inf gives zeros, and one with NaN or +inf gives NaN. A skipped row gives zeros.
    """
    dim = _arguments.axis_of("values", values, dim)
    _arguments.require_floats("values", values)
    extent = _arguments.extent_of(extent)
    _arguments.require_groups(values, index, dim)
    _arguments.require_mode(mode)
    return _operations.softmax(values, None, index, index.shape[0], extent, dim, mode, values.dtype)


def propagate(
    x: Tensor,
    src: Tensor,
    dst: Tensor,
    weight: Tensor | None = None,
    *,
    extent: int | None = None,
    reduce: Reduce = "sum",
    dim: int = 0,
    mode: Mode = "checked",
) -> Tensor:
    """What `scatter` makes of weight * x[src] by `dst`, in `extent` rows: by default as many as `x` has.

    Neither it nor its gradients store x[src]. A weight with one axis lies along `dim`. Any other gains trailing axes,
    and is broadcast to x[src]. In "skip" mode an edge with a bad end is left out.
    """
    dim = _arguments.axis_of("x", x, dim)
    sources, dtype = x.shape[dim], x.dtype
    extent = sources if extent is None else _arguments.extent_of(extent)
    _arguments.require_edges(x, src, dst)
    _arguments.require_mode(mode)
    if weight is not None:
        _arguments.require_factor("weight", weight, x)
        weight = _arguments.aligned("weight", weight, x, src.shape[0], dim)
        dtype = dtype if weight.dtype == dtype else torch.promote_types(dtype, weight.dtype)
    _arguments.require_reduce(reduce, dtype)
    if weight is not None and weight.shape[dim] != src.shape[0]:  # it is the same for every edge
        if dtype.is_floating_point:  # its gradient must not have a row for each
            wide = widened(dtype)
            scaled = x.to(wide) * weight.to(wide).view(*weight.shape, *[1] * (x.dim() - weight.dim()))
            return _operations.propagate(scaled, None, src, dst, sources, extent, dim, mode, reduce, wide).to(dtype)
        weight = weight.expand(*weight.shape[:dim], src.shape[0], *weight.shape[dim + 1 :])
    return _operations.propagate(x, weight, src, dst, sources, extent, dim, mode, reduce, dtype)


def attend(
    x: Tensor,
    src: Tensor,
    dst: Tensor,
    scores: Tensor,
    *,
    extent: int | None = None,
    dim: int = 0,
    mode: Mode = "checked",
) -> Tensor:
    """The sum of x[src] for each destination, weighted by the softmax of `scores` over its edges.

    The arguments are as for `propagate`, with `scores` shaped as its weight: (E,), or (E, H) for H heads. Neither it
    nor its gradients store x[src]. A skipped edge has no part in the softmax.
    """
    dim = _arguments.axis_of("x", x, dim)
    sources = x.shape[dim]
    extent = sources if extent is None else _arguments.extent_of(extent)
    _arguments.require_edges(x, src, dst)
    _arguments.require_mode(mode)
    _arguments.require_factor("scores", scores, x)
    _arguments.require_floats("scores", scores)
    scores = _arguments.aligned("scores", scores, x, src.shape[0], dim)
    if scores.shape[dim] != src.shape[0]:
        raise ShapeError(f"there are {src.shape[0]} edges, but scores has {scores.shape[dim]} row")
    dtype = torch.promote_types(x.dtype, scores.dtype)
    shares = _operations.softmax(scores, src, dst, sources, extent, dim, quiet(mode), widened(dtype))
    return _operations.propagate(x, shares, src, dst, sources, extent, dim, mode, "sum", dtype)


def prepare(index: Tensor, extent: int, *, mode: Mode = "checked") -> Tensor:
    """A copy of an index that is used many times, checked against `extent`, with its order noted. It waits.

    The copy is an ordinary tensor, with which these functions and their gradients are faster. In "checked" mode a bad
    index is a BoundsError at once. Once it may have been written, on another extent, in a CUDA graph, or in another
    mode if it has an index out of range, it is read and tested as any other index is.
    """
    _arguments.require_index("index", index, index)
    _arguments.require_mode(mode)
    if index.device.type not in ("cpu", "cuda"):
        raise DeviceError(f"index is on {index.device}, which is neither the CPU nor CUDA")
    if torch._C._are_functorch_transforms_active():
        raise ArgumentError("prepare() cannot run inside a transform of torch.func. Prepare the index before it.")
    with torch.inference_mode(False):  # so that it can serve in training too
        copy = torch.empty(index.shape, dtype=index.dtype, device=index.device)  # a subclass's clone may have no memory
        copy.copy_(index)
    _prepared.prepare(copy, fit(extent, 64, "extent"), mode)
    return copy


def is_prepared(index: Tensor) -> bool:
    """Whether a tensor came from `prepare`, and nothing has since written to it or been given its address."""
    _arguments.require_index("index", index, index)
    return _prepared.is_prepared(index)
