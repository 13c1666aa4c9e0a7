"""A graph's edges, as views of the rows at their two ends.

Every operation is about edges. A tensor has a row for each source, each edge or each destination: that is its place. An
end with no index has a row for each edge, so a gather has no `dst`, and a scatter has no `src`.
"""

import torch
from torch import Tensor

from .. import _raw
from . import _prepared
from ._lazy import Lazy, Shape, borrow, number
from ._prepared import MODES
from ._workspace import Workspace

SOURCES, EDGES, DESTINATIONS = range(3)


def quiet(mode: str) -> str:
    """The mode for indices whose faults have been reported."""
    return "skip" if mode == "checked" else mode


class _End:
    """An index, prepared if that is still true to it."""

    __slots__ = ("counts", "flags", "may_skip", "positions")

    def __init__(self, index: Tensor, extent: int, mode: str, is_capturing: bool) -> None:
        known = _prepared.find(index)
        # A graph's replay must read what the tensor holds by then.
        if known and not is_capturing and known.extent == extent and known.mode in (None, mode):
            self.positions, self.flags, self.may_skip = known.positions, None, known.mode == "skip"
            self.counts: dict[int, Lazy] | None = known.counts
        else:
            self.positions, self.flags = known.plain if known else borrow(index), MODES[mode]
            self.may_skip, self.counts = mode in ("checked", "skip"), None


class Edges(Workspace):
    """For tensors with as many axes as `like`. Their rows lie along `dim`."""

    __slots__ = ("_axis", "_ends", "_is_quiet", "_row", "_sizes")

    def __init__(
        self, like: Tensor, src: Tensor | None, dst: Tensor | None, sources: int, extent: int, dim: int, mode: str
    ) -> None:
        super().__init__(like)
        self._row: Shape = tuple(like.shape)
        self._axis = dim
        self._sizes = sources, sources if src is None else src.shape[0], extent
        self._ends = (
            None if src is None else _End(src, sources, mode, self.is_capturing),
            None,
            None if dst is None else _End(dst, extent, mode, self.is_capturing),
        )
        self._is_quiet = False

    @property
    def ndim(self) -> int:
        return len(self._row)

    def shape(self, place: int) -> Shape:
        return *self._row[: self._axis], self._sizes[place], *self._row[self._axis + 1 :]

    def _column(self, place: int) -> Shape:
        """The shape of one number for each row."""
        return self._sizes[place], *[1] * (len(self._row) - self._axis - 1)

    @property
    def count_dtype(self) -> torch.dtype:
        """In floats a count would stall, at 2^24 in float32."""
        return torch.int32 if self._sizes[EDGES] < 2**31 else torch.int64

    @property
    def needs_no_accumulators(self) -> bool:
        """Whether a sum into the destinations is kept in registers, as it is through a prepared index on a GPU."""
        dst = self._ends[DESTINATIONS]
        return bool(self.origins and dst and dst.flags is None)

    def _take(self, place: int, array: Lazy, axis: int) -> Lazy:
        if (end := self._ends[place]) is None:
            return array
        flags = _raw.IXV_SKIP if self._is_quiet and end.flags == _raw.IXV_CHECKED else end.flags
        return array.take(axis, end.positions, flags or 0)

    def read(self, place: int, array: Lazy) -> Lazy:
        """For each edge, its row of an array in that place."""
        return self._take(place, array, self._axis)

    def read_column(self, place: int, column: Lazy) -> Lazy:
        return self._take(place, column, 0)

    def reduce(self, place: int, op: int, values: Lazy, dtype: torch.dtype) -> tuple[Tensor, Lazy]:
        """A row for each edge, combined into new memory in that place. Views that are made later report no fault."""
        tensor, out = self.empty(self.shape(place), dtype)
        if self._ends[place] is None:
            self.assign(out, values)
        else:
            self.combine(self.read(place, out), op, values)
        self._is_quiet = True
        return tensor, out

    def _ones(self) -> Lazy | None:
        """A column of ones that skips the edges with a bad source. None if there can be no such edge."""
        src = self._ends[SOURCES]
        if src is None or not src.may_skip:
            return None
        ones = number(1).cast(self.count_dtype).broadcast(self._column(SOURCES))
        return ones.take(0, src.positions, 0 if src.flags is None else _raw.IXV_SKIP)

    def with_good_sources(self, values: Lazy) -> Lazy:
        """A row for each edge, but skipped where its source is."""
        ones = self._ones()
        return values if ones is None else values.skip_unless(ones.cast(torch.bool))

    def counts(self) -> Lazy:
        """A column of how many edges reach each destination, or 1 if none does."""
        dst, ones, shape = self._ends[DESTINATIONS], self._ones(), self._column(DESTINATIONS)
        kept = dst.counts if dst and ones is None else None
        if kept and (known := kept.get(self.stream)):
            return known.reshape(shape)
        counts = self.empty(shape, self.count_dtype)[1]
        self.combine(self.read_column(DESTINATIONS, counts), _raw.IXV_ADD, number(1) if ones is None else ones)
        counts = counts.apply(_raw.IXV_MAXIMUM, number(1))
        if kept is not None:
            counts = kept[self.stream] = self.copy(counts)
        return counts
