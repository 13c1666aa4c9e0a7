"""Turning whatever has the Arrow PyCapsule protocol into one of the library's tables."""

import sys
from ctypes import addressof
from typing import Any

from . import _arrow, _raw
from ._errors import DTypeError, check
from ._library import lib
from ._native import blank
from ._node import HasTable, Node
from ._statements import run_now
from ._streams import Origin, is_instance, shared

_PINNED_HOST, _MANAGED = 3, 13  # Arrow's device types


def _take_over(schema: _arrow.Schema, array: _arrow.Array) -> Node:
    """An array on a GPU joins the default stream, which waits for its event."""
    origins: tuple[Origin, ...] = ()
    flags = 0
    if isinstance(array, _arrow.DeviceArray):
        flags = _raw.IXV_ARROW_DEVICE
        if array.device_type in (_raw.IXV_CUDA, _MANAGED) or (array.device_type == _PINNED_HOST and array.sync_event):
            origins = shared(Origin, max(array.device_id, 0))
    table = blank()
    run_now(origins, lib.ixv_table_from_arrow, addressof(schema), addressof(array), flags, table)
    if lib.ixv_table_device_type(table) == _raw.IXV_CUDA:
        table.origins = origins
    return table


def _from_capsules(capsules: Any, kind: type[_arrow.Array]) -> Node:
    """What is not moved out of them is their destructors' to release."""
    schema, array = capsules
    return _take_over(_arrow.inside(schema, _arrow.Schema), _arrow.inside(array, kind))


def _from_stream(producer: Any) -> Node:
    capsule, table = producer.__arrow_c_stream__(), blank()
    stream = _arrow.inside(capsule, _arrow.Stream)
    try:
        check(lib.ixv_table_from_arrow_stream(addressof(stream), table))
    finally:
        _arrow.release(stream)
    return table


def from_arrow_scalar(value: object) -> Node:
    """One of pyarrow's scalars, as a column of one row."""
    return to_table(sys.modules["pyarrow"].repeat(value, 1))


def _with_labels(frame: Any) -> Any:
    """pandas exports a RangeIndex as metadata, which would not move with the rows, and any other as a column."""
    pandas, index = sys.modules["pandas"], frame.index
    if not isinstance(index, pandas.RangeIndex):
        return frame
    labelled = frame.copy(deep=False)
    labelled.index = pandas.Index(index.to_numpy(), name=index.name)
    return labelled


def _refuse_objects(data: Any) -> None:
    """Polars exports them as their addresses, which would outlive them."""
    kinds = data.schema if hasattr(data, "columns") else {data.name: data.dtype}
    if names := [name for name, kind in kinds.items() if kind.is_object()]:
        raise DTypeError(f"the columns {names} hold Python objects, for which Arrow has no type")


def to_table(value: Any) -> Node:
    if isinstance(value, HasTable):
        return value._table
    if is_instance(value, "polars", "DataFrame") or is_instance(value, "polars", "Series"):
        _refuse_objects(value)
    if is_instance(value, "pandas", "DataFrame"):
        return _from_stream(_with_labels(value))
    if hasattr(value, "__arrow_c_device_array__"):
        return _from_capsules(value.__arrow_c_device_array__(), _arrow.DeviceArray)
    if hasattr(value, "__arrow_c_array__"):
        return _from_capsules(value.__arrow_c_array__(), _arrow.Array)
    return _from_stream(value)
