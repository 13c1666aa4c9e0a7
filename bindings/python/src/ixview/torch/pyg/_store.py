"""Finding the graph of an edge_index again.

A tensor's version misses writes through .data, NumPy and other libraries. So a graph is kept with the tensor's storage,
and serves only if its edges still equal the tensor's. That is compared once for each call of a layer.
"""

import threading
import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from ._graph import Extents, Graph

_MOST_VIEWS = 8  # of one storage, of which each batch may be another slice


class _Kept(NamedTuple):
    version: int  # of the tensor, when it was last known to hold the graph
    graph: Graph


class _Views(NamedTuple):
    graphs: dict[Hashable, _Kept]
    storage: object  # a weak reference, which drops this entry


class _Trusted(NamedTuple):
    edges: Tensor
    version: int
    graph: Graph


class _Call(threading.local):
    """The call of a layer that this thread is in."""

    is_in_layer = False
    trusted: list[_Trusted] | None = None  # the tensors that have been compared, unless the user's code is running


_by_storage: dict[int, _Views] = {}
_call = _Call()


def forget_all() -> None:
    _by_storage.clear()


@contextmanager
def call(*, is_in_layer: bool = True, trusts: bool) -> Iterator[None]:
    """A block in which a tensor is compared only once if it `trusts`, as it can PyG's code not to write unseen."""
    outer = _call.is_in_layer, _call.trusted
    try:
        _call.is_in_layer, _call.trusted = is_in_layer, list(_call.trusted or ()) if trusts else None
        yield
    finally:
        _call.is_in_layer, _call.trusted = outer


def is_in_layer() -> bool:
    return _call.is_in_layer


def _version(edges: Tensor) -> int:
    return 0 if edges.is_inference() else int(edges._version)


def _trusted() -> Iterator[_Trusted]:
    return (known for known in _call.trusted or () if known.version == _version(known.edges))


def _place(edges: Tensor) -> Hashable:
    """With the stream, since what is kept is made and freed in that one's order."""
    stream = torch._C._cuda_getCurrentRawStream(edges.get_device()) if edges.is_cuda else None
    return edges.dtype, edges.shape, edges.stride(), edges.storage_offset(), stream


def keep(edges: Tensor, graph: Graph) -> None:
    """Note that a tensor holds a graph's edges."""
    storage = edges.untyped_storage()
    key = storage._cdata
    if not (views := _by_storage.get(key)):
        views = _by_storage[key] = _Views({}, weakref.ref(storage, partial(_by_storage.pop, key)))
    place, version = _place(edges), _version(edges)
    if len(views.graphs) >= _MOST_VIEWS and place not in views.graphs:
        views.graphs.clear()
    views.graphs[place] = _Kept(version, graph)
    if _call.trusted is not None:
        _call.trusted.append(_Trusted(edges, version, graph))


def _kept(edges: Tensor) -> _Kept | None:
    views = _by_storage.get(edges.untyped_storage()._cdata)
    return views.graphs.get(_place(edges)) if views else None


def own_copy(edges: Tensor) -> Tensor:
    with torch.inference_mode(False):  # so that it has a version, and can serve in training too
        return edges.clone(memory_format=torch.contiguous_format)


def find_graph(edges: Tensor) -> Graph:
    """It waits, unless this call of a layer has seen the tensor before."""
    trusts = _call.trusted is not None
    for known in _trusted() if trusts else ():
        if known.edges is edges:
            return known.graph
    kept = _kept(edges)
    graph = kept.graph if kept and torch.equal(edges, kept.graph.edges) else Graph(own_copy(edges))
    if trusts or kept != (_version(edges), graph):
        keep(edges, graph)
    return graph


graph_of: Callable[[Tensor], Graph] = torch._disable_dynamo(find_graph)  # for callers that torch.compile may trace


def guess(edges: Tensor, extents: Extents) -> tuple[Graph, Callable[[], bool]] | None:
    """With no wait, a graph that fits and that the tensor most likely holds, and a function that says if it does."""
    kept = _kept(edges)
    if not (kept and kept.version == _version(edges) and kept.graph.fits(extents)):
        return None
    if not edges.is_cuda:
        return kept.graph, partial(torch.equal, edges, kept.graph.edges)
    differs = torch.ne(edges, kept.graph.edges).any().to("cpu", non_blocking=True)
    compared = torch.cuda.current_stream(edges.device).record_event()

    def is_right() -> bool:
        compared.synchronize()  # and not for the work that has been queued since
        return not differs

    return kept.graph, is_right


@torch._disable_dynamo  # type: ignore[untyped-decorator]
def known_index(index: Tensor, extent: int) -> Tensor:
    """The graph's own index if this one is a row of the edges of the present call, or else itself."""
    for edges, _, graph in _trusted():
        if (
            index.untyped_storage()._cdata == edges.untyped_storage()._cdata
            and (index.dtype, index.shape[0], index.stride(0)) == (edges.dtype, edges.shape[1], edges.stride(1))
            and (offset := index.storage_offset() - edges.storage_offset()) in (0, edges.stride(0))
        ):
            return graph.index(1 if offset else 0, extent)
    return index
