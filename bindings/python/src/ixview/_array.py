"""The array class: Python's syntax for views, expressions and reductions, and the kinds of array that they give.

The kinds are in one module because each makes the others.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, SupportsIndex, TypeVar, cast, overload

from . import _callers, _comparisons, _deferred, _dtypes, _indexing, _masks, _native, _nulls, _raw, _results
from ._errors import ArgumentError, DTypeError, Error, LimitError
from ._inputs import find_node, readers, to_node, to_source, widened
from ._integers import Integers, as_list, c_sizes
from ._library import lib
from ._native import Watch, combine, require_fresh, statement, to_fresh_node, was_just_written, watch
from ._node import Node, alias, express, is_same, rearrange
from ._reading import Readable
from ._recording import current, open_blocks, refusal
from ._writing import Writable, assign, evaluate_into, to_destination, with_updates

if TYPE_CHECKING:
    from . import _functions, _reductions, _scans, _searching, _taking

_KINDS = {
    _raw.IXV_KIND_MEMORY: "memory",
    _raw.IXV_KIND_VIEW: "view",
    _raw.IXV_KIND_SCALAR: "scalar",
    _raw.IXV_KIND_EXPRESSION: "expression",
}

# A loop such as sum(a) adds to an expression of scalars without end. One with more nodes than this is evaluated.
_MAX_SCALAR_NODES = 32

Out = TypeVar("Out")
_Function = TypeVar("_Function", bound=Callable[..., object])

_new = object.__new__


def from_node(node: Node) -> Array:
    array = _new(Array)
    array._node = node
    return array


def from_expression(node: Node) -> Array:
    """A new expression, which watches its operands from now on."""
    parts = node.parts
    node.watches = watch(parts)
    if open_blocks:
        node.block = current()
    if parts[0].scalar_nodes or parts[-1].scalar_nodes:
        counts = [part.scalar_nodes or part.kind == _raw.IXV_KIND_SCALAR for part in parts]
        node.scalar_nodes = 1 + sum(counts) if all(counts) else 0
        if node.scalar_nodes > _MAX_SCALAR_NODES:
            return evaluated(node)
    array = _new(Expression)
    array._node = node
    return array


def from_result(node: Node) -> Array:
    """New memory. With no axes it is a scalar."""
    if node.ndim:
        return from_node(node)
    scalar = _new(Scalar)
    scalar._node, node.scalar_nodes = node, 1
    if open_blocks:
        node.block = current()
    return scalar


def evaluated(node: Node) -> Array:
    """In new memory: now, or at this point of each run of a fused block."""
    if open_blocks and (block := current()):
        return from_result(_deferred.copy(block, node))
    return from_result(_results.copy(node, None))


def deliver(node: Node, out: object) -> Any:
    """A result in new memory, or else `out` with the result written to it."""
    if out is None:
        return from_result(node)
    assign(from_node(to_destination(out)), node)
    return out


def deliver_expression(node: Node, out: object) -> Any:
    """A new expression as a lazy result, or else `out` with the result written to it."""
    if out is None:
        return from_expression(node)
    for part in node.parts:
        if part.watches:
            require_fresh(part.watches)
    return evaluate_into(node, out)


def _unary(op: int) -> Callable[[Array], Array]:
    def method(self: Array) -> Array:
        return from_expression(express("ixv_unary", op, self._node))

    return method


def _is_count(a: Array) -> bool:
    return isinstance(a, _Value) and "int" in a.dtype and not a.shape


def _operand(op: int, a: Array, other: object) -> Node | None:
    """None if the operator is not ours to answer."""
    if op == _raw.IXV_MULTIPLY and isinstance(other, (list, tuple)) and _is_count(a):
        return None  # so that Python repeats the list
    return find_node(widened(other, a))


def _operate(op: int, a: Array, other: object) -> Any:
    node = _operand(op, a, other)
    return NotImplemented if node is None else from_expression(combine(op, a._node, node))


def _operate_reflected(op: int, a: Array, other: object) -> Any:
    if (node := _operand(op, a, other)) is None:
        return NotImplemented
    caller = sys._getframe().f_back
    if node.owner is not None and _callers.is_updated(other, caller):
        statement(op, from_node(node), a)
        return other
    result = from_expression(combine(op, node, a._node))
    # `total += v` takes the values that v has now, also the first time, when the total is still a number.
    return evaluated(result._node) if _callers.is_augmented(caller) else result


def _comparison(op: int) -> Callable[[Array, object], Array]:
    # Never NotImplemented, or for == and != Python's one bool would be the mask.
    def method(self: Array, other: object) -> Any:
        if isinstance(self, Array):
            if reader := readers.get(type(other)):
                with suppress(DTypeError, OverflowError):  # it may yet be compared as a column, or as a float
                    return from_expression(combine(op, self._node, reader(other)))
            if other is None and op in (_raw.IXV_EQUAL, _raw.IXV_NOT_EQUAL):  # as in NumPy, no number equals it
                return _unless_null(self, op == _raw.IXV_NOT_EQUAL)
        if _comparisons.is_operand(other):
            return from_expression(_comparisons.compare(op, self, other))
        answer = getattr(other, _comparisons.REFLECTIONS[op])(self)  # such as that of pytest.approx
        if answer is NotImplemented:
            raise DTypeError(f"{self!r} cannot be compared with a {type(other).__name__}")
        return answer

    return method


def _unless_null(a: Array, truth: bool) -> Array:
    """One bool in the shape of `a`, with its nulls."""
    same = from_node(to_node(truth)).broadcast_to(a.shape)
    if not a.nullable:
        return same
    valid = ~from_expression(express("ixv_is_null", a._node))
    return from_expression(express("ixv_nullable", same._node, valid._node))


class _Reduction(Protocol):
    """A reduction, as a method that is bound to its array."""

    @overload
    def __call__(
        self, axis: Integers | None = None, *, keepdims: bool = False, lazy: bool = False, out: None = None
    ) -> Array: ...

    @overload
    def __call__(
        self, axis: Integers | None = None, *, keepdims: bool = False, lazy: bool = False, out: Out
    ) -> Out: ...


def _reduction(name: str, op: int, summary: str) -> _Reduction:
    def method(
        self: Array, axis: Integers | None = None, *, keepdims: bool = False, lazy: bool = False, out: object = None
    ) -> Any:
        # The least of nothing is an error, so that takes the number of elements.
        is_total = axis is None and not keepdims and op not in (_raw.IXV_MINIMUM, _raw.IXV_MAXIMUM)
        source = self._elements() if is_total else self._node
        block = current() if open_blocks else None
        if not lazy and not block:
            return deliver(_results.reduce(lib.ixv_reduce, source, (op,), axis, keepdims), out)
        axes = _results.reduced_axes(source, axis)
        if block and not lazy and out is not None and _deferred.is_within_rows(source, axes):
            with suppress(LimitError):  # written out, its terms may be too much for one statement
                return deliver_expression(_deferred.fold(source, op, axes, keepdims), out)
        if block and not lazy and (out is not None or not _deferred.is_within_rows(source, axes)):
            filled = _deferred.reduce(block, source, op, axes, keepdims, out)
            return out if filled is None else deliver(filled, out)
        node = _deferred.fold(source, op, axes, keepdims)
        if out is not None:
            return deliver_expression(node, out)
        result = from_expression(node)
        if not lazy:
            node.watches = _deferred.watch_all(source)
        return result

    method.__name__, method.__qualname__ = name, f"Array.{name}"
    method.__doc__ = (
        f"{summary}, along `axis` or over all axes: in new memory on the same device, or written to `out`.\n\n"
        f"With `lazy` it is an expression, and takes at most {_raw.IXV_MAX_ROW} elements for each result."
    )
    return cast(_Reduction, method)


def _spread(first: Integers, rest: tuple[SupportsIndex, ...]) -> list[int]:
    """The numbers of f(2, 3) or f((2, 3))."""
    return as_list(first) + as_list(rest)


class Array(Readable, Writable, _native.Operand):
    """Memory, a view of it, a scalar or a lazy expression. Make one with `array`, `view` or `empty`.

    Indexing and operators only describe. Memory is read each time the description is used: by an assignment,
    an in-place operator, `copy`, or a read such as `tolist`. Where NumPy would have made a copy, it is a StaleError
    to use the description after a statement has overwritten its inputs.
    """

    __slots__ = ()

    def __init__(self) -> None:
        raise TypeError("make an Array with ixview.array(), ixview.view() or ixview.empty()")

    def __reduce__(self) -> NoReturn:
        raise TypeError("an ixview.Array refers to memory, and cannot be pickled. Use its copy() or to_numpy().")

    def __repr__(self) -> str:
        kind = _KINDS[self._node.kind]
        return f"<ixview.Array {kind}, shape={self.shape}, dtype={self.dtype}, device={self.device}>"

    # Views.

    def _parent(self) -> Node:
        """Its node, for a view that must see later writes to this array."""
        return self._node

    def _select(self, key: object, *, watched: bool = True) -> Array:
        """self[key], as a view even if it is one element."""
        node = self._node
        try:
            try:
                return from_node(_indexing.subscript(node, key, watched=watched))
            except DTypeError:
                parsed = _masks.Key(key)
                if parsed.has_mask:
                    return MaskedView(_masks.Selection(node, parsed))
                return from_node(_indexing.subscript(node, tuple(parsed.items)))
        except Error as error:
            if kind := _indexing.KEY_ERRORS.get(type(error)):
                raise kind(*error.args) from None
            raise

    def _get(self, key: object) -> Array:
        view = self._select(key)
        if type(view) is not MaskedView:
            node = view._node
            if not node.ndim and not (isinstance(key, tuple) and any(item is ... for item in key)):
                element = evaluated(node)
                element._node.is_element = True
                return element
            if not node.watches and type(self) is not MaskedView:
                return view
        view._is_selected = True
        return view

    def __iter__(self) -> Iterator[Array]:
        return (self[position] for position in range(len(self)))

    def __contains__(self, value: object) -> bool:
        return bool(from_expression(_comparisons.compare(_raw.IXV_EQUAL, self, value)).any().item())

    def transpose(self, axes: Integers | None = None, *more: SupportsIndex) -> Array:
        """Reorder the axes, by default into reverse order."""
        order = range(self.ndim)[::-1] if axes is None else _spread(axes, more)
        return from_node(_indexing.permute(self._parent(), order))

    @property
    def T(self) -> Array:
        return self.transpose()

    def reshape(self, shape: Integers, *more: SupportsIndex) -> Array:
        """The same elements in row-major order, in another shape. One size may be -1. It never copies."""
        return from_node(_indexing.reshape(self._parent(), _spread(shape, more)))

    def broadcast_to(self, shape: Integers) -> Array:
        """Repeat along new leading axes and axes of size 1."""
        sizes = as_list(shape)
        return from_node(rearrange("ixv_broadcast", self._parent(), len(sizes), c_sizes(sizes)))

    # Expressions.

    def astype(self, dtype: object) -> Array:
        """Convert lazily. A float that is NaN or does not fit an integer type is a CastError."""
        return from_expression(express("ixv_cast", self._node, _dtypes.parse(dtype).code))

    def _component(self, op: int) -> Array:
        """These are views in NumPy, so they are as live as a slice."""
        parent = self._parent()
        node = express("ixv_unary", op, parent)
        node.watches = parent.watches
        return from_node(node)

    @property
    def real(self) -> Array:
        return self._component(_raw.IXV_REAL)

    @property
    def imag(self) -> Array:
        return self._component(_raw.IXV_IMAG)

    conj = _unary(_raw.IXV_CONJUGATE)
    __neg__ = _unary(_raw.IXV_NEGATE)
    __abs__ = _unary(_raw.IXV_ABS)
    __invert__ = _unary(_raw.IXV_NOT)

    def __pos__(self) -> Array:
        # An expression, so that writing to the result cannot reach this array.
        return from_expression(_nulls.unchanged(self._node))

    def __divmod__(self, other: object) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: object) -> tuple[Array, Array]:
        return divmod(from_node(to_node(other)), self)

    __eq__ = _comparison(_raw.IXV_EQUAL)  # type: ignore[assignment]
    __ne__ = _comparison(_raw.IXV_NOT_EQUAL)  # type: ignore[assignment]
    __lt__ = _comparison(_raw.IXV_LESS)
    __le__ = _comparison(_raw.IXV_LESS_EQUAL)
    __gt__ = _comparison(_raw.IXV_GREATER)
    __ge__ = _comparison(_raw.IXV_GREATER_EQUAL)

    # Makes NumPy's operators yield to ours, where they would otherwise compute this array at once.
    __array_ufunc__ = None

    @classmethod
    def __torch_function__(cls, function: Any, types: object, args: object = (), kwargs: object = None) -> Any:
        # Left alone, `tensor += v` would fall back on `v.__radd__`, and rebind the name without writing.
        name = getattr(function, "__name__", "")
        if name.startswith("__i") or (name.endswith("_") and not name.endswith("__")):
            raise ArgumentError(
                f"PyTorch's {name} does not take an ixview.Array. Update ixview.array(tensor), or convert the "
                "operand with torch.from_dlpack(a.copy())."
            )
        return NotImplemented

    # Assignment.

    def _watches(self) -> tuple[Watch, ...] | None:
        return self._node.watches

    def _set(self, key: object, value: object) -> None:
        # `a[i] += v` ends here too, assigning the updated view to itself. Nothing is queued for that.
        is_updated = False
        if isinstance(value, Array) and value._is_selected:
            if _callers.ends_update(sys._getframe().f_back):
                return
            watches = value._watches()  # the same steps may be spelled out: t = a[i]; t += v; a[i] = t
            is_updated = not watches or was_just_written(watches[0])
        self._make_writable()
        target = self if key is ... else self._select(key, watched=False)
        if not (is_updated and target._is_same(value)):
            target._store(value)

    def _is_same(self, other: object) -> bool:
        return type(other) is Array and is_same(self._node, other._node)

    def _store(self, value: object) -> None:
        assign(self, value)

    # Reductions. Each is queued at once, and leaves skipped elements out.

    def _elements(self) -> Node:
        """The same elements, in any shape and perhaps among skipped ones."""
        return self._node

    sum = _reduction("sum", _raw.IXV_ADD, "The sum")
    prod = _reduction("prod", _raw.IXV_MULTIPLY, "The product")
    min = _reduction("min", _raw.IXV_MINIMUM, "The least element")
    max = _reduction("max", _raw.IXV_MAXIMUM, "The greatest element")
    any = _reduction("any", _raw.IXV_LOGICAL_OR, "Whether any element is not zero")
    all = _reduction("all", _raw.IXV_LOGICAL_AND, "Whether no element is zero")

    # Functions that are methods too. Their modules need this class, so each adds its own, with `as_method`.

    if TYPE_CHECKING:
        argmax = _searching.argmax
        argmin = _searching.argmin
        clip = _functions.clip
        cumprod = _scans.cumprod
        cumsum = _scans.cumsum
        mean = _reductions.mean
        nonzero = _searching.nonzero
        searchsorted = _searching.searchsorted
        take = _taking.take_method

    # Copying.

    @overload
    def copy(self, device: object = None, *, out: None = None) -> Array: ...

    @overload
    def copy(self, *, out: Out) -> Out: ...

    def copy(self, device: object = None, *, out: object = None) -> Any:
        """Evaluate into new row-major memory, here or on another device: "cuda" uploads and "cpu" downloads.

        With `out`, evaluate into that array, and return it.
        """
        if out is None:
            return from_node(_results.copy(self._node, device))
        if device is not None:
            raise ArgumentError(f"copy() takes a device or out, but was given out and the device {device!r}")
        return evaluate_into(self._node, out)


def as_method(function: _Function) -> _Function:
    """A decorator that makes a function a method of Array too. NumPy's function of that name then calls it."""
    function.__name__ = function.__qualname__ = function.__name__.removesuffix("_method")
    setattr(Array, function.__name__, function)
    return function


