"""The edges that layers derive at every call, such as those with self-loops, derived once for each graph.

The stock functions take the edges and their attributes, and give new ones. They do all the arithmetic. We rely only on
their being pure, and on the new edges not depending on the attributes.
"""

import inspect
from functools import cache
from typing import Any

import torch
from torch import Tensor

from . import _store
from ._graph import UNBOUNDED, Graph
from ._stand_ins import Function
from ._tensors import can_keep, checked_copy, is_edges, plain

_signature = cache(inspect.signature)


def derive_bare(stock: Function, graph: Graph, options: dict[str, Any]) -> tuple[Graph, Tensor | None]:
    """What it makes of edges that have no attributes."""

    def compute() -> tuple[Graph, Tensor | None]:
        with _store.call(is_in_layer=False, trusts=False):
            edges, weights = stock(graph.edges, None, **options)
        return Graph(edges), weights

    return graph.once((derive_bare, stock, torch.get_default_dtype(), *options.items()), compute)


@torch._disable_dynamo  # type: ignore[untyped-decorator]
def _derive(stock: Function, edge_index: Tensor, *arguments: Any, **keywords: Any) -> Any:
    bound = _signature(stock).bind(edge_index, *arguments, **keywords)
    bound.apply_defaults()
    _, (_, attributes), *rest = bound.arguments.items()
    options = {name: value for name, value in rest if name != "fill_value"}  # which is only for the attributes
    is_simple = all(isinstance(value, int | str | torch.dtype | None) for value in options.values())
    if not (_store.is_in_layer() and is_simple):  # a data set's transforms must not leave a copy of each graph
        return stock(edge_index, *arguments, **keywords)
    graph = _store.graph_of(plain(edge_index))
    if attributes is None and type(edge_index) is Tensor:
        derived, weights = derive_bare(stock, graph, options)
        # Copies, since a layer may return or change them.
        result = _store.own_copy(derived.edges), None if weights is None else weights.clone()
    else:  # the attributes may have changed, but the new edges can stay prepared
        result = stock(edge_index, *arguments, **keywords)
        key = stock, result[0].shape, *options.values()  # an EdgeIndex may have its own number of nodes
        derived = graph.once(key, lambda: Graph(_store.own_copy(plain(result[0]))))
    if plain(result[0]) is not plain(edge_index):
        _store.keep(plain(result[0]), derived)
    return result


def derive(stock: Function, edge_index: Any, *arguments: Any, **keywords: Any) -> Any:
    if is_edges(plain(edge_index)) and can_keep(edge_index):
        return _derive(stock, edge_index, *arguments, **keywords)
    return stock(edge_index, *arguments, **keywords)


def normalize(
    stock: Function, edge_index: Any, edge_weight: Any = None, num_nodes: Any = None, *arguments: Any, **keywords: Any
) -> Any:
    """gcn_norm indexes by the edges, so they are tested first."""
    if is_edges(plain(edge_index)):
        extents = [UNBOUNDED if num_nodes is None else num_nodes] * 2
        if not can_keep(edge_index):
            edge_index = checked_copy(edge_index, extents)
        else:
            (_store.graph_of if _store.is_in_layer() else Graph)(plain(edge_index)).require(extents)
    return derive(stock, edge_index, edge_weight, num_nodes, *arguments, **keywords)
