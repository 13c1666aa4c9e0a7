"""Finding out whether a destination selects an element more than once."""

import math

from . import _indexing, _raw, _results
from ._library import lib
from ._node import Node, derive, is_same, walk
from ._recording import current, refusal


def _repeats_itself(view: Node) -> bool:
    """Whether its own indices repeat, whatever those of its parent do. It waits, unless that is known."""
    if view.indexing is None:
        return False
    (parent, *indices), (axes, flags) = view.parts, view.indexing
    if flags & _raw.IXV_UNIQUE or any(lib.ixv_prepared_is_unique(index) for index in indices):
        return False
    if current():
        raise refusal("testing the index of an out that is also an operand for repeats", "Assign: out[...] = f(out).")
    if not flags & (_raw.IXV_CLIP | _raw.IXV_WRAP) and not any(index.is_prepared for index in indices):
        flags = flags & ~_raw.IXV_MODE_MASK | _raw.IXV_SKIP  # a bad index is the statement's to report
    sizes = [parent.shape[axis] for axis in axes]
    numbers = _indexing.reshape(derive("ixv_range", 0, math.prod(sizes)), sizes)
    selected = _indexing.take_paired(numbers, range(len(axes)), indices, flags)
    (prepared,) = _results.compute(lib.ixv_prepare, selected, math.prod(sizes), _raw.IXV_SKIP)
    return not lib.ixv_prepared_is_unique(prepared)


def reads_repeats_of(source: Node, dst: Node) -> bool:
    """Whether the source reads through the destination, or a view under it, whose index repeats."""
    while dst.parts:
        if dst.indexing and any(is_same(node, dst) for node in walk(source)) and _repeats_itself(dst):
            return True
        dst = dst.parts[0]
    return False
