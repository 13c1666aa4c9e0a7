"""The library's expressions, inside an operation.

An operation writes only new memory, on one stream. So it needs none of what an ixview.Array keeps track of, which takes
several times as long as the library's own calls.
"""

from __future__ import annotations

from ctypes import byref, c_double, c_int64, c_void_p
from functools import cache, lru_cache
from typing import Any

import torch
from torch import Tensor

from .. import _dtypes, _raw
from .._errors import check
from .._handles import Handle
from .._integers import c_sizes
from .._library import undeclared
from .._torch import require_memory

Shape = tuple[int, ...]

_binary, _broadcast, _cast, _literal, _masked, _reshape, _unary, _view, _where, _wrap = (
    undeclared(f"ixv_{name}")
    for name in ("binary", "broadcast", "cast", "literal", "view_masked", "reshape", "unary", "view", "where", "wrap")
)
_sizes = lru_cache(maxsize=256)(c_sizes)  # every step of training has the same few


def make(function: Any, *arguments: object) -> Lazy:
    """Call a C function that makes an array."""
    result = Lazy()
    if error := function(*arguments, byref(result)):
        check(error)
    return result


@cache
def _code(dtype: torch.dtype) -> int:
    return _dtypes.parse(dtype).code


class Lazy(Handle):
    """An ixv_array. It does not keep the tensors that it reads."""

    __slots__ = ()

    def __add__(self, other: Lazy) -> Lazy:
        return make(_binary, _raw.IXV_ADD, self, other)

    def __mul__(self, other: Lazy) -> Lazy:
        return make(_binary, _raw.IXV_MULTIPLY, self, other)

    def __sub__(self, other: Lazy) -> Lazy:
        return make(_binary, _raw.IXV_SUBTRACT, self, other)

    def __truediv__(self, other: Lazy) -> Lazy:
        return make(_binary, _raw.IXV_DIVIDE, self, other)

    def apply(self, op: int, other: Lazy | None = None) -> Lazy:
        return make(_unary, op, self) if other is None else make(_binary, op, self, other)

    def cast(self, dtype: torch.dtype) -> Lazy:
        return make(_cast, self, _code(dtype))

    def take(self, axis: int, index: Lazy, flags: int) -> Lazy:
        return make(_view, self, axis, index, flags)

    def reshape(self, shape: Shape) -> Lazy:
        return make(_reshape, self, len(shape), _sizes(shape))

    def broadcast(self, shape: Shape) -> Lazy:
        return make(_broadcast, self, len(shape), _sizes(shape))

    def where(self, condition: Lazy, other: Lazy) -> Lazy:
        return make(_where, condition, self, other)

    def zero_unless(self, condition: Lazy) -> Lazy:
        return self.where(condition, number(0))

    def skip_unless(self, condition: Lazy) -> Lazy:
        return make(_masked, self, condition)


@lru_cache(maxsize=16, typed=True)
def number(value: float) -> Lazy:
    """It takes the type of what it meets."""
    if isinstance(value, int):
        return make(_literal, _raw.IXV_I64, byref(c_int64(value)))
    return make(_literal, _raw.IXV_F64, byref(c_double(value)))


@lru_cache(maxsize=256)
def _layout(dtype: torch.dtype, shape: Shape, strides: Shape, ndim: int) -> tuple[object, ...]:
    """As ixv_wrap takes it."""
    ones = (1,) * (ndim - len(shape))
    return _code(dtype), len(shape) + len(ones), c_sizes((*shape, *ones)), c_sizes((*strides, *ones))


def wrap(tensor: Tensor, ndim: int = 0) -> Lazy:
    """A tensor that we have just allocated."""
    device, address = tensor.get_device(), c_void_p(tensor.data_ptr())
    layout = _layout(tensor.dtype, tensor.shape, tensor.stride(), ndim)
    if device < 0:
        return make(_wrap, _raw.IXV_CPU, 0, address, *layout, 0)
    return make(_wrap, _raw.IXV_CUDA, device, address, *layout, 0)


def borrow(tensor: Tensor, dtype: torch.dtype | None = None, ndim: int = 0) -> Lazy:
    """A tensor of the caller's, perhaps converted as it is read, and given trailing axes until it has `ndim`.

    With no reference to it, its memory is freed as early as after an operation of PyTorch's. That is safe because we
    use it only on the current stream, in whose order PyTorch reuses memory.
    """
    require_memory(tensor)
    array = wrap(tensor, ndim)
    return array if dtype is None or dtype is tensor.dtype else array.cast(dtype)
