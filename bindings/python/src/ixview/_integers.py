"""Python integers as C arguments. ctypes would drop the high bits of one that is too large, in silence."""

import operator
import struct
from collections.abc import Iterable, Sequence
from ctypes import Array, c_int32, c_int64
from typing import SupportsIndex, cast

from ._dtypes import DType
from ._errors import IntegerOverflowError, ShapeError

Integers = SupportsIndex | Iterable[SupportsIndex]


def fit(value: SupportsIndex, bits: int, name: str) -> int:
    """The value, if a signed integer of that width holds it."""
    number = operator.index(value)
    if not -(1 << bits - 1) <= number < 1 << bits - 1:
        raise IntegerOverflowError(f"the {name} {number} does not fit in {bits} bits")
    return number


def limits(dtype: DType) -> tuple[int, int]:
    """The least and the greatest value of an integer type."""
    count = 1 << 8 * dtype.size
    return (-count // 2, count // 2 - 1) if dtype.kind == "i" else (0, count - 1)


def require_positions_fit(count: int, dtype: DType) -> None:
    """Refuse an integer type that would wrap some of the positions among `count` elements."""
    if dtype.kind in "iu" and count - 1 > limits(dtype)[1]:
        raise IntegerOverflowError(f"the positions of {count} elements do not fit in {dtype.name}, the type of out")


def from_end(position: int, size: int) -> int:
    """Count a negative position from the end. One out of range stays as written, for the library to report."""
    return position + size if -size <= position < 0 else position


def to_axis(axis: SupportsIndex, shape: tuple[int, ...]) -> int:
    """The number of one of a shape's axes, which may have been counted from the end."""
    number = from_end(operator.index(axis), len(shape))
    if not 0 <= number < len(shape):
        raise ShapeError(f"there is no axis {number} in shape {shape}")
    return number


def as_list(values: Integers) -> list[int]:
    """A shape or a list of axes, for which one bare integer may stand."""
    if isinstance(values, Iterable) and getattr(values, "shape", None) != ():
        return [operator.index(value) for value in values]
    return [operator.index(cast(SupportsIndex, values))]


def c_sizes(values: Sequence[int]) -> "Array[c_int64]":
    try:
        return (c_int64 * len(values)).from_buffer_copy(struct.pack(f"{len(values)}q", *values))
    except struct.error:
        raise IntegerOverflowError(f"the numbers {tuple(values)} are not all 64-bit integers") from None


def c_axes(axes: Sequence[int], ndim: int) -> "Array[c_int32]":
    return (c_int32 * len(axes))(*[fit(from_end(axis, ndim), 32, "axis") for axis in axes])
