"""Turning whatever the caller passed into one of the library's arrays."""

import array
import struct
import sys
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from . import _arrow, _dlpack, _dtypes, _kinds, _memory, _native, _nulls, _raw, _torch
from ._errors import DTypeError, IntegerOverflowError, LimitError, ShapeError
from ._node import HasNode, Node, derive, rearrange
from ._streams import is_instance

_SEQUENCES = (list, tuple, range)
_LOWEST_INTEGER = _dtypes.BY_NAME["int8"]  # the type of a null that has none

# Equal lists share one copy while it lives, so that the library sees two views through them to be the same.
# A WeakValueDictionary would forget them in Python code, which swallows Ctrl-C.
_list_copies: "dict[bytes, weakref.ref[array.array[int]]]" = {}


def _literal(code: int, value: bytes) -> Node:
    node = derive("ixv_literal", code, value)
    node.watches = ()
    return node


def _from_large_integer(value: int) -> Node:
    if not 0 <= value < 2**64:
        raise IntegerOverflowError(f"the integer {value} does not fit in 64 bits")
    return _literal(_raw.IXV_U64, struct.pack("Q", value))


def _from_number(value: complex) -> Node:
    if isinstance(value, float):
        return _native.from_float(value)
    if isinstance(value, bool):  # the lowest type, so it yields to any other without being a literal
        return derive("ixv_scalar", _raw.IXV_BOOL, struct.pack("?", value))
    if isinstance(value, int):
        return _native.from_integer(value)
    return _literal(_raw.IXV_COMPLEX128, struct.pack("dd", value.real, value.imag))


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


def holds_bits(values: Sequence[Any]) -> bool:
    """Whether nested sequences hold nothing but 0 and 1."""
    return all(item in (0, 1) for item in _flatten(values)[1])


def _pack_integers(items: list[int], dtype: _dtypes.DType) -> bytes:
    try:
        return array.array(dtype.format, items).tobytes()
    except OverflowError:
        raise IntegerOverflowError(
            f"the list has integers from {min(items)} to {max(items)}, which do not all fit in {dtype.name}"
        ) from None


def _pack(items: list[Any], wanted: _dtypes.DType | None) -> tuple[str, bytes]:
    """The name of the type that holds these numbers, and their bytes. Integers must fit a wanted integer type."""
    kinds = set(map(type, items))
    if wanted is None and len(kinds) == 1 and is_instance(items[0], "numpy", "generic"):  # which keep their type
        return _dtypes.from_typestr(items[0].dtype.str, items[0]).name, b"".join(item.tobytes() for item in items)
    if not kinds <= {bool, int, float, complex}:
        for item in items:
            if _kinds.is_time(item) or (isinstance(item, HasNode) and item._node.time_format):
                raise DTypeError(f"a list must hold plain numbers, not {item!r}")
        items = [item.item() if getattr(item, "shape", None) == () else item for item in items]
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
    if wanted is None or wanted.kind not in "iu":
        wanted = _dtypes.BY_NAME["uint64" if items and max(items) >= 2**63 else "int64"]
    return wanted.name, _pack_integers(items, wanted)


def _from_sequence(values: Sequence[Any], wanted: _dtypes.DType | None = None) -> Node:
    """A copy. It is read-only, so that an update cannot go to the copy in silence."""
    shape, items = _flatten(values)
    if type(None) not in map(type, items):
        return _from_items(values, shape, items, wanted)
    stand_in = next((item for item in items if item is not None), 0)  # which changes neither the type nor the range
    numbers = _from_items(values, shape, [stand_in if item is None else item for item in items], wanted)
    node = derive("ixv_nullable", numbers, _from_items(values, shape, [item is not None for item in items], None))
    node.watches = ()
    return node


def _from_items(values: object, shape: list[int], items: list[Any], wanted: _dtypes.DType | None) -> Node:
    name, data = _pack(items, wanted)
    known = _list_copies.get(data)
    if (copy := known() if known else None) is None:
        copy = array.array("B", data)
        _list_copies[data] = weakref.ref(copy, partial(_list_copies.pop, data))
    node = _memory.wrap(values, copy, copy.buffer_info()[0], _dtypes.BY_NAME[name], shape, read_only=True)
    node.watches = ()
    return node


def _from_odd_ndarray(value: Any) -> Node:
    """The interface takes more arrays than the buffer protocol does, and shows what is wrong with the rest."""
    return _memory.from_interface(value, value.__array_interface__, cuda=False)


def _from_jax(value: Any) -> Node:
    """JAX's capsules do not say that they are read-only."""
    if not hasattr(value, "__dlpack_device__") or is_instance(value, "jax.core", "Tracer"):
        raise DTypeError("a JAX array has no memory while it is traced, as inside jax.jit. Call ixview outside.")
    return _dlpack.from_producer(value, read_only=True, immutable=True)


