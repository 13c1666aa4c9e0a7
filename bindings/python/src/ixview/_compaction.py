"""Keeping the rows of an array or a table that a mask selects."""

from typing import Any, overload

from . import _arrow, _indexing, _masks, _results
from ._array import Array, from_node
from ._arrow_inputs import to_table
from ._inputs import to_node, to_source
from ._integers import require_positions_fit
from ._library import lib
from ._native import blank, require_usable
from ._node import Node, derive, joining
from ._statements import run
from ._table import Table, from_handle
from ._writing import to_destination


@overload
def filter(data: Table, mask: object) -> Table: ...


@overload
def filter(data: object, mask: object) -> Any: ...


def filter(data: object, mask: object) -> Any:
    """The rows where `mask` is true, in order: a Table for Arrow data, else an Array. It waits for their number.

    The mask has the shape of an array's leading axes. A null in it drops the row.
    """
    if _arrow.is_offered_by(data):
        return from_handle(*_results.compute(lib.ixv_table_filter, to_table(data), to_node(mask), 0))
    return from_node(*_results.compute(lib.ixv_filter, to_node(data), to_node(mask), 0))


def _compact(dst: Node, src: Node, mask: Node) -> Array:
    operands = joining([dst, src, mask])
    require_usable(operands.tensors)
    count = blank(dst.origins[:1])
    run(operands.origins if dst.origins else (), lib.ixv_compact, dst, src, mask, 0, count, written=(dst,))
    return from_node(count)


def compact(a: object, mask: object, *, out: object) -> Array:
    """Write the rows where `mask` is true to the first of `out`, which may be `a`. It never waits.

    It returns their number, as an int64 with no axes on the device of `out`. Too few rows there are a CapacityError.
    """
    dst = to_destination(out)
    return _compact(dst, to_source(a, dst), to_node(mask))


def positions(mask: object, *, device: object = None) -> Array:
    """The row-major positions where `mask` is true, as int64, on its device or on `device`. It waits."""
    node = to_node(mask)
    origins = _results.destination_of(node, device)
    (kept,) = _masks.positions(node if node.shape else _indexing.reshape(node, [1]), origins)
    return from_node(_results.copy(kept, "cpu") if kept.origins and not origins else kept)


def compact_positions(mask: object, *, out: object) -> Array:
    """As `compact`, for the row-major positions where `mask` is true."""
    dst, flat = to_destination(out), _indexing.reshape(to_node(mask), [-1])
    require_positions_fit(flat.shape[0], dst.dtype)
    return _compact(dst, derive("ixv_range", 0, flat.shape[0]), flat)
