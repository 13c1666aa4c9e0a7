"""Python callables as the library's host functions: blocks to numbers or arrays, and results back."""

import math
import struct
from collections.abc import Callable, Sequence
from ctypes import memmove, string_at
from functools import partial
from typing import Any, Literal

from . import _callbacks, _dtypes, _raw, _results
from ._array import Array, from_node
from ._dtypes import DType
from ._errors import DTypeError, IntegerOverflowError, ShapeError, check
from ._inputs import find_node
from ._library import lib
from ._native import blank
from ._node import Node
from ._streams import is_instance

# What a call's result is for: nothing, the element's new value unless it is None, or a value that must be there.
Use = Literal["visit", "change", "value"]

_ACCEPTED_TYPES = {
    "b": (bool,),
    "i": (bool, int),
    "u": (bool, int),
    "f": (bool, int, float),
    "c": (bool, int, float, complex),
}
# These two travel as float32, and the library would round such a magnitude to infinity.
_TOO_LARGE = {_raw.IXV_F16: 65520.0, _raw.IXV_BF16: 2.0**128 - 2.0**119}


def _as_number(value: Any, carrier: DType, dtype: DType) -> Any:
    number = value.item() if is_instance(value, "numpy", "generic") else value
    if not isinstance(number, _ACCEPTED_TYPES[carrier.kind]):
        raise DTypeError(f"the callable returned {value!r}, which cannot be stored as {dtype.name}")
    return number


def _pack(numbers: Sequence[Any], carrier: DType, dtype: DType) -> bytes | None:
    """None if a number is out of range."""
    try:
        parts = [part for number in numbers for part in (number.real, number.imag)] if dtype.kind == "c" else numbers
        data = struct.pack(f"={len(parts)}{carrier.format}", *parts)
    except (struct.error, OverflowError):
        return None
    limit = _TOO_LARGE.get(dtype.code)
    return None if limit and any(limit <= abs(x) < math.inf for x in _dtypes.unpack(carrier, data)) else data


def _to_block(values: Sequence[Any], carrier: DType, dtype: DType) -> bytes:
    """Results of type `dtype`, as a block of `carrier`. A float is rounded, and nothing else is converted."""
    if not set(map(type, values)).issubset(_ACCEPTED_TYPES[carrier.kind]):
        values = [_as_number(value, carrier, dtype) for value in values]
    data = _pack(values, carrier, dtype)
    if data is None:
        culprit = next(value for value in values if _pack([value], carrier, dtype) is None)
        raise IntegerOverflowError(f"the callable returned {culprit!r}, which does not fit in {dtype.name}")
    return data


def _call_for_each_element(
    function: Callable[..., Any], use: Use, dtype: DType, count: int, operand_count: int, codes: Any, blocks: Any
) -> None:
    columns = []
    for k in range(operand_count):
        kind = _dtypes.BY_CODE[codes[k]]
        columns.append(_dtypes.unpack(kind, string_at(blocks[k], count * kind.size)))
    # Not by map(), which would take the callable's StopIteration for its own end.
    results = [function(*operands) for operands in zip(*columns, strict=True)]
    if use == "change":
        results = [old if new is None else new for old, new in zip(columns[0], results, strict=True)]
    if use != "visit":
        data = _to_block(results, _dtypes.BY_CODE[codes[operand_count]], dtype)
        memmove(blocks[operand_count], data, len(data))


def _copy_of(address: int, count: int, dtype: DType) -> Array:
    """The library's block ends with the call, and the callable or a traceback may keep what it was given."""
    node = _results.empty([count], dtype)
    memmove(lib.ixv_array_data(node), address, count * dtype.size)
    return from_node(node)


def _from_returned_block(result: object, count: int, carrier: DType, dtype: DType) -> bytes:
    if isinstance(result, list | tuple):  # as an array, its numbers would be converted to one type first
        if len(result) != count:
            raise ShapeError(f"the callable returned {len(result)} results for a block of {count} elements")
        return _to_block(result, carrier, dtype)
    node = find_node(result)
    if node is None:
        raise DTypeError(f"the callable returned {result!r} for a block, which is not an array or a list")
    if node.shape != (count,):
        raise ShapeError(f"the callable returned shape {node.shape} for a block of {count} elements")
    if node.dtype == carrier == dtype:
        return _results.to_bytes(node)
    return _to_block(_results.to_numbers(node), carrier, dtype)


def _call_for_the_block(
    function: Callable[..., Any], use: Use, dtype: DType, count: int, operand_count: int, codes: Any, blocks: Any
) -> None:
    operands = [_copy_of(blocks[k], count, _dtypes.BY_CODE[codes[k]]) for k in range(operand_count)]
    result = function(*operands)
    if use == "change" and result is None:
        result = operands[0]
    if use != "visit":
        data = _from_returned_block(result, count, _dtypes.BY_CODE[codes[operand_count]], dtype)
        memmove(blocks[operand_count], data, len(data))


def adapt(function: Callable[..., Any], use: Use, dtype: DType, *, blocks: bool) -> Node:
    """A functor for one use, whose results must fit `dtype`."""
    work = partial(_call_for_the_block if blocks else _call_for_each_element, function, use, dtype)
    node = blank()
    # Kept by the nodes and not by the library, so that the collector can see a cycle through the callable.
    node.callbacks = (_callbacks.host_function(work),)
    check(lib.ixv_functor_from_host(node.callbacks[0], _raw.ixv_release_callback(), None, node))
    return node
