"""Describing other objects' memory to the library, from an array interface or a buffer."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from . import _dtypes, _native
from ._errors import ArgumentError
from ._integers import c_sizes
from ._node import Node
from ._streams import Origin, is_instance, origins_of


def _element_strides(shape: Sequence[int], strides: Sequence[int] | None, dtype: _dtypes.DType) -> list[int]:
    if strides is None:  # row-major. The library refuses a shape whose steps would not fit.
        return [min(math.prod(max(size, 1) for size in shape[axis + 1 :]), 2**63 - 1) for axis in range(len(shape))]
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
    sizes, steps = tuple(c_sizes(shape)), tuple(c_sizes(_element_strides(shape, strides, dtype)))
    layout = address or 0, origins[0].device if origins else -1, dtype.code, sizes, steps
    return _native.wrap(layout, read_only, keep, origins, owner)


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
    dtype, address = _dtypes.from_buffer(memory), _native.address_of(memory)
    return wrap(memory, memory, address, dtype, memory.shape or (), memory.strides, read_only=memory.readonly)
