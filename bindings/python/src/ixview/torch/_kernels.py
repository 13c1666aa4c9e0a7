"""What each operation computes. A result starts as zeros, which stay where a row is skipped or its index is bad."""

import math

import torch
from torch import Tensor

from .._array import Array
from ._operands import borrow, rows


def sum_dtype(dtype: torch.dtype) -> torch.dtype:
    """An ordered sum is rounded at each step, so in half precision it would stall: in bfloat16, 256 + 1 is 256."""
    return torch.float32 if dtype in (torch.float16, torch.bfloat16) else dtype


def _widened(array: Array) -> Array:
    return array.astype("float32") if array.dtype in ("float16", "bfloat16") else array


def gather(x: Tensor, index: Tensor, skip: bool) -> Tensor:
    out = x.new_zeros((index.shape[0], *x.shape[1:]))
    borrow(out)[...] = rows(x, index, skip)
    return out


def scatter_sum(values: Tensor, index: Tensor, extent: int, skip: bool) -> Tensor:
    out = values.new_zeros((extent, *values.shape[1:]), dtype=sum_dtype(values.dtype))
    rows(out, index, skip)[...] += borrow(values)
    return out.to(values.dtype)


def scatter_max(values: Tensor, index: Tensor, extent: int, skip: bool) -> Tensor:
    start = values.new_zeros((extent, *[1] * (values.dim() - 1)))
    rows(start, index, True)[...] = -math.inf
    out = values.new_empty((extent, *values.shape[1:])).copy_(start)
    rows(out, index, skip).maximum_(borrow(values))
    return out


def propagate(x: Tensor, src: Tensor, dst: Tensor, weight: Tensor | None, extent: int, skip: bool) -> Tensor:
    out = x.new_zeros((extent, *x.shape[1:]), dtype=sum_dtype(x.dtype))
    messages = _widened(rows(x, src, skip))
    if weight is not None:
        messages = borrow(weight).reshape((*weight.shape, *[1] * (x.dim() - weight.dim()))) * messages
    rows(out, dst, skip)[...] += messages
    return out.to(x.dtype)


def row_products(a: Tensor, i: Tensor, b: Tensor, j: Tensor, ndim: int) -> Tensor:
    """a[i] * b[j], summed over all but its first `ndim` axes. It serves only gradients, so it skips bad indices."""
    out = a.new_zeros((i.shape[0], *a.shape[1:ndim]))
    products = _widened(rows(a, i, True)) * rows(b, j, True)
    borrow(out)[...] = products.sum(range(ndim, a.dim())) if ndim < a.dim() else products
    return out
