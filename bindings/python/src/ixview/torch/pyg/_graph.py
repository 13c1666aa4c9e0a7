"""What is known of one set of edges: their bounds, their prepared indices, and what has been computed from them."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor

from ... import _native
from ..._errors import BoundsError
from .. import gather, prepare, scatter

Extents = Sequence[int]  # how many nodes each of an edge_index's two rows selects from
UNBOUNDED = 2**40  # the extent of a row that must only not be negative

_MOST_RESULTS = 16  # for one graph. A model needs about four, unless its number of nodes keeps changing.
_Result = TypeVar("_Result")


def bounds_error(edges: Tensor, extents: Extents, name: str) -> BoundsError:
    """For the first bad edge, which there must be."""
    is_bad = torch.stack([(row < 0) | (row.long() >= extent) for row, extent in zip(edges, extents, strict=True)])
    columns = is_bad.any(0).nonzero()
    position = int(columns[0])
    row = 0 if is_bad[0, position] else 1
    index, extent = int(edges[row, position]), extents[row]
    fault = "negative" if extent == UNBOUNDED else f"out of bounds for {extent} nodes"
    error = BoundsError(f"{name}[{row}, {position}] is {index}, which is {fault} (bad edges: {len(columns)})")
    caller = _native.users_frame()
    error.index, error.position, error.extent, error.count, error.axis = index, position, extent, len(columns), 0
    error.operation, error.label = name, f"{caller.f_code.co_filename}:{caller.f_lineno}"
    error.dropped = error.later_count = 0
    error.operand = error.array = error.statement = None
    return error


class Graph:
    """Its edges are its own and are never handed out, so they cannot change."""

    def __init__(self, edges: Tensor) -> None:
        """It waits."""
        self.edges = edges
        self.uses = 0  # by layers that pass messages
        self._results: dict[Hashable, Any] = {}
        self._least, self._greatest = [0, 0], [-1, -1]  # of each row
        if edges.numel():
            self._least, self._greatest = torch.stack([edges.amin(1), edges.amax(1)]).tolist()

    @property
    def is_reused(self) -> bool:
        return self.uses > 1

    def fits(self, extents: Extents) -> bool:
        return min(self._least) >= 0 and self._greatest[0] < extents[0] and self._greatest[1] < extents[1]

    def require(self, extents: Extents, name: str = "edge_index") -> None:
        if not self.fits(extents):
            raise bounds_error(self.edges, extents, name)

    def once(self, key: Hashable, compute: Callable[[], _Result]) -> _Result:
        result: _Result | None = self._results.get(key)
        if result is None:
            with torch.inference_mode(False):  # so that it can serve in training too
                result = compute()
            if len(self._results) >= _MOST_RESULTS:
                self._results.clear()
            self._results[key] = result
        return result

    def index(self, row: int, extent: int) -> Tensor:
        """A row of the edges, tested, and prepared if they are being used again."""
        self.require((UNBOUNDED, extent) if row else (extent, UNBOUNDED))
        if not self.is_reused:
            return self.edges[row]
        return self.once((prepare, row, extent), lambda: prepare(self.edges[row], extent))

    def by_destination(self, weight: Tensor | None) -> tuple["Graph", Tensor | None]:
        """The same edges and their one constant weight, in the order in which a forward pass reads them."""

        def compute() -> tuple[Graph, Tensor | None]:
            order = self.edges[1].argsort(stable=True)
            graph = Graph(self.edges[:, order])
            graph.uses = self.uses
            return graph, None if weight is None else weight[order]

        return self.once((Graph.by_destination, weight is None), compute)

    def shares(self, row: int, extent: int, dtype: torch.dtype) -> Tensor:
        """The weights that make a sum into a row's nodes a mean, which saves it a pass."""

        def compute() -> Tensor:
            index = self.index(row, extent)
            counts = scatter(index.new_ones(()).expand(index.shape[0]), index, extent)
            return gather(counts.to(dtype).reciprocal(), index)

        return self.once((Graph.shares, row, extent, dtype), compute)
