"""Sharing one of the library's tables by the Arrow PyCapsule protocol."""

from ctypes import addressof

from . import _arrow, _loans, _raw
from ._errors import check
from ._library import lib
from ._native import require_usable
from ._node import Node
from ._statements import run


def to_schema(table: Node) -> object:
    schema = _arrow.Schema()
    capsule = _loans.lend(schema)
    run((), lib.ixv_table_to_arrow, table, 0, addressof(schema), None)
    return capsule


def to_array(table: Node, kind: type[_arrow.Array] = _arrow.Array) -> tuple[object, object]:
    require_usable(table.tensors)
    schema, array = _arrow.Schema(), kind()
    capsules = _loans.lend(schema), _loans.lend(array)
    flags = _raw.IXV_ARROW_DEVICE if kind is _arrow.DeviceArray else 0
    run(table.origins, lib.ixv_table_to_arrow, table, flags, addressof(schema), addressof(array))
    return capsules


def to_stream(table: Node) -> object:
    require_usable(table.tensors)
    stream = _arrow.Stream()
    capsule = _loans.lend(stream)
    check(lib.ixv_table_to_arrow_stream(table, addressof(stream)))
    return capsule
