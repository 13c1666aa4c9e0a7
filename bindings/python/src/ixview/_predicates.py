"""Membership and nulls. Each function takes what `array` takes, and Arrow columns of other types."""

import sys
from collections.abc import Iterator, Set
from functools import reduce
from operator import or_
from typing import Any

from . import _arrow, _column_inputs, _comparisons, _raw, _results
from ._array import Array, from_expression, from_result
from ._arrow_inputs import to_table
from ._errors import DTypeError, ShapeError, check
from ._inputs import to_node, widened
from ._library import lib
from ._native import blank
from ._node import Node, c_handles, derive, express
from ._streams import is_instance
from ._table import Table, from_handle


def is_null(a: object) -> Array:
    """Bools that are true at the nulls of an array, or of Arrow data of any type. NaN is not a null."""
    if _arrow.is_offered_by(a):
        return from_expression(_comparisons.mask_of(lib.ixv_table_is_null, to_table(a)))
    return from_expression(express("ixv_is_null", to_node(a)))


def _fill_rows(column: Table, value: object) -> Table:
    """Takes each row from the column or from the value, which are two chunks. Only the host has those."""
    rows, source = len(column), column.to("cpu")
    if is_instance(value, "pyarrow", "Scalar"):
        other = _column_inputs.from_scalar(value)
    elif _arrow.is_offered_by(value):
        other = from_handle(to_table(value)).to("cpu")._table
    elif lib.ixv_table_has_dictionary(source._table) or source.format.startswith("+"):
        raise DTypeError(f"{value!r} cannot fill {column!r}. Give an Arrow scalar or column of the same type.")
    else:
        other = _column_inputs.fill(source.format, value, 1)
    if (count := lib.ixv_table_row_count(other)) not in (1, rows):
        raise ShapeError(f"a column of {rows} rows cannot be filled from {count}")
    both = blank()
    check(lib.ixv_table_from_chunks(2, c_handles([source._table, other]), both))
    replacements = derive("ixv_range", rows, count)
    index = derive("ixv_where", is_null(source)._node, replacements, derive("ixv_range", 0, rows))
    return from_handle(*_results.compute(lib.ixv_table_take, both, index, _raw.IXV_CHECKED)).to(column.device)


def fill_null(a: object, value: object) -> Any:
    """`a`, with `value` in place of its nulls: a lazy expression, in which the two are broadcast and promoted.

    A column that cannot be an array, such as one of strings, gives a Table of its own type, and waits.
    """
    if _arrow.is_offered_by(a):
        a = from_handle(to_table(a))
        if not _comparisons.is_plain(a._table):
            return _fill_rows(a, value)
    source = to_node(a)
    return from_expression(express("ixv_fill_null", source, to_node(widened(value, source))))


def _leaves(values: Any) -> Iterator[object]:
    for each in values:
        if isinstance(each, list | tuple):
            yield from _leaves(each)
        else:
            yield each.item() if isinstance(each, Array) and not each.time_format else each


def _members(values: object) -> list[Node]:
    """A Python collection as columns."""
    if isinstance(values, str | bytes):
        raise DTypeError(f"isin() takes a collection of values, not the {type(values).__name__} {values!r}")
    return _column_inputs.columns_by_type(_leaves(values))


def isin(element: object, test_elements: object) -> Array:
    """Bools in the shape of `element`: whether each equals one of a list, tuple, set, array or Arrow column.

    It is null where `element` is. A null or a NaN among `test_elements` equals nothing.
    """
    if is_instance(test_elements, "pandas", "Index") or is_instance(
        test_elements, "pandas.api.extensions", "ExtensionArray"
    ):
        test_elements = sys.modules["pandas"].Series(test_elements)  # which alone has Arrow's protocol
    side = _comparisons.Side(element)
    source = side.array() if side.table is None else None
    others = None if isinstance(test_elements, list | tuple | Set | str | bytes) else _comparisons.Side(test_elements)
    if source is not None and others and others.table is None and (members := others.array()) is not None:
        return from_result(*_results.compute(lib.ixv_isin, source, members, 0))
    sets = [others.column()[0]] if others else _members(test_elements)
    if source is not None and all(map(_comparisons.is_plain, sets)):
        masks = [_results.compute(lib.ixv_isin, source, derive("ixv_table_values", each), 0)[0] for each in sets]
        return reduce(or_, map(from_result, masks))
    column, shape = side.column()
    found = (_comparisons.mask_of(lib.ixv_table_isin, column, each) for each in sets)
    return reduce(or_, (from_expression(_comparisons.reshaped(mask, shape)) for mask in found))
