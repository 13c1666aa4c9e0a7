"""PyG's scatter, softmax and degree. What we have no operation for goes to stock, which also words the errors."""

from typing import Any

import torch
from torch import Tensor
from torch_geometric.utils.num_nodes import maybe_num_nodes

from ... import torch as ixt
from ._stand_ins import Function
from ._store import known_index
from ._tensors import can_keep, is_dense, is_floats, is_index, plain

_REDUCTIONS: dict[str, Any] = {
    "sum": "sum",
    "add": "sum",
    "mean": "mean",
    "min": "min",
    "amin": "min",
    "max": "max",
    "amax": "max",
}


def best_index(index: Tensor, extent: int) -> Tensor:
    index = plain(index)
    return known_index(index, extent) if can_keep(index) else index


def _are_groups(values: Tensor, index: Any, dim: int) -> bool:
    index = plain(index)
    return (
        is_index(index)
        and index.device == values.device
        and -values.dim() <= dim < values.dim()
        and values.shape[dim] == index.shape[0]
    )


def _extent(index: Tensor, given: Any) -> Any:
    """It may be given as a tensor, and torch.compile makes it a symbol."""
    extent = maybe_num_nodes(plain(index), given)
    return int(extent) if isinstance(extent, Tensor) else extent


def scatter(stock: Function, src: Any, index: Any, dim: int = 0, dim_size: Any = None, reduce: str = "sum") -> Any:
    # Stock's mean of integers is a float, and ours is not.
    is_ours = is_floats(src) or (is_dense(src) and src.dtype in (torch.int64, torch.int32) and reduce != "mean")
    if not (is_ours and reduce in _REDUCTIONS and _are_groups(src, index, dim)):
        return stock(src, index, dim, dim_size, reduce)
    extent = _extent(index, dim_size)
    return ixt.scatter(src, best_index(index, extent), extent, reduce=_REDUCTIONS[reduce], dim=dim)


def like_stock_softmax(scores: Tensor) -> Tensor:
    """On a GPU, autocast has stock take the exponential in float32."""
    is_widened = scores.is_cuda and scores.element_size() == 2 and torch.is_autocast_enabled()
    return scores.float() if is_widened else scores


def softmax(stock: Function, src: Any, index: Any = None, ptr: Any = None, num_nodes: Any = None, dim: int = 0) -> Any:
    if not (is_floats(src) and _are_groups(src, index, dim)):
        return stock(src, index, ptr, num_nodes, dim)
    extent = _extent(index, num_nodes) if ptr is None else ptr.numel() - 1
    shares = ixt.softmax(like_stock_softmax(src), best_index(index, extent), extent, dim=dim)
    return shares.clone() if shares.requires_grad else shares  # stock's may be changed in place, and ours is saved


def degree(stock: Function, index: Any, num_nodes: Any = None, dtype: Any = None) -> Any:
    if not is_index(plain(index)):
        return stock(index, num_nodes, dtype)
    extent = _extent(index, num_nodes)
    index = best_index(index, extent)
    counts = ixt.scatter(index.new_ones((), dtype=torch.int64).expand(index.shape[0]), index, extent)
    return counts.to(dtype or torch.get_default_dtype())
