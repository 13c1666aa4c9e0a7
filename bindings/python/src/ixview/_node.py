"""Owned handles of the library's arrays."""

from ctypes import c_void_p

from . import _dtypes, _raw
from ._errors import check
from ._library import lib
from ._streams import Origin, merge


class Handle(c_void_p):
    """Holds one reference. ctypes passes it both as a handle and as the `out` parameter that fills it."""

    # On the class, because a module's globals may be gone when the last handles die at exit.
    _release = lib.ixv_release

    def __del__(self) -> None:
        self._release(self)
        self.value = None  # another finalizer in the same cycle may still reach this object


class Node(Handle):
    """An ixv_array, with the two things that the library cannot be asked."""

    origins: tuple[Origin, ...] = ()  # of its parts on a GPU. Work runs on the first one's stream.
    read_only = False  # what an export of its memory must say

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(lib.ixv_array_shape(self)[: lib.ixv_array_ndim(self)])

    @property
    def dtype(self) -> _dtypes.DType:
        return _dtypes.BY_CODE[lib.ixv_array_dtype(self)]

    @property
    def device(self) -> str:
        return "cpu" if lib.ixv_array_device_type(self) == _raw.IXV_CPU else f"cuda:{lib.ixv_array_device_id(self)}"


class HasNode:
    """The base of the public class, by which the modules below it recognise one."""

    __slots__ = ("__weakref__", "_node")
    _node: Node


def derive(function: str, *arguments: object) -> Node:
    """Call a C function that makes a view or an expression. The result inherits from the nodes among the arguments."""
    node = Node()
    check(getattr(lib, function)(*arguments, node))
    for part in arguments:
        if type(part) is Node:
            if part.origins:
                node.origins = merge(node.origins, part.origins)
            if part.read_only:
                node.read_only = True
    return node
