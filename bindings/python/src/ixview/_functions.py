"""Elementwise functions under NumPy's names. Each takes what `array` takes.

Each gives a lazy expression. With `out`, it writes the result to that array in one kernel, and returns the array.
"""

import operator
from collections.abc import Iterable
from typing import Any, Protocol, SupportsIndex, cast, overload

from . import _comparisons, _deferred, _nulls, _raw
from ._array import Array, Out, as_method, deliver_expression, from_node
from ._errors import ArgumentError, check
from ._inputs import to_node, widened
from ._integers import c_axes, limits
from ._library import lib
from ._native import combine, require_fresh, statement, watch
from ._node import Node, c_handles, express, is_same, joining
from ._statements import require_sign
from ._writing import is_update, to_destination

_SIGNED = (_raw.IXV_I8, _raw.IXV_I16, _raw.IXV_I32, _raw.IXV_I64)


class _Unary(Protocol):
    @overload
    def __call__(self, a: object, /, *, out: None = None) -> Array: ...

    @overload
    def __call__(self, a: object, /, *, out: Out) -> Out: ...


class _Binary(Protocol):
    @overload
    def __call__(self, a: object, b: object, /, *, out: None = None) -> Array: ...

    @overload
    def __call__(self, a: object, b: object, /, *, out: Out) -> Out: ...


@overload
def where(condition: object, a: object, b: object, *, out: None = None) -> Array: ...


@overload
def where(condition: object, a: object, b: object, *, out: Out) -> Out: ...


def where(condition: object, a: object, b: object, *, out: object = None) -> Any:
    """`a` where the condition is not zero, else `b`. Both are evaluated, so either can fault. None is a null."""
    if (a is None) != (b is None):
        null = _nulls.null(to_node(b if a is None else a).dtype)
        a, b = (null, b) if a is None else (a, null)
    return deliver_expression(
        express("ixv_where", to_node(condition), to_node(widened(a, b)), to_node(widened(b, a))), out
    )


@overload
def stack(parts: Iterable[object], axis: SupportsIndex = -1, *, out: None = None) -> Array: ...


@overload
def stack(parts: Iterable[object], axis: SupportsIndex = -1, *, out: Out) -> Out: ...


def stack(parts: Iterable[object], axis: SupportsIndex = -1, *, out: object = None) -> Any:
    """Join 1 to 32 parts along a new axis, by default the last. They are broadcast together, so a number can be one."""
    nodes = tuple(map(to_node, parts))
    ndim = 1 + max((len(part.shape) for part in nodes), default=0)
    node = joining(nodes)
    check(lib.ixv_stack(len(nodes), c_handles(nodes), c_axes([operator.index(axis)], ndim)[0], node))
    node.parts = nodes
    return deliver_expression(node, out)


def _deliver(node: Node, out: object) -> Any:
    if out is not None and lib.ixv_array_dtype(node) in _SIGNED:
        require_sign(to_node(out), node)
    return deliver_expression(node, out)


def _unary(name: str, op: int) -> _Unary:
    def function(a: object, /, *, out: object = None) -> Any:
        return _deliver(express("ixv_unary", op, to_node(a)), out)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"The elementwise {name} of `a`: a lazy expression, or written to `out`."
    return function


def _binary(name: str, op: int) -> _Binary:
    def function(a: object, b: object, /, *, out: object = None) -> Any:
        if op in _comparisons.REFLECTIONS:
            return deliver_expression(_comparisons.compare(op, a, b), out)
        left, right = to_node(widened(a, b)), to_node(widened(b, a))
        if out is not None and left.parts and is_update(op) and is_same(left, dst := to_destination(out)):
            require_fresh(left.watches)
            statement(op, from_node(dst), right)  # so that repeats accumulate, as in numpy.add.at
            return out
        return _deliver(combine(op, left, right), out)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"The elementwise {name} of `a` and `b`: a lazy expression, or written to `out`."
    return function


add = _binary("add", _raw.IXV_ADD)
subtract = _binary("subtract", _raw.IXV_SUBTRACT)
multiply = _binary("multiply", _raw.IXV_MULTIPLY)
divide = _binary("divide", _raw.IXV_DIVIDE)
floor_divide = _binary("floor_divide", _raw.IXV_FLOOR_DIVIDE)
remainder = _binary("remainder", _raw.IXV_FLOOR_REMAINDER)
trunc_divide = _binary("trunc_divide", _raw.IXV_TRUNC_DIVIDE)
fmod = _binary("fmod", _raw.IXV_TRUNC_REMAINDER)
power = _binary("power", _raw.IXV_POWER)
minimum = _binary("minimum", _raw.IXV_MINIMUM)
maximum = _binary("maximum", _raw.IXV_MAXIMUM)
bitwise_and = _binary("bitwise_and", _raw.IXV_AND)
bitwise_or = _binary("bitwise_or", _raw.IXV_OR)
bitwise_xor = _binary("bitwise_xor", _raw.IXV_XOR)
left_shift = _binary("left_shift", _raw.IXV_SHIFT_LEFT)
right_shift = _binary("right_shift", _raw.IXV_SHIFT_RIGHT)
equal = _binary("equal", _raw.IXV_EQUAL)
not_equal = _binary("not_equal", _raw.IXV_NOT_EQUAL)
less = _binary("less", _raw.IXV_LESS)
less_equal = _binary("less_equal", _raw.IXV_LESS_EQUAL)
greater = _binary("greater", _raw.IXV_GREATER)
greater_equal = _binary("greater_equal", _raw.IXV_GREATER_EQUAL)
logical_and = _binary("logical_and", _raw.IXV_LOGICAL_AND)
logical_or = _binary("logical_or", _raw.IXV_LOGICAL_OR)
logical_xor = _binary("logical_xor", _raw.IXV_LOGICAL_XOR)
arctan2 = _binary("arctan2", _raw.IXV_ATAN2)
hypot = _binary("hypot", _raw.IXV_HYPOT)
copysign = _binary("copysign", _raw.IXV_COPYSIGN)

