"""Stable sorts of keys with one axis. Each takes what `array` takes, gives new memory, and does not wait."""

import math
from typing import Any, TypeVar, overload

from . import _dtypes, _raw, _results
from ._array import Array, Out, deliver, from_node
from ._errors import ArgumentError, ShapeError
from ._functors import FunctorLike, handle_for
from ._inputs import to_node
from ._integers import require_positions_fit
from ._library import lib
from ._node import Node

_Values = TypeVar("_Values")


def _sorted(function: Any, sources: list[Node], less: FunctorLike | None, descending: bool) -> list[Node]:
    handle = None if less is None else handle_for(less, "value", _dtypes.BY_NAME["bool"])
    flags = _raw.IXV_DESCENDING if descending else 0
    return _results.compute(function, *sources, handle, flags, wanted=[True] * len(sources))


def _rehearse(result: Array, target: Array) -> None:
    """Refuse what assigning the result would, and write nothing: keys must not be moved without their values."""
    if target.shape != result.shape:
        raise ShapeError(f"out has shape {target.shape}, but the result has shape {result.shape}")
    target[:0] = result[:0]


@overload
def sort(a: object, *, descending: bool = False, less: FunctorLike | None = None, out: None = None) -> Array: ...


@overload
def sort(a: object, *, descending: bool = False, less: FunctorLike | None = None, out: Out) -> Out: ...


def sort(a: object, *, descending: bool = False, less: FunctorLike | None = None, out: object = None) -> Any:
    """The elements in order. Equal ones keep theirs, also if `descending`, and NaN is last either way.

    `less` is `bool f(T a, T b)`: whether `a` goes before `b`. `out` may be `a`, to sort in place.
    """
    return deliver(_sorted(lib.ixv_sort, [to_node(a)], less, descending)[0], out)


@overload
def argsort(a: object, *, descending: bool = False, less: FunctorLike | None = None, out: None = None) -> Array: ...


@overload
def argsort(a: object, *, descending: bool = False, less: FunctorLike | None = None, out: Out) -> Out: ...


def argsort(a: object, *, descending: bool = False, less: FunctorLike | None = None, out: object = None) -> Any:
    """The position that each element of `sort(a)` came from, as int64."""
    keys = to_node(a)
    if out is not None:
        require_positions_fit(math.prod(keys.shape), to_node(out).dtype)
    return deliver(_sorted(lib.ixv_argsort, [keys], less, descending)[0], out)


@overload
def sort_by_key(
    keys: object, values: object, *, descending: bool = False, less: FunctorLike | None = None, out: None = None
) -> tuple[Array, Array]: ...


@overload
def sort_by_key(
    keys: object, values: object, *, descending: bool = False, less: FunctorLike | None = None, out: tuple[Out, _Values]
) -> tuple[Out, _Values]: ...


def sort_by_key(
    keys: object, values: object, *, descending: bool = False, less: FunctorLike | None = None, out: object = None
) -> tuple[Any, Any]:
    """The keys as `sort` gives them, and the rows of `values` in the same order. `out` is a pair of arrays."""
    targets = (None, None) if out is None else out
    if not isinstance(targets, tuple) or len(targets) != 2:
        raise ArgumentError("out must be a tuple of two arrays, for the keys and for the values")
    results = _sorted(lib.ixv_sort_by_key, [to_node(keys), to_node(values)], less, descending)
    for result, target in zip(results, targets, strict=True):
        if target is not None:
            _rehearse(from_node(result), from_node(to_node(target)))
    return deliver(results[0], targets[0]), deliver(results[1], targets[1])
