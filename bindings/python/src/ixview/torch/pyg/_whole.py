"""The three commonest layers as a whole, for their usual arguments, in fewer calls and fewer passes over the nodes.

But for dropout, each is a pure function of the layer's parameters. So it can start on the graph that was kept, while
the GPU is still comparing that with the edges, and be computed again if they differ. The GPU is then never idle for the
wait.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric import utils
from torch_geometric.nn import GATConv, GCNConv, Linear, SAGEConv
from torch_geometric.nn.conv import gcn_conv

from ... import torch as ixt
from . import _store
from ._attention import attend
from ._derived import derive_bare
from ._graph import Graph
from ._messages import Message, fusable, has_hooks
from ._stand_ins import Function, is_stand_in, stock_of
from ._tensors import can_keep, copy_to_save, is_dense, is_edges

_Plan = Callable[[Tensor, Graph], Tensor]

# Below this many numbers a GPU waits for the host anyway, so the spelling with the fewest calls is the fastest.
_FEW = 1 << 17
# An H200 sends so many numbers along edges in less time than the host takes to send one gradient back.
_FEW_MESSAGES = 1 << 25

_saving_hooks = getattr(torch._C._autograd, "_top_saved_tensors_default_hooks", None)  # an older PyTorch hides them

# Of the source of each method that is bypassed, in each release that this file has been compared with.
_DIGESTS = {
    "GCNConv.forward": ("90305b473392",),
    "SAGEConv.forward": ("b94f2ac35e1e",),
    "GATConv.forward": ("ff86a56eafb0", "9581e207cee2"),
    "GATConv.edge_update": ("acd9b87dac9c",),
    "Linear.forward": ("530d3902c11b",),
}


@lru_cache(maxsize=64)
def _is_understood(function: Function) -> bool:
    try:
        source = inspect.getsource(function.__code__)  # not of the function, which may only wrap the one that we know
    except (AttributeError, OSError):
        return False
    return hashlib.sha256("".join(source.split()).encode()).hexdigest()[:12] in _DIGESTS.get(function.__qualname__, ())


def _is_linear(module: Any) -> bool:
    """Whether its weight and bias are all there is to it. A lazy one has a hook until it has been called."""
    return (
        type(module) is Linear
        and "forward" not in vars(module)
        and not has_hooks(module)
        and _is_understood(Linear.forward)
        and is_dense(module.weight)
    )


def _use(graph: Graph, weight: Tensor | None = None, *, may_sort: bool = True) -> tuple[Graph, Tensor | None]:
    graph.uses += 1
    return graph.by_destination(weight) if graph.is_reused and may_sort else (graph, weight)


def _product(x: Tensor, matrix: Tensor, graph: Graph, weight: Tensor | None) -> Tensor:
    """Of the adjacency, the features and a layer's matrix, in the order that sends fewer numbers along the edges."""
    src, dst = graph.index(0, x.shape[0]), graph.index(1, x.shape[0])
    after, before = matrix.shape
    is_learning = torch.is_grad_enabled() and matrix.requires_grad
    if is_learning and not x.requires_grad:  # only the product has a gradient to send back
        after = before + 1 if x.is_cuda and src.shape[0] * before < _FEW_MESSAGES else 2 * after
    if after <= before:
        return ixt.propagate(functional.linear(x, matrix), src, dst, weight)
    return functional.linear(ixt.propagate(x, src, dst, weight), matrix)


def _ones(graph: Graph, like: Tensor) -> Tensor:
    """One for each node. A bias is added as their outer product with it, so its gradient is a product too.

    On an H200 that takes 28 us for 169,343 rows of 128, where PyTorch's sum down the columns takes 170.
    """
    return graph.once((_ones, like.shape[0], like.dtype), lambda: like.new_ones(like.shape[0]))


def _add_bias(out: Tensor, bias: Tensor | None, graph: Graph) -> Tensor:
    if bias is None:
        return out
    return out.add_(bias) if out.numel() < _FEW else out.addr_(_ones(graph, out), bias)


def _gcn(layer: Any, x: Tensor, graph: Graph) -> Tensor:
    nodes, weight = x.shape[0], None
    if layer.normalize:
        options = {"improved": layer.improved, "add_self_loops": layer.add_self_loops, "dtype": x.dtype}
        graph, weight = derive_bare(stock_of(gcn_conv.gcn_norm), graph, {"num_nodes": nodes, **options})
    return _add_bias(_product(x, layer.lin.weight, *_use(graph, weight)), layer.bias, graph)


