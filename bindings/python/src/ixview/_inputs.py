"""Turning whatever the caller passed into one of the library's arrays."""

import array
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from . import _dtypes, _memory, _raw
from ._errors import DTypeError, IntegerOverflowError, LimitError, ShapeError
from ._node import HasNode, Node, derive
from ._streams import is_instance

_SEQUENCES = (list, tuple, range)

# Equal lists share one copy while it lives. `a[[0, 1]] += 1` converts its list twice, and only so can the library
# see that the assignment which Python adds to the update is of a view to itself.
_list_copies: "WeakValueDictionary[bytes, array.array[int]]" = WeakValueDictionary()


@lru_cache(maxsize=256)
def _literal(code: int, value: bytes) -> Node:
    """Keyed by the bytes, since 0.0 == -0.0."""
    return derive("ixv_literal", code, value)


def _from_number(value: complex) -> Node:
    if isinstance(value, float):
        return _literal(_raw.IXV_F64, struct.pack("d", value))
    if isinstance(value, bool):  # the lowest type, so it yields to any other without being a literal
        return derive("ixv_scalar", _raw.IXV_BOOL, struct.pack("?", value))
    if not isinstance(value, int):
        return _literal(_raw.IXV_COMPLEX128, struct.pack("dd", value.real, value.imag))
    if -(2**63) <= value < 2**63:
        return _literal(_raw.IXV_I64, struct.pack("q", value))
    if 0 <= value < 2**64:
        return _literal(_raw.IXV_U64, struct.pack("Q", value))
    raise IntegerOverflowError(f"the integer {value} does not fit in 64 bits")


def _flatten(values: Sequence[Any]) -> tuple[list[int], list[Any]]:
    """The shape and the row-major items of nested sequences."""
    shape, items = [len(values)], list(values)
    while items and isinstance(items[0], _SEQUENCES):
        size = len(items[0])
        if any(not isinstance(row, _SEQUENCES) or len(row) != size for row in items):
            raise ShapeError(f"the nested list is ragged: not every row along axis {len(shape)} has length {size}")
        if len(shape) == _raw.IXV_MAX_AXES:
            raise LimitError(f"the list is nested more than {_raw.IXV_MAX_AXES} deep, which is the limit on axes")
        shape.append(size)
        items = [item for row in items for item in row]
    return shape, items


def _pack(items: list[Any]) -> tuple[str, bytes]:
    """The name of the type that holds these numbers, and their bytes."""
    kinds = set(map(type, items))
    if not kinds <= {bool, int, float, complex}:
        items = [item.item() if is_instance(item, "numpy", "generic") else item for item in items]
        kinds = set(map(type, items))
    for kind in kinds:
        if not issubclass(kind, int | float | complex):
            raise DTypeError(f"a list must hold numbers, or equally long lists of them, not {kind.__name__}")
    if kinds == {bool}:
        return "bool", bytes(items)
    if any(issubclass(kind, complex) for kind in kinds):
        return "complex128", b"".join(struct.pack("dd", item.real, item.imag) for item in items)
    if any(issubclass(kind, float) for kind in kinds):
        return "float64", array.array("d", items).tobytes()
    name, code = ("uint64", "Q") if items and max(items) >= 2**63 else ("int64", "q")
    try:
        return name, array.array(code, items).tobytes()
    except OverflowError:
        raise IntegerOverflowError(f"no 64-bit type holds integers from {min(items)} to {max(items)}") from None


def _from_sequence(values: Sequence[Any]) -> Node:
    """A copy. It is read-only, so that an update cannot go to the copy in silence."""
    shape, items = _flatten(values)
    name, data = _pack(items)
    copy = _list_copies.setdefault(data, array.array("B", data))
    return _memory.wrap(copy, copy.buffer_info()[0], _dtypes.BY_NAME[name], shape, read_only=True)


def find_node(value: Any) -> Node | None:
    """The value as an array, or None if it is of no kind that we take."""
    if type(value) in (float, int):
        return _from_number(value)
    if isinstance(value, HasNode):
        return value._node
    # NumPy's scalars keep their types, although its float64 is also a Python float.
    if is_instance(value, "numpy", "generic"):
        return derive("ixv_scalar", _dtypes.from_typestr(value.dtype.str, value).code, value.tobytes())
    if (interface := getattr(value, "__cuda_array_interface__", None)) is not None:
        return _memory.from_interface(value, interface, cuda=True)
    interface = getattr(value, "__array_interface__", None)
    if interface is not None and isinstance(interface.get("data"), tuple):
        return _memory.from_interface(value, interface, cuda=False)
    if isinstance(value, int | float | complex):
        return _from_number(value)
    if isinstance(value, _SEQUENCES):
        return _from_sequence(value)
    try:
        memory = memoryview(value)
    except TypeError:
        return None
    return _memory.from_buffer(memory)


def to_node(value: object) -> Node:
    node = find_node(value)
    if node is None:
        hint = " For a tensor on the CPU, pass tensor.numpy()." if is_instance(value, "torch", "Tensor") else ""
        raise DTypeError(
            f"cannot use a {type(value).__name__} as an array: it is not a number or a list, and has no buffer, "
            f"__array_interface__ or __cuda_array_interface__.{hint}"
        )
    return node
