"""Describing other objects' memory to the library, from an array interface or a buffer."""

import ctypes
import itertools
from collections.abc import Mapping, Sequence
from ctypes import byref, c_int, c_ssize_t, c_void_p, py_object
from typing import Any

from . import _dtypes, _raw
from ._capsules import immortal
from ._errors import ArgumentError, check
from ._integers import c_sizes
from ._library import lib
from ._node import Node, blank
from ._streams import Origin, is_instance, origins_of

# What the library still needs, by the context that it hands back when it has finished.
_owners: dict[int, object] = {}
_contexts = itertools.count(1)
_release_owner = immortal(_raw.ixv_release_callback(_owners.pop))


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
    keep: object,
    address: int,
    dtype: _dtypes.DType,
    shape: Sequence[int],
    strides: Sequence[int] | None = None,
    *,
    read_only: bool,
    origins: tuple[Origin, ...] = (),
) -> Node:
    """Describe memory, with strides in bytes. `keep` lives until no array or queued work needs it."""
    node = blank(origins, owner)
    context = next(_contexts)
    try:
        error = lib.ixv_wrap_owned(
            _raw.IXV_CUDA if origins else _raw.IXV_CPU,
            origins[0].device if origins else 0,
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
    finally:
        if node:  # also if a signal's exception has come since
            _owners[context] = keep
    check(error)
    return node


def from_interface(owner: Any, interface: Mapping[str, Any], *, cuda: bool) -> Node:
    """Describe an object by its __array_interface__ or __cuda_array_interface__."""
    if interface.get("mask") is not None or is_instance(owner, "numpy.ma", "MaskedArray"):
        raise ArgumentError("a masked array is not supported, since its mask would be ignored. Pass its data.")
    dtype = _dtypes.from_typestr(interface["typestr"], owner)
    address, read_only = interface["data"]
    origins = origins_of(owner, address, interface.get("stream")) if cuda else ()
    # The interface is kept too: it may be all that refers to a temporary which holds the data.
    keep, shape, strides = (owner, interface), interface["shape"], interface.get("strides")
    return wrap(owner, keep, address, dtype, shape, strides, read_only=read_only, origins=origins)


def from_buffer(memory: memoryview) -> Node:
    """Describe a buffer. The memoryview stops its exporter from resizing it meanwhile."""
    dtype = _dtypes.from_buffer(memory)
    buffer = _Buffer()
    _get_buffer(memory, byref(buffer), _BUFFER_WITH_STRIDES)
    address = buffer.buf
    _release_buffer(byref(buffer))
    return wrap(memory, memory, address, dtype, memory.shape or (), memory.strides, read_only=memory.readonly)
