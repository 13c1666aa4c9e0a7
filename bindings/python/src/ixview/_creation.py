"""The functions that make arrays."""

from collections.abc import Callable
from typing import Any, Literal, SupportsIndex, TypeVar

from . import _deferred, _dtypes, _indexing, _masks, _native, _results
from ._array import Array, MaskedView, from_node
from ._errors import ArgumentError
from ._indexing import Mode
from ._inputs import to_node, to_source
from ._integers import Integers, as_list, fit, to_axis
from ._native import to_fresh_node
from ._node import Node, alias, derive, rearrange, walk
from ._prepared import PreparedIndex, require_agreement
from ._recording import current

Order = Literal["C", "F"]

_Function = TypeVar("_Function", bound=Callable[..., object])


def array(a: object) -> Array:
    """All of `a`, in place: a NumPy, PyTorch, CuPy, Numba or JAX array, or any other that can be shared.

    A number, list or range is copied, and is read-only.
    """
    if type(a) is PreparedIndex:
        raise ArgumentError("a prepared index can only be the index of a view")
    return a if isinstance(a, Array) else from_node(to_node(a))


def _mark_viewed(*roots: Node) -> None:
    for node in walk(*roots, into_lazy=False):
        node.is_viewed = True


def lazy(e: object) -> Array:
    """`e`, live: it reads its inputs anew at each use, whatever has been written to them.

    So does an expression of it, as far as this input goes. One element in it must be a view, such as a[0, ...].
    """
    if type(e) is MaskedView:
        return MaskedView(_masks.Selection(e._selection.parent, _masks.Key(tuple(e._selection.key.items)), live=True))
    node = array(e)._node
    if any(part.is_element for part in walk(node, into_lazy=False)):
        raise ArgumentError(
            "one selected element, such as a[0], is a copy, so it cannot be live. Write a[0, ...] to read it anew at "
            "each use, or a[0].copy() to keep its value."
        )
    _mark_viewed(node)
    live = alias(node, ())
    live.is_lazy = True
    return from_node(live)


def _masked_view(parent: Node, axis: int, mask: object, order: int) -> Array:
    if order:
        parent = alias(parent, ())  # a node of its own, to take the flag
        parent.write_flags |= order
    key = _masks.Key((*[slice(None)] * to_axis(axis, parent.shape), mask))
    return MaskedView(_masks.Selection(parent, key, live=True))


def _paired_view(parent: Node, axes: tuple[int, ...], indices: tuple[object, ...], flags: int, order: int) -> Array:
    node = _indexing.take_paired(parent, as_list(axes), [to_fresh_node(each) for each in indices], flags)
    node.write_flags |= order
    _mark_viewed(node)
    return from_node(node)


def _refuse_pairs(index: tuple[object, ...]) -> None:
    """As one index, a tuple of lists would select whole rows, where a[i, j] selects points."""
    if any(hasattr(each, "__len__") or type(each) is PreparedIndex for each in index):
        raise ArgumentError(
            f"to pair a tuple of {len(index)} indices, give as many axes: axis={tuple(range(len(index)))}. "
            "For one index of several axes, give a list or an array."
        )


def _with_plain_case(function: _Function) -> _Function:
    _native.connect(view=function)
    signature = "view(a, index, *, axis=0, mode=None, unique=False, ordered=False, reproducible=False)"
    public: _Function = _native.make_public_view(__name__, f"{signature}\n--\n\n{function.__doc__ or ''}")
    return public


