"""Reading a row of a table on the host as Python values."""

from ctypes import c_int64, string_at
from typing import Any

from . import _kinds
from ._errors import ArgumentError, check
from ._library import lib
from ._node import Node, derive

_VALIDITY, _VALUES = range(2)


def name_of(table: Node) -> str:
    return str(lib.ixv_table_name(table).decode())


def format_of(table: Node) -> str:
    return str(lib.ixv_table_format(table).decode())


def columns_of(table: Node) -> list[Node]:
    """Those of its first chunk, as they are stored. That takes no copy, but they hold anything under a null row."""
    chunk = derive("ixv_table_chunk", table, 0)
    return [derive("ixv_table_child", chunk, k) for k in range(lib.ixv_table_column_count(table))]


def _read(table: Node, buffer: int, start: int, size: int) -> bytes:
    return string_at(lib.ixv_table_buffer(table, buffer) + start, size) if size else b""


def _bit(table: Node, buffer: int, place: int) -> bool:
    return bool(_read(table, buffer, place // 8, 1)[0] >> place % 8 & 1)


def _fields(table: Node, row: int) -> dict[str, Any]:
    fields = {}
    for column in columns_of(table):
        if (name := name_of(column)) in fields:
            raise ArgumentError(f"several columns are named {name!r}, so a dict cannot hold the row")
        fields[name] = value_at(column, row)
    return fields


def _span(table: Node, row: int) -> tuple[int, int, int]:
    span = (c_int64 * 3)()
    check(lib.ixv_table_span(table, row, span))
    return span[0], span[1], span[2]


def _nested(table: Node, form: str, row: int) -> Any:
    number, first, count = _span(table, row)
    child, rows = derive("ixv_table_child", table, number), range(first, first + count)
    if form == "+m":
        keys, values = columns_of(child)
        return [(value_at(keys, each), value_at(values, each)) for each in rows]
    if form[1] in "ur":  # a union or a run
        return value_at(child, first)
    return [value_at(child, each) for each in rows]


def value_at(table: Node, row: int) -> Any:
    from . import _scalars

    form, place = format_of(table), lib.ixv_table_offset(table) + row
    if form == "n" or (lib.ixv_table_buffer(table, _VALIDITY) and not _bit(table, _VALIDITY, place)):
        return None
    if form == "+s":
        return _fields(table, row)
    if form == "b":
        return _bit(table, _VALUES, place)
    if form[0] == "+":
        return _nested(table, form, row)
    if _kinds.is_text(form):
        return _scalars.decode(form, _read(table, *_span(table, row)))
    width = lib.ixv_table_width(table)
    value = _scalars.decode(form, _read(table, _VALUES, place * width, width))
    if not lib.ixv_table_has_dictionary(table):
        return value
    dictionary = derive("ixv_table_dictionary", table)
    if not 0 <= value < (size := lib.ixv_table_row_count(dictionary)):
        raise ArgumentError(f"column {name_of(table)!r} has the index {value}, but its dictionary has {size} values")
    return value_at(dictionary, value)
