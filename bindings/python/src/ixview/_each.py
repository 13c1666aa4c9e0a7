"""Calling a functor for each element, for each point of a shape, or as a node of an expression."""

from typing import Any, SupportsIndex, overload

from . import _dtypes, _results
from ._array import Array, Out, deliver_expression
from ._errors import ArgumentError, ShapeError, check
from ._functors import FunctorLike, handle_for, read_by, written_by
from ._inputs import to_node
from ._integers import Integers, as_list, c_sizes, fit
from ._library import lib
from ._native import require_usable
from ._node import c_handles, joining
from ._statements import run
from ._streams import merge
from ._writing import to_destination


def _threads(block_size: SupportsIndex | None) -> int:
    return 0 if block_size is None else fit(block_size, 32, "block size")


def _change(function: Any, a: object, counts: tuple[int, ...], f: FunctorLike, block_size: int) -> None:
    dst = to_destination(a)
    handle = handle_for(f, "change", dst.dtype)
    require_usable(dst.tensors + handle.tensors)
    origins = merge(dst.origins, handle.origins) if dst.origins else ()
    run(origins, function, dst, *counts, handle, block_size, 0, written=(dst, *written_by(f)))


def for_each(a: object, f: FunctorLike, *, block_size: SupportsIndex | None = None) -> None:
    """Call `void f(T *x)` for each element of an array or view, in place and in any order.

    A Python callable gets the element, and its result replaces it unless that is None. `block_size` is a GPU's
    threads in a block, a multiple of 32 up to 1,024.
    """
    _change(lib.ixv_for_each, a, (), f, _threads(block_size))


def for_each_n(a: object, count: SupportsIndex, f: FunctorLike, *, block_size: SupportsIndex | None = None) -> None:
    """As `for_each`, for the first `count` elements in row-major order."""
    _change(lib.ixv_for_each_n, a, (fit(count, 64, "count"),), f, _threads(block_size))


def for_each_copy(a: object, f: FunctorLike, *, block_size: SupportsIndex | None = None) -> None:
    """Call `void f(T x)` for each element of any array, view or expression. A Python callable's result is ignored."""
    src = to_node(a)
    handle = handle_for(f, "visit", src.dtype)
    require_usable(src.tensors + handle.tensors)
    origins = merge(src.origins, handle.origins)
    run(origins, lib.ixv_for_each_copy, src, handle, _threads(block_size), 0, written=written_by(f))


def bulk(
    shape: Integers,
    f: FunctorLike,
    *,
    first: Integers | None = None,
    block_size: SupportsIndex | None = None,
    device: object = None,
) -> None:
    """Call `void f(int64_t i, int64_t j, ...)` for each point of a shape, counting from `first` on each axis.

    It runs where the functor's arrays are. If it has none, it runs on `device`, which is the CPU unless given.
    """
    sizes = as_list(shape)
    starts = [0] * len(sizes) if first is None else as_list(first)
    if len(starts) != len(sizes):
        raise ShapeError(f"first is {tuple(starts)}, but must have one index for each axis of shape {tuple(sizes)}")
    handle = handle_for(f, "visit", _dtypes.BY_NAME["int64"])
    require_usable(handle.tensors)
    place = _results.destination_of(handle, device)
    arguments = len(sizes), c_sizes(sizes), c_sizes(starts), handle, _threads(block_size), 0
    run(merge(place, handle.origins) if place else (), lib.ixv_bulk, *arguments, written=written_by(f))


@overload
def apply(f: FunctorLike, /, *operands: object, dtype: object = None, out: None = None) -> Array: ...


@overload
def apply(f: FunctorLike, /, *operands: object, dtype: object = None, out: Out) -> Out: ...


def apply(f: FunctorLike, /, *operands: object, dtype: object = None, out: object = None) -> Any:
    """`R f(A a, B b, ...)` of 1 to 8 operands: a lazy expression, or written to `out`.

    The operands are broadcast together and keep their types. The result's is `dtype`, or else the first operand's.
    """
    parts = [to_node(operand) for operand in operands]
    if not parts:
        raise ArgumentError("apply() needs at least one operand")
    result = parts[0].dtype if dtype is None else _dtypes.parse(dtype)
    handle = handle_for(f, "value", result)
    node = joining([*parts, handle])
    check(lib.ixv_apply(handle, result.code, len(parts), c_handles(parts), node))
    node.parts = (*parts, *read_by(f))
    return deliver_expression(node, out)
