"""Tensors as the library's arrays, inside an operation."""

import os
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor
from torch.utils.weak import WeakTensorKeyDictionary

from .. import _dtypes, _indexing, _queues, _raw, _statements
from .._array import Array, from_node
from .._errors import check
from .._integers import c_sizes
from .._library import lib
from .._node import Node, blank
from .._streams import TorchOrigin, shared
from .._torch import require_memory

_queues.pass_over(os.path.dirname(torch.__file__))


class _Study(NamedTuple):
    prepared: Node
    holds_for: object
    skips: bool


_studies = WeakTensorKeyDictionary()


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
    place = (_raw.IXV_CUDA, device) if device >= 0 else (_raw.IXV_CPU, 0)
    check(lib.ixv_wrap(*place, tensor.data_ptr(), *_layout(tensor.dtype, tensor.shape, tensor.stride()), 0, node))
    return from_node(node)


def _state(index: Tensor, extent: int) -> object:
    return index._version, index.data_ptr(), len(index), extent


def study(index: Tensor, extent: int, skip: bool) -> None:
    """Prepare an index for `rows`. An operation takes only tensors, so the result is found again by its tensor."""
    source = borrow(index)._node
    prepared = blank(source.origins)
    _statements.run(
        source.origins, lib.ixv_prepare, source, extent, _raw.IXV_SKIP if skip else _raw.IXV_CHECKED, prepared
    )
    _studies[index] = _Study(prepared, _state(index, extent), skip)


def rows(tensor: Tensor, index: Tensor, skip: bool) -> Array:
    """The view tensor[index], in which a negative index is out of range."""
    known = _studies.get(index)
    if known and known.holds_for == _state(index, len(tensor)) and (skip or not known.skips):
        positions, flags = known.prepared, _raw.IXV_CHECKED
    else:
        positions, flags = borrow(index)._node, _raw.IXV_SKIP if skip else _raw.IXV_CHECKED
    node = _indexing.take(borrow(tensor)._node, 0, positions, flags)
    if torch.are_deterministic_algorithms_enabled():
        node.write_flags = _raw.IXV_ORDERED
    return from_node(node)
