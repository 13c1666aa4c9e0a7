"""Owned handles of the library's arrays."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from ctypes import Array, c_void_p
from types import MappingProxyType
from typing import Any, TypeVar

from . import _dtypes, _native, _raw
from ._errors import check
from ._library import lib
from ._native import MANY, Watch, blank
from ._streams import Origin, merge
from ._watches import state

Tensors = tuple[tuple[Any, int], ...]  # PyTorch tensors, each with the address that it had when it was described

_Item = TypeVar("_Item")


class Node(_native.NodeBase):
    """An ixv_array, ixv_functor or ixv_table, with what the library cannot be asked. `blank` makes one."""

    __slots__ = ("__dict__",)

    # Few nodes have any of these, so they are not slots that every maker would have to fill.
    is_viewed = False  # whether something live is made from it, which an update must not leave behind
    is_lazy = False  # whether lazy() gave it, and so has checked and marked all below it
    is_element = False  # whether it is the copy that brackets make of one element
    skips = False  # whether a mask or a prepared index in skip mode leaves some of its elements out
    block: object = None  # the fused block that an expression or scalar was made in
    scalar_nodes = 0  # its number of nodes, if it is made of nothing but such copies, totals and numbers
    loans: Mapping[int, "Node"] = MappingProxyType({})  # of its memory, by stream, that end with it
    plain: "Node | None" = None  # the copy that stands for it in the CUDA interface, if it is nullable

    @property
    def strides(self) -> tuple[int, ...]:
        """In elements. Only memory has them."""
        return tuple(lib.ixv_array_strides(self)[: self.ndim])

    @property
    def dtype(self) -> _dtypes.DType:
        return _dtypes.BY_CODE[lib.ixv_array_dtype(self)]

    @property
    def device(self) -> str:
        return "cpu" if lib.ixv_array_device_type(self) == _raw.IXV_CPU else f"cuda:{lib.ixv_array_device_id(self)}"

    @property
    def is_memory(self) -> bool:
        return self.kind == _raw.IXV_KIND_MEMORY

    @property
    def is_nullable(self) -> bool:
        return bool(lib.ixv_array_is_nullable(self))

    @property
    def time_format(self) -> str | None:
        form: bytes | None = lib.ixv_array_time_format(self)
        return form.decode() if form else None

    @property
    def is_prepared(self) -> bool:
        return self.kind == _raw.IXV_KIND_PREPARED


class HasNode(_native.Holder):
    """The base of the public classes, by which the modules below it recognise one."""

    __slots__ = ("__weakref__",)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._node.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return self._node.device


class HasTable:
    """Likewise the base of the table class."""

    __slots__ = ("__weakref__", "_table")
    _table: Node


def _joined(origins: tuple[Origin, ...], part: Node) -> tuple[Origin, ...]:
    """A prepared index is complete and never changes, so no stream need be ordered with the one that made it."""
    return origins if origins and part.is_prepared else merge(origins, part.origins)


def _distinct(items: tuple[_Item, ...], key: Callable[[_Item], Hashable]) -> tuple[_Item, ...]:
    """The first of those that have each key, in order."""
    firsts: dict[Hashable, _Item] = {}
    for item in items:
        firsts.setdefault(key(item), item)
    return tuple(firsts.values())


def drop_repeats(node: Node) -> None:
    node.tensors = _distinct(node.tensors, lambda entry: (id(entry[0]), entry[1]))
    node.callbacks = _distinct(node.callbacks, id)


def inherit(node: Node, part: Node) -> None:
    node.origins = _joined(node.origins, part)
    node.tensors += part.tensors
    node.callbacks += part.callbacks
    if len(node.tensors) > MANY or len(node.callbacks) > MANY:
        drop_repeats(node)


def joining(parts: Sequence[Node]) -> Node:
    """A node for a C function to fill with something that has these parts."""
    node = blank()
    for part in parts:
        inherit(node, part)
    return node


def c_handles(parts: Sequence[Node]) -> "Array[c_void_p]":
    return (c_void_p * len(parts))(*[part.value for part in parts])


def derive(function: str, *arguments: object) -> Node:
    """Call a C function that makes an array. The result inherits from the nodes among the arguments."""
    parts = [part for part in arguments if type(part) is Node]
    node = joining(parts)
    if parts:
        node.owner, node.write_flags = parts[0].owner, parts[0].write_flags
    check(getattr(lib, function)(*arguments, node))
    return node


def _like(other: Node) -> Node:
    node = blank(other.origins, other.owner)
    node.callbacks, node.tensors, node.write_flags = other.callbacks, other.tensors, other.write_flags
    return node


def rearrange(function: str, parent: Node, *arguments: object) -> Node:
    """Call a C function that makes a view with no index. That is live or lazy as its parent is."""
    node = _like(parent)
    check(getattr(lib, function)(parent, *arguments, node))
    node.watches = parent.watches
    if not node.is_memory:
        node.parts = (parent,)
    return node


def _distinct_watches(watches: tuple[Watch, ...]) -> tuple[Watch, ...]:
    """The first stays apart, since a write through brackets tests only the others."""
    return watches[:1] + _distinct(watches[1:], state)


def express(function: str, *arguments: object) -> Node:
    """Call a C function that makes an expression of the nodes among the arguments. It has no watches yet."""
    node = derive(function, *arguments)
    node.parts = tuple(part for part in arguments if type(part) is Node)
    return node


def alias(node: Node, watches: tuple[Watch, ...] | None) -> Node:
    """The same array with other watches: with none, it is live."""
    twin = _like(node)
    twin.parts, twin.indexing, twin.skips, twin.watches = node.parts, node.indexing, node.skips, watches
    return twin.share(node)


def walk(*roots: Node, into_lazy: bool = True) -> Iterator[Node]:
    """These nodes and all below them, once each."""
    seen, stack = set(), [*roots]
    while stack:
        if id(node := stack.pop()) not in seen:
            seen.add(id(node))
            if into_lazy or not node.is_lazy:
                stack += node.parts
            yield node


def may_skip(root: Node) -> bool:
    """Whether an element may be skipped with no fault."""
    return any(node.skips or (node.indexing and node.indexing[1] & _raw.IXV_SKIP) for node in walk(root))


def is_same(a: Node, b: Node) -> bool:
    """Whether the two describe the same elements in the same way."""
    return a is b or bool(lib.ixv_array_same(a, b))


_native.connect(Node=Node, distinct_watches=_distinct_watches, drop_repeats=drop_repeats, join_origins=_joined)
