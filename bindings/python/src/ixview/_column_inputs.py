"""Turning arrays, lists and single values into the library's columns."""

import array
import sys
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from . import _arrow, _dtypes, _exports, _kinds, _loans, _memory, _nulls, _results
from ._arrow_inputs import from_arrow_scalar, to_table
from ._errors import DTypeError, Error, ShapeError, check
from ._inputs import to_node
from ._library import lib
from ._native import blank, require_usable
from ._node import Node, c_handles, joining
from ._statements import run
from ._streams import Origin, is_instance

_TICKS = {"s": "s", "ms": "m", "us": "u", "ns": "n"}  # NumPy's, with Arrow's letters
_MOST_BYTES = 2**31 - 1  # under 32-bit offsets


def format_of_dtype(dtype: _dtypes.DType) -> str:
    if dtype.name not in _kinds.FORMATS:
        raise DTypeError(f"Arrow has no type for {dtype.name}")
    return _kinds.FORMATS[dtype.name]


def from_array(values: Node) -> Node:
    """Dense numbers are shared, with no wait. Anything else is evaluated."""
    if len(values.shape) != 1:
        raise ShapeError(f"a column has one axis, but this array has shape {values.shape}")
    form = values.time_format or format_of_dtype(values.dtype)
    is_dense = values.is_memory and (values.shape[0] < 2 or values.strides == (1,))
    # A consumer may be the last to release it, and so that must call no Python.
    if not is_dense or (form == "b" and values.origins):
        stored = values if values.owner is None else _results.copy(values, None)
        return _results.compute(lib.ixv_table_from_array, stored)[0]
    require_usable(values.tensors)
    _loans.collect(_loans.PER_EXPORT)
    memory, column = values if values.owner is None else _exports.on_loan(values), joining([values])
    check(lib.ixv_table_wrap(form.encode(), 0, memory.shape[0], None, memory, None, column))
    return column


def fill(form: str, value: object, rows: int, origins: tuple[Origin, ...] = ()) -> Node:
    from . import _scalars

    data, column = None if _kinds.is_null(value) else _scalars.encode(form, value), blank(origins)
    run(origins, lib.ixv_table_fill, form.encode(), data, len(data or b""), rows, column)
    return column


def from_scalar(value: object) -> Node:
    """A column of one row."""
    from . import _scalars

    if is_instance(value, "pyarrow", "Scalar"):
        return from_arrow_scalar(value)
    return fill(_scalars.natural_format(value), value, 1)


def _buffer(data: Any) -> Node:
    return _results.copy(_memory.from_buffer(memoryview(data)), None)


def _from_items(form: str, items: Sequence[object]) -> Node:
    from . import _scalars

    if form == "n" or not items:
        return fill(form, None, len(items))
    cells = [None if _kinds.is_null(item) else _scalars.encode(form, item) for item in items]
    valid = to_node([cell is not None for cell in cells]) if None in cells else None
    if form in ("u", "z"):
        offsets = [0, *accumulate(len(cell or b"") for cell in cells)]
        form, code = (form, "i") if offsets[-1] <= _MOST_BYTES else (form.upper(), "q")
        values, text = _buffer(array.array(code, offsets)), _buffer(b"".join(filter(None, cells)))
    else:
        nothing = bytes(len(next(filter(None, cells))))
        data = memoryview(b"".join(cell or nothing for cell in cells))
        values, text = _buffer(data.cast("?") if form == "b" else data), None
    column = blank()
    check(lib.ixv_table_wrap(form.encode(), 0, len(cells), valid, values, text, column))
    return column


def _by_format(items: Iterable[object]) -> dict[str, list[object]]:
    from . import _scalars

    groups: dict[str, list[object]] = {}
    for item in items:
        if not _kinds.is_null(item):
            groups.setdefault(_scalars.natural_format(item), []).append(item)
    return groups


def _from_list(items: Sequence[object]) -> Node:
    """In the first of the items' types that holds them all."""
    *others, last = _by_format(items) or ["n"]
    for form in others:
        try:
            return _from_items(form, items)
        except Error:
            continue
    return _from_items(last, items)


def _from_numpy(values: Any) -> Node:
    """An array whose elements are not numbers."""
    if values.ndim != 1:
        raise ShapeError(f"a column has one axis, but this array has shape {values.shape}")
    numpy, kind = sys.modules["numpy"], values.dtype.kind
    if kind not in "Mm":
        return _from_list(values.tolist())
    unit, step = numpy.datetime_data(values.dtype)
    valid, counts = ~numpy.isnat(values), values.astype("int64")
    if step == 1 and unit in _TICKS:
        form = f"ts{_TICKS[unit]}:" if kind == "M" else f"tD{_TICKS[unit]}"
    elif (kind, unit, step) == ("M", "D", 1) and (counts.astype("int32") == counts)[valid].all():
        form, counts = "tdD", counts.astype("int32")
    else:
        return _from_list(list(values))
    return from_array(_nulls.assemble(to_node(counts), form, None if valid.all() else to_node(valid)))


def to_column(value: Any) -> Node:
    """Arrow data, or an array or list with one axis."""
    if _arrow.is_offered_by(value):
        return to_table(value)
    try:
        node = to_node(value)
    except DTypeError:
        if isinstance(value, list | tuple):
            return _from_list(value)
        if is_instance(value, "numpy", "ndarray") and value.dtype.kind in "MmOSTU":
            return _from_numpy(value)
        raise
    return from_array(node)


def columns_by_type(items: Iterable[object]) -> list[Node]:
    """The values that are not null, in at least one column. None is converted to another's type."""
    items = list(items)
    of_arrow = [from_arrow_scalar(item) for item in items if is_instance(item, "pyarrow", "Scalar")]
    groups = _by_format(item for item in items if not is_instance(item, "pyarrow", "Scalar"))
    kinds: dict[bytes, list[Node]] = {}
    for column in of_arrow:
        kinds.setdefault(lib.ixv_table_format(column), []).append(column)
    columns = [*map(concatenate, kinds.values()), *(_from_items(*group) for group in groups.items())]
    return columns or [fill("n", None, 0)]


def concatenate(tables: Sequence[Node]) -> Node:
    whole = blank()
    check(lib.ixv_table_concatenate(len(tables), c_handles(tables), whole))
    return whole
