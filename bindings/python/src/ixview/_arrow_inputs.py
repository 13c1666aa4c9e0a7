"""Turning whatever has the Arrow PyCapsule protocol into one of the library's tables."""

import os
import sys
from ctypes import POINTER, addressof, c_void_p, pointer
from typing import Any

from . import _arrow, _raw
from ._capsules import immortal
from ._errors import ArgumentError, DTypeError, check
from ._library import lib
from ._node import HasTable, Node, blank, c_handles, derive
from ._statements import run_now
from ._streams import Origin, is_instance, shared

_PINNED_HOST, _MANAGED = 3, 13  # Arrow's device types
_BUFFER_COUNTS = {b"n": 0, b"+s": 1, b"u": 3, b"U": 3, b"z": 3, b"Z": 3}  # any other that a table takes has 2
_NO_BUFFERS = (c_void_p * 3)()
# Does nothing, and in C, where no Ctrl-C is swallowed. The library needs no mark that its own copy is released.
_release_empty = immortal(_arrow.Release(bool))


def _empty_array(schema: _arrow.Schema) -> _arrow.Array:
    array = _arrow.Array(n_buffers=_BUFFER_COUNTS.get(schema.format, 2), buffers=_NO_BUFFERS, release=_release_empty)
    children = [pointer(_empty_array(schema.children[k].contents)) for k in range(schema.n_children)]
    array.n_children, array.children = len(children), (POINTER(_arrow.Array) * len(children))(*children)
    if schema.dictionary:
        array.dictionary = pointer(_empty_array(schema.dictionary.contents))
    return array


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


def _ask(stream: _arrow.Stream, getter: Any, answer: _arrow.Schema | _arrow.Array) -> None:
    if code := getter(addressof(stream), addressof(answer)):
        answer.release = _arrow.Release()  # what a failed call leaves there means nothing
        reason = stream.get_last_error(addressof(stream)) or b"it gave no reason"
        raise ArgumentError(f"the Arrow stream failed ({os.strerror(code)}): {reason.decode(errors='replace')}")


def _read_chunks(stream: _arrow.Stream) -> list[Node]:
    """At least one. Empty ones are left out beside others, so that they cannot cause a copy."""
    schema, array, chunks = _arrow.Schema(), _arrow.Array(), []
    try:
        _ask(stream, stream.get_schema, schema)
        while True:
            _ask(stream, stream.get_next, array)
            if not array.release:
                break
            chunks.append(_take_over(schema, array))
        return (
            [c for c in chunks if lib.ixv_table_row_count(c)]
            or chunks[:1]
            or [_take_over(schema, _empty_array(schema))]
        )
    finally:
        _arrow.release(array)
        _arrow.release(schema)


def _from_stream(producer: Any) -> Node:
    capsule = producer.__arrow_c_stream__()
    stream = _arrow.inside(capsule, _arrow.Stream)
    try:
        chunks = _read_chunks(stream)
    finally:
        _arrow.release(stream)
    if len(chunks) == 1:
        return chunks[0]
    table = blank()
    check(lib.ixv_table_concatenate(len(chunks), c_handles(chunks), table))
    return table


def _from_polars(value: Any) -> Node:
    """Its capsules hold strings as views, whatever schema is requested. Only to_arrow() can give them offsets."""
    try:
        return _from_stream(value)
    except DTypeError as refusal:
        if not any(f"has the type {kind} view" in str(refusal) for kind in ("string", "binary")):
            raise
        reason = str(refusal)
    polars = sys.modules["polars"]
    is_series = isinstance(value, polars.Series)  # whose own to_arrow() would lose its name and metadata
    try:
        converted = (value.to_frame() if is_series else value).to_arrow(compat_level=polars.CompatLevel.oldest())
    except ImportError as cause:
        raise DTypeError(f"{reason} Polars can convert it, but only if pyarrow is installed.") from cause
    table = _from_stream(converted)
    return derive("ixv_table_column", table, 0) if is_series else table


def _with_labels(frame: Any) -> Any:
    """pandas exports a RangeIndex as metadata, which would not move with the rows, and any other as a column."""
    pandas, index = sys.modules["pandas"], frame.index
    if not isinstance(index, pandas.RangeIndex):
        return frame
    labelled = frame.copy(deep=False)
    labelled.index = pandas.Index(index.to_numpy(), name=index.name)
    return labelled


def to_table(value: Any) -> Node:
    if isinstance(value, HasTable):
        return value._table
    if is_instance(value, "polars", "DataFrame") or is_instance(value, "polars", "Series"):
        return _from_polars(value)
    if is_instance(value, "pandas", "DataFrame"):
        return _from_stream(_with_labels(value))
    if hasattr(value, "__arrow_c_device_array__"):
        return _from_capsules(value.__arrow_c_device_array__(), _arrow.DeviceArray)
    if hasattr(value, "__arrow_c_array__"):
        return _from_capsules(value.__arrow_c_array__(), _arrow.Array)
    return _from_stream(value)
