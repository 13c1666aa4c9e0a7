"""Running sums, products and extremes. Each takes what `array` takes, gives new memory, and does not wait."""

from typing import Any, SupportsIndex, cast

from . import _dtypes, _indexing, _raw, _results
from ._array import Array, Out, as_method, deliver
from ._library import lib
from ._native import to_fresh_node
from ._node import derive


def _scan(op: int, a: object, axis: SupportsIndex | None, dtype: object, out: object, exclusive: bool) -> Any:
    source, axis = _indexing.along(to_fresh_node(a), axis)
    wanted = None if dtype is None else _dtypes.parse(dtype)
    terms = derive("ixv_cast", source, wanted.code) if wanted else source
    (node,) = _results.compute(lib.ixv_scan, terms, op, axis, _raw.IXV_EXCLUSIVE if exclusive else 0)
    if wanted and node.dtype != wanted:  # the library widens integers, and narrowing wraps as each step would have
        node = _results.copy(derive("ixv_cast", node, wanted.code), None)
    return deliver(node, out)


@as_method
def cumsum(
    a: object,
    axis: SupportsIndex | None = None,
    dtype: object = None,
    out: Out | None = None,
    *,
    exclusive: bool = False,
) -> Array | Out:
    """The running sum along `axis`, or of all the elements in row-major order. Its type is `dtype`, or that of `sum`.

    With `exclusive`, each element is left out of its own result, so the first is 0.
    """
    return cast("Array | Out", _scan(_raw.IXV_ADD, a, axis, dtype, out, exclusive))


@as_method
def cumprod(
    a: object,
    axis: SupportsIndex | None = None,
    dtype: object = None,
    out: Out | None = None,
    *,
    exclusive: bool = False,
) -> Array | Out:
    """As `cumsum`, for the running product. With `exclusive` the first is 1."""
    return cast("Array | Out", _scan(_raw.IXV_MULTIPLY, a, axis, dtype, out, exclusive))


def cummin(
    a: object, axis: SupportsIndex | None = None, *, out: Out | None = None, exclusive: bool = False
) -> Array | Out:
    """As `cumsum`, for the least element so far. NaN wins. With `exclusive` the first is the type's greatest value."""
    return cast("Array | Out", _scan(_raw.IXV_MINIMUM, a, axis, None, out, exclusive))


def cummax(
    a: object, axis: SupportsIndex | None = None, *, out: Out | None = None, exclusive: bool = False
) -> Array | Out:
    """As `cumsum`, for the greatest element so far. NaN wins. With `exclusive` the first is the type's least value."""
    return cast("Array | Out", _scan(_raw.IXV_MAXIMUM, a, axis, None, out, exclusive))
