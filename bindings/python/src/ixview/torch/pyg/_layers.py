"""The methods of MessagePassing that read edges."""

from typing import Any

from torch import Tensor
from torch_geometric import EdgeIndex
from torch_geometric.nn import MessagePassing

from ... import torch as ixt
from ..._errors import BoundsError
from . import _store
from ._graph import UNBOUNDED, Graph
from ._messages import fusable
from ._scatters import best_index
from ._stand_ins import Function, stock_of
from ._tensors import can_keep, checked_copy, copy_to_save, is_edges, is_floats, is_index, plain


def _rows(layer: Any) -> tuple[int, int]:
    """Those of an edge_index that hold the sources and the destinations."""
    return (0, 1) if layer.flow == "source_to_target" else (1, 0)


def _extents(layer: Any, edge_index: Tensor, size: Any, names: list[str], given: dict[str, Any]) -> list[int]:
    """As stock works them out from the arguments that it gathers, and with its errors if those disagree."""
    source, destination = _rows(layer)
    sizes = stock_of(MessagePassing._check_input)(layer, edge_index, size)
    for name in names:
        if name.endswith(("_i", "_j")):
            data = given.get(name[:-2])
            row = source if name.endswith("_j") else destination
            for each, nodes in zip((0, 1), data, strict=True) if isinstance(data, (tuple, list)) else [(row, data)]:
                if isinstance(nodes, Tensor):
                    layer._set_size(sizes, each, nodes)
    return [UNBOUNDED if extent is None else extent for extent in sizes]


def _fused(layer: Any, edge_index: Tensor, graph: Graph | None, extents: list[int], given: dict[str, Any]) -> Any:
    """None if the layer must run its own code."""
    if not (found := fusable(layer)):
        return None
    (message, reduce), (source, destination) = found, _rows(layer)
    if isinstance(edge_index, EdgeIndex) and layer.SUPPORTS_FUSED_EDGE_INDEX and not _is_pygs(layer):
        return None  # it may have another message_and_aggregate()
    x: Any = given.get(message.x)
    weight: Any = given.get(message.weight, ...) if message.weight else None  # if not given, it has a default
    if isinstance(x, (tuple, list)):
        if source == 1 and x[0] is not x[1]:  # stock's two versions of propagate() disagree on which is gathered
            return None
        x = x[0]
    if not is_floats(x) or x.device != edge_index.device or x.dim() < 2:
        return None
    count, dim = edge_index.shape[1], layer.node_dim % x.dim()
    if message.weight and not (weight is None and message.is_optional):
        if not is_floats(weight) or weight.device != x.device:
            return None
        if message.is_flattened and dim == x.dim() - 2 and weight.numel() == count:
            weight = weight.reshape(count)
        elif message.is_flattened or dim != 0 or tuple(weight.shape) != (count, *x.shape[1:-1]):
            return None
    extent = extents[destination]
    if graph is None:
        src, dst = plain(edge_index)[source], plain(edge_index)[destination]
    else:
        src, dst = graph.index(source, extents[source]), graph.index(destination, extent)
        if reduce == "mean" and weight is None and x.element_size() > 2:  # a half would round the shares too much
            weight, reduce = graph.shares(destination, extent, x.dtype), "sum"
    x = copy_to_save(x, weight, x if reduce in ("min", "max") else None)
    return ixt.propagate(x, src, dst, weight, extent=extent, reduce=reduce, dim=dim)


def _is_pygs(layer: Any) -> bool:
    return type(layer).__module__.startswith("torch_geometric.")


def _tested(layer: Any, edge_index: Tensor, extents: list[int]) -> Tensor:
    """Where nothing can be kept. PyG's own layers have had their edges tested on entry."""
    return edge_index if _is_pygs(layer) else checked_copy(edge_index, extents)


def propagate(stock: Function, layer: Any, /, edge_index: Any, *arguments: Any, **given: Any) -> Any:
    if not is_edges(plain(edge_index)):
        return stock(layer, edge_index, *arguments, **given)
    if arguments or len(layer._propagate_forward_pre_hooks):  # a hook may replace the edges, the sizes or the features
        return _call_trusting(stock, layer, edge_index, *arguments, **given)
    extents = _extents(layer, edge_index, given.get("size"), layer._user_args, given)
    source, destination = _rows(layer)
    if extents[destination] == UNBOUNDED and type(layer).aggregate is MessagePassing.aggregate:
        extents[destination] = extents[source]
    if not can_keep(edge_index):
        edge_index = _tested(layer, edge_index, extents)
        out = _fused(layer, edge_index, None, extents, given)
        return stock(layer, edge_index, **given) if out is None else out
    with _store.call(trusts=True):
        graph = _store.graph_of(plain(edge_index))
        graph.require(extents)
        graph.uses += 1
        out = _fused(layer, edge_index, graph, extents, given)
        return stock(layer, edge_index, **given) if out is None else out


def _call_trusting(stock: Function, layer: Any, edge_index: Tensor, /, *arguments: Any, **given: Any) -> Any:
    """`check_input` finds the graph, and each gather and scatter then tests its row."""
    if not can_keep(edge_index):
        return stock(layer, edge_index, *arguments, **given)
    try:
        with _store.call(trusts=True):
            return stock(layer, edge_index, *arguments, **given)
    except ValueError as error:  # which an aggregation makes of any IndexError
        if isinstance(error.__context__, BoundsError):
            raise error.__context__ from None
        raise


def edge_updater(stock: Function, layer: Any, /, edge_index: Any, *arguments: Any, **given: Any) -> Any:
    if not is_edges(plain(edge_index)):
        return stock(layer, edge_index, *arguments, **given)
    if not can_keep(edge_index):
        edge_index = _tested(layer, edge_index, _extents(layer, edge_index, None, layer._edge_user_args, given))
    return _call_trusting(stock, layer, edge_index, *arguments, **given)


def check_input(stock: Function, layer: Any, edge_index: Any, size: Any) -> Any:
    """Stock calls this with the edges that it is about to read."""
    if is_edges(plain(edge_index)) and can_keep(edge_index):
        _store.graph_of(plain(edge_index))
    return stock(layer, edge_index, size)


def index_select(stock: Function, layer: Any, src: Any, index: Any) -> Any:
    if not (is_index(plain(index)) and isinstance(src, Tensor) and src.device == index.device):
        return stock(layer, src, index)
    best = best_index(index, src.size(layer.node_dim))
    return ixt.gather(src, best, dim=layer.node_dim) if is_floats(src) else stock(layer, src, index)
