"""PyTorch's tensors: describing them, and keeping autograd right. Nothing here runs unless the caller passed one."""

import sys
import weakref
from functools import partial
from typing import Any

from . import _dtypes, _native
from ._errors import ArgumentError, check
from ._library import lib
from ._node import Node
from ._streams import TorchOrigin, shared


def _increment_versions(tensors: tuple[Any, ...]) -> None:
    for tensor in tensors:
        if not tensor.is_inference():  # which has no version. PyTorch 2.4 raises an error for that.
            sys.modules["torch"].autograd.graph.increment_version(tensor)


def start() -> None:
    """Look up what this version of PyTorch offers, before its first tensor is read."""
    torch = sys.modules["torch"]
    has_api = _native.use_exchange_api(getattr(torch.Tensor, "__dlpack_c_exchange_api__", None))  # from PyTorch 2.10
    if has_api and hasattr(torch._C, "_increment_version"):
        increment_versions = torch._C._increment_version  # the public function, less a test of its argument
    else:
        increment_versions = _increment_versions
    _native.connect(
        Parameter=torch.nn.Parameter,
        Tensor=torch.Tensor,
        forward_ad=torch.autograd.forward_ad,
        increment_versions=increment_versions,
    )


def _require_no_grad(tensor: Any) -> None:
    if sys.modules["torch"].is_grad_enabled():
        raise ArgumentError(
            f"a tensor of shape {tuple(tensor.shape)} requires grad, and autograd cannot see ixview's work. "
            "Use it under torch.no_grad(), or pass its detach()."
        )


def _require_tensor(tensor: Any, address: int) -> None:
    """That a tensor which was described at that address can still be used."""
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


def _require_memory(tensor: Any) -> None:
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
    forward_ad = sys.modules["torch"].autograd.forward_ad
    if forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None:
        raise ArgumentError(
            f"a tensor of shape {tuple(tensor.shape)} has a tangent, and autograd cannot see ixview's work. "
            "Use ixview.torch, or pass its detach()."
        )


def _require_plain_values(tensor: Any) -> None:
    if tensor.is_conj() or tensor.is_neg():
        raise ArgumentError(
            "the tensor is a lazy conjugate or negation, so its memory holds other values. "
            "Call resolve_conj() or resolve_neg() first."
        )
    _require_no_tangent(tensor)


def _layout_of(tensor: Any) -> "_native.Layout":
    """For a tensor that the exchange API has not described."""
    try:
        _require_memory(tensor)
        if tensor.device.type not in ("cpu", "cuda"):
            raise NotImplementedError("that is neither the CPU nor CUDA")
        code = _dtypes.parse(tensor.dtype).code
        return tensor.data_ptr(), tensor.get_device(), code, tuple(tensor.shape), tensor.stride()
    except RuntimeError as cause:
        if type(cause) not in (RuntimeError, NotImplementedError):
            raise
        reason = str(cause).partition("\n")[0]
        raise ArgumentError(
            f"PyTorch cannot share a {tensor.dtype} tensor with layout {tensor.layout} on {tensor.device}: {reason}"
        ) from cause


_stream_objects: dict[tuple[int, int], Any] = {}  # by device and handle, since PyTorch is slow to make one


def _leave_to_allocator(tensor: Any, node: Node) -> None:
    """PyTorch reuses its own memory in the order of the streams that it has been told of.

    So our work on the current stream need not keep the tensor, which is then freed as early as after one of PyTorch's
    own operations. Memory that PyTorch only wraps cannot be resized, and has another owner.
    """
    if not tensor.untyped_storage().resizable():
        return
    origin = node.origins[0]
    key = origin.device, origin.stream()
    if key not in _stream_objects:
        _stream_objects[key] = sys.modules["torch"].cuda.current_stream(origin.device)
    tensor.record_stream(_stream_objects[key])
    check(lib.ixv_set_owner_stream(node, key[1]))


# A loop makes views of the same GPU tensors again and again, and describing one costs as much as a launch. So the
# descriptions are kept, by the tensor's id, until the tensor is dropped or the collector next runs.
recent: dict[int, tuple[Node, object]] = {}


def _keep_description(tensor: Any, node: Node) -> None:
    _leave_to_allocator(tensor, node)
    recent[id(tensor)] = node, weakref.ref(tensor, partial(recent.pop, id(tensor)))


_native.connect(
    keep_description=_keep_description,
    layout_of=_layout_of,
    recent=recent,
    require_no_grad=_require_no_grad,
    require_plain_values=_require_plain_values,
    require_tensor=_require_tensor,
    torch_origins=partial(shared, TorchOrigin),
)
