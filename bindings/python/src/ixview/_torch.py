"""PyTorch's tensors: describing them, and keeping autograd right. Nothing here runs unless the caller passed one."""

import sys
import weakref
from collections.abc import Callable
from ctypes import PYFUNCTYPE, Structure, byref, c_int, c_uint32, c_void_p, py_object
from functools import partial
from typing import Any

from . import _capsules, _dlpack
from ._errors import ArgumentError, check
from ._handles import Handle
from ._library import lib, undeclared
from ._node import Node, Tensors, blank
from ._streams import Origin, TorchOrigin, shared

_from_dlpack, _retain = undeclared("ixv_from_dlpack"), undeclared("ixv_retain")


class _ExchangeApi(Structure):
    """The start of a DLPackExchangeAPI, by which PyTorch 2.10 and later export a tensor with no capsule."""

    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("previous", c_void_p),
        ("allocate", c_void_p),
        ("export", PYFUNCTYPE(c_int, py_object, c_void_p)),
    )


_export: Callable[[object, object], int] | None = None
# Tells autograd that a tuple of tensors has been written.
increment_versions: Callable[[tuple[object, ...]], object]
forward_ad: Any  # PyTorch's module. No tensor has a tangent while its current level is negative.


def _increment_versions(tensors: tuple[Any, ...]) -> None:
    for tensor in tensors:
        if not tensor.is_inference():  # which has no version. PyTorch 2.4 raises an error for that.
            sys.modules["torch"].autograd.graph.increment_version(tensor)


def start() -> None:
    """Look up what this version of PyTorch offers, before its first tensor is read."""
    global _export, forward_ad, increment_versions
    torch = sys.modules["torch"]
    forward_ad = torch.autograd.forward_ad
    capsule, name = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None), b"dlpack_exchange_api"
    if _capsules.is_named(capsule, name):
        api = _ExchangeApi.from_address(_capsules.pointer(capsule, name))
        _export = api.export if api.major == _capsules.VERSION[0] else None
    if _export and hasattr(torch._C, "_increment_version"):
        increment_versions = torch._C._increment_version  # the public function, less a test of its argument
    else:
        increment_versions = _increment_versions


def _require_no_grad(tensor: Any) -> None:
    if sys.modules["torch"].is_grad_enabled():
        raise ArgumentError(
            f"a tensor of shape {tuple(tensor.shape)} requires grad, and autograd cannot see ixview's work. "
            "Use it under torch.no_grad(), or pass its detach()."
        )


def require_usable(tensors: Tensors) -> None:
    """Tested at each use, since a view may be kept while the grad mode or the tensor changes."""
    for tensor, address in tensors:
        if tensor.requires_grad:
            _require_no_grad(tensor)
        _require_no_tangent(tensor)
        if tensor.data_ptr() != address:
            raise ArgumentError(
                f"a tensor of shape {tuple(tensor.shape)} has moved to other memory since its view was made, "
                "as by resize_(), set_() or an assignment to its data. Make the view again."
            )


def _bytes_held(storage: Any) -> int:
    """A storage that only stands for memory has a size too. Asking a fake tensor's for its address would warn."""
    try:
        return int(storage.nbytes()) if storage.device.type != "meta" and storage.data_ptr() else 0
    except RuntimeError:  # a wrapper subclass
        return 0


def require_memory(tensor: Any) -> None:
    """PyTorch adds a slice's offset even to a null address, so data_ptr() does not show that the memory is missing."""
    if not (span := tensor.numel()):
        return
    held = _bytes_held(tensor.untyped_storage())
    if not tensor.is_contiguous():
        span = 1 + sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True))
    needed = (tensor.storage_offset() + span) * tensor.element_size()
    if held < needed:
        raise ArgumentError(
            f"a {type(tensor).__name__} of shape {tuple(tensor.shape)} on {tensor.device} needs {needed} bytes of "
            f"storage, but has {held}. Its storage was resized, or it only stands for other tensors, as a wrapper "
            "subclass or a fake tensor does."
        )


def _require_no_tangent(tensor: Any) -> None:
    if forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None:
        raise ArgumentError(
            f"a tensor of shape {tuple(tensor.shape)} has a tangent, and autograd cannot see ixview's work. "
            "Use ixview.torch, or pass its detach()."
        )


def _describe(tensor: Any) -> Node:
    """Not by __dlpack__, which is slow, orders streams only once, and refuses a parameter even under no_grad.

    On a GPU the result holds the tensor's storage, but not the tensor.
    """
    if tensor.is_conj() or tensor.is_neg():
        raise ArgumentError(
            "the tensor is a lazy conjugate or negation, so its memory holds other values. "
            "Call resolve_conj() or resolve_neg() first."
        )
    try:
        require_memory(tensor)
        _require_no_tangent(tensor)
        device = tensor.get_device()
        node = blank(shared(TorchOrigin, device) if device >= 0 else ())
        exported = tensor.detach() if device >= 0 else tensor
        if _export:
            managed = c_void_p()
            _export(exported, byref(managed))
            if error := _from_dlpack(managed, 0, byref(node)):
                _capsules.delete(managed.value or 0)
                check(error)
        else:
            _dlpack.consume(sys.modules["torch"].utils.dlpack.to_dlpack(exported), node)
    except (RuntimeError, BufferError) as cause:
        if type(cause) not in (RuntimeError, BufferError, NotImplementedError):
            raise
        reason = str(cause).partition("\n")[0]
        raise ArgumentError(
            f"PyTorch cannot share a {tensor.dtype} tensor with layout {tensor.layout} on {tensor.device}: {reason}"
        ) from cause
    return node


_stream_objects: dict[tuple[int, int], Any] = {}  # by device and handle, since PyTorch is slow to make one


def _leave_to_allocator(tensor: Any, node: Handle, origin: Origin) -> None:
    """PyTorch reuses its own memory in the order of the streams that it has been told of.

    So our work on the current stream need not keep the tensor, which is then freed as early as after one of PyTorch's
    own operations. Memory that PyTorch only wraps cannot be resized, and has another owner.
    """
    if not tensor.untyped_storage().resizable():
        return
    key = origin.device, origin.stream()
    if key not in _stream_objects:
        _stream_objects[key] = sys.modules["torch"].cuda.current_stream(origin.device)
    tensor.record_stream(_stream_objects[key])
    check(lib.ixv_set_owner_stream(node, key[1]))


# A loop makes views of the same GPU tensors again and again, and describing one costs as much as a launch. So the
# descriptions are kept, by the tensor's id, until the tensor is dropped or the collector next runs.
recent: dict[int, tuple[Node, object, object]] = {}


def from_tensor(tensor: Any) -> Node:
    if tensor.requires_grad:
        _require_no_grad(tensor)
    key = id(tensor)
    known = recent.get(key)
    if known and known[1] == _layout(tensor):
        described = known[0]
    else:
        described = _describe(tensor)
        if described.origins:
            _leave_to_allocator(tensor, described, described.origins[0])
            recent[key] = described, _layout(tensor), weakref.ref(tensor, partial(recent.pop, key))
    node = described
    if described.origins:  # what is kept must not refer to the tensor
        node = blank(described.origins)
        _retain(described)
        node.value = described.value
    node.owner = tensor
    node.tensors = ((tensor, tensor.data_ptr()),)
    return node


def _layout(tensor: Any) -> object:
    """What can be changed in a tensor, as by t_() or an assignment to its data."""
    return tensor.data_ptr(), tensor.shape, tensor.stride(), tensor.dtype, tensor.is_conj()
