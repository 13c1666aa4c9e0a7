"""Comparing arrays, columns and single values: as arrays where both sides can be, and else as columns."""

import math
from contextlib import suppress
from typing import Any

from . import _arrow, _column_inputs, _indexing, _kinds, _raw, _results
from ._arrow_inputs import to_table
from ._errors import DTypeError
from ._inputs import find_node, widened
from ._library import lib
from ._node import HasNode, Node, derive, express, inherit
from ._rows import format_of
from ._streams import is_instance

# Each with the method that Python would try on the right operand.
REFLECTIONS = {
    _raw.IXV_EQUAL: "__eq__",
    _raw.IXV_NOT_EQUAL: "__ne__",
    _raw.IXV_LESS: "__gt__",
    _raw.IXV_LESS_EQUAL: "__ge__",
    _raw.IXV_GREATER: "__lt__",
    _raw.IXV_GREATER_EQUAL: "__le__",
}


def mask_of(function: Any, *arguments: object) -> Node:
    """Run a test of columns. It gives an expression with no watches yet, whichever way the library took."""
    (mask,) = _results.compute(function, *arguments)
    if not mask.is_memory:  # it may still read the columns
        for column in arguments:
            if type(column) is Node:
                inherit(mask, column)
    mask.watches = ()
    return express("ixv_cast", mask, _raw.IXV_BOOL)


def is_plain(column: Node) -> bool:
    """Whether it can be an array."""
    return bool(lib.ixv_table_dtype(column)) and not lib.ixv_table_has_dictionary(column)


def _is_scalar(value: object) -> bool:
    return _kinds.is_scalar(value) or is_instance(value, "pyarrow", "Scalar")


def is_operand(value: object) -> bool:
    """Whether it is of a kind that can be compared with something."""
    if _is_scalar(value) or _arrow.is_offered_by(value):
        return True
    try:
        return find_node(value) is not None
    except DTypeError:
        return True


class Side:
    """An operand. Arrow data is imported once, since a stream can be read only once."""

    def __init__(self, value: object) -> None:
        self.value = value
        self.table = to_table(value) if _arrow.is_offered_by(value) else None

    def array(self, partner: Node | None = None) -> Node | None:
        if self.table is not None:
            return derive("ixv_table_values", self.table) if is_plain(self.table) else None
        with suppress(DTypeError):
            return find_node(self.value if partner is None else widened(self.value, partner))
        return None

    def column(self) -> tuple[Node, tuple[int, ...]]:
        """With the shape that it had."""
        if _is_scalar(self.value):
            return _column_inputs.from_scalar(self.value), ()
        if self.table is None and (node := self.array()) is not None:
            return _column_inputs.from_array(_indexing.reshape(node, [math.prod(node.shape)])), node.shape
        column = _column_inputs.to_column(self.value) if self.table is None else self.table
        return column, (lib.ixv_table_row_count(column),)


def _as_arrays(left: Side, right: Side) -> tuple[Node, Node] | None:
    if left.table is not None and right.table is not None:
        return None  # only as columns are their extension types seen
    sides = (right, left) if _is_scalar(left.value) else (left, right)
    if sides[0].table is not None and isinstance(sides[1].value, bytes):
        return None  # which is one value there, and not a buffer
    if (first := sides[0].array()) is None or (second := sides[1].array(first)) is None:
        return None
    if bool(first.time_format) != bool(second.time_format):
        # Only an array of times takes plain counts: a column or a Python date has a type to keep.
        timed, plain = sides if first.time_format else sides[::-1]
        if not isinstance(timed.value, HasNode) or plain.table is not None:
            return None
    return (first, second) if sides[0] is left else (second, first)


def compare(op: int, a: object, b: object) -> Node:
    """An expression with no watches yet."""
    left, right = Side(a), Side(b)
    if operands := _as_arrays(left, right):
        return express("ixv_binary", op, *operands)
    (first, shape), (second, other) = left.column(), right.column()
    if shape and other and len(shape + other) > 2:
        raise DTypeError(
            f"values of shapes {shape} and {other}, in the formats {format_of(first)!r} and {format_of(second)!r}, "
            "cannot be compared: types that are not numbers need one axis"
        )
    return reshaped(mask_of(lib.ixv_table_compare, op, first, second), shape or other)


def reshaped(mask: Node, shape: tuple[int, ...]) -> Node:
    """A result of `mask_of`, in the shape of the array that its column was made of."""
    return mask if len(shape) == 1 else express("ixv_cast", _indexing.reshape(mask.parts[0], shape), _raw.IXV_BOOL)
