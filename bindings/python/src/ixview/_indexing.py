"""Translating NumPy's keys and shapes into the library's views."""

import math
import operator
import sys
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal, SupportsIndex

from . import _native, _raw
from ._errors import ArgumentError, DTypeError, Error, IntegerOverflowError, LimitError, RangeError, ShapeError
from ._inputs import find_node, is_array_type, to_node
from ._integers import c_axes, c_sizes, fit, from_end, to_axis
from ._library import lib
from ._native import watch_selection
from ._node import Node, c_handles, derive, inherit, rearrange
from ._streams import is_instance

Mode = Literal["checked", "strict", "inbounds", "skip", "clip", "wrap"]

# Skip, clip and wrap each give a negative index a meaning of their own.
MODE_FLAGS = {
    "checked": _raw.IXV_CHECKED | _raw.IXV_NEGATIVE,
    "strict": _raw.IXV_STRICT | _raw.IXV_NEGATIVE,
    "inbounds": _raw.IXV_INBOUNDS | _raw.IXV_NEGATIVE,
    "skip": _raw.IXV_SKIP,
    "clip": _raw.IXV_CLIP,
    "wrap": _raw.IXV_WRAP,
}


# NumPy raises IndexError for every key that it cannot use.
class IndexDTypeError(DTypeError, RangeError):
    """A key holds something other than integers or bools."""


class IndexShapeError(ShapeError, RangeError):
    """A key's arrays cannot be broadcast together."""


class IndexLimitError(LimitError, RangeError):
    """A key gives too many axes."""


class IndexOverflowError(IntegerOverflowError, RangeError):
    """A key's list has an integer beyond 64 bits."""


KEY_ERRORS: dict[type[Error], type[Error]] = {
    DTypeError: IndexDTypeError,
    ShapeError: IndexShapeError,
    LimitError: IndexLimitError,
    IntegerOverflowError: IndexOverflowError,
}


def view_flags(mode: str, unique: bool) -> int:
    if mode not in MODE_FLAGS:
        raise ArgumentError(f"mode is {mode!r}, but must be one of {', '.join(map(repr, MODE_FLAGS))}")
    return MODE_FLAGS[mode] | (_raw.IXV_UNIQUE if unique else 0)


def order_flags(ordered: bool, reproducible: bool) -> int:
    """Of a write. The library lets the first win over the second, which it implies."""
    return (_raw.IXV_ORDERED if ordered else 0) | (_raw.IXV_REPRODUCIBLE if reproducible else 0)


def refuse_mask(index: Node) -> None:
    if lib.ixv_array_dtype(index) == _raw.IXV_BOOL:
        raise DTypeError("a boolean mask cannot be this index. Pass its ixview.positions().")


def take(parent: Node, axis: SupportsIndex, index: Node, flags: int) -> Node:
    """A live view, as that of `take_paired` is."""
    refuse_mask(index)
    return _native.take(parent, fit(from_end(operator.index(axis), parent.ndim), 32, "axis"), index, flags)


def take_paired(parent: Node, axes: Sequence[int], indices: Sequence[object], flags: int) -> Node:
    parts = [to_node(index) for index in indices]
    for part in parts:
        refuse_mask(part)
    handles = c_handles(parts)
    node = derive("ixv_view_paired", parent, len(parts), c_axes(axes, parent.ndim), handles, flags)
    for part in parts:
        inherit(node, part)
    node.parts, node.indexing, node.watches = (parent, *parts), (axes, flags), ()
    return node


def permute(parent: Node, axes: Sequence[int]) -> Node:
    return rearrange("ixv_permute", parent, len(axes), c_axes(axes, parent.ndim))


