"""Sharing our memory with other libraries: by DLPack, the two array interfaces and the buffer protocol."""

import math
from collections.abc import Sequence
from ctypes import c_ubyte, c_void_p
from typing import Any

from . import _capsules, _loans, _queues, _raw, _results
from ._callers import is_called_from
from ._errors import ArgumentError, check
from ._integers import c_sizes
from ._library import lib
from ._native import blank, require_usable
from ._node import Node
from ._recording import require_unwritten
from ._streams import DEFAULT_STREAM, LEGACY_STREAM, current_origins

_NO_ORDERING = -1  # as __dlpack__'s stream
_WRITABLE = 1  # among a buffer request's flags


def _to_managed(node: Node, flags: int) -> int:
    managed = c_void_p()
    check(lib.ixv_to_dlpack(node, flags, managed))
    return managed.value or 0


def _is_read_only(node: Node) -> bool:
    """A broadcast counts, as it does in NumPy."""
    managed = _to_managed(node, 0)
    flags = _capsules.Versioned.from_address(managed).flags
    _capsules.delete(managed)
    repeats = any(size > 1 and not stride for size, stride in zip(node.shape, node.strides, strict=True))
    return bool(flags & _capsules.READ_ONLY) or (repeats and 0 not in node.shape)


def dlpack_device(node: Node) -> tuple[int, int]:
    return lib.ixv_array_device_type(node), lib.ixv_array_device_id(node)


def on_loan(node: Node) -> Node:
    """The same memory, whose release calls no Python."""
    loan, alias, shape = _loans.OwnerLoan(node), blank(), node.shape
    layout = node.dtype.code, len(shape), c_sizes(shape), c_sizes(node.strides)
    address = lib.ixv_array_data(node)
    check(lib.ixv_wrap_owned(*dlpack_device(node), address, *layout, 0, loan.release, loan.context, alias))
    _loans.pending.append(loan)
    return alias


def _lend(node: Node, stream: int) -> Node:
    """The same GPU memory, for use on a stream. The result keeps that stream alive, if it is CuPy's."""
    device = node.origins[0].device
    origins = [node.origins[0], *current_origins(device)]
    keepers = [keeper for origin in origins if stream and origin.stream() == stream and (keeper := origin.keeper())]
    lent = blank((), (node.owner, keepers) if keepers or node.owner is not None else None)
    check(lib.ixv_lend(node, stream, lent))
    return lent


def _consumers_stream(stream: object, *, cuda: bool) -> int:
    if stream is None:
        return DEFAULT_STREAM
    if not cuda and stream != _NO_ORDERING:
        raise ArgumentError(f"stream is {stream!r}, but must be None for an array on the CPU")
    if not isinstance(stream, int) or not _NO_ORDERING <= stream < 2**64 or stream == 0:
        raise ArgumentError(f"stream is {stream!r}, but must be None, -1, 1, 2 or a CUDA stream's handle")
    return DEFAULT_STREAM if stream == LEGACY_STREAM else stream


def _is_reversed(node: Node) -> bool:
    """PyTorch aborts the process on a negative stride."""
    return min(node.strides, default=0) < 0


def _is_nullable_memory(node: Node) -> bool:
    """A column or a result with a validity, or a slice of one. A copy of it leaves, if it has no null."""
    return node.watches is None and node.is_nullable


def to_capsule(
    node: Node, stream: object, max_version: Sequence[int] | None, device: Sequence[int] | None, copy: bool | None
) -> object:
    """What __dlpack__ returns. It copies if asked to, or if allowed to and the consumer wants another device."""
    require_usable(node.tensors)
    require_unwritten(node)
    kind, number = dlpack_device(node) if device is None else map(int, device)
    if kind not in (_raw.IXV_CPU, _raw.IXV_CUDA):
        raise BufferError(f"cannot export to DLPack device type {kind}, which is neither the CPU nor CUDA")
    target = f"cuda:{number}" if kind == _raw.IXV_CUDA else "cpu"
    consumer = _consumers_stream(stream, cuda=kind == _raw.IXV_CUDA)
    is_stored = _is_nullable_memory(node)
    if is_stored and copy is False:
        raise BufferError("an array that may hold nulls cannot be exported without a copy")
    if not node.is_memory and not is_stored and not copy:
        raise BufferError("an indexed view, expression or scalar has no memory to share. Call copy() first.")
    if target != node.device and copy is False:
        raise BufferError(f"an array on {node.device} cannot be exported to {target} without a copy")
    copied = copy or is_stored or target != node.device
    if node.is_nullable:
        node, copy = _results.plain_copy(node), False
    if copy or target != node.device:
        node = _results.copy(node, target)

    legacy, read_only = max_version is None or max_version[0] < 1, _is_read_only(node)
    if legacy and read_only:
        raise BufferError("the array is read-only, which DLPack before 1.0 cannot say. Call copy() first.")
    if _is_reversed(node) and is_called_from("torch.utils.dlpack"):
        raise BufferError(f"PyTorch cannot take the negative strides {node.strides}. Call copy() first.")
    if node.origins:
        if consumer == _NO_ORDERING:
            consumer = node.origins[0].stream()
        _queues.precede(node.origins[0], consumer)
        node = _lend(node, consumer)
    _loans.collect(_loans.PER_EXPORT)
    flags = _raw.IXV_DLPACK_LEGACY if legacy else _raw.IXV_READ_ONLY if read_only else 0
    managed = _to_managed(node if node.owner is None else on_loan(node), flags)
    if copied and not legacy:
        _capsules.Versioned.from_address(managed).flags |= _capsules.COPIED
    loan = _loans.CapsuleLoan(managed, legacy=legacy)
    capsule = loan.capsule  # before another thread can see the loan, and take the capsule for dropped
    _loans.pending.appendleft(loan)  # ahead of the owner, whose loan it may end
    return capsule


