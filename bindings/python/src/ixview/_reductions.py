"""Reductions under NumPy's names, and by a functor. Each takes what `array` takes, and does not wait."""

from typing import Any, Protocol, overload

from . import _results
from ._array import Array, Out, deliver
from ._creation import array
from ._functors import FunctorLike, handle_for
from ._inputs import to_node, to_source
from ._integers import Integers
from ._library import lib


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
