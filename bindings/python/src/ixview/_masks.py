"""Keys with boolean masks: as a masked view, which never waits, or as the kept positions, which do."""

import math
from ctypes import c_void_p
from typing import Any

from . import _indexing, _native, _raw
from ._errors import RangeError, ShapeError
from ._library import lib
from ._native import blank, require_fresh, require_usable, watch
from ._node import Node, alias, derive, is_same
from ._statements import run
from ._streams import Origin, merge


def positions(mask: Node, origins: tuple[Origin, ...], count: int = 1) -> list[Node]:
    """Where it is true, row-major or along each of `count` axes: on the device of `origins`, or else on its own."""
    require_usable(mask.tensors)
    origins = merge(origins, mask.origins)
    found, handles = [blank(origins[:1]) for _ in range(count)], (c_void_p * count)()
    try:
        run(origins, lib.ixv_nonzero, mask, count, 0, handles)
    finally:  # a fault may be raised after they are made
        for node, handle in zip(found, handles, strict=True):
            node.value = handle
    return found


def _masked(parent: Node, axis: int, mask: Node) -> Node:
    try:
        return derive("ixv_view_masked_axes", parent, axis, mask)
    except RangeError:  # with the shapes as Python writes them
        message = f"a mask of shape {mask.shape} does not match shape {parent.shape} from axis {axis} on"
        raise RangeError(message) from None


def _is_mask(item: object) -> bool:
    return type(item) is Node and lib.ixv_array_dtype(item) == _raw.IXV_BOOL


def _width(item: Any) -> int:
    """How many of the parent's axes an item stands for, leaving an ellipsis aside."""
    return len(item.shape) if _is_mask(item) else int(item is not None and item is not Ellipsis)


class Key:
    """A key whose arrays are nodes."""

    __slots__ = ("given", "items")

    def __init__(self, key: object) -> None:
        self.given = key if isinstance(key, tuple) else (key,)
        self.items: list[Any] = [_indexing.to_index(item) if _indexing.is_array(item) else item for item in self.given]

    @property
    def has_mask(self) -> bool:
        return any(map(_is_mask, self.items))

    def matches(self, other: "Key") -> bool:
        """Whether the two are sure to select the same. A list was copied, and may have changed since."""
        if len(self.items) != len(other.items):
            return False
        for a, b, given_a, given_b in zip(self.items, other.items, self.given, other.given, strict=True):
            if type(a) is Node and type(b) is Node:
                if not is_same(a, b) and (given_a is not given_b or isinstance(given_a, list)):
                    return False
            elif type(a) is Node or type(b) is Node or a != b:
                return False
        return True


class Selection:
    """parent[key], for a key with a mask.

    If that is the key's only array, `base` is the parent under the rest of the key, and `masked` is the base, skipped
    where the mask is false. Those have the mask's axes in place of the kept rows, so they must not reach the caller.
    """

    __slots__ = ("base", "key", "masked", "moved", "parent", "watches")

    def __init__(self, parent: Node, key: Key, *, live: bool = False) -> None:
        self.parent, self.key = parent, key
        items = key.items
        arrays = [place for place, item in enumerate(items) if type(item) is Node]
        self.base = self._under_the_rest()
        if len(items) > 1:  # so that an error has the parent's shape and axis, and not the base's
            self._check_shapes()
        if any(_is_mask(item) and not item.shape for item in items):
            self._add_axes()
            self.base = self._under_the_rest()

        # Each array takes its watches now, so that a view made from them later has these and no newer ones.
        self.parent = alias(self.parent, () if live else _native.watch_selection(self.base, ()))
        for place in arrays:
            items[place] = alias(items[place], () if live else watch([items[place]]))
        self.watches = watch([self.parent, *(items[place] for place in arrays)])

        self.masked: Node | None = None
        self.moved = 0  # past how many axes NumPy puts the kept rows first, as it does in a[0, :, mask]
        if len(arrays) == 1:
            self._mask_base(arrays[0])

    def _under_the_rest(self) -> Node:
        wide = ([slice(None)] * _width(item) if type(item) is Node else [item] for item in self.key.items)
        return _indexing.subscript(self.parent, tuple(part for parts in wide for part in parts))

    def _spans(self) -> list[int]:
        """How many of the parent's axes each item stands for."""
        left = len(self.parent.shape) - sum(map(_width, self.key.items))
        return [left if item is Ellipsis else _width(item) for item in self.key.items]

    def _check_shapes(self) -> None:
        axis = 0
        for item, span in zip(self.key.items, self._spans(), strict=True):
            if _is_mask(item) and span:
                _masked(self.parent, axis, item)
            axis += span

    def _add_axes(self) -> None:
        """A mask with no axes, such as True, covers a new axis of size 1."""
        items, shape, axis = self.key.items, list(self.parent.shape), 0
        for place, span in enumerate(self._spans()):
            if _is_mask(items[place]) and not span:
                items[place] = _indexing.reshape(items[place], [1])
                shape.insert(axis, 1)
                axis += 1
            axis += span
        self.parent = _indexing.reshape(self.parent, shape)

    def _mask_base(self, place: int) -> None:
        items = self.key.items
        mask = items[place]
        before = zip(items[:place], self._spans(), strict=False)
        first = sum(1 if item is None else span for item, span in before if not _indexing.is_advanced(item))
        self.masked = _masked(self.base, first, mask)
        self.masked.parts, self.masked.skips, self.masked.watches = (self.base, mask), True, self.watches
        if not _indexing.are_adjacent([k for k, item in enumerate(items) if _indexing.is_advanced(item)]):
            self.moved = first

    def aligns(self, source: "Node | Selection") -> bool:
        """Whether a source may be stored through `masked`. The library decides, but knows of no axis that has moved."""
        if isinstance(source, Selection):
            node, meets = source.masked, source.moved == self.moved
        else:
            node, meets = source, not self.moved or math.prod(source.shape) == 1
        return meets and bool(lib.ixv_masked_aligns(self.masked, node))

    def resolve(self) -> Node:
        """Wait for the positions that are kept now, and give the view through them."""
        require_fresh(self.watches[1:])
        parts: list[object] = []
        for item in self.key.items:
            parts += positions(item, self.parent.origins, len(item.shape)) if _is_mask(item) else [item]
        try:
            view = _indexing.subscript(self.parent, tuple(parts))
        except ShapeError as error:  # only now are the positions known not to pair with the other indices
            raise _indexing.IndexShapeError(*error.args) from None
        view.watches = watch(
            [self.parent, *(item for item in self.key.items if type(item) is Node and not _is_mask(item))]
        )
        return view