def _from_column(value: object) -> Node:
    from ._arrow_inputs import to_table  # which needs the queues, and they need this module

    return derive("ixv_table_values", to_table(value))


def _from_arrow_scalar(value: Any) -> Node:
    column = sys.modules["pyarrow"].repeat(value, 1)
    node = _nulls.null(_LOWEST_INTEGER) if str(value.type) == "null" else _from_column(column)
    node = rearrange("ixv_select", node, 0, 0) if node.shape else node
    node.watches = ()
    return node


def _from_time(value: object) -> Node:
    from . import _scalars

    if _kinds.is_null(value):
        return _nulls.null(_LOWEST_INTEGER)
    form = _scalars.coarsest_format(value)
    data = _scalars.encode(form, value)
    node = _nulls.assemble(derive("ixv_scalar", _raw.IXV_I32 if len(data) == 4 else _raw.IXV_I64, data), form, None)
    node.watches = ()
    return node


def _from_protocols(value: Any) -> Node | None:
    has_dlpack = hasattr(value, "__dlpack__") and hasattr(value, "__dlpack_device__")
    if (interface := getattr(value, "__cuda_array_interface__", None)) is not None:
        # From version 3 it names the producer's stream, which can then be made to wait for us too.
        if has_dlpack and interface.get("version", 0) < 3:
            return _dlpack.from_producer(value, read_only=interface["data"][1])
        return _memory.from_interface(value, interface, cuda=True)
    if _arrow.is_offered_by(value):  # before the rest, which cannot say what is null
        return _from_column(value)
    interface = getattr(value, "__array_interface__", None)
    if interface is not None and isinstance(interface.get("data"), tuple):
        return _memory.from_interface(value, interface, cuda=False)
    if has_dlpack:
        return _dlpack.from_producer(value)
    try:
        memory = memoryview(value)
    except TypeError:
        return None
    return _memory.from_buffer(memory)


# How to read the types that have been met, of those for which the type alone decides. Each is the extension's.
readers: dict[type, Callable[[Any], Node]] = {
    int: _native.from_integer,
    float: _native.from_float,
    Node: _native.node_of,
}


def is_array_type(kind: type) -> bool:
    """A quick test, which may say no of a type that has not been met yet."""
    return kind in readers and kind is not int and kind is not float


def _array_reader(value: object) -> Callable[[Any], Node] | None:
    if isinstance(value, HasNode):
        return _native.node_of
    if is_instance(value, "torch", "Tensor"):
        _torch.start()
        return _native.from_tensor
    # A subclass may mean something else by its memory, as a masked array does.
    return _native.from_ndarray if type(value) is getattr(sys.modules.get("numpy"), "ndarray", None) else None


def find_node(value: Any) -> Node | None:
    """The value as an array, or None if it is of no kind that we take."""
    if reader := readers.get(type(value)) or _array_reader(value):
        readers[type(value)] = reader
        return reader(value)
    if _kinds.is_time(value):
        return _from_time(value)
    # NumPy's scalars keep their types, although its float64 is also a Python float.
    if is_instance(value, "numpy", "generic"):
        return derive("ixv_scalar", _dtypes.from_typestr(value.dtype.str, value).code, value.tobytes())
    if isinstance(value, int | float | complex):
        return _from_number(value)
    if isinstance(value, _SEQUENCES):
        return _from_sequence(value)
    if is_instance(value, "pyarrow", "Scalar"):
        return _from_arrow_scalar(value)
    return _from_jax(value) if is_instance(value, "jax", "Array") else _from_protocols(value)


def to_node(value: object) -> Node:
    if reader := readers.get(type(value)):
        return reader(value)
    node = find_node(value)
    if node is None:
        raise DTypeError(
            f"cannot use a {type(value).__name__} as an array: it is not a number or a list, and has no buffer, "
            "__dlpack__, __array_interface__, __cuda_array_interface__ or Arrow capsule"
        )
    return node


def widened(value: object, partner: object) -> object:
    """The value as a float if it is an integer beyond 64 bits that meets a float, as in NumPy. Else as it is."""
    if type(value) is int and not -(2**63) <= value < 2**64 and to_node(partner).dtype.kind not in "biu":
        return float(value)
    return value


def to_source(value: object, destination: object) -> Node:
    """The value, to be stored. A list's integers must fit the destination's type, as one alone must."""
    if isinstance(value, _SEQUENCES):
        return _from_sequence(value, to_node(destination).dtype)
    if _kinds.is_time(value) and not to_node(destination).time_format:
        raise DTypeError(f"an array of plain numbers cannot hold the {type(value).__name__} {value}")
    return to_node(widened(value, destination))


_native.connect(
    from_large_integer=_from_large_integer,
    from_odd_ndarray=_from_odd_ndarray,
    readers=readers,
    to_node=to_node,
    to_source=to_source,
)
