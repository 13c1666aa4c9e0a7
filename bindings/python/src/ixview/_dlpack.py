"""Taking other libraries' arrays by DLPack."""

from functools import partial
from typing import Any

from . import _capsules, _raw
from ._errors import ArgumentError, DeviceError, check
from ._library import lib
from ._native import blank
from ._node import Node
from ._streams import LEGACY_STREAM, Origin, ProducerOrigin, shared

_HOST_TYPES = (_raw.IXV_CPU, 3)  # 3 is pinned memory
_CUDA_TYPES = (_raw.IXV_CUDA, 13)  # 13 is managed memory


def consume(capsule: object, node: Node, flags: int = 0) -> Node:
    """Fill a node with a capsule's tensor. On failure the capsule still owns that."""
    if _capsules.is_named(capsule, _capsules.VERSIONED):
        name, used = _capsules.VERSIONED, _capsules.USED_VERSIONED
    elif _capsules.is_named(capsule, _capsules.LEGACY):
        name, used = _capsules.LEGACY, _capsules.USED_LEGACY
        flags |= _raw.IXV_DLPACK_LEGACY
    else:
        raise ArgumentError(f"__dlpack__ gave {capsule!r}, which is not an unused DLPack capsule")
    managed = _capsules.pointer(capsule, name)
    # Renamed first: an interrupt in between then leaks the tensor, where it would otherwise be freed twice.
    _capsules.rename(capsule, used)
    if error := lib.ixv_from_dlpack(managed, flags, node):
        _capsules.rename(capsule, name)
        check(error)
    return node


def _ask(producer: Any, stream: int | None) -> object:
    options = {} if stream is None else {"stream": stream}
    try:
        return producer.__dlpack__(max_version=_capsules.VERSION, **options)
    except TypeError:  # a producer from before DLPack 1.0
        return producer.__dlpack__(**options)


def from_producer(producer: Any, *, read_only: bool = False, immutable: bool = False) -> Node:
    """An object with __dlpack__. On a GPU, it makes the default stream wait until its data is ready."""
    name = type(producer).__name__
    try:
        kind, device = map(int, producer.__dlpack_device__())
        if kind not in _HOST_TYPES + _CUDA_TYPES:
            raise DeviceError(f"the {name} is on DLPack device type {kind}, which is neither the CPU nor CUDA")
        capsule = _ask(producer, LEGACY_STREAM if kind in _CUDA_TYPES else None)
    except BufferError as error:
        raise ArgumentError(f"the {name} cannot be shared by DLPack: {error}") from error
    origins: tuple[Origin, ...] = shared(Origin, device) if kind in _CUDA_TYPES else ()
    if origins and not immutable:  # second, so that results do not inherit it
        origins += (ProducerOrigin(device, partial(_ask, producer, LEGACY_STREAM)),)
    node = blank(origins, producer)
    return consume(capsule, node, _raw.IXV_READ_ONLY if read_only else 0)