@_with_plain_case
def view(
    a: object,
    index: Any,
    *,
    axis: int | tuple[int, ...] = 0,
    mode: Mode | None = None,
    unique: bool = False,
    ordered: bool = False,
    reproducible: bool = False,
) -> Array:
    """The elements of `a` that the integers `index` select along an axis, to read or to write. Nothing is copied.

    The view is live: it reads `a` and `index` anew at each use.

    `mode` says what an index out of range does:

    - "checked", the default: that element is skipped, the others are done, and BoundsError is raised.
    - "strict": nothing is written, and BoundsError is raised.
    - "inbounds": the caller promises that there is none.
    - "skip": that element is skipped, with no error.
    - "clip", "wrap": it is moved into range, as by numpy.take.

    In the first three, a negative index counts from the end. `unique` promises that no element is selected twice.
    With a tuple of axes, `index` is a tuple of as many indices, which are paired as in a[i, j]. A prepared index
    keeps the mode that it was made with, and another is refused. A boolean mask covers the axes from `axis` on.

    With `ordered`, writes through this view and through views of it apply repeats in row-major order on a GPU too,
    so the last assignment wins, and sums are bit for bit those of a sequential loop. They are those of numpy.add.at
    given operands of the same types: it takes a Python float as float64, where here that takes the array's type.

    With `reproducible`, they give the same bits on every run, but group a sum in a way that keeps it fast.
    """
    flags = _indexing.view_flags("checked" if mode is None else mode, unique)
    order = _indexing.order_flags(ordered, reproducible)
    if isinstance(axis, tuple):
        if not isinstance(index, tuple) or len(index) != len(axis):
            raise ArgumentError(f"axis is {axis}, so index must be a tuple of {len(axis)} indices")
        require_agreement(index, mode, unique)
        return _paired_view(to_fresh_node(a), axis, index, flags, order)
    if type(index) is tuple:
        _refuse_pairs(index)
    if mode or unique:
        require_agreement((index,), mode, unique)
    result = _native.view(a, fit(axis, 32, "axis"), index, flags)
    if result is None:
        return _masked_view(to_fresh_node(a), axis, index, order)
    if order:
        result._node.write_flags |= order
    return result


def empty(shape: Integers, dtype: object = "float64", *, device: object = "cpu") -> Array:
    """New uninitialised row-major memory, on "cpu", "cuda" or "cuda:N"."""
    return from_node(_results.empty(as_list(shape), _dtypes.parse(dtype), _results.place(device)))


def _converted(value: object, dtype: _dtypes.DType) -> Array:
    """As by astype, except that Python's integers must fit an integer type, as in NumPy."""
    like = _deferred.zero(dtype, ())
    source = to_source(value, like) if dtype.kind != "b" else to_node(value)
    if type(value) is int and dtype.kind in "iu":
        source = derive("ixv_where", to_node(True), source, like)  # which tests it, where a cast would wrap it
    return from_node(source).astype(dtype.name)


def full(
    shape: Integers, fill_value: object, dtype: object = None, order: Order = "C", *, device: object = None
) -> Array:
    """New memory that holds `fill_value`: a number, or an array that is broadcast to the shape.

    Its type and device are the value's, unless they are given. Each run of a fused block fills it anew.
    """
    if order not in ("C", "F"):
        raise ArgumentError(f"order is {order!r}, but must be 'C' or 'F'")
    value = array(fill_value) if dtype is None else _converted(fill_value, _dtypes.parse(dtype))
    sizes = as_list(shape)
    source = from_node(value._node).broadcast_to(sizes)  # by its node, since no view of the value is kept
    node = (source.T if order == "F" else source)._node
    result = from_node(_deferred.copy(block, node, device) if (block := current()) else _results.copy(node, device))
    return result.T if order == "F" else result


def zeros(shape: Integers, dtype: object = None, order: Order = "C", *, device: object = None) -> Array:
    """As `full`, with 0. The type is float64 unless it is given."""
    return full(shape, 0.0, dtype, order, device=device)


def ones(shape: Integers, dtype: object = None, order: Order = "C", *, device: object = None) -> Array:
    """As `full`, with 1. The type is float64 unless it is given."""
    return full(shape, 1.0, dtype, order, device=device)


def arange(start: SupportsIndex, stop: SupportsIndex | None = None) -> Array:
    """The numbers of range(start, stop) or range(stop), as int64. They take no memory, and suit any device."""
    first, end = (0, fit(start, 64, "stop")) if stop is None else (fit(start, 64, "start"), fit(stop, 64, "stop"))
    return from_node(derive("ixv_range", first, fit(max(end - first, 0), 64, "count")))


def bits(data: object, count: SupportsIndex, *, offset: SupportsIndex = 0) -> Array:
    """`count` bits of the uint8 array `data`, from bit `offset` on, as lazy bools. A byte's lowest bit is its first."""
    return from_node(rearrange("ixv_bits", array(data)._parent(), fit(offset, 64, "offset"), fit(count, 64, "count")))


def broadcast_to(a: object, shape: Integers) -> Array:
    """`a`, repeated along new leading axes and its axes of size 1."""
    return array(a).broadcast_to(shape)


_native.connect(mark_viewed=_mark_viewed)