def _update_scalar(op: int) -> Callable[[Array, object], Array]:
    def method(self: Array, other: object) -> Array:
        if open_blocks and (block := current()) and self._node.block is not block:
            # It would make a new scalar, so each run would start again from the old one.
            raise refusal("updating an earlier scalar", "Take its copy() before the block, and update that array.")
        return evaluated(combine(op, to_fresh_node(self), to_fresh_node(widened(other, self))))

    return method


class _Value(Array):
    """What NumPy gives as a scalar, if it has no axes."""

    __slots__ = ()

    def __str__(self) -> str:
        return repr(self) if self.shape else str(self.item())

    def __hash__(self) -> int:
        return hash(self.item() if self.size == 1 else self._only("a hash"))


@with_updates(_update_scalar)
class Scalar(_Value):
    """One selected element, or a total: a copy on its device. As for NumPy's scalars, `s += 1` makes a new one."""

    __slots__ = ()

    def _make_writable(self) -> None:
        if self._node.is_element:
            raise ArgumentError(
                "one selected element, such as a[0], is a copy, so this write would not reach its array. "
                "Write to the view a[0, ...]."
            )


def _update_expression(op: int) -> Callable[[Expression, object], Array]:
    def method(self: Expression, other: object) -> Array:
        if not self.shape:
            return _update_scalar(op)(self, other)
        old = self._node
        if old.block and old.block is current() and not old.is_viewed:  # each run starts it afresh, so it can stay lazy
            new = from_expression(combine(op, old, to_source(other, self)))._node
            if (new.shape, new.dtype) == (old.shape, old.dtype):
                new.watches, self._node = _deferred.watch_all(new), new
                return self
        elif not old.is_memory and not old.is_viewed:
            source = to_source(other, self)
            other = other if type(other) in (int, float) else source
            if old.is_nullable or source.is_nullable:  # which memory could not hold
                new = from_expression(combine(op, old, source))._node
                if (new.shape, new.dtype) == (old.shape, old.dtype):
                    self._node = evaluated(new)._node
                    return self
        self._make_writable()
        return statement(op, self, other)

    return method


