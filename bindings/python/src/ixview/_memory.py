"""Describing other objects' memory to the library, and ours to them."""

import ctypes
import itertools
from collections.abc import Mapping, Sequence
from ctypes import byref, c_int, c_ssize_t, c_void_p, py_object
from typing import Any

from . import _dtypes, _raw
from ._errors import ArgumentError, check
from ._integers import c_sizes
from ._library import lib
from ._node import Node
from ._streams import LEGACY_STREAM, Origin, is_instance, origin_of

# What the library still needs, by the context that it hands back when it has finished.
_owners: dict[int, object] = {}
_contexts = itertools.count(1)
_release_owner = _raw.ixv_release_callback(_owners.pop)
# The library may call back while the interpreter is taking this module apart, so the callback is never freed.
ctypes.pythonapi.Py_IncRef(py_object(_release_owner))


class _Buffer(ctypes.Structure):
    """Py_buffer, whose layout is part of Python's stable ABI."""

    _fields_ = (
        ("buf", c_void_p),
        ("obj", c_void_p),
        ("len", c_ssize_t),
        ("itemsize", c_ssize_t),
        ("readonly", c_int),
        ("ndim", c_int),
        ("format_shape_strides_suboffsets_internal", c_void_p * 5),
    )


_BUFFER_WITH_STRIDES = 0x1C  # PyBUF_RECORDS_RO
_get_buffer = ctypes.PYFUNCTYPE(c_int, py_object, c_void_p, c_int)(("PyObject_GetBuffer", ctypes.pythonapi))
_release_buffer = ctypes.PYFUNCTYPE(None, c_void_p)(("PyBuffer_Release", ctypes.pythonapi))


def _element_strides(shape: Sequence[int], strides: Sequence[int], dtype: _dtypes.DType) -> list[int]:
    if len(strides) != len(shape):
        raise ArgumentError(f"the array has shape {tuple(shape)} but strides {tuple(strides)}")
    if 0 not in shape and any(size > 1 and stride % dtype.size for size, stride in zip(shape, strides, strict=True)):
        raise ArgumentError(
            f"the array is misaligned: its strides {tuple(strides)} are not multiples of the {dtype.size} bytes "
            f"of a {dtype.name}. Copy it first."
        )
    return [stride // dtype.size for stride in strides]


def wrap(
    owner: object,
    address: int,
    dtype: _dtypes.DType,
    shape: Sequence[int],
    strides: Sequence[int] | None = None,
    *,
    read_only: bool,
    origin: Origin | None = None,
) -> Node:
    """Describe memory, with strides in bytes. Its owner lives until no array or queued work needs it."""
    node = Node()
    context = next(_contexts)
    error = lib.ixv_wrap_owned(
        _raw.IXV_CUDA if origin else _raw.IXV_CPU,
        origin.device if origin else 0,
        address,
        dtype.code,
        len(shape),
        c_sizes(shape),
        None if strides is None else c_sizes(_element_strides(shape, strides, dtype)),
        _raw.IXV_READ_ONLY if read_only else 0,
        _release_owner,
        context,
        node,
    )
    check(error)
    _owners[context] = owner
    if origin:
        node.origins = (origin,)
    if read_only:
        node.read_only = True
    return node


def from_interface(owner: Any, interface: Mapping[str, Any], *, cuda: bool) -> Node:
    """Describe an object by its __array_interface__ or __cuda_array_interface__."""
    if interface.get("mask") is not None or is_instance(owner, "numpy.ma", "MaskedArray"):
        raise ArgumentError("a masked array is not supported, since its mask would be ignored. Pass its data.")
    if cuda and is_instance(owner, "torch", "Tensor") and (owner.is_conj() or owner.is_neg()):
        raise ArgumentError(
            "the tensor is a lazy conjugate or negation, so its memory holds other values. "
            "Call resolve_conj() or resolve_neg() first."
        )
    dtype = _dtypes.from_typestr(interface["typestr"], owner)
    address, read_only = interface["data"]
    origin = origin_of(owner, address, interface.get("stream")) if cuda else None
    # The interface is kept too: it may be all that refers to a temporary which holds the data.
    keep = (owner, interface)
    return wrap(keep, address, dtype, interface["shape"], interface.get("strides"), read_only=read_only, origin=origin)


def from_buffer(memory: memoryview) -> Node:
    """Describe a buffer. The memoryview stops its exporter from resizing it meanwhile."""
    dtype = _dtypes.from_buffer(memory)
    buffer = _Buffer()
    _get_buffer(memory, byref(buffer), _BUFFER_WITH_STRIDES)
    address = buffer.buf
    _release_buffer(byref(buffer))
    return wrap(memory, address, dtype, memory.shape or (), memory.strides, read_only=memory.readonly)


def _is_row_major(shape: Sequence[int], strides: Sequence[int]) -> bool:
    dense = 1
    for size, stride in zip(reversed(shape), reversed(strides), strict=True):
        if size > 1 and stride != dense:
            return False
        dense *= size
    return True


def to_interface(node: Node, *, cuda: bool) -> dict[str, Any]:
    """Describe our memory. Raises AttributeError where there is none, as both protocols expect."""
    if lib.ixv_array_kind(node) != _raw.IXV_KIND_MEMORY:
        raise AttributeError("an indexed view, expression or scalar has no memory to share. Call copy() first.")
    if bool(node.origins) != cuda:
        raise AttributeError(f"the array is on {node.device}, so it has no such interface")
    shape, dtype = node.shape, node.dtype
    strides = lib.ixv_array_strides(node)[: len(shape)]
    empty = 0 in shape
    interface = {
        "version": 3,
        "shape": shape,
        "typestr": dtype.typestr,
        "data": (0 if empty and cuda else lib.ixv_array_data(node) or 0, node.read_only),
        "strides": None if empty or _is_row_major(shape, strides) else tuple(dtype.size * step for step in strides),
    }
    if cuda:
        interface["stream"] = node.origins[0].stream() or LEGACY_STREAM
    return interface
