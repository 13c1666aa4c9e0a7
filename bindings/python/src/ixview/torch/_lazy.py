"""The library's expressions, inside an operation.

An operation writes only new memory, on one stream. So it needs none of what an ixview.Array keeps track of, which takes
several times as long as the library's own calls.
"""

from __future__ import annotations

from ctypes import byref, c_double, c_int64
from functools import cache, lru_cache
from typing import Any

import torch
from torch import Tensor

from .. import _dtypes, _native, _raw, _torch
from .._errors import check
from .._library import lib
from .._native import borrow

Shape = tuple[int, ...]

_torch.start()


def make(function: Any, *arguments: object) -> Lazy:
    """Call a C function that makes an array."""
    result = Lazy()
    check(function(*arguments, result))
    return result


@cache
def _code(dtype: torch.dtype) -> int:
    return _dtypes.parse(dtype).code


class Lazy(_native.LazyBase):
    """An ixv_array. It does not keep the tensors that it reads.

    So their memory is freed as early as after an operation of PyTorch's. That is safe because we use it only on the
    current stream, in whose order PyTorch reuses memory.
    """

    __slots__ = ()

    def cast(self, dtype: torch.dtype) -> Lazy:
        return self.cast_to(_code(dtype))

    def zero_unless(self, condition: Lazy) -> Lazy:
        return self.where(condition, number(0))


@lru_cache(maxsize=16, typed=True)
def number(value: float) -> Lazy:
    """It takes the type of what it meets."""
    if isinstance(value, int):
        return make(lib.ixv_literal, _raw.IXV_I64, byref(c_int64(value)))
    return make(lib.ixv_literal, _raw.IXV_F64, byref(c_double(value)))


def borrow_as(tensor: Tensor, dtype: torch.dtype, ndim: int = 0) -> Lazy:
    """As `borrow` gives it, but converted as it is read."""
    array = borrow(tensor, ndim)
    return array if dtype is tensor.dtype else array.cast(dtype)


_native.connect(Lazy=Lazy)
