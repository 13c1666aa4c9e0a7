"""Copying the elements of an array, or the rows of a table, that an index selects."""

from typing import Any, Literal, SupportsIndex, overload

from . import _arrow, _indexing, _raw, _results
from ._array import Array, Out, as_method, from_result
from ._arrow_inputs import to_table
from ._errors import ArgumentError, ShapeError
from ._indexing import Mode
from ._inputs import to_node
from ._library import lib
from ._native import to_fresh_node
from ._node import Node, derive
from ._prepared import require_agreement
from ._table import Table, from_handle
from ._writing import evaluate_into

TakeMode = Mode | Literal["raise"] | None


def _flags(index: object, mode: TakeMode) -> int:
    """NumPy's name for the checked mode is "raise". Its functions pass that unasked, so any prepared index suits it."""
    ours = None if mode == "raise" else mode
    flags = _indexing.view_flags("checked" if ours is None else ours, False)
    require_agreement((index,), ours, False)
    return flags


def _gather(view: Node, out: object) -> Any:
    if out is None:
        return from_result(_results.copy(view, None))
    if (shape := to_node(out).shape) != view.shape:
        raise ShapeError(f"out has shape {shape}, but the result has shape {view.shape}")
    return evaluate_into(view, out)


@overload
def take(data: Table, index: object, axis: Literal[0] = 0, out: None = None, mode: TakeMode = None) -> Table: ...


@overload
def take(
    data: object, index: object, axis: SupportsIndex | None = 0, out: object = None, mode: TakeMode = None
) -> Any: ...


def take(data: object, index: object, axis: SupportsIndex | None = 0, out: object = None, mode: TakeMode = None) -> Any:
    """What `index` selects along an axis: a Table for Arrow data, which waits, else an Array. `mode` is as for `view`.

    Unlike NumPy's, it takes rows unless `axis` is given. With None it takes from the elements in row-major order.
    A row that is skipped is null in a table, zero in a new array, and left alone in `out`. A null index gives null.
    In a table, a negative index does not count from the end.
    """
    flags = _flags(index, mode)
    if not _arrow.is_offered_by(data):
        return _gather(_indexing.take(*_indexing.along(to_fresh_node(data), axis), to_fresh_node(index), flags), out)
    if axis != 0 or out is not None:
        given = f"axis is {axis}" if out is None else "out was given"
        raise ArgumentError(f"{given}, but take() gives the rows of Arrow data as a new table. Use ixview.array().")
    flags &= ~_raw.IXV_NEGATIVE  # pandas gives -1 for a label that it did not find
    return from_handle(*_results.compute(lib.ixv_table_take, to_table(data), to_node(index), flags))


@as_method
def take_method(
    a: Array, indices: object, axis: SupportsIndex | None = None, out: Out | None = None, mode: TakeMode = None
) -> Array | Out:
    """As `ixview.take`, but with NumPy's default: with no `axis`, it takes from the elements in row-major order."""
    result: Array | Out = take(a, indices, axis, out, mode)
    return result


def take_along_axis(
    arr: object, indices: object, axis: SupportsIndex | None = -1, *, out: Out | None = None, mode: TakeMode = None
) -> Array | Out:
    """From each line of `arr` along an axis, the elements that the same line of `indices` selects.

    The two have as many axes, and the others are broadcast. `out` and `mode` are as for `take`.
    """
    flags, source, index = _flags(indices, mode), to_fresh_node(arr), to_fresh_node(indices)
    shape = source.shape
    source, chosen = _indexing.along(source, axis)
    ndim = len(source.shape)
    if len(index.shape) != ndim:
        raise ShapeError(
            f"indices has shape {index.shape}, but must have {ndim} axes for shape {shape} and axis {axis}"
        )
    positions = [
        index if each == chosen else _indexing.reshape(derive("ixv_range", 0, size), [size] + [1] * (ndim - 1 - each))
        for each, size in enumerate(source.shape)
    ]
    result: Array | Out = _gather(_indexing.take_paired(source, range(ndim), positions, flags), out)
    return result
