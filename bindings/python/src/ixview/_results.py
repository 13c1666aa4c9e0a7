"""Evaluating an array: into new memory, into NumPy, or into Python numbers."""

import ctypes
import importlib
import math
from collections.abc import Sequence
from typing import Any

from . import _dtypes, _nulls, _raw
from ._devices import parse_device
from ._integers import Integers, as_list, c_axes, c_sizes, from_end
from ._library import lib
from ._native import blank, require_usable
from ._node import Node, derive, joining
from ._statements import run, run_now
from ._streams import Origin, merge, shared


def place(device: object, known: tuple[Origin, ...] = ()) -> tuple[Origin, ...]:
    """The origins of new memory on a device: a source's if that is there, else the default stream."""
    kind, number = parse_device(device)
    if kind == _raw.IXV_CPU:
        return ()
    return known[:1] if known and known[0].device == number else shared(Origin, number)


def empty(shape: Sequence[int], dtype: _dtypes.DType, origins: tuple[Origin, ...] = ()) -> Node:
    node = blank(origins)
    run_now(node.origins, lib.ixv_empty, dtype.code, len(shape), c_sizes(shape), node)
    return node


def _byte_count(source: Node) -> int:
    return math.prod(source.shape) * source.dtype.size


def _read(source: Node, destination: object) -> None:
    require_usable(source.tensors)
    run(source.origins, lib.ixv_read, source, destination, _byte_count(source))


def destination_of(source: Node, device: object) -> tuple[Origin, ...]:
    """The origins of what is made from a source, on a device or, for None, on the source's own."""
    return source.origins[:1] if device is None else place(device, source.origins)


def _download(source: Node) -> Node:
    node = empty(source.shape, source.dtype)
    _read(source, lib.ixv_array_data(node))
    return node


def _settled(source: Node) -> Node:
    """To be read in parts. It is evaluated once, so that a fault or a functor's effect is not doubled."""
    return copy(source, None) if source.is_nullable or source.time_format else source


def copy(source: Node, device: object) -> Node:
    origins = destination_of(source, device)
    if source.origins and not origins:
        return _nulls.store(_settled(source), _download)
    require_usable(source.tensors)
    node = blank(origins)
    run(merge(origins, source.origins), lib.ixv_copy, source, node)
    return node


def plain_copy(source: Node) -> Node:
    """A nullable array as memory on its device. It waits, to raise NullError if there is a null."""
    node = empty(source.shape, source.dtype, source.origins[:1])
    settled = _settled(source)
    run(node.origins, lib.ixv_assign, node, settled, 0)
    run(node.origins, lib.ixv_sync)
    return node


def compute(function: Any, *arguments: object, wanted: Sequence[bool] = (True,)) -> list[Node]:
    """Run an operation where the first GPU operand among its arguments is, and give its `wanted` new arrays."""
    operands = joining([argument for argument in arguments if type(argument) is Node])
    require_usable(operands.tensors)
    results = [blank(operands.origins[:1]) if is_wanted else None for is_wanted in wanted]
    run(operands.origins, function, *arguments, *results)
    return [result for result in results if result is not None]


def reduced_axes(source: Node, axis: Integers | None) -> Sequence[int]:
    ndim = len(source.shape)
    return range(ndim) if axis is None else [from_end(each, ndim) for each in as_list(axis)]


def kept_shape(source: Node, axes: Sequence[int]) -> list[int]:
    """That of a reduction with keepdims."""
    return [1 if k in axes else size for k, size in enumerate(source.shape)]


def reduce(function: Any, source: Node, combiner: tuple[object, ...], axis: Integers | None, keepdims: bool) -> Node:
    """`combiner` has the arguments that `function` takes between the source and the axes."""
    axes, ndim = reduced_axes(source, axis), len(source.shape)
    (node,) = compute(function, source, *combiner, len(axes), c_axes(axes, ndim), 0)
    return derive("ixv_reshape", node, ndim, c_sizes(kept_shape(source, axes))) if keepdims else node


def to_numpy(source: Node) -> Any:
    numpy = importlib.import_module("numpy")
    dtype = source.dtype
    name = importlib.import_module("ml_dtypes").bfloat16 if dtype.code == _raw.IXV_BF16 else dtype.name
    result = numpy.empty(source.shape, name)
    _read(source, result.ctypes.data)
    return result


def to_bytes(source: Node) -> bytes:
    """The elements in row-major order."""
    data = ctypes.create_string_buffer(_byte_count(source))
    _read(source, data)
    return data.raw


def to_numbers(source: Node) -> list[Any]:
    return _dtypes.unpack(source.dtype, to_bytes(source))


def to_values(source: Node) -> list[Any]:
    """As `to_numbers`, with None for a null."""
    if not source.is_nullable:
        return to_numbers(source)
    settled = _settled(source)
    pairs = zip(to_numbers(_nulls.numbers(settled)), to_bytes(_nulls.validity(settled)), strict=True)
    return [number if is_valid else None for number, is_valid in pairs]


def to_lists(source: Node) -> Any:
    items, shape = to_values(source), source.shape
    for axis in reversed(range(len(shape))):
        size = shape[axis]
        items = [items[row * size : (row + 1) * size] for row in range(math.prod(shape[:axis]))]
    return items[0]
