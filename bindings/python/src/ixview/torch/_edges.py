"""A graph's edges, as views of the rows at their two ends.

Every operation is about edges. A tensor has a row for each source, each edge or each destination: that is its place. An
end with no index has a row for each edge, so a gather has no `dst`, and a scatter has no `src`.
"""

import math
import os
from typing import Any

import torch
from torch import Tensor

from .. import _native, _queues, _raw, _recording
from .._integers import c_axes
from .._library import lib
from .._statements import run_now
from .._streams import Origin
from . import _prepared  # noqa: F401  # which connects its hooks
from ._lazy import Lazy, Shape, make, number
from ._replays import note_capture

SOURCES, EDGES, DESTINATIONS = range(3)

_MAX_LAZY_ON_GPU = 7  # terms that one thread sums. For 32, an H100 took three times as long as with a reduction.

_queues.pass_over(os.path.dirname(torch.__file__))


def quiet(mode: str) -> str:
    """The mode for indices whose faults have been reported."""
    return "skip" if mode == "checked" else mode


class Edges(_native.EdgesBase):
    """For one call of an operation, on the device of a tensor and on its current stream."""

    __slots__ = ()

    def _column(self, place: int) -> Shape:
        """The shape of one number for each row."""
        return self.shape(place)[self._axis], *[1] * (self.ndim - self._axis - 1)

    @property
    def count_dtype(self) -> torch.dtype:
        """In floats a count would stall, at 2^24 in float32."""
        return torch.int32 if self.shape(EDGES)[self._axis] < 2**31 else torch.int64

    @property
    def needs_no_accumulators(self) -> bool:
        """Whether a sum into the destinations is kept in registers, as it is through a prepared index on a GPU."""
        return bool(self.origins and self._prepared_dst)

    @property
    def most_lazy_terms(self) -> int:
        """Of a `sum` that is an expression, and not memory."""
        return _MAX_LAZY_ON_GPU if self.origins else _raw.IXV_MAX_ROW

    def _ones(self) -> Lazy | None:
        """A column of ones that skips the edges with a bad source. None if there can be no such edge."""
        known = self._prepared_src
        may_skip = known.mode == "skip" if known else self._mode in (_raw.IXV_CHECKED, _raw.IXV_SKIP)
        if self._src is None or not may_skip:
            return None
        ones = number(1).cast(self.count_dtype).broadcast(self._column(SOURCES))
        return ones.take(0, self._src, 0 if known else _raw.IXV_SKIP)

    def with_good_sources(self, values: Lazy) -> Lazy:
        """A row for each edge, but skipped where its source is."""
        ones = self._ones()
        return values if ones is None else values.skip_unless(ones.cast(torch.bool))

    def counts(self) -> Lazy:
        """A column of how many edges reach each destination, or 1 if none does."""
        ones, shape = self._ones(), self._column(DESTINATIONS)
        kept = self._prepared_dst.counts if self._prepared_dst and ones is None else None
        stream = self.origins[0].stream() if self.origins else 0
        if kept and (known := kept.get(stream)):
            return known.reshape(shape)
        counts = self.empty(shape, self.count_dtype)[1]
        self.fill(self.read(DESTINATIONS, counts, 0), _raw.IXV_ADD, number(1) if ones is None else ones)
        counts = counts.apply(_raw.IXV_MAXIMUM, number(1))
        if kept is not None:  # in the library's memory, since PyTorch's may belong to the pool of a compiled graph
            counts = kept[stream] = self._compute(lib.ixv_copy, counts)
        return counts

    def sum(self, values: Lazy, shape: Shape, axes: list[int]) -> Lazy:
        """Along some axes of its shape, which the result lacks."""
        numbers = c_axes(axes, len(shape))
        if 0 < math.prod(shape[axis] for axis in axes) <= self.most_lazy_terms:
            return make(lib.ixv_reduce_lazy, values, _raw.IXV_ADD, len(axes), numbers)
        return self._compute(lib.ixv_reduce, values, _raw.IXV_ADD, len(axes), numbers, 0)

    def _compute(self, function: Any, *arguments: object) -> Lazy:
        result = Lazy()
        run_now(self.origins, function, *arguments, result)
        return result


def _refuse_in_block() -> None:
    if _recording.current():
        raise _recording.refusal("an operation of ixview.torch", "Do it before the block or after it.")


def _unfilled(like: Tensor, shape: Shape, dtype: torch.dtype) -> Tensor:
    """For deterministic mode, in which torch.empty takes a pass to fill its result with NaN."""
    storage = torch.UntypedStorage(math.prod(shape) * dtype.itemsize, device=like.device)
    return like.new_empty(0, dtype=dtype).set_(storage, 0, shape)


def _write_with_room(origins: tuple[Origin, ...], *arguments: object) -> None:
    run_now(origins, _native.write, *arguments)


_native.connect(
    is_deterministic=torch._C._get_deterministic_algorithms,
    note_capture=note_capture,
    refuse_in_block=_refuse_in_block,
    unfilled=_unfilled,
    write_with_room=_write_with_room,
)