def _is_row_major(shape: Sequence[int], strides: Sequence[int]) -> bool:
    dense = 1
    for size, stride in zip(reversed(shape), reversed(strides), strict=True):
        if size > 1 and stride != dense:
            return False
        dense *= size
    return True


def to_interface(node: Node, *, cuda: bool) -> dict[str, Any]:
    """Describe our memory. Raises AttributeError where there is none, as both protocols expect."""
    if cuda and node.origins and _is_nullable_memory(node):  # on the host, NumPy goes on to ask for a copy
        node.plain = node.plain or _results.plain_copy(node)  # the consumer holds only the array
        interface = to_interface(node.plain, cuda=True)
        return interface | {"data": (interface["data"][0], True)}
    if not node.is_memory:
        raise AttributeError("an indexed view, expression or scalar has no memory to share. Call copy() first.")
    if bool(node.origins) != cuda:
        raise AttributeError(f"the array is on {node.device}, so it has no such interface")
    require_usable(node.tensors)
    require_unwritten(node)
    shape, strides, dtype = node.shape, node.strides, node.dtype
    empty = 0 in shape
    # PyTorch reads this from C, so we cannot tell that it is the reader. But it refuses what is read-only, which CuPy
    # and Numba take.
    read_only = _is_read_only(node) or (cuda and not empty and _is_reversed(node))
    interface = {
        "version": 3,
        "shape": shape,
        "typestr": dtype.typestr,
        "data": (0 if empty and cuda else lib.ixv_array_data(node) or 0, read_only),
        "strides": None if empty or _is_row_major(shape, strides) else tuple(dtype.size * step for step in strides),
    }
    if cuda:
        own = node.origins[0]
        interface["stream"] = own.stream() or LEGACY_STREAM
        # The consumer does not say which stream it will use, and holds only the array.
        for stream in {origin.stream() for origin in (own, *current_origins(own.device))}:
            node.loans = {**node.loans, stream: _lend(node, stream)}
    return interface


def to_buffer(node: Node, flags: int) -> memoryview:
    """Host memory, as far as memoryview.cast can describe it. After a BufferError, NumPy tries the interface."""
    # torch.asarray asks in this way, takes the bytes for float32, and goes on using them after it has released them.
    if not flags & ~_WRITABLE:
        raise BufferError("an ixview.Array is not shared as bare bytes, without its type. Pass memoryview() of it.")
    if not node.origins and _is_nullable_memory(node):
        return to_buffer(_results.plain_copy(node), flags).toreadonly()
    try:
        interface = to_interface(node, cuda=False)
    except AttributeError as reason:
        raise BufferError(str(reason)) from None
    shape, dtype, (address, read_only) = node.shape, node.dtype, interface["data"]
    if dtype.kind in "cV" or interface["strides"] or (0 in shape and len(shape) > 1):
        raise BufferError(
            f"a buffer cannot describe {dtype.name} of shape {shape} and strides {node.strides}. Use DLPack."
        )
    data: Any = (c_ubyte * (math.prod(shape) * dtype.size)).from_address(address)
    data.node = node  # which the buffer then keeps alive
    # NumPy's 64-bit integers are C's longs, and it would read "q" as another class.
    code: Any = {"q": "l", "Q": "L"}.get(dtype.format, dtype.format)
    flat = memoryview(data).cast("B")
    buffer = flat.cast(code) if len(shape) == 1 else flat.cast(code, shape)
    return buffer.toreadonly() if read_only else buffer
