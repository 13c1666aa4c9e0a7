"""Writing to an array: assignments, in-place operators, and the `out` of a function."""

from collections.abc import Callable
from typing import TypeVar

from . import _indexing, _native, _raw, _repeats
from ._errors import ArgumentError, DTypeError, ShapeError
from ._inputs import holds_bits, to_node, to_source
from ._native import ASSIGN, statement
from ._node import HasNode, Node, derive, is_same

# The updates, by the names of their methods.
_UPDATES = {
    _raw.IXV_ADD: "__iadd__",
    _raw.IXV_SUBTRACT: "__isub__",
    _raw.IXV_MULTIPLY: "__imul__",
    _raw.IXV_DIVIDE: "__itruediv__",
    _raw.IXV_FLOOR_DIVIDE: "__ifloordiv__",
    _raw.IXV_FLOOR_REMAINDER: "__imod__",
    _raw.IXV_POWER: "__ipow__",
    _raw.IXV_SHIFT_LEFT: "__ilshift__",
    _raw.IXV_SHIFT_RIGHT: "__irshift__",
    _raw.IXV_XOR: "__ixor__",
    _raw.IXV_AND: "__iand__",
    _raw.IXV_OR: "__ior__",
}

_Target = TypeVar("_Target", bound="Writable")


class Writable(HasNode, _native.ArrayBase):
    """The methods of `Array` that update it in place. Repeated indices accumulate."""

    __slots__ = ()

    def _make_writable(self) -> None:
        """Called before a write other than by an in-place operator."""

    def maximum_(self: _Target, values: object) -> _Target:
        """Raise each element to at least its value, in place. NaN wins."""
        self._make_writable()
        return statement(_raw.IXV_MAXIMUM, self, values)

    def minimum_(self: _Target, values: object) -> _Target:
        """Lower each element to at most its value, in place. NaN wins."""
        self._make_writable()
        return statement(_raw.IXV_MINIMUM, self, values)


def with_updates(make: Callable[[int], Callable[..., Writable]]) -> Callable[[type[_Target]], type[_Target]]:
    """A decorator that gives a class its own in-place operators."""

    def decorate(kind: type[_Target]) -> type[_Target]:
        for op, name in _UPDATES.items():
            setattr(kind, name, make(op))
        return kind

    return decorate


def is_update(op: int) -> bool:
    return _raw.IXV_ADD <= op <= _raw.IXV_SHIFT_RIGHT


def assign(target: HasNode, value: object) -> None:
    """As in NumPy, a list of 0 and 1 can be stored as bools, and a source may have extra leading axes of size 1."""
    try:
        statement(ASSIGN, target, value)
        return
    except (DTypeError, ShapeError):
        source = to_source(value, target)
        extra = max(len(source.shape) - target.ndim, 0)
        is_bits = source.dtype.code == _raw.IXV_I64 and isinstance(value, list | tuple) and holds_bits(value)
        if target._node.dtype.code == _raw.IXV_BOOL and is_bits:
            source = derive("ixv_binary", _raw.IXV_NOT_EQUAL, source, to_node(0))
        elif extra and source.shape[:extra] == (1,) * extra:
            source = _indexing.reshape(source, source.shape[extra:])
        else:
            raise
    assign(target, source)


def to_destination(out: object) -> Node:
    if isinstance(out, Writable):
        out._make_writable()
    return to_node(out)


def evaluate_into(node: Node, out: object) -> object:
    """Write a function's result to `out`, and return that."""
    target = Writable()
    target._node = dst = to_destination(out)
    if dst.parts and not is_same(node, dst) and _repeats.reads_repeats_of(node, dst):
        raise ArgumentError(
            "out is also an operand, and its index has repeats, so the function could apply once for each repeat or "
            "once in all. For the first use an update or for_each(), and for the second assign: out[...] = f(out)."
        )
    assign(target, node)
    return out
