"""The functions that make arrays."""

from typing import Any

from . import _dtypes, _indexing, _results
from ._array import Array, from_node
from ._errors import ArgumentError
from ._indexing import Mode
from ._inputs import to_node
from ._integers import Integers, as_list


def array(a: object) -> Array:
    """All of `a`, in place: a NumPy, PyTorch, CuPy, Numba or JAX array, or any other that can be shared.

    A number, list or range is copied, and is read-only.
    """
    return a if isinstance(a, Array) else from_node(to_node(a))


def view(
    x: object, idx: Any, *, axis: int | tuple[int, ...] = 0, mode: Mode = "checked", unique: bool = False
) -> Array:
    """The elements of `x` that the integers `idx` select along an axis, to read or to write. Nothing is copied.

    `mode` says what an index out of range does:

    - "checked": that element is skipped, the others are done, and BoundsError is raised.
    - "strict": nothing is written, and BoundsError is raised.
    - "inbounds": the caller promises that there is none.
    - "skip": that element is skipped, with no error.
    - "clip", "wrap": it is moved into range, as by numpy.take.

    In the first three, a negative index counts from the end. `unique` promises that no element is selected twice.
    With a tuple of axes, `idx` is a tuple of as many indices, which are paired as in x[i, j].
    """
    flags = _indexing.view_flags(mode, unique)
    if not isinstance(axis, tuple):
        return from_node(_indexing.take(to_node(x), axis, to_node(idx), flags))
    if not isinstance(idx, tuple) or len(idx) != len(axis):
        raise ArgumentError(f"axis is {axis}, so idx must be a tuple of {len(axis)} indices")
    return from_node(_indexing.take_paired(to_node(x), as_list(axis), idx, flags))


def empty(shape: Integers, dtype: object = "float64", *, device: object = "cpu") -> Array:
    """New uninitialised row-major memory, on "cpu", "cuda" or "cuda:N"."""
    return from_node(_results.empty(as_list(shape), _dtypes.parse(dtype), device))


def broadcast_to(a: object, shape: Integers) -> Array:
    """`a`, repeated along new leading axes and its axes of size 1."""
    return array(a).broadcast_to(shape)