negative = _unary("negative", _raw.IXV_NEGATE)
abs = _unary("abs", _raw.IXV_ABS)
sign = _unary("sign", _raw.IXV_SIGN)
invert = _unary("invert", _raw.IXV_NOT)
logical_not = _unary("logical_not", _raw.IXV_LOGICAL_NOT)
floor = _unary("floor", _raw.IXV_FLOOR)
ceil = _unary("ceil", _raw.IXV_CEIL)
trunc = _unary("trunc", _raw.IXV_TRUNC)
round = _unary("round", _raw.IXV_ROUND)
sqrt = _unary("sqrt", _raw.IXV_SQRT)
cbrt = _unary("cbrt", _raw.IXV_CBRT)
exp = _unary("exp", _raw.IXV_EXP)
exp2 = _unary("exp2", _raw.IXV_EXP2)
expm1 = _unary("expm1", _raw.IXV_EXPM1)
log = _unary("log", _raw.IXV_LOG)
log2 = _unary("log2", _raw.IXV_LOG2)
log10 = _unary("log10", _raw.IXV_LOG10)
log1p = _unary("log1p", _raw.IXV_LOG1P)
sin = _unary("sin", _raw.IXV_SIN)
cos = _unary("cos", _raw.IXV_COS)
tan = _unary("tan", _raw.IXV_TAN)
arcsin = _unary("arcsin", _raw.IXV_ASIN)
arccos = _unary("arccos", _raw.IXV_ACOS)
arctan = _unary("arctan", _raw.IXV_ATAN)
sinh = _unary("sinh", _raw.IXV_SINH)
cosh = _unary("cosh", _raw.IXV_COSH)
tanh = _unary("tanh", _raw.IXV_TANH)
arcsinh = _unary("arcsinh", _raw.IXV_ASINH)
arccosh = _unary("arccosh", _raw.IXV_ACOSH)
arctanh = _unary("arctanh", _raw.IXV_ATANH)
erf = _unary("erf", _raw.IXV_ERF)
erfc = _unary("erfc", _raw.IXV_ERFC)
isnan = _unary("isnan", _raw.IXV_IS_NAN)
isinf = _unary("isinf", _raw.IXV_IS_INF)
isfinite = _unary("isfinite", _raw.IXV_IS_FINITE)
real = _unary("real", _raw.IXV_REAL)
imag = _unary("imag", _raw.IXV_IMAG)
conj = _unary("conj", _raw.IXV_CONJUGATE)


def _bound(name: str, value: object, alias: object) -> object:
    if value is not None and alias is not None:
        raise ArgumentError(f"clip() takes a_{name} or {name}, but was given both")
    return alias if value is None else value


@as_method
def clip(
    a: object,
    a_min: object = None,
    a_max: object = None,
    out: Out | None = None,
    *,
    min: object = None,
    max: object = None,
) -> Array | Out:
    """`minimum(maximum(a, a_min), a_max)`: a lazy expression, or written to `out`. A bound of None is left out."""
    source, low, high = to_node(a), _bound("min", a_min, min), _bound("max", a_max, max)
    if source.dtype.kind in "iu":  # as in NumPy, a bound need not fit the type if it clips nothing
        least, greatest = limits(source.dtype)
        low = None if type(low) is int and low <= least else low
        high = None if type(high) is int and high >= greatest else high
    steps = (_raw.IXV_MAXIMUM, low), (_raw.IXV_MINIMUM, high)
    bounds = {op: to_node(widened(bound, source)) for op, bound in steps if bound is not None}
    # The three are promoted together, as the parts of a stack are.
    samples = [_deferred.zero(part.dtype, ()) if part.shape else part for part in bounds.values()]
    if source.time_format or any(part.time_format for part in bounds.values()):  # a cast would drop the unit
        node = _nulls.unchanged(source)
    else:
        node = express("ixv_cast", source, stack([_deferred.zero(source.dtype, ()), *samples])._node.dtype.code)
    for op, bound in bounds.items():
        node.watches = watch(node.parts)
        node = combine(op, node, bound)
    return cast("Array | Out", _deliver(node, out))
