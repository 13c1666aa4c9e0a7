"""Owned handles of the library's arrays."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from ctypes import Array, c_void_p
from types import MappingProxyType
from typing import Any, TypeVar

from . import _dtypes, _raw
from ._errors import check
from ._handles import Handle
from ._library import lib
from ._regions import Region
from ._streams import Origin, merge
from ._watches import Watch

Tensors = tuple[tuple[Any, int], ...]  # PyTorch tensors, each with the address that it had when it was described

# A node joins its parts' tensors, callbacks and watches, so each y * y would double them. Repeats do no harm and take
# time to find, so they are dropped only past this many, which is well above the arrays that one operation may have.
_MANY = 256

_Item = TypeVar("_Item")


class Node(Handle):
    """An ixv_array, ixv_functor or ixv_table, with what the library cannot be asked."""

    __slots__ = ("callbacks", "origins", "owner", "tensors", "watches", "write_flags")

    callbacks: tuple[object, ...]  # that it calls Python by. The library does not keep them alive.
    origins: tuple[Origin, ...]  # of its parts on a GPU. Work runs on the first one's stream.
    owner: object  # the caller's object that a write would change, or None if the memory is the library's
    tensors: Tensors  # among its parts. The owner's comes first.
    # On the inputs of a lazy result. For a result of brackets, the first is on the parent. There are none if it is
    # live, and None stands for an array or a slice of one, which a lazy result must watch.
    watches: tuple[Watch, ...] | None
    write_flags: int  # of the assignments and updates through it, and through its views

    # Memory needs none of the rest, so they are not slots that its makers would have to fill.
    parts: tuple["Node", ...] = ()  # the operands, or the parent and then its indices
    indexing: tuple[Sequence[int], int] | None = None  # the axes that those indices select along, and their flags
    is_viewed = False  # whether something live is made from it, which an update must not leave behind
    is_lazy = False  # whether lazy() gave it, and so has checked and marked all below it
    is_element = False  # whether it is the copy that brackets make of one element
    skips = False  # whether a mask or a prepared index in skip mode leaves some of its elements out
    block: object = None  # the fused block that an expression or scalar was made in
    scalar_nodes = 0  # its number of nodes, if it is made of nothing but such copies, totals and numbers
    loans: Mapping[int, "Node"] = MappingProxyType({})  # of its memory, by stream, that end with it
    plain: "Node | None" = None  # the copy that stands for it in the CUDA interface, if it is nullable
    _region: Region | None = None
    _is_empty: bool | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(lib.ixv_array_shape(self)[: lib.ixv_array_ndim(self)])

    @property
    def strides(self) -> tuple[int, ...]:
        """In elements. Only memory has them."""
        return tuple(lib.ixv_array_strides(self)[: lib.ixv_array_ndim(self)])

    @property
    def dtype(self) -> _dtypes.DType:
        return _dtypes.BY_CODE[lib.ixv_array_dtype(self)]

    @property
    def device(self) -> str:
        return "cpu" if lib.ixv_array_device_type(self) == _raw.IXV_CPU else f"cuda:{lib.ixv_array_device_id(self)}"

    @property
    def is_memory(self) -> bool:
        return bool(lib.ixv_array_kind(self) == _raw.IXV_KIND_MEMORY)

    @property
    def is_nullable(self) -> bool:
        return bool(lib.ixv_array_is_nullable(self))

    @property
    def time_format(self) -> str | None:
        form: bytes | None = lib.ixv_array_time_format(self)
        return form.decode() if form else None

    @property
    def is_prepared(self) -> bool:
        return bool(lib.ixv_array_kind(self) == _raw.IXV_KIND_PREPARED)

    def region(self) -> Region | None:
        """The memory that it is, or that it is a view of. None if there is none, or it has no elements."""
        node = self
        if node.parts:
            sized = node.parts[1] if node.indexing and len(node.parts) == 2 else node  # an index is often used again
            if sized._is_empty is None:
                sized._is_empty = 0 in sized.shape
            if sized._is_empty:
                return None
        while node.parts:
            node = node.parts[0]
        if node._region is None and node.is_memory and 0 not in (shape := node.shape):
            node._region = lib.ixv_array_data(node), node.dtype.size, shape, node.strides
        return node._region


class HasNode:
    """The base of the public classes, by which the modules below it recognise one."""

    __slots__ = ("__weakref__", "_node")
    _node: Node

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


def blank(origins: tuple[Origin, ...] = (), owner: object = None) -> Node:
    """A node for a C function to fill."""
    node = Node()
    node.callbacks = ()
    node.origins = origins
    node.owner = owner
    node.tensors = ()
    node.watches = None
    node.write_flags = 0
    return node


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


def child_of(first: Node, second: Node) -> Node:
    """A node for a C function to fill with a view or an expression of two parts."""
    node = Node()
    origins, more = first.origins, second.origins
    node.origins = origins if origins is more or not more else _joined(origins, second)
    node.callbacks = callbacks = first.callbacks + second.callbacks
    node.owner = first.owner
    node.tensors = tensors = first.tensors + second.tensors
    node.watches = None
    node.write_flags = first.write_flags
    if len(tensors) > _MANY or (callbacks and len(callbacks) > _MANY):
        drop_repeats(node)
    return node


def inherit(node: Node, part: Node) -> None:
    node.origins = _joined(node.origins, part)
    node.tensors += part.tensors
    node.callbacks += part.callbacks
    if len(node.tensors) > _MANY or len(node.callbacks) > _MANY:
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


def watch(parts: Sequence[Node], watches: tuple[Watch, ...] = ()) -> tuple[Watch, ...]:
    """The watches of a lazy result that is made from these parts now, after any that it has already."""
    for part in parts:
        watches += (Watch(part),) if part.watches is None else part.watches
    if len(watches) > _MANY:  # the first stays apart, since a write through brackets tests only the others
        return watches[:1] + _distinct(watches[1:], Watch.state)
    return watches


def express(function: str, *arguments: object) -> Node:
    """Call a C function that makes an expression of the nodes among the arguments. It has no watches yet."""
    node = derive(function, *arguments)
    node.parts = tuple(part for part in arguments if type(part) is Node)
    return node


def alias(node: Node, watches: tuple[Watch, ...] | None) -> Node:
    """The same array with other watches: with none, it is live."""
    twin = _like(node)
    twin.parts, twin.indexing, twin.skips, twin.watches = node.parts, node.indexing, node.skips, watches
    lib.ixv_retain(node)
    twin.value = node.value
    return twin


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