@with_updates(_update_expression)
class Expression(_Value):
    """The lazy result of an operator. NumPy's is new memory, so a write first turns this into that."""

    __slots__ = ()

    def _parent(self) -> Node:
        self._node.is_viewed = True
        return self._node

    def __getitem__(self, key: object) -> Array:
        if _callers.starts_update(sys._getframe().f_back):
            self._make_writable()
        result = super().__getitem__(key)
        items = key if isinstance(key, tuple) else (key,)
        is_copy = type(result) is Scalar or any(_indexing.is_array(item) and getattr(item, "ndim", 1) for item in items)
        if result is not self and not is_copy:
            self._node.is_viewed = True
        return result

    def _make_writable(self) -> None:
        if self._node.is_memory:
            return
        if self._node.is_viewed:
            raise ArgumentError("cannot write to a lazy expression that has been sliced or viewed. Use its copy().")
        if current():
            raise refusal("writing to a lazy expression", "Make a new one, as in e = e + v or e = ix.where(m, v, e).")
        self._node = _results.copy(self._node, None)


def _update_masked(op: int) -> Callable[[MaskedView, object], Array]:
    def method(self: MaskedView, value: object) -> Array:
        statement(op, *self._operands(value))
        return self

    return method


@with_updates(_update_masked)
class MaskedView(Array):
    """a[key], for a key with a mask. What is not spelled out here waits for the positions, by asking for `_node`."""

    __slots__ = ("_selection",)

    def __init__(self, selection: _masks.Selection) -> None:
        self._selection = selection

    @property
    def _node(self) -> Node:  # type: ignore[override]
        return self._selection.resolve()

    @property
    def dtype(self) -> str:
        return self._selection.parent.dtype.name

    @property
    def device(self) -> str:
        parts = [self._selection.parent, *(item for item in self._selection.key.items if type(item) is Node)]
        return next((part.device for part in parts if part.origins), "cpu")

    def __repr__(self) -> str:
        return f"<ixview.Array masked view, dtype={self.dtype}, device={self.device}>"

    def __iter__(self) -> Iterator[Array]:
        return iter(from_node(self._node))

    def _elements(self) -> Node:
        return self._selection.masked or self._node

    def _watches(self) -> tuple[Watch, ...]:
        return self._selection.watches

    def _operands(self, value: object) -> tuple[Array, Node]:
        """The destination and source of a store."""
        mine = self._selection
        if mine.masked and type(value) is MaskedView and mine.aligns(other := value._selection):
            return from_node(mine.masked), alias(other.base, other.watches)
        source = to_source(value, mine.parent)
        return from_node(mine.masked if mine.masked and mine.aligns(source) else self._node), source

    def _is_same(self, other: object) -> bool:
        mine = self._selection
        return (
            type(other) is MaskedView
            and is_same(mine.parent, other._selection.parent)
            and mine.key.matches(other._selection.key)
        )

    def _store(self, value: object) -> None:
        target, source = self._operands(value)
        assign(target, value if isinstance(value, list | tuple) else source)

    def maximum_(self, values: object) -> MaskedView:
        statement(_raw.IXV_MAXIMUM, *self._operands(values))
        return self

    def minimum_(self, values: object) -> MaskedView:
        statement(_raw.IXV_MINIMUM, *self._operands(values))
        return self


_native.connect(
    Array=Array,
    Expression=Expression,
    from_expression=from_expression,
    operate=_operate,
    operate_reflected=_operate_reflected,
)
