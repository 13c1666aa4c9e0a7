"""Tensors as the library's arrays, inside an operation."""

import os
import weakref
from ctypes import byref, c_void_p
from functools import cache, lru_cache, partial, wraps
from typing import NamedTuple

import torch
from torch import Tensor, UntypedStorage

from .. import _dtypes, _indexing, _queues, _raw, _statements
from .._array import Array, from_node
from .._errors import check
from .._integers import c_sizes
from .._library import lib, undeclared
from .._node import Node, blank
from .._streams import TorchOrigin, shared
from .._torch import require_memory
from . import _replays

_queues.pass_over(os.path.dirname(torch.__file__))

_wrap = undeclared("ixv_wrap")


class _Prepared(NamedTuple):
    prepared: Node
    plain: Node  # the tensor's own memory. Borrowing it again would count as a write.
    state: object
    extent: int
    skips: bool
    storage: object  # a weak reference, which drops this entry with no Python code that could swallow Ctrl-C


_prepared_by_storage: dict[int, _Prepared] = {}


@lru_cache(maxsize=256)
def _layout(dtype: torch.dtype, shape: tuple[int, ...], strides: tuple[int, ...]) -> tuple[object, ...]:
    """As ixv_wrap takes it. Every step of training has the same few."""
    return _dtypes.parse(dtype).code, len(shape), c_sizes(shape), c_sizes(strides)


def borrow(tensor: Tensor) -> Array:
    """With no reference to the tensor, so that its memory is freed as early as after an operation of PyTorch's.

    That is safe because we use it only on the current stream, in whose order PyTorch reuses memory.
    """
    require_memory(tensor)
    device = tensor.get_device()
    node = blank(shared(TorchOrigin, device) if device >= 0 else ())
    node.write_flags = _raw.IXV_NEVER_DROP  # only results are written, and PyTorch reads them whatever came before
    place = (_raw.IXV_CUDA, device) if device >= 0 else (_raw.IXV_CPU, 0)
    layout = _layout(tensor.dtype, tensor.shape, tensor.stride())
    if error := _wrap(*place, c_void_p(tensor.data_ptr()), *layout, 0, byref(node)):
        check(error)
    return from_node(node)


def _state(index: Tensor) -> object:
    return index.dtype, index.shape, index.stride(), index.storage_offset()


@cache
def _mend(owner: type, name: str, *, stays_prepared: bool) -> None:
    """Wrap a method that goes wrong on a copy-on-write storage, so that it meets an ordinary one."""
    method = getattr(owner, name)

    @wraps(method)
    def mended(self: Tensor | UntypedStorage, *arguments: object, **keywords: object) -> object:
        storage = self.untyped_storage() if type(self) is Tensor and torch._C._has_storage(self) else self
        if type(storage) is not UntypedStorage or storage._cdata not in _prepared_by_storage:
            return method(self, *arguments, **keywords)
        restore = stays_prepared and torch._C._is_cow_tensor(self)
        storage.data_ptr()  # which makes it an ordinary one
        result = method(self, *arguments, **keywords)
        if restore:
            torch._lazy_clone(self)
        return result

    setattr(owner, name, mended)


@cache
def _growing_breaks_storage() -> bool:
    """PyTorch 2.13 still takes a copy-on-write storage for one after it has grown, and then fails an assertion."""
    probe = torch.empty(1, device="cpu")
    torch._lazy_clone(probe)
    try:
        probe.resize_(2).data_ptr()
    except RuntimeError:
        return True
    return False


def _find_prepared(index: Tensor) -> _Prepared | None:
    """None too if the storage may have been written since."""
    return _prepared_by_storage.get(index.untyped_storage()._cdata) if torch._C._is_cow_tensor(index) else None


@torch._disable_dynamo  # type: ignore[untyped-decorator]
def prepare(index: Tensor, extent: int, skip: bool) -> None:
    """Prepare a new tensor for `rows`. An operation takes only tensors, so the result is found again by its storage."""
    plain = borrow(index)._node
    prepared = blank(plain.origins)
    _statements.run(
        plain.origins, lib.ixv_prepare, plain, extent, _raw.IXV_SKIP if skip else _raw.IXV_CHECKED, prepared
    )
    if not index.numel():  # there is nothing to gain, and `out=` may grow it
        return
    # A tensor's version misses writes through .data, NumPy or a raw address. But a storage stops being copy-on-write
    # as soon as anyone asks for its address in order to write. With the clone gone, that moves and copies nothing.
    torch._lazy_clone(index)
    storage = index.untyped_storage()
    reference = weakref.ref(storage, partial(_prepared_by_storage.pop, storage._cdata))
    _prepared_by_storage[storage._cdata] = _Prepared(prepared, plain, _state(index), extent, skip, reference)
    if index.is_cuda:  # PyTorch would ignore it, and reuse the memory under the other stream
        _mend(Tensor, "record_stream", stays_prepared=True)
    if _growing_breaks_storage():
        for owner, name in (Tensor, "resize_"), (Tensor, "resize_as_"), (UntypedStorage, "resize_"):
            _mend(owner, name, stays_prepared=False)


def _positions(index: Tensor, extent: int, skip: bool) -> tuple[Node, int]:
    """The index, prepared if that is still true to it, and the flags of a view through it."""
    flags = _raw.IXV_SKIP if skip else _raw.IXV_CHECKED
    known = _find_prepared(index)
    if not known or known.state != _state(index):
        return borrow(index)._node, flags
    # A graph's replay must read what the tensor holds by then.
    is_captured = any(origin.is_capturing() for origin in known.plain.origins)
    if is_captured or known.extent != extent or (known.skips and not skip):
        return known.plain, flags
    return known.prepared, _raw.IXV_CHECKED


def rows(tensor: Tensor, index: Tensor, skip: bool) -> Array:
    """The view tensor[index], in which a negative index is out of range."""
    node = _indexing.take(borrow(tensor)._node, 0, *_positions(index, tensor.shape[0], skip))
    if node.origins and node.origins[0].is_capturing():
        _replays.poll_at_replays(node.origins[0])
    if torch.are_deterministic_algorithms_enabled():
        node.write_flags |= _raw.IXV_ORDERED
    return from_node(node)
