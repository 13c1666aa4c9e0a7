"""The functions that make tables."""

from collections.abc import Iterable, Mapping
from ctypes import c_char_p
from typing import Any, SupportsIndex

from . import _arrow, _dtypes, _exports, _loans, _results, _scalars, _torch
from ._arrow_inputs import to_table
from ._errors import ArgumentError, DTypeError, ShapeError, check
from ._inputs import to_node
from ._integers import fit
from ._library import lib
from ._node import Node, blank, c_handles, joining
from ._statements import run
from ._streams import is_instance
from ._table import Table, from_handle


def _format_of_dtype(dtype: _dtypes.DType) -> str:
    if dtype.name not in _scalars.FORMATS:
        raise DTypeError(f"Arrow has no type for {dtype.name}")
    return _scalars.FORMATS[dtype.name]


def _from_array(values: Node) -> Node:
    if len(values.shape) != 1:
        raise ShapeError(f"a column has one axis, but this array has shape {values.shape}")
    _torch.require_usable(values.tensors)
    form, column = _format_of_dtype(values.dtype).encode(), joining([values])
    _loans.collect(_loans.PER_EXPORT)
    # A consumer may be the last to release it, and so that must call no Python.
    memory = _exports.on_loan(values) if values.is_memory and values.owner is not None else values
    check(lib.ixv_table_wrap(form, 0, memory.shape[0], None, memory, None, column))
    return column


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
    """`data` as a Table, in place unless it has several chunks or must move to `device`.

    It is anything with the Arrow PyCapsule protocol, a dense array of numbers with one axis, or a dict of those.
    An array of bools must be on the host, and is copied into bits.
    """
    if _arrow.is_offered_by(data):
        made = from_handle(to_table(data))
    else:
        made = from_handle(_from_columns(data, device) if isinstance(data, Mapping) else _from_array(to_node(data)))
    return made if device is None else made.to(device)


def concatenate(tables: Iterable[object]) -> Table:
    """The rows of tables on the host, which have the same types and names, copied into one."""
    chunks, whole = [table(each)._table for each in tables], blank()
    check(lib.ixv_table_concatenate(len(chunks), c_handles(chunks), whole))
    return from_handle(whole)


def _parse_format(dtype: Any) -> str:
    if not hasattr(dtype, "__arrow_c_schema__"):
        named = _scalars.FORMATS.get(dtype) if isinstance(dtype, str) else None
        return named or _format_of_dtype(_dtypes.parse(dtype))
    capsule = dtype.__arrow_c_schema__()
    schema = _arrow.inside(capsule, _arrow.Schema)
    if schema.dictionary or schema.metadata:
        raise DTypeError(f"a column from a scalar can have no dictionary, extension or metadata, but {dtype} has")
    return str(schema.format.decode())


def full_column(rows: SupportsIndex, value: Any, dtype: object = None, *, device: object = "cpu") -> Table:
    """A column of `rows` copies of a Python value, or of nulls for None. It waits.

    `dtype` is an element type, "string", "binary", their "large_" forms, or an Arrow type such as pyarrow.date32().
    """
    if is_instance(value, "numpy", "generic") and not isinstance(value, str | bytes):
        own = _dtypes.from_typestr(value.dtype.str, value).name
        value, dtype = value.item(), own if dtype is None else dtype
    form = _scalars.natural_format(value) if dtype is None else _parse_format(dtype)
    data = None if value is None else _scalars.encode(form, value)
    column = blank(_results.place(device))
    run(column.origins, lib.ixv_table_fill, form.encode(), data, len(data or b""), fit(rows, 64, "row count"), column)
    return from_handle(column)
