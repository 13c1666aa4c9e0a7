"""The array class: Python's syntax for the library's views, expressions and operations."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from ctypes import byref
from typing import Any, NoReturn, Protocol, SupportsIndex, TypeVar, cast, overload

from . import _dtypes, _exports, _indexing, _masks, _raw, _results
from ._errors import ArgumentError, DTypeError, ShapeError, check
from ._inputs import find_node, to_node, to_source, widened
from ._integers import Integers, as_list, c_sizes
from ._library import lib, undeclared
from ._node import HasNode, Node, child_of, derive
from ._statements import ASSIGN, statement

_KINDS = {
    _raw.IXV_KIND_MEMORY: "memory",
    _raw.IXV_KIND_VIEW: "view",
    _raw.IXV_KIND_SCALAR: "scalar",
    _raw.IXV_KIND_EXPRESSION: "expression",
}

Out = TypeVar("Out")

_new = object.__new__
_make_binary = undeclared("ixv_binary")


def from_node(node: Node) -> Array:
    array = _new(Array)
    array._node = node
    return array


def combine(op: int, a: Node, b: Node) -> Node:
    node = child_of(a, b)
    if error := _make_binary(op, a, b, byref(node)):
        check(error)
    return node


def deliver(node: Node, out: object) -> Any:
    """The lazy result, or else `out` with the result written to it."""
    if out is None:
        return from_node(node)
    _assign(from_node(to_node(out)), from_node(node))
    return out


def _unary(op: int) -> Callable[[Array], Array]:
    def method(self: Array) -> Array:
        return from_node(derive("ixv_unary", op, self._node))

    return method


def _binary(op: int, *, reflected: bool = False) -> Callable[[Array, object], Array]:
    def method(self: Array, other: object) -> Any:
        node = find_node(widened(other, self))
        if node is None:
            return NotImplemented
        a, b = (node, self._node) if reflected else (self._node, node)
        return from_node(combine(op, a, b))

    return method


class _Reduction(Protocol):
    """A reduction, as a method that is bound to its array."""

    @overload
    def __call__(self, axis: Integers | None = None, *, keepdims: bool = False, out: None = None) -> Array: ...

    @overload
    def __call__(self, axis: Integers | None = None, *, keepdims: bool = False, out: Out) -> Out: ...


def _reduction(name: str, op: int, summary: str) -> _Reduction:
    def method(self: Array, axis: Integers | None = None, *, keepdims: bool = False, out: object = None) -> Any:
        # The least of nothing is an error, so that takes the number of elements.
        is_total = axis is None and not keepdims and op not in (_raw.IXV_MINIMUM, _raw.IXV_MAXIMUM)
        source = self._elements() if is_total else self._node
        return deliver(_results.reduce(lib.ixv_reduce, source, (op,), axis, keepdims), out)

    method.__name__, method.__qualname__ = name, f"Array.{name}"
    method.__doc__ = f"{summary}, along `axis` or over all axes: in new memory on the same device, or written to `out`."
    return cast(_Reduction, method)


def _spread(first: Integers, rest: tuple[SupportsIndex, ...]) -> list[int]:
    """The numbers of f(2, 3) or f((2, 3))."""
    return as_list(first) + as_list(rest)


class Array(HasNode):
    """Memory, a view of it, a scalar or a lazy expression. Make one with `array`, `view` or `empty`.

    Indexing and operators only describe. Memory is read each time the description is used: by an assignment,
    an in-place operator, `copy`, or a read such as `tolist`.
    """

    __slots__ = ("_made_by",)

    # The parent and key of `a[mask][i]` or `a[i[mask]]`. Updating it may change what the mask keeps, so the assignment
    # that Python adds to `+=` cannot recognise it by a second subscript.
    _made_by: tuple[Array, object]

    def __init__(self) -> None:
        raise TypeError("make an Array with ixview.array(), ixview.view() or ixview.empty()")

    def __reduce__(self) -> NoReturn:
        raise TypeError("an ixview.Array refers to memory, and cannot be pickled. Use its copy() or to_numpy().")

    # What it is. None of these reads memory.

    @property
    def dtype(self) -> str:
        """NumPy's name for the element type, such as "float64". It compares equal to NumPy's dtype."""
        return self._node.dtype.name

    def __repr__(self) -> str:
        kind = _KINDS[lib.ixv_array_kind(self._node)]
        return f"<ixview.Array {kind}, shape={self.shape}, dtype={self.dtype}, device={self.device}>"

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __bool__(self) -> NoReturn:
        raise TypeError("an ixview.Array has no truth value, since nothing is computed yet. Read it with item().")

    # Views.

    def __getitem__(self, key: object) -> Array:
        if key is ...:
            return self
        node = self._node
        try:
            view = from_node(_indexing.subscript(node, key))
        except DTypeError:
            if not (parsed := _masks.Key(key)).has_mask:
                raise
            view = MaskedView(_masks.Selection(node, parsed))
        if MaskedView in (type(self), type(key)) or (type(key) is tuple and MaskedView in map(type, key)):
            view._made_by = self, key
        return view

    def __iter__(self) -> Iterator[Array]:
        return (self[position] for position in range(len(self)))

    def transpose(self, axes: Integers | None = None, *more: SupportsIndex) -> Array:
        """Reorder the axes, by default into reverse order."""
        order = range(self.ndim)[::-1] if axes is None else _spread(axes, more)
        return from_node(_indexing.permute(self._node, order))

    @property
    def T(self) -> Array:
        return self.transpose()

    def reshape(self, shape: Integers, *more: SupportsIndex) -> Array:
        """The same elements in row-major order, in another shape. One size may be -1. It never copies."""
        return from_node(_indexing.reshape(self._node, _spread(shape, more)))

    def broadcast_to(self, shape: Integers) -> Array:
        """Repeat along new leading axes and axes of size 1."""
        sizes = as_list(shape)
        return from_node(derive("ixv_broadcast", self._node, len(sizes), c_sizes(sizes)))

    # Expressions.

    def astype(self, dtype: object) -> Array:
        """Convert lazily. A float that is NaN or does not fit an integer type is a CastError."""
        return from_node(derive("ixv_cast", self._node, _dtypes.parse(dtype).code))

    @property
    def real(self) -> Array:
        return from_node(derive("ixv_unary", _raw.IXV_REAL, self._node))

    @property
    def imag(self) -> Array:
        return from_node(derive("ixv_unary", _raw.IXV_IMAG, self._node))

    conj = _unary(_raw.IXV_CONJUGATE)
    __neg__ = _unary(_raw.IXV_NEGATE)
    __abs__ = _unary(_raw.IXV_ABS)
    __invert__ = _unary(_raw.IXV_NOT)

    def __pos__(self) -> Array:
        # An expression, so that writing to the result cannot reach this array.
        return self.astype(self.dtype)

    def __divmod__(self, other: object) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: object) -> tuple[Array, Array]:
        return divmod(from_node(to_node(other)), self)

    __add__ = _binary(_raw.IXV_ADD)
    __radd__ = _binary(_raw.IXV_ADD, reflected=True)
    __sub__ = _binary(_raw.IXV_SUBTRACT)
    __rsub__ = _binary(_raw.IXV_SUBTRACT, reflected=True)
    __mul__ = _binary(_raw.IXV_MULTIPLY)
    __rmul__ = _binary(_raw.IXV_MULTIPLY, reflected=True)
    __truediv__ = _binary(_raw.IXV_DIVIDE)
    __rtruediv__ = _binary(_raw.IXV_DIVIDE, reflected=True)
    __floordiv__ = _binary(_raw.IXV_FLOOR_DIVIDE)
    __rfloordiv__ = _binary(_raw.IXV_FLOOR_DIVIDE, reflected=True)
    __mod__ = _binary(_raw.IXV_FLOOR_REMAINDER)
    __rmod__ = _binary(_raw.IXV_FLOOR_REMAINDER, reflected=True)
    __pow__ = _binary(_raw.IXV_POWER)
    __rpow__ = _binary(_raw.IXV_POWER, reflected=True)
    __lshift__ = _binary(_raw.IXV_SHIFT_LEFT)
    __rlshift__ = _binary(_raw.IXV_SHIFT_LEFT, reflected=True)
    __rshift__ = _binary(_raw.IXV_SHIFT_RIGHT)
    __rrshift__ = _binary(_raw.IXV_SHIFT_RIGHT, reflected=True)
    __xor__ = _binary(_raw.IXV_XOR)
    __rxor__ = _binary(_raw.IXV_XOR, reflected=True)
    __and__ = _binary(_raw.IXV_AND)
    __rand__ = _binary(_raw.IXV_AND, reflected=True)
    __or__ = _binary(_raw.IXV_OR)
    __ror__ = _binary(_raw.IXV_OR, reflected=True)
    __eq__ = _binary(_raw.IXV_EQUAL)  # type: ignore[assignment]
    __ne__ = _binary(_raw.IXV_NOT_EQUAL)  # type: ignore[assignment]
    __lt__ = _binary(_raw.IXV_LESS)
    __le__ = _binary(_raw.IXV_LESS_EQUAL)
    __gt__ = _binary(_raw.IXV_GREATER)
    __ge__ = _binary(_raw.IXV_GREATER_EQUAL)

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

    # Writing. Repeated indices accumulate in an update.

    def __setitem__(self, key: object, value: object) -> None:
        # `a[i] += v` ends here too, assigning the updated view to itself. Nothing is queued for that.
        if isinstance(value, Array) and (by := getattr(value, "_made_by", None)) and by[0] is self and by[1] is key:
            return
        target = self if key is ... else self[key]
        if type(target) is MaskedView:
            target._assign(value)
        elif value is not target:
            _assign(target, value)

    __iadd__ = statement(_raw.IXV_ADD)
    __isub__ = statement(_raw.IXV_SUBTRACT)
    __imul__ = statement(_raw.IXV_MULTIPLY)
    __itruediv__ = statement(_raw.IXV_DIVIDE)
    __ifloordiv__ = statement(_raw.IXV_FLOOR_DIVIDE)
    __imod__ = statement(_raw.IXV_FLOOR_REMAINDER)
    __ipow__ = statement(_raw.IXV_POWER)
    __ilshift__ = statement(_raw.IXV_SHIFT_LEFT)
    __irshift__ = statement(_raw.IXV_SHIFT_RIGHT)
    __ixor__ = statement(_raw.IXV_XOR)
    __iand__ = statement(_raw.IXV_AND)
    __ior__ = statement(_raw.IXV_OR)

    def maximum_(self, values: object) -> Array:
        """Raise each element to at least its value, in place. NaN wins."""
        return _maximum(self, values)

    def minimum_(self, values: object) -> Array:
        """Lower each element to at most its value, in place. NaN wins."""
        return _minimum(self, values)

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

    # Reading.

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
        return deliver(self._node, out)

    def item(self) -> Any:
        """Wait, and return the only element as a Python number."""
        if self.size != 1:
            raise ShapeError(f"item() needs exactly one element, but the array has shape {self.shape}")
        return _results.to_numbers(self._node)[0]

    def tolist(self) -> Any:
        """Wait, and return the elements as nested lists of Python numbers."""
        return _results.to_lists(self._node)

    def to_numpy(self) -> Any:
        """Wait, and return the elements as a new NumPy array. bfloat16 needs the ml_dtypes package."""
        return _results.to_numpy(self._node)

    def __array__(self, dtype: object = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ArgumentError(f"NumPy cannot have {self!r} without a copy")
        result = self.to_numpy()
        return result if dtype is None else result.astype(dtype, copy=False)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        if self.dtype == "bfloat16":
            raise AttributeError("__array_interface__ has no name for bfloat16. Call to_numpy().")
        return _exports.to_interface(self._node, cuda=False)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _exports.to_interface(self._node, cuda=True)

    def __buffer__(self, flags: int, /) -> memoryview:
        """Share row-major host memory. Python calls this from version 3.12."""
        return _exports.to_buffer(self._node, flags)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Share the memory. On a GPU, the consumer's `stream` is made to wait for this array's."""
        return _exports.to_capsule(self._node, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _exports.dlpack_device(self._node)


def _through_mask(store: Callable[[Array, object], Array]) -> Callable[[MaskedView, object], MaskedView]:
    def method(self: MaskedView, value: object) -> MaskedView:
        store(*self._operands(value))
        return self

    return method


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

    def _operands(self, value: object) -> tuple[Array, Node]:
        """The destination and source of a store."""
        mine = self._selection
        if mine.masked and type(value) is MaskedView and mine.is_aligned_with(value._selection):
            return from_node(mine.masked), value._selection.base
        source = to_source(value, mine.parent)
        return from_node(mine.masked if mine.masked and mine.is_uniform(source) else self._node), source

    def _assign(self, value: object) -> None:
        mine, other = self._selection, value._selection if type(value) is MaskedView else None
        if not (other and _masks.is_same(mine.parent, other.parent) and mine.key.matches(other.key)):
            _assign(*self._operands(value))

    __iadd__ = _through_mask(Array.__iadd__)
    __isub__ = _through_mask(Array.__isub__)
    __imul__ = _through_mask(Array.__imul__)
    __itruediv__ = _through_mask(Array.__itruediv__)
    __ifloordiv__ = _through_mask(Array.__ifloordiv__)
    __imod__ = _through_mask(Array.__imod__)
    __ipow__ = _through_mask(Array.__ipow__)
    __ilshift__ = _through_mask(Array.__ilshift__)
    __irshift__ = _through_mask(Array.__irshift__)
    __ixor__ = _through_mask(Array.__ixor__)
    __iand__ = _through_mask(Array.__iand__)
    __ior__ = _through_mask(Array.__ior__)

    def maximum_(self, values: object) -> Array:
        _maximum(*self._operands(values))
        return self

    def minimum_(self, values: object) -> Array:
        _minimum(*self._operands(values))
        return self


_maximum = statement(_raw.IXV_MAXIMUM, depth=2)
_minimum = statement(_raw.IXV_MINIMUM, depth=2)
_assign = statement(ASSIGN, depth=2)
