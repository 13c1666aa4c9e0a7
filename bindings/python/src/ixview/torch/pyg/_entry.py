"""Testing the edges that a layer is given, before its forward() reads them."""

import inspect
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch_geometric import EdgeIndex

from ..._errors import BoundsError
from .. import checked
from . import _store
from ._graph import UNBOUNDED
from ._stand_ins import Function, stock_of
from ._tensors import can_keep, checked_copy, is_edges, plain

_Arguments = dict[str, Any]


def _count(layer: Any, nodes: Any) -> Any:
    if not isinstance(nodes, Tensor) or nodes.dim() == 0:
        return None
    axis = getattr(layer, "node_dim", -2)
    return nodes.shape[axis if -nodes.dim() <= axis < nodes.dim() else 0]


def _extents(layer: Any, name: str, edge_index: Tensor, given: _Arguments) -> list[int]:
    """By the names that PyG's layers give their arguments. What is said of one end counts before what is of both."""
    features = given.get("x"), given.get("pos")
    ends = [given["size"]] if isinstance(given.get("size"), (tuple, list)) else []
    ends += [[_count(layer, nodes) for nodes in pair] for pair in features if isinstance(pair, (tuple, list))]
    if isinstance(edge_index, EdgeIndex):
        ends.append(edge_index.sparse_size())
    if name == "hyperedge_index":
        ends += [(None, given.get("num_edges")), (None, _count(layer, given.get("hyperedge_weight")))]
        ends += [(None, _count(layer, given.get("hyperedge_attr"))), (None, UNBOUNDED)]
    ends += [[_count(layer, nodes)] * 2 for nodes in features]
    ends.append([getattr(layer, "in_channels_l", None)] * 2)  # RGCNConv with no features has a weight for each node
    first, second = ([end[row] for end in ends if len(end) == 2 and end[row] is not None] for row in (0, 1))
    return [(first + second + [UNBOUNDED])[0], (second + first + [UNBOUNDED])[0]]


def _tested(layer: Any, name: str, edge_index: Any, given: _Arguments) -> Any:
    """What the layer is to read in its place."""
    if isinstance(edge_index, dict) and isinstance(x := given.get("x_dict"), dict):
        return {
            kind: _tested(layer, f"{name}[{kind}]", edges, {"x": (x.get(kind[0]), x.get(kind[-1]))})
            for kind, edges in edge_index.items()
        }
    if not is_edges(plain(edge_index)):
        return edge_index
    extents = _extents(layer, name, edge_index, given)
    if not can_keep(edge_index):
        return checked_copy(edge_index, extents, name)
    _store.graph_of(plain(edge_index)).require(extents, name)
    return edge_index


class _CheckedIndexing(TorchDispatchMode):  # type: ignore[misc]
    """Raises an error in place of any of PyTorch's operations that would use a bad index."""

    def __init__(self, error: BoundsError) -> None:
        super().__init__()
        self.error = error

    def require(self, index: Tensor, least: int, extent: int) -> None:
        if ((index < least) | (index >= extent)).any():
            raise self.error

    def __torch_dispatch__(self, operation: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        names = [parameter.name for parameter in operation._schema.arguments]
        given = dict(zip(names, arguments, strict=False))
        if names[:3] == ["self", "dim", "index"] and isinstance(given.get("index"), Tensor):
            self.require(given["index"], 0, torch.atleast_1d(given["self"]).shape[given["dim"]])
        elif names[:2] == ["weight", "indices"]:
            self.require(given["indices"], 0, given["weight"].shape[0])
        elif names[:2] == ["self", "indices"] and "index" in operation.name():
            shape = given["self"].shape
            for index in given["indices"]:
                is_mask = index is not None and index.dtype in (torch.bool, torch.uint8)
                if index is not None and not is_mask:
                    self.require(index, -shape[0], shape[0])
                shape = shape[index.dim() if is_mask else 1 :]
        return operation(*arguments, **(keywords or {}))


def tester(owner: type, forward: Function, shortcut: Function | None) -> Function:
    """What takes the place of a class's forward(). It tests the edges and calls that, unless a shortcut does both."""
    parameters = inspect.signature(forward).parameters.values()
    names = [each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)][1:]
    edges = [each.name for each in parameters if each.name.endswith(("edge_index", "edge_index_dict"))]

    def test_and_call(stock: Function, layer: Any, /, *arguments: Any, **keywords: Any) -> Any:
        given = {**dict(zip(names, arguments, strict=False)), **keywords}
        tested = {name: _tested(layer, name, given[name], given) for name in edges if name in given}
        arguments = *[tested.get(name, given[name]) for name in names[: len(arguments)]], *arguments[len(names) :]
        keywords = {name: tested.get(name, value) for name, value in keywords.items()}
        return stock(layer, *arguments, **keywords)

    def call_pygs(stock: Function, layer: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if torch.compiler.is_compiling():
            return test_and_call(stock, layer, *arguments, **keywords)
        _drop_own_propagate(layer)
        if shortcut and (out := shortcut(layer, *arguments, **keywords)) is not None:
            return out
        with _store.call(trusts=True):
            return test_and_call(stock, layer, *arguments, **keywords)

    def call_users(stock: Function, layer: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Its arguments may mean something else, as when it drops padding. So only the use of a bad index is wrong."""
        if torch.compiler.is_compiling():  # whose kernels cannot be watched for that use
            return test_and_call(stock, layer, *arguments, **keywords)
        _drop_own_propagate(layer)
        given = {**dict(zip(names, arguments, strict=False)), **keywords}
        with _store.call(trusts=False):
            try:
                for name in edges:
                    _tested(layer, name, given.get(name), given)
            except BoundsError as error:
                return _call_suspiciously(error, lambda: stock(layer, *arguments, **keywords))
            return stock(layer, *arguments, **keywords)

    return call_pygs if owner.__module__.startswith("torch_geometric.") else call_users


def _call_suspiciously(error: BoundsError, forward: Function) -> Any:
    try:
        with checked(), _CheckedIndexing(error):
            return forward()
    except BoundsError:
        raise error from None  # which has the position in the edges that the layer was given


def _drop_own_propagate(layer: Any) -> None:
    """A layer that was explained before enable() has kept its class's stock method, which hides the stand-in."""
    if (own := vars(layer).get("propagate")) and getattr(own, "__func__", own) is stock_of(type(layer).propagate):
        del layer.propagate
