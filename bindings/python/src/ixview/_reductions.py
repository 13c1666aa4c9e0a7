"""Reductions under NumPy's names, and by a functor. Each takes what `array` takes, and does not wait."""

import math
from typing import Any, Protocol, overload

from . import _dtypes, _results
from ._array import Array, Expression, Out, as_method, deliver, evaluated, from_node
from ._creation import array
from ._functors import FunctorLike, handle_for
from ._inputs import to_node, to_source
from ._integers import Integers
from ._library import lib
from ._native import watch
from ._node import express, may_skip

_HALVES = "float16", "bfloat16"


class _Reduction(Protocol):
    @overload
    def __call__(
        self,
        a: object,
        /,
        axis: Integers | None = None,
        *,
        keepdims: bool = False,
        lazy: bool = False,
        out: None = None,
    ) -> Array: ...

    @overload
    def __call__(
        self, a: object, /, axis: Integers | None = None, *, keepdims: bool = False, lazy: bool = False, out: Out
    ) -> Out: ...


def _reduction(name: str) -> _Reduction:
    method = getattr(Array, name)

    def function(
        a: object, /, axis: Integers | None = None, *, keepdims: bool = False, lazy: bool = False, out: object = None
    ) -> Any:
        return method(array(a), axis, keepdims=keepdims, lazy=lazy, out=out)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = method.__doc__
    return function


sum = _reduction("sum")
prod = _reduction("prod")
min = _reduction("min")
max = _reduction("max")
any = _reduction("any")
all = _reduction("all")


@as_method
def mean(
    a: object,
    axis: Integers | None = None,
    dtype: object = None,
    out: Out | None = None,
    keepdims: bool = False,
    *,
    where: object = True,
    lazy: bool = False,
) -> Array | Out:
    """The mean along `axis` or over all axes, of the elements that are not skipped or null, and where `where` is true.

    Unless `dtype` is given, integers give float64, and halves are summed as float32. `lazy` is as for `sum`.
    """
    whole = array(a)
    source = whole._elements() if axis is None and not keepdims and where is True else whole._node
    if where is not True:
        source = express("ixv_view_masked", source, to_node(where))
        source.skips, source.watches = True, watch(source.parts)
    values, axes = from_node(source), _results.reduced_axes(source, axis)
    natural = "float64" if source.dtype.kind in "biu" else values.dtype
    result = natural if dtype is None else _dtypes.parse(dtype).name
    terms = values.astype(result).astype("float32" if result in _HALVES else result)
    total = terms.sum(axes, keepdims=keepdims, lazy=lazy)
    if source.is_nullable or may_skip(source):  # what is computed from a null or a skipped element is left out too
        count = (values.astype("bool") * 0 + 1).sum(axes, keepdims=keepdims, lazy=lazy)
    else:
        count = array(math.prod(source.shape[each] for each in axes)).astype("int64")
    quotient = (total / count).astype(result)
    if out is not None:
        return quotient.copy(out=out)
    return quotient if type(total) is Expression else evaluated(quotient._node)


@overload
def reduce(
    a: object, f: FunctorLike, *, init: object, axis: Integers | None = None, keepdims: bool = False, out: None = None
) -> Array: ...


@overload
def reduce(
    a: object, f: FunctorLike, *, init: object, axis: Integers | None = None, keepdims: bool = False, out: Out
) -> Out: ...


def reduce(
    a: object, f: FunctorLike, *, init: object, axis: Integers | None = None, keepdims: bool = False, out: object = None
) -> Any:
    """Combine the elements along `axis`, or all of them, by an associative and commutative `T f(T a, T b)`.

    The result has the type of `a`. The number `init` is combined once with each of its elements.
    """
    source = to_node(a)
    combiner = handle_for(f, "value", source.dtype), to_source(init, a)
    return deliver(_results.reduce(lib.ixv_reduce_with, source, combiner, axis, keepdims), out)
