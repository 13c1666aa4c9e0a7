"""GATConv's forward(), for its usual arguments, with fewer passes over the nodes and the edges."""

import hashlib
import inspect
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric import utils
from torch_geometric.nn import GATConv

from ... import torch as ixt
from . import _store
from ._graph import Graph
from ._messages import Message, fusable
from ._scatters import like_stock_softmax
from ._stand_ins import Function, is_stand_in, stock_of
from ._tensors import can_keep, is_edges, is_floats

# Of the source of forward() and edge_update() in each release that this has been compared with.
_DIGESTS = {"ff86a56eafb0", "9581e207cee2", "acd9b87dac9c"}
_MESSAGE = Message("x", "alpha", is_optional=False, is_flattened=False)


@lru_cache(maxsize=64)
def _is_understood(function: Function) -> bool:
    try:
        source = inspect.getsource(function.__code__)  # not of the function, which may only wrap the one that we know
    except (AttributeError, OSError):
        return False
    return hashlib.sha256("".join(source.split()).encode()).hexdigest()[:12] in _DIGESTS


def _is_usual(layer: Any) -> bool:
    kind = type(layer)
    return (
        layer.lin is not None
        and layer.flow == "source_to_target"
        and layer.node_dim == 0
        and fusable(layer) == (_MESSAGE, "sum")
        and not {"propagate", "edge_updater", "edge_update"} & vars(layer).keys()
        and is_stand_in(kind.propagate)
        and is_stand_in(kind.edge_updater)
        and _is_understood(kind.edge_update)
    )


def _with_one_loop_each(graph: Graph, nodes: int) -> Graph:
    without, _ = stock_of(utils.remove_self_loops)(graph.edges)
    return Graph(stock_of(utils.add_self_loops)(without, num_nodes=nodes)[0])


def _node_scores(layer: Any, x: Tensor) -> Tensor:
    """Each node's part of a score for each head, as a source and as a destination."""
    vectors = torch.cat([layer.att_src, layer.att_dst])
    if x.dtype != vectors.dtype:  # under autocast, which would round a matrix product
        return torch.stack([(x * vector).sum(-1) for vector in vectors])
    # As one matrix product, in which each head has its own block. That reads x once, where stock takes six passes.
    heads = layer.heads
    blocks = torch.diag_embed(vectors.transpose(1, 2)).permute(2, 1, 0, 3).reshape(-1, 2 * heads)
    return (x.flatten(1) @ blocks).view(-1, 2, heads).transpose(0, 1).contiguous()


def _forward(stock: Function, layer: Any, /, x: Any, edge_index: Any, *arguments: Any, **keywords: Any) -> Any:
    if not (
        is_edges(edge_index)
        and can_keep(edge_index)
        and is_floats(x)
        and x.dim() == 2
        and x.device == edge_index.device
        and edge_index.numel()
        and all(option is None for option in (*arguments, *keywords.values()))
        and _is_usual(layer)
    ):
        return stock(layer, x, edge_index, *arguments, **keywords)
    nodes, given = x.shape[0], _store.graph_of(edge_index)
    graph = given
    if layer.add_self_loops:
        graph = given.once((_with_one_loop_each, nodes), lambda: _with_one_loop_each(given, nodes))
    graph.uses += 1
    src, dst = graph.index(0, nodes), graph.index(1, nodes)

    residual = None if layer.res is None else layer.res(x)
    x = layer.lin(x).view(-1, layer.heads, layer.out_channels)
    of_sources, of_destinations = _node_scores(layer, x)
    scores = ixt.gather(of_sources, src) + ixt.gather(of_destinations, dst)
    scores = like_stock_softmax(functional.leaky_relu(scores, layer.negative_slope))
    if layer.training and layer.dropout:
        out = ixt.propagate(x, src, dst, functional.dropout(ixt.softmax(scores, dst, nodes), layer.dropout))
    else:
        out = ixt.attend(x, src, dst, scores)
    out = out.flatten(1) if layer.concat else out.mean(1)
    for term in residual, layer.bias:
        out = out if term is None else out + term
    return out


def replacement(forward: Function) -> Function | None:
    return _forward if forward is stock_of(GATConv.forward) and _is_understood(forward) else None
