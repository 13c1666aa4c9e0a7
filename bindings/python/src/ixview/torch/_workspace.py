"""Where an operation runs: its queue, the memory that it allocates, and the statements that fill that."""

import math
import os
from typing import Any

import torch
from torch import Tensor

from .. import _collector, _queues, _raw, _recording
from .._errors import check
from .._integers import c_axes
from .._library import lib
from .._native import ASSIGN, queue_of, write
from .._statements import run_now
from .._streams import Origin, TorchOrigin, shared
from . import _replays
from ._lazy import Lazy, Shape, make

_queues.pass_over(os.path.dirname(torch.__file__))

# Only results are written, and PyTorch reads them whatever came before.
_FILLING = _raw.IXV_NEVER_DROP | _raw.IXV_OVERWRITE
_MAX_LAZY_ON_GPU = 7  # terms that one thread sums. For 32, an H100 took three times as long as with a reduction.


class Workspace:
    """For one call of an operation, on the device of a tensor and on its current stream."""

    __slots__ = ("_held", "_is_deterministic", "_like", "_queue", "is_capturing", "origins")

    def __init__(self, like: Tensor) -> None:
        if _recording.open_blocks and _recording.current():
            raise _recording.refusal("an operation of ixview.torch", "Do it before the block or after it.")
        device = like.get_device()
        self.origins: tuple[Origin, ...] = shared(TorchOrigin, device) if device >= 0 else ()
        self.is_capturing = False
        for origin in self.origins:
            if origin.is_capturing():
                self.is_capturing = True
                _replays.poll_at_replays(origin)
        self._queue = queue_of(self.origins[0] if self.origins else None)
        self._queue.label()
        self._is_deterministic = torch.are_deterministic_algorithms_enabled()
        self._like = like
        self._held: list[Tensor] = []

    @property
    def stream(self) -> int:
        return self.origins[0].stream() if self.origins else 0

    def empty(self, shape: Shape, dtype: torch.dtype) -> tuple[Tensor, Lazy]:
        """New memory, which lives at least as long as this."""
        like = self._like
        if self._is_deterministic:  # in which torch.empty takes a pass to fill it with NaN
            storage = torch.UntypedStorage(math.prod(shape) * dtype.itemsize, device=like.device)
            tensor = like.new_empty(0, dtype=dtype).set_(storage, 0, shape)
        else:
            tensor = like.new_empty(shape, dtype=dtype)
        self._held.append(tensor)
        return tensor, Lazy.of_new(tensor)

    def _run(self, function: Any, *arguments: object) -> None:
        queue = self._queue
        if error := function(queue.handle, *arguments):
            if not _collector.is_shortage(error):
                check(error)
            run_now(self.origins, function, *arguments)  # which makes room
        queue.poll()

    def assign(self, out: Lazy, values: Lazy) -> None:
        """What is skipped becomes zero."""
        self._run(write, out, ASSIGN, values, _FILLING)

    def combine(self, view: Lazy, op: int, values: Lazy) -> None:
        """Each element of the view's parent becomes the combination of its values, or zero if it has none."""
        self._run(write, view, op, values, _FILLING | (_raw.IXV_REPRODUCIBLE if self._is_deterministic else 0))

    def update(self, out: Lazy, op: int, values: Lazy) -> None:
        self._run(write, out, op, values, _raw.IXV_NEVER_DROP)

    def copy(self, values: Lazy) -> Lazy:
        """In the library's memory, which may be kept: PyTorch's may belong to the pool of a compiled graph."""
        result = Lazy()
        self._run(lib.ixv_copy, values, result)
        return result

    def sum(self, values: Lazy, shape: Shape, axes: list[int]) -> Lazy:
        """Along some axes of its shape, which the result lacks."""
        numbers = c_axes(axes, len(shape))
        if 0 < math.prod(shape[axis] for axis in axes) <= (_MAX_LAZY_ON_GPU if self.origins else _raw.IXV_MAX_ROW):
            return make(lib.ixv_reduce_lazy, values, _raw.IXV_ADD, len(axes), numbers)
        result = Lazy()
        self._run(lib.ixv_reduce, values, _raw.IXV_ADD, len(axes), numbers, 0, result)
        return result
