"""Finding elements, under NumPy's names. Each takes what `array` takes, and gives positions as int64 on its device."""

import math
from typing import Any, Literal, SupportsIndex, cast, overload

from . import _indexing, _masks, _raw, _results
from ._array import Array, Out, as_method, deliver, from_node, from_result
from ._errors import ArgumentError, ShapeError
from ._inputs import to_node, widened
from ._integers import require_positions_fit, to_axis
from ._library import lib
from ._native import to_fresh_node
from ._node import Node, derive

_SIDES = {"left": 0, "right": _raw.IXV_RIGHT}


def _extreme(op: int, a: object, axis: SupportsIndex | None, out: object, keepdims: bool) -> Any:
    source = to_node(a)
    shape, axes = source.shape, list(range(len(source.shape)))
    if axis is not None:
        chosen = to_axis(axis, shape or (1,))  # as in NumPy, one element has an axis 0
        axes = axes[chosen : chosen + 1]
    if out is not None:
        require_positions_fit(math.prod(shape[each] for each in axes), to_node(out).dtype)
    return deliver(_results.reduce(lib.ixv_argreduce, source, (op,), axes, keepdims), out)


@as_method
def argmin(
    a: object, axis: SupportsIndex | None = None, out: Out | None = None, *, keepdims: bool = False
) -> Array | Out:
    """Where the least element lies along `axis`, or in row-major order: the first of a tie, or the first NaN."""
    return cast("Array | Out", _extreme(_raw.IXV_MINIMUM, a, axis, out, keepdims))


@as_method
def argmax(
    a: object, axis: SupportsIndex | None = None, out: Out | None = None, *, keepdims: bool = False
) -> Array | Out:
    """Where the greatest element lies along `axis`, or in row-major order: the first of a tie, or the first NaN."""
    return cast("Array | Out", _extreme(_raw.IXV_MAXIMUM, a, axis, out, keepdims))


@as_method
def nonzero(a: object) -> tuple[Array, ...]:
    """The positions of the elements that are not zero, as one array for each axis. It waits for their number."""
    source = to_fresh_node(a)
    if not source.shape:
        raise ShapeError("nonzero() needs at least one axis, but the array has none. Use its reshape(1).")
    mask = source if source.dtype.code == _raw.IXV_BOOL else derive("ixv_cast", source, _raw.IXV_BOOL)
    found = _masks.positions(mask, (), len(source.shape))
    return tuple(from_node(each if each.is_memory else _results.copy(each, None)) for each in found)


def _typed(value: object, partner: Node) -> Node:
    """NumPy searches for a Python number as it is, and does not round it to the array's type first."""
    node = to_fresh_node(widened(value, partner))
    return node if node.shape or node.time_format else derive("ixv_cast", node, node.dtype.code)


@as_method
def searchsorted(a: object, v: object, side: Literal["left", "right"] = "left", sorter: object = None) -> Array:
    """Where each of `v` would go in the sorted vector `a`: before its equals, or with "right" after them.

    If `a` is not sorted, `sorter` is its `argsort`.
    """
    if side not in _SIDES:
        raise ArgumentError(f"side is {side!r}, but must be 'left' or 'right'")
    keys = to_fresh_node(a)
    if sorter is not None:
        order = to_fresh_node(sorter)
        if order.shape != keys.shape or len(keys.shape) != 1:
            raise ShapeError(f"the array and sorter must be vectors of one length, not {keys.shape} and {order.shape}")
        keys = _indexing.take(keys, 0, order, _raw.IXV_CHECKED)
    return from_result(*_results.compute(lib.ixv_searchsorted, keys, _typed(v, keys), _SIDES[side]))


@overload
def unique(
    ar: object,
    return_index: Literal[False] = False,
    return_inverse: Literal[False] = False,
    return_counts: Literal[False] = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Array: ...


@overload
def unique(
    ar: object,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any: ...


def unique(
    ar: object,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,  # NumPy's False allows any order, and so this one too
) -> Any:
    """The distinct elements in order, with one NaN for all. It waits for their number.

    What else is asked for follows in a tuple: where each first occurs in row-major order, the index into them that
    gives `ar` back, and how often each occurs.
    """
    source = to_node(ar)
    if axis is not None and (to_axis(axis, source.shape) or len(source.shape) > 1):
        raise ArgumentError(
            f"axis is {axis}, but unique() compares single elements, and not the slices of shape {source.shape}. "
            "Make one key for each slice, as in a[:, 0] * n + a[:, 1]."
        )
    if not equal_nan and source.dtype.kind not in "biu":
        raise ArgumentError("equal_nan is False, but unique() always counts all NaNs as one value")
    asked = True, return_index, return_inverse, return_counts
    results = [from_node(node) for node in _results.compute(lib.ixv_unique, source, 0, wanted=asked)]
    return tuple(results) if len(results) > 1 else results[0]
