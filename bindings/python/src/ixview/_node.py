"""Owned handles of the library's arrays."""

import math
from collections.abc import Sequence
from ctypes import Array, c_void_p
from typing import Any

from . import _dtypes, _raw
from ._errors import check
from ._handles import Handle
from ._library import lib
from ._streams import Origin, merge

Tensors = tuple[tuple[Any, int], ...]  # PyTorch tensors, each with the address that it had when it was described


class Node(Handle):
    """An ixv_array, ixv_functor or ixv_table, with what the library cannot be asked."""

    __slots__ = ("callbacks", "origins", "owner", "tensors", "write_flags")

    callbacks: tuple[object, ...]  # that it calls Python by. The library does not keep them alive.
    origins: tuple[Origin, ...]  # of its parts on a GPU. Work runs on the first one's stream.
    owner: object  # the caller's object that a write would change, or None if the memory is the library's
    tensors: Tensors  # among its parts. The owner's comes first.
    write_flags: int  # of the assignments and updates through it, and through its views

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
    def is_prepared(self) -> bool:
        return bool(lib.ixv_array_kind(self) == _raw.IXV_KIND_PREPARED)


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
    node.write_flags = 0
    return node


def _joined(origins: tuple[Origin, ...], part: Node) -> tuple[Origin, ...]:
    """A prepared index is complete and never changes, so no stream need be ordered with the one that made it."""
    return origins if origins and part.is_prepared else merge(origins, part.origins)


def child_of(first: Node, second: Node) -> Node:
    """A node for a C function to fill with a view or an expression of two parts."""
    node = Node()
    origins, more = first.origins, second.origins
    node.origins = origins if origins is more or not more else _joined(origins, second)
    node.callbacks = first.callbacks + second.callbacks
    node.owner = first.owner
    node.tensors = first.tensors + second.tensors
    node.write_flags = first.write_flags
    return node


def inherit(node: Node, part: Node) -> None:
    node.origins = _joined(node.origins, part)
    node.tensors += part.tensors
    node.callbacks += part.callbacks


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