def _sage(layer: Any, x: Tensor, graph: Graph, *, is_mean: bool) -> Tensor:
    graph, _ = _use(graph)
    x = x if layer.root_weight else copy_to_save(x, layer.lin_l.weight)
    out = _product(x, layer.lin_l.weight, graph, graph.shares(1, x.shape[0], x.dtype) if is_mean else None)
    if layer.root_weight:
        out.addmm_(x, layer.lin_r.weight.t())
    out = _add_bias(out, layer.lin_l.bias, graph)
    return functional.normalize(out, dim=-1) if layer.normalize else out


def _drops(layer: Any) -> bool:
    return isinstance(layer, GATConv) and layer.training and layer.dropout > 0


def _gat(layer: Any, x: Tensor, graph: Graph) -> Tensor:
    nodes = x.shape[0]
    if layer.add_self_loops:
        graph, _ = derive_bare(stock_of(utils.remove_self_loops), graph, {})
        graph, _ = derive_bare(stock_of(utils.add_self_loops), graph, {"num_nodes": nodes})
    graph, _ = _use(graph, may_sort=not _drops(layer))  # a seed's mask follows the order of the edges
    src, dst = graph.index(0, nodes), graph.index(1, nodes)
    features = functional.linear(x, layer.lin.weight).view(nodes, layer.heads, -1)
    out = attend(layer, features, src, dst, layer.dropout if _drops(layer) else 0)
    out = out.flatten(1) if layer.concat else out.mean(1)
    out = out if layer.res is None else out.addmm(x, layer.res.weight.t())
    if layer.bias is None:
        return out
    return out + layer.bias if out.numel() < _FEW else out.addr(_ones(graph, out), layer.bias)


def _plan_gcn(layer: Any, message: Message, reduce: str) -> _Plan | None:
    is_usual = message == ("x", "edge_weight", True, True) and reduce == "sum" and not layer.cached
    is_usual = is_usual and layer._cached_edge_index is None and _is_linear(layer.lin) and layer.lin.bias is None
    return partial(_gcn, layer) if is_usual else None


def _plan_sage(layer: Any, message: Message, reduce: str) -> _Plan | None:
    is_usual = message == ("x", None, False, False) and reduce in ("sum", "mean") and not layer.project
    is_usual = is_usual and _is_linear(layer.lin_l)
    is_usual = is_usual and (not layer.root_weight or (_is_linear(layer.lin_r) and layer.lin_r.bias is None))
    return partial(_sage, layer, is_mean=reduce == "mean") if is_usual else None


def _plan_gat(layer: Any, message: Message, reduce: str) -> _Plan | None:
    is_usual = (
        message == ("x", "alpha", False, False)
        and reduce == "sum"
        and layer.node_dim == 0
        and is_stand_in(type(layer).edge_updater)
        and _is_understood(type(layer).edge_update)
        and all(_is_linear(each) and each.bias is None for each in (layer.lin, layer.res or layer.lin))
    )
    return partial(_gat, layer) if is_usual else None


def _are_usual(layer: Any, x: Any, edge_index: Any) -> bool:
    return (
        is_edges(edge_index)
        and edge_index.numel() > 0
        and can_keep(edge_index)
        and is_dense(x)
        and x.dtype in (torch.float32, torch.float64)
        and x.dim() == 2
        and x.device == edge_index.device
        and not torch.is_autocast_enabled(x.device.type)
        # A checkpoint's two runs must save the same tensors, but only the second may be usual, as for a lazy layer.
        and not (_saving_hooks and _saving_hooks(False))
        and layer.flow == "source_to_target"
        and layer.node_dim in (0, -2)
        and is_stand_in(type(layer).propagate)
        and vars(layer).keys().isdisjoint(("propagate", "edge_updater", "edge_update"))
    )


@torch._disable_dynamo  # type: ignore[untyped-decorator]
def _forward(
    planner: Function, layer: Any, /, x: Any = None, edge_index: Any = None, *options: Any, **keywords: Any
) -> Any:
    if any(option is not None for option in (*options, *keywords.values())) or not _are_usual(layer, x, edge_index):
        return None
    if not (found := fusable(layer)) or not (plan := planner(layer, *found)):
        return None
    extents = [x.shape[0]] * 2
    # A run that is discarded must not have drawn random numbers, or been counted by a checkpoint that we cannot see.
    may_guess = _saving_hooks and not _drops(layer) and edge_index.numel() >= _FEW
    if may_guess and (guess := _store.guess(edge_index, extents)):
        graph, is_right = guess
        out = plan(x, graph)
        if is_right():
            return out
    graph = _store.find_graph(edge_index)
    graph.require(extents)
    return plan(x, graph)


def shortcut(forward: Function) -> Function | None:
    """What takes the arguments of a stock forward(), tests the edges itself, and gives its result or else None."""
    for kind, planner in (GCNConv, _plan_gcn), (SAGEConv, _plan_sage), (GATConv, _plan_gat):
        if forward is stock_of(kind.forward) and _is_understood(forward):
            return partial(_forward, planner)
    return None
