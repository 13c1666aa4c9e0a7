"""The table class: an Arrow array in the library's hands."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, SupportsIndex, cast

from . import _arrow, _arrow_exports, _dtypes, _raw, _results, _rows
from ._array import Array
from ._callers import is_called_from
from ._errors import ArgumentError, RangeError
from ._integers import fit, from_end
from ._library import lib
from ._native import Operand, blank, require_usable
from ._node import HasTable, Node, derive
from ._statements import run
from ._streams import merge


# An operator of arrays needs nothing of a table but its `_node`.
def _unary(name: str) -> Callable[[Table], Array]:
    return cast("Callable[[Table], Array]", getattr(Array, name))


def _comparison(name: str) -> Callable[[Table, object], Array]:
    return cast("Callable[[Table, object], Array]", getattr(Array, name))


def from_handle(handle: Node) -> Table:
    table = object.__new__(Table)
    table._table = handle
    return table


class Table(HasTable, Operand):
    """An immutable Arrow array on one device: a column, or a struct of columns. Make one with `table`.

    Comparing a column gives a mask. The other operators take it as `array` does.
    """

    __slots__ = ()

    def __init__(self) -> None:
        raise TypeError("make a Table with ixview.table()")

    def __reduce__(self) -> NoReturn:
        raise TypeError("an ixview.Table refers to memory, and cannot be pickled. Give it to an Arrow library first.")

    @property
    def _node(self) -> Node:
        return derive("ixv_table_values", self._table)

    __eq__ = _comparison("__eq__")  # type: ignore[assignment]
    __ne__ = _comparison("__ne__")  # type: ignore[assignment]
    __lt__ = _comparison("__lt__")
    __le__ = _comparison("__le__")
    __gt__ = _comparison("__gt__")
    __ge__ = _comparison("__ge__")
    __neg__ = _unary("__neg__")
    __pos__ = _unary("__pos__")
    __abs__ = _unary("__abs__")
    __invert__ = _unary("__invert__")

    # These make the operators of NumPy, pandas and PyTorch yield to ours.
    __array_ufunc__ = None
    __pandas_priority__ = 5000
    __torch_function__ = Array.__torch_function__

    __hash__ = object.__hash__

    def __len__(self) -> int:
        return int(lib.ixv_table_row_count(self._table))

    @property
    def name(self) -> str:
        return _rows.name_of(self._table)

    @property
    def format(self) -> str:
        """Arrow's format string, such as "g" for float64 and "+s" for a struct. A dictionary's is its indices'."""
        return _rows.format_of(self._table)

    @property
    def dtype(self) -> str | None:
        """The element type of its values or dictionary indices, which is an integer for dates and times, or None."""
        code = lib.ixv_table_dtype(self._table)
        return _dtypes.BY_CODE[code].name if code else None

    @property
    def dictionary(self) -> Table | None:
        """The values that a dictionary-encoded column's indices select. None for any other table."""
        if not lib.ixv_table_has_dictionary(self._table):
            return None
        return from_handle(derive("ixv_table_dictionary", self._table))

    @property
    def null_count(self) -> int | None:
        """None if the producer did not say. It is known of every result."""
        count: int = lib.ixv_table_null_count(self._table)
        return None if count < 0 else count

    @property
    def chunk_count(self) -> int:
        """How many pieces hold its rows. A table on a GPU has one."""
        return int(lib.ixv_table_chunk_count(self._table))

    @property
    def chunks(self) -> list[Table]:
        return [from_handle(derive("ixv_table_chunk", self._table, k)) for k in range(self.chunk_count)]

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        on_host = lib.ixv_table_device_type(self._table) == _raw.IXV_CPU
        return "cpu" if on_host else f"cuda:{lib.ixv_table_device_id(self._table)}"

    @property
    def column_names(self) -> list[str]:
        return [_rows.name_of(column) for column in _rows.columns_of(self._table)]

    def column(self, key: str | SupportsIndex) -> Table:
        """A struct's column, by name or position. It is null wherever the struct is."""
        if isinstance(key, str):
            names = self.column_names
            if names.count(key) != 1:
                raise RangeError(f"{names.count(key) or 'no'} columns are named {key!r}, among {names}")
            key = names.index(key)
        position = from_end(fit(key, 32, "column"), lib.ixv_table_column_count(self._table))
        return from_handle(derive("ixv_table_column", self._table, position))

    def __getitem__(self, name: str) -> Table:
        if not isinstance(name, str):
            raise ArgumentError(
                f"a table's key is a column's name, not {type(name).__name__}. Use row(), ixview.take() or "
                "ixview.filter() for rows."
            )
        return self.column(name)

    __iter__ = None  # or Python would count through __getitem__

    def __repr__(self) -> str:
        kind = f"columns={self.column_names}" if self.format == "+s" else f"format={self.format!r}"
        return f"<ixview.Table rows={len(self)}, {kind}, device={self.device}>"

    def row(self, position: SupportsIndex) -> Any:
        """Wait, and return one row as Python values: a dict for a struct, and None for a null."""
        source, row = self._table, blank()
        require_usable(source.tensors)
        run(source.origins, lib.ixv_table_read_row, source, from_end(fit(position, 64, "row"), len(self)), row)
        return _rows.value_at(row, 0)

    def to(self, device: object) -> Table:
        """The table on a device, with no copy if it is there. "cuda" uploads, and "cpu" waits and downloads."""
        source = self._table
        require_usable(source.tensors)
        moved = blank(_results.destination_of(source, device))
        if moved.origins == source.origins[:1]:
            return self
        function = lib.ixv_table_to_device if moved.origins else lib.ixv_table_to_host
        run(merge(moved.origins, source.origins), function, source, moved)
        return from_handle(moved)

    # The PyCapsule protocol. It lets a producer ignore the requested schema, for the consumer to cast.

    def __arrow_c_schema__(self) -> object:
        return _arrow_exports.to_schema(self._table)

    @property
    def __arrow_c_array__(self) -> Callable[..., tuple[object, object]]:
        """Share a table that is on the host. Several chunks are copied into one."""
        if self.chunk_count > 1 and is_called_from("polars"):  # which takes the stream only if there is no array
            raise AttributeError(f"a table of {self.chunk_count} chunks is shared as a stream")
        return lambda requested_schema=None: _arrow_exports.to_array(self._table)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Share a table that is on the host, chunk for chunk."""
        return _arrow_exports.to_stream(self._table)

    def __arrow_c_device_array__(self, requested_schema: object = None, **options: object) -> tuple[object, object]:
        """Share the table where it is. On a GPU, the array's event marks the work that is queued so far."""
        if unknown := [name for name, value in options.items() if value is not None]:
            raise NotImplementedError(f"the options {unknown} are not supported")
        return _arrow_exports.to_array(self._table, _arrow.DeviceArray)
