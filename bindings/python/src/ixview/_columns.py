"""The functions that make tables."""

from collections.abc import Iterable, Mapping
from ctypes import c_char_p
from typing import Any, SupportsIndex

from . import _arrow, _column_inputs, _dtypes, _kinds, _results
from ._errors import ArgumentError, DTypeError, check
from ._integers import fit
from ._library import lib
from ._node import Node, c_handles, joining
from ._table import Table, from_handle


def _from_columns(columns: Mapping[Any, object], device: object) -> Node:
    for name in columns:
        if not isinstance(name, str) or "\0" in name:
            raise ArgumentError(f"a column's name must be a str with no NUL character, not {name!r}")
    parts = [table(column, device=device)._table for column in columns.values()]
    names = (c_char_p * len(parts))(*[name.encode() for name in columns])
    rows, struct = lib.ixv_table_row_count(parts[0]) if parts else 0, joining(parts)
    check(lib.ixv_table_from_columns(rows, len(parts), names, c_handles(parts), struct))
    return struct


def table(data: object, *, device: object = None) -> Table:
    """`data` as a Table, in place and in its chunks, unless it must move to `device`.

    It is anything with the Arrow PyCapsule protocol, an array or list with one axis, or a dict of those. An array
    keeps its nulls and its unit, and is copied unless it is dense numbers.
    """
    if isinstance(data, Mapping) and not _arrow.is_offered_by(data):
        made = from_handle(_from_columns(data, device))
    else:
        made = from_handle(_column_inputs.to_column(data))
    return made if device is None else made.to(device)


def concatenate(tables: Iterable[object]) -> Table:
    """The rows of tables on the host, which have the same types and names, copied into one."""
    return from_handle(_column_inputs.concatenate([table(each)._table for each in tables]))


def _parse_format(dtype: Any) -> str:
    if not hasattr(dtype, "__arrow_c_schema__"):
        named = _kinds.FORMATS.get(dtype) if isinstance(dtype, str) else None
        return named or _column_inputs.format_of_dtype(_dtypes.parse(dtype))
    capsule = dtype.__arrow_c_schema__()
    schema = _arrow.inside(capsule, _arrow.Schema)
    if schema.dictionary or schema.metadata:
        raise DTypeError(f"a column from a scalar can have no dictionary, extension or metadata, but {dtype} has")
    return str(schema.format.decode())


def full_column(rows: SupportsIndex, value: Any, dtype: object = None, *, device: object = "cpu") -> Table:
    """A column of `rows` copies of a Python value, or of nulls for None. It waits.

    `dtype` is an element type, an Arrow type such as pyarrow.date32(), or "string" or "binary", which may have
    "large_" before it or "_view" after it.
    """
    from . import _scalars

    if dtype is None and not _kinds.is_scalar(value):
        raise DTypeError(f"cannot tell the Arrow type of a {type(value).__name__}. Give a dtype.")
    form = _scalars.natural_format(value) if dtype is None else _parse_format(dtype)
    return from_handle(_column_inputs.fill(form, value, fit(rows, 64, "row count"), _results.place(device)))
