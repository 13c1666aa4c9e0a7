"""Segments along an index's last axis, which are given by that index (COO) or by their offsets (CSR)."""

from collections.abc import Callable
from typing import TypeVar, cast

import torch
from torch import Tensor

from ..._errors import ShapeError
from .. import _arguments
from . import _offsets
from ._groups import Groups, groups_of, require_integers, require_out, resized
from ._reductions import Extreme, extremes, reduced, require_reduce

_Function = TypeVar("_Function", bound=Callable[..., object])


def _uncompiled(function: _Function) -> _Function:
    """The host reads the offsets, so torch.compile would only cut the function into several small graphs."""
    return cast("_Function", torch._disable_dynamo(function))


def _last_axis(name: str, index: Tensor, src: Tensor) -> int:
    _arguments.require_rows("src", src, src)
    require_integers(name, index, src)
    if not 1 <= index.dim() <= src.dim():
        raise ShapeError(f"{name} has {index.dim()} axes, but must have from 1 to src's {src.dim()}")
    return int(index.dim()) - 1


def _coo(src: Tensor, index: Tensor, out: Tensor | None, dim_size: int | None) -> Groups:
    return groups_of(src, index, _last_axis("index", index, src), out, dim_size)


def _csr(src: Tensor, indptr: Tensor, out: Tensor | None) -> Groups:
    dim = _last_axis("indptr", indptr, src)
    if out is not None:
        require_out(out, src, dim, _offsets.extent(indptr))
    return _offsets.groups(indptr, src.shape)


def _into(out: Tensor | None, result: Tensor) -> Tensor:
    return result if out is None else out.copy_(result)


def segment_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor:
    """As `scatter` along the index's last axis, but with no product, and a mean of integers is rounded towards zero."""
    require_reduce(reduce)
    return reduced(_coo(src, index, out, dim_size), src, out, reduce, "trunc")


@_uncompiled
def segment_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum") -> Tensor:
    """As `segment_coo`, where segment k runs from indptr[..., k] up to indptr[..., k + 1], and `out` is overwritten.

    It waits while the offsets are tested, and its sums have the same bits on every run.
    """
    require_reduce(reduce)
    return _into(out, reduced(_csr(src, indptr, out), src, None, reduce, "trunc"))


@_uncompiled
def _csr_extremes(src: Tensor, indptr: Tensor, out: Tensor | None, which: Extreme) -> tuple[Tensor, Tensor]:
    values, positions = extremes(_csr(src, indptr, out), src, None, which)
    return _into(out, values), positions


def gather_coo(src: Tensor, index: Tensor, out: Tensor | None = None) -> Tensor:
    """For each index, that entry of `src` along the index's last axis."""
    dim = _last_axis("index", index, src)
    if out is not None:
        require_out(out, src, dim, index.shape[-1])
    return _into(out, Groups(index, resized(src.shape, dim, index.shape[-1]), dim, src.shape[dim]).spread(src))


@_uncompiled
def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Entry k of `src`, repeated through segment k. What no segment covers is zero, or stays as it is in `out`."""
    dim = _last_axis("indptr", indptr, src)
    if src.shape[dim] != _offsets.extent(indptr):
        raise ShapeError(
            f"indptr has {_offsets.extent(indptr)} segments, but src has {src.shape[dim]} along axis {dim}"
        )
    if out is None:
        count = max(int(indptr[..., -1].long().max()), 0) if indptr.numel() else 0
        return _offsets.groups(indptr, resized(src.shape, dim, count)).spread(src)
    groups = _offsets.groups(indptr, resized(src.shape, dim, require_out(out, src, dim)))
    is_covered = groups.spread(src.new_ones((), dtype=torch.bool).expand(src.shape))
    return out.copy_(torch.where(is_covered, groups.spread(src), out))


def segment_sum_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    """The sum of each segment, as `segment_coo` gives it."""
    return segment_coo(src, index, out, dim_size, "sum")


def segment_mean_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    """The mean of each segment, as `segment_coo` gives it."""
    return segment_coo(src, index, out, dim_size, "mean")


def segment_min_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """The minimum of each segment and its first position, as `scatter_min` gives them."""
    return extremes(_coo(src, index, out, dim_size), src, out, "min")


def segment_max_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """The maximum of each segment and its first position, as `scatter_max` gives them."""
    return extremes(_coo(src, index, out, dim_size), src, out, "max")


def segment_sum_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """The sum of each segment, as `segment_csr` gives it."""
    return segment_csr(src, indptr, out, "sum")


def segment_mean_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """The mean of each segment, as `segment_csr` gives it."""
    return segment_csr(src, indptr, out, "mean")


def segment_min_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """The minimum of each segment and its first position, as `scatter_min` gives them."""
    return _csr_extremes(src, indptr, out, "min")


def segment_max_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """The maximum of each segment and its first position, as `scatter_max` gives them."""
    return _csr_extremes(src, indptr, out, "max")


segment_add_coo, segment_add_csr = segment_sum_coo, segment_sum_csr
