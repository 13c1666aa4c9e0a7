"""Which of a layer's arguments we can take, and the test of edges for which nothing can be kept."""

from typing import Any

import torch
from torch import Tensor
from torch_geometric import EdgeIndex, Index

from .. import gather
from ._graph import Graph


def plain(value: Any) -> Any:
    """PyG's subclasses hold an ordinary tensor."""
    return value.as_tensor() if isinstance(value, (EdgeIndex, Index)) else value


def is_dense(value: Any) -> bool:
    """Not a subclass, a proxy of torch.fx, a sparse tensor, or one on a device that we have no back end for."""
    return (
        type(value) in (Tensor, torch.nn.Parameter)
        and value.layout == torch.strided
        and not value.is_nested
        and (value.is_cuda or value.is_cpu)
    )


def is_floats(value: Any) -> bool:
    return is_dense(value) and value.dtype in (torch.float32, torch.float64, torch.float16, torch.bfloat16)


def is_index(value: Any, axes: int = 1) -> bool:
    return is_dense(value) and value.dtype in (torch.int64, torch.int32) and value.dim() == axes


def is_edges(value: Any) -> bool:
    return is_index(value, 2) and value.shape[0] == 2


def copy_to_save(x: Tensor, *learners: Tensor | None) -> Tensor:
    """Features that we save for the gradients of some tensors, where stock does not, and so allows `x += layer(x)`."""
    is_saved = torch.is_grad_enabled() and any(each is not None and each.requires_grad for each in learners)
    return x.clone() if is_saved else x


def _is_capturing(tensor: Tensor) -> bool:
    return bool(tensor.is_cuda and torch.cuda.is_current_stream_capturing())


def can_keep(index: Tensor) -> bool:
    """Not while the work is being recorded, since it will be run again on other edges."""
    return not (
        torch.compiler.is_compiling()
        or torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack()
        or _is_capturing(index)
    )


def _checked_copy(edges: Tensor, first: int, second: int, name: str) -> Tensor:
    if _is_capturing(edges):  # which cannot wait. So a bad end becomes 0, and leaves a fault to be raised later.
        one = edges.new_ones(())
        return edges * torch.stack([gather(one.expand(first), edges[0]), gather(one.expand(second), edges[1])])
    Graph(edges).require((first, second), name)
    return edges.clone(memory_format=torch.contiguous_format)


# Whatever reads the copy cannot be moved before the test by a compiler.
_operation = torch.library.custom_op("ixview::checked_edges", _checked_copy, mutates_args=())
_operation.register_fake(lambda edges, *_: edges.new_empty(edges.shape))


def checked_copy(edge_index: Tensor, extents: list[int], name: str = "edge_index") -> Tensor:
    copy = torch.ops.ixview.checked_edges(plain(edge_index), extents[0], extents[1], name)
    if isinstance(edge_index, EdgeIndex):
        order, is_undirected = edge_index.sort_order, edge_index.is_undirected
        return EdgeIndex(copy, sparse_size=edge_index.sparse_size(), sort_order=order, is_undirected=is_undirected)
    return copy
