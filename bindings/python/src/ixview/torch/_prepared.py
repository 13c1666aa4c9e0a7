"""Tensors that stand for a prepared index, for as long as nobody can have written to them.

An operation takes only tensors, so the index is found again by the tensor's storage. A tensor's version misses writes
through .data, NumPy or a raw address. But a storage stops being copy-on-write as soon as anyone asks for its address in
order to write, so we make it one.
"""

import weakref
from functools import cache, partial, wraps
from typing import NamedTuple

import torch
from torch import Tensor, UntypedStorage

from .. import _native, _raw
from .._library import lib
from .._native import borrow
from .._statements import run
from .._streams import TorchOrigin, shared
from . import _alignment
from ._lazy import Lazy

MODES = {"checked": _raw.IXV_CHECKED, "skip": _raw.IXV_SKIP, "clip": _raw.IXV_CLIP, "wrap": _raw.IXV_WRAP}


class Prepared(NamedTuple):
    positions: Lazy
    plain: Lazy  # the tensor's own memory. Borrowing it again would count as a write.
    state: object
    extent: int
    mode: str | None  # None if every index is in range, so that it serves any mode
    counts: dict[int, Lazy]  # of each position, once a mean has needed them, by the stream that they are ready on
    storage: object  # a weak reference, which drops this entry with no Python code that could swallow Ctrl-C


_prepared_by_storage: dict[int, Prepared] = {}


def _state(index: Tensor) -> object:
    return index.dtype, index.shape, index.stride(), index.storage_offset()


def find(index: Tensor) -> Prepared | None:
    """None too if the storage may have been written since."""
    if not torch._C._is_cow_tensor(index):
        return None
    known = _prepared_by_storage.get(index.untyped_storage()._cdata)
    return known if known and known.state == _state(index) else None


def _find_for(index: Tensor, extent: int, mode: str, is_capturing: bool) -> tuple[Lazy, Prepared | None] | None:
    """The positions of a tensor that `find` knows, and what is known of them if they serve as prepared ones."""
    if not (known := find(index)):
        return None
    # A graph's replay must read what the tensor holds by then.
    serves = not is_capturing and known.extent == extent and known.mode in (None, mode)
    return (known.positions, known) if serves else (known.plain, None)


def is_prepared(value: object) -> bool:
    return isinstance(value, Tensor) and torch._C._has_storage(value) and find(value) is not None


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


def _watch(index: Tensor) -> None:
    torch._lazy_clone(index)  # with the clone gone, a write moves and copies nothing
    if index.is_cuda:
        _mend(Tensor, "record_stream", stays_prepared=True)  # PyTorch would ignore it, and reuse the memory too soon
        _alignment.spare(is_prepared)
    if _growing_breaks_storage():
        for owner, name in (Tensor, "resize_"), (Tensor, "resize_as_"), (UntypedStorage, "resize_"):
            _mend(owner, name, stays_prepared=False)


def _is_in_range(index: Tensor, extent: int) -> bool:
    least, greatest = torch.stack(index.to(torch.int64).aminmax()).tolist()
    return bool(least >= 0 and greatest < extent)


@torch._disable_dynamo  # type: ignore[untyped-decorator]
def prepare(index: Tensor, extent: int, mode: str) -> None:
    """Prepare a new tensor."""
    plain, positions = borrow(index), Lazy()
    origins = shared(TorchOrigin, index.get_device()) if index.is_cuda else ()
    run(origins, lib.ixv_prepare, plain, extent, MODES[mode], positions)
    if not index.numel():  # there is nothing to gain, and `out=` may grow it
        return
    only = None if mode == "checked" or _is_in_range(index, extent) else mode
    storage = index.untyped_storage()
    reference = weakref.ref(storage, partial(_prepared_by_storage.pop, storage._cdata))
    _prepared_by_storage[storage._cdata] = Prepared(positions, plain, _state(index), extent, only, {}, reference)
    _watch(index)


_native.connect(find_prepared=_find_for, modes=MODES, prepared=_prepared_by_storage)