def reshape(parent: Node, shape: Sequence[int]) -> Node:
    """One size may be -1, for whatever is left."""
    if -1 in shape:
        count, known = math.prod(parent.shape), -math.prod(shape)
        if sum(size < 0 for size in shape) > 1 or known == 0 or count % known:
            raise ShapeError(f"cannot reshape {parent.shape}, with {count} elements, to {tuple(shape)}")
        shape = [count // known if size == -1 else size for size in shape]
    return rearrange("ixv_reshape", parent, len(shape), c_sizes(shape))


def along(parent: Node, axis: SupportsIndex | None) -> tuple[Node, int]:
    """An array and one of its axes, as NumPy reads them: None flattens it, and one with no axes gains one."""
    if axis is None or not parent.shape:
        parent = reshape(parent, [math.prod(parent.shape)])
    return parent, 0 if axis is None else to_axis(axis, parent.shape)


def _is_position(item: object) -> bool:
    if type(item) is int:
        return True
    if isinstance(item, Integral):
        return not isinstance(item, bool)
    # An array has __index__ too, which it answers by waiting for its GPU.
    return hasattr(item, "__index__") and not hasattr(type(item), "shape")


def to_index(item: Any) -> Node:
    """An array in a key. NumPy's brackets copy, so one that cannot be read in place may be converted."""
    if is_instance(item, "numpy", "ndarray") and not item.dtype.isnative:
        item = item.astype(item.dtype.newbyteorder("="))
    node = find_node(item)
    if node is None and hasattr(item, "__array__") and "numpy" in sys.modules:
        item = sys.modules["numpy"].asarray(item)
    return to_node(item) if node is None else node


def _slice(parent: Node, axis: int, size: int, item: slice) -> Node:
    kept = range(size)[item]
    if kept == range(size):
        return parent
    return rearrange("ixv_slice", parent, axis, kept.start, len(kept), kept.step if len(kept) > 1 else 1)


def _select(parent: Node, axis: int, size: int, item: Any) -> Node:
    position = from_end(int(item), size)
    if not -(2**63) <= position < 2**63:
        raise RangeError(f"index {position} is out of bounds for axis {axis} with size {size}")
    return rearrange("ixv_select", parent, axis, position)


def _spell_out(key: tuple[Any, ...], ndim: int) -> list[Any]:
    """The key with one item for each axis, and its Nones."""
    ellipses = [place for place, item in enumerate(key) if item is Ellipsis]
    if len(ellipses) > 1:
        raise RangeError(f"a key can have one ellipsis (...), but this has {len(ellipses)}")
    given = sum(item is not None for item in key) - len(ellipses)
    if given > ndim:
        raise RangeError(f"too many indices: {given} for an array of {ndim} axes")
    place = ellipses[0] if ellipses else len(key)
    return [*key[:place], *[slice(None)] * (ndim - given), *key[place + 1 :]]


def is_advanced(item: object) -> bool:
    """Beside an index array, NumPy counts an integer as one too."""
    return item is not None and item is not Ellipsis and not isinstance(item, slice)


def is_array(item: object) -> bool:
    return is_advanced(item) and not _is_position(item)


def are_adjacent(places: Sequence[int]) -> bool:
    return places[-1] - places[0] == len(places) - 1


def _subscript_basic(parent: Node, items: list[Any]) -> Node:
    """From the last axis to the first, so that each still has its number when it is reached."""
    node, shape = parent, parent.shape
    for axis, item in reversed(list(enumerate(item for item in items if item is not None))):
        node = (_slice if isinstance(item, slice) else _select)(node, axis, shape[axis], item)
    if all(item is not None for item in items):
        return node
    sizes = iter(node.shape)
    return reshape(node, [1 if item is None else next(sizes) for item in items if not is_advanced(item)])


def _subscript_advanced(parent: Node, items: list[Any], together: bool) -> Node:
    """The index arrays' axes go where the first advanced item stands if all stand together, and else in front."""
    # An integer keeps its axis until the end, so that a fault names axes as the caller counts them.
    node, indices, sliced, selected = parent, {}, [], []
    for axis, (size, item) in enumerate(zip(parent.shape, (item for item in items if item is not None), strict=True)):
        if isinstance(item, slice):
            node = _slice(node, axis, size, item)
            sliced.append(axis)
        elif _is_position(item):
            _select(node, axis, size, item)  # for its bounds check
            node = rearrange("ixv_slice", node, axis, from_end(int(item), size), 1, 1)
            selected.append(axis)
        else:
            indices[axis] = item
    axes = list(indices)
    watches = watch_selection(node, list(indices.values()))
    node = take_paired(node, axes, list(indices.values()), MODE_FLAGS["checked"])
    node.watches = watches

    # Where the library has put the index arrays' axes, and each of the others.
    shape, others = node.shape, sorted(sliced + selected)
    first, width = axes[0] if are_adjacent(axes) else 0, len(shape) - len(others)
    place = {axis: rank + width * (rank >= first) for rank, axis in enumerate(others)}

    # The result's axes, as axes of the node or None for a new one.
    remaining = iter(sliced)
    wanted = [None if item is None else place[next(remaining)] for item in items if not is_advanced(item)]
    start = next(k for k, item in enumerate(items) if is_advanced(item)) if together else 0
    wanted[start:start] = range(first, first + width)

    order = [axis for axis in wanted if axis is not None]
    if order != sorted(order):
        node = permute(node, order + [place[axis] for axis in selected])
    if selected or None in wanted:
        node = reshape(node, [1 if axis is None else shape[axis] for axis in wanted])
    return node


def _select_rows(parent: Node, index: Node, watched: bool) -> Node:
    node = _native.take(parent, 0, index, MODE_FLAGS["checked"])
    if watched or parent.watches or index.watches:
        node.watches = watch_selection(parent, (index,))
    return node


def subscript(parent: Node, key: object, *, watched: bool = True) -> Node:
    """parent[key], as NumPy reads it. A mask is a DTypeError, so that other keys need not pay to look for one.

    A destination that is written at once need not be `watched`.
    """
    if type(key) is int and (shape := parent.shape):
        return _select(parent, 0, shape[0], key)
    if type(key) is slice and (shape := parent.shape):
        return _slice(parent, 0, shape[0], key)
    if is_array_type(type(key)) and parent.ndim:
        refuse_mask(index := to_node(key))
        return _select_rows(parent, index, watched)
    parts = tuple(to_index(item) if is_array(item) else item for item in (key if isinstance(key, tuple) else [key]))
    indices = [item for item in parts if type(item) is Node]
    for index in indices:
        refuse_mask(index)
    items = _spell_out(parts, parent.ndim)
    if not indices:
        return _subscript_basic(parent, items)
    if len(parts) > 1:
        advanced = [place for place, item in enumerate(parts) if is_advanced(item)]
        return _subscript_advanced(parent, items, are_adjacent(advanced))
    return _select_rows(parent, indices[0], watched)
