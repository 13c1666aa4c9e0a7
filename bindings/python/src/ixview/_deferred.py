"""Results that are computed later: lazy reductions, and new memory that a fused block fills at each run."""

import math
from collections.abc import Sequence

from . import _indexing, _nulls, _raw, _results
from ._dtypes import DType
from ._integers import c_axes, c_sizes
from ._library import lib
from ._native import Watch, blank, require_fresh, require_usable, watch
from ._node import Node, derive, express, walk
from ._recording import Block
from ._statements import record, run_now
from ._writing import to_destination


def fold(source: Node, op: int, axes: Sequence[int], keepdims: bool) -> Node:
    """A short reduction, as an expression with no watches yet."""
    node = express("ixv_reduce_lazy", source, op, len(axes), c_axes(axes, len(source.shape)))
    if keepdims:
        node = _indexing.reshape(node, _results.kept_shape(source, axes))
        node.parts = (source,)
    return node


def is_within_rows(source: Node, axes: Sequence[int]) -> bool:
    """Whether one iteration of a loop over the leading axis can do its part of this reduction alone."""
    shape = source.shape
    return (
        bool(axes)
        and all(0 < axis < len(shape) for axis in axes)
        and 0 < math.prod(shape[axis] for axis in axes) <= _raw.IXV_MAX_ROW  # with no terms, no index would be tested
    )


def watch_all(source: Node) -> tuple[Watch, ...]:
    """On live inputs too, for a lazy result that stands in for one that would be computed at once outside a block."""
    return watch([source], tuple(Watch(node) for node in walk(source) if node.is_memory))


def zero(dtype: DType, shape: Sequence[int]) -> Node:
    return derive("ixv_broadcast", _nulls.zero(dtype), len(shape), c_sizes(shape))


def reduced_type(source: Node, op: int) -> tuple[DType, str | None]:
    """The element type and unit of a reduction's result. Asking the library keeps the rule in one place."""
    result = fold(_nulls.assemble(zero(source.dtype, [1]), source.time_format, None), op, [0], False)
    return result.dtype, result.time_format


def new_result(block: Block, source: Node, dtype: DType, shape: Sequence[int], device: object = None) -> Node:
    """By default on the block's device. It is zero until it is filled, since the block may raise or be dropped."""
    known = block.operands.origins or source.origins
    node = blank(known[:1] if device is None else _results.place(device, known))
    run_now(node.origins, lib.ixv_copy, zero(dtype, shape), node)
    return node


def _require_readable(source: Node) -> None:
    require_fresh(source.watches)
    require_usable(source.tensors)


def copy(block: Block, source: Node, device: object = None) -> Node:
    """New memory that takes the values of the source at this point of each run."""
    _require_readable(source)
    return _nulls.store(source, lambda part: _copy_numbers(block, part, device))


def _copy_numbers(block: Block, source: Node, device: object) -> Node:
    node = new_result(block, source, source.dtype, source.shape, device)
    if any(part.indexing or part.skips for part in walk(source)):  # a copy has zero where an element is skipped
        record(block, "ixv_fused_assign", node, (zero(source.dtype, ()),), 0)
    record(block, "ixv_fused_assign", node, (source,), 0)
    return node


def reduce(block: Block, source: Node, op: int, axes: Sequence[int], keepdims: bool, out: object) -> Node | None:
    """Record a reduction: into `out` if that is memory of its shape, or else into new memory, which is returned."""
    _require_readable(source)
    shape = source.shape
    sizes = [size for axis, size in enumerate(shape) if axis not in axes]
    wanted = _results.kept_shape(source, axes) if keepdims else sizes

    def record_into(dst: Node, terms: Node, op: int) -> Node:
        record(block, "ixv_fused_reduce", dst, (terms, op, len(axes), c_axes(axes, len(shape))), None)
        return _indexing.reshape(dst, wanted)

    if (
        out is not None
        and not source.is_nullable
        and (dst := to_destination(out)).is_memory
        and list(dst.shape) == wanted
    ):
        require_usable(dst.tensors)
        record_into(_indexing.reshape(dst, sizes), source, op)
        return None
    dtype, time_format = reduced_type(source, op)
    values, valid = record_into(new_result(block, source, dtype, sizes), _nulls.known(source), op), None
    if source.is_nullable:
        known = _nulls.validity(source)
        valid = record_into(new_result(block, source, known.dtype, sizes), known, _raw.IXV_LOGICAL_OR)
    return _nulls.assemble(values, time_format, valid)
