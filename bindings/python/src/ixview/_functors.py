"""Functors: C source with its state and arrays, or a Python callable."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NoReturn, overload

from . import _callables, _raw
from ._dtypes import DType
from ._errors import ArgumentError, DTypeError, check
from ._inputs import to_node
from ._library import lib
from ._native import blank
from ._node import Node, c_handles, joining

Passing = Literal["value", "reference"]

_WRITERS = ("ixv_set", "ixv_add", "ixv_min", "ixv_max")
_PASSING_FLAGS: dict[Passing | None, int] = {
    None: 0,
    "value": _raw.IXV_STATE_BY_VALUE,
    "reference": _raw.IXV_STATE_BY_REFERENCE,
}


class Functor:
    """A function for `for_each`, `bulk`, `apply`, `reduce` and the sorts to call. Make one with `functor`."""

    __slots__ = ("__weakref__", "_arrays", "_blocks", "_body", "_name", "_writes")
    _body: Node | Callable[..., Any]
    _name: str
    _arrays: tuple[Node, ...]
    _writes: bool  # whether the source can write to its arrays
    _blocks: bool

    def __init__(self) -> None:
        raise TypeError("make a Functor with ixview.functor()")

    def __reduce__(self) -> NoReturn:
        raise TypeError("an ixview.Functor cannot be pickled. Pickle its source and state, and make it again.")

    def __repr__(self) -> str:
        if not isinstance(self._body, Node):
            return f"<ixview.Functor {self._name}, in Python{', by blocks' if self._blocks else ''}>"
        state = f"state by {self.state_passing}" if self.state_passing else "no state"
        return f"<ixview.Functor {self._name}, {state}, arrays={len(self._arrays)}>"

    @property
    def name(self) -> str:
        return self._name

    @property
    def state_passing(self) -> Passing | None:
        """How a GPU gets the state: by "value" or by "reference". None if there is no state."""
        flag = lib.ixv_functor_state_passing(self._body) if isinstance(self._body, Node) else 0
        return next(passing for passing, value in _PASSING_FLAGS.items() if value == flag)

    def set_state(self, state: object) -> None:
        """Replace the state by a copy of as many bytes, with no new compile. Work already queued keeps the old one."""
        data = _bytes_of(state)
        check(lib.ixv_functor_set_state(self._compiled("state"), data, len(data)))

    def bind(self, *arrays: object) -> Functor:
        """The same function and the same, shared state, with these arrays in place of any that it had."""
        parts = tuple(to_node(array) for array in arrays)
        node = joining(parts)
        check(lib.ixv_functor_bind(self._compiled("arrays"), len(parts), c_handles(parts), node))
        return _new(node, self._name, arrays=parts, writes=self._writes)

    def _compiled(self, wanted: str) -> Node:
        if not isinstance(self._body, Node):
            raise ArgumentError(f"a Python callable cannot be given {wanted}. Let it refer to what it needs.")
        return self._body


FunctorLike = Functor | Callable[..., Any]


def _new(
    body: Node | Callable[..., Any],
    name: str,
    *,
    arrays: tuple[Node, ...] = (),
    writes: bool = False,
    blocks: bool = False,
) -> Functor:
    made = object.__new__(Functor)
    made._body, made._name, made._arrays, made._writes, made._blocks = body, name, arrays, writes, blocks
    return made


def _bytes_of(state: Any) -> bytes:
    try:
        memory = memoryview(state)
    except (TypeError, ValueError, BufferError) as cause:
        raise DTypeError(
            f"state must be a buffer on the host, such as bytes, a ctypes object or a NumPy array, but this "
            f"{type(state).__name__} is not: {cause}"
        ) from None
    if "O" in re.sub(":[^:]*:", "", memory.format):  # field names stand between colons
        raise DTypeError("the state holds Python objects. Convert it to numbers first.")
    if not memory.nbytes:
        raise ArgumentError("the state has no bytes. Leave it out, along with the function's parameter for it.")
    return memory.tobytes()


def _c_text(text: object, what: str) -> bytes:
    if not isinstance(text, str):
        raise DTypeError(f"the functor's {what} must be a str, not {type(text).__name__}")
    if "\0" in text:
        raise ArgumentError(f"the functor's {what} has a NUL character at position {text.index(chr(0))}")
    return text.encode()


@overload
def functor(
    source: str, name: str, *, state: object = None, arrays: Sequence[object] = (), passing: Passing | None = None
) -> Functor: ...


@overload
def functor(source: Callable[..., Any], *, blocks: bool = False) -> Functor: ...


def functor(
    source: str | Callable[..., Any],
    name: str = "",
    *,
    state: object = None,
    arrays: Sequence[object] = (),
    passing: Passing | None = None,
    blocks: bool = False,
) -> Functor:
    """The function `name` in C source, for a GPU or the CPU. It is compiled at its first use with each set of types.

    After its operands, the function takes a pointer to a copy of the buffer `state`, if that is given, and then each
    of `arrays`, which are used in place. `passing` overrides how a GPU gets the state.

    A Python callable needs no wrapping, except to ask for `blocks`: it is then called with an Array of many elements
    for each operand, and returns as many results.
    """
    if not isinstance(arrays, list | tuple):
        raise DTypeError(f"arrays must be a list or tuple of arrays, not {type(arrays).__name__}")
    if callable(source):
        if name or state is not None or arrays or passing:
            raise ArgumentError("a Python callable takes no name, state, arrays or passing: those are for C source")
        return _new(source, getattr(source, "__name__", type(source).__name__), blocks=blocks)
    text = _c_text(source, "source")
    if blocks:
        raise ArgumentError("blocks=True is for a Python callable, not for C source")
    if not name:
        raise ArgumentError("a functor from C source needs the name of its function")
    if passing not in _PASSING_FLAGS:
        raise ArgumentError(f"passing is {passing!r}, but must be 'value', 'reference' or None")
    if passing and state is None:
        raise ArgumentError(f"passing is {passing!r}, but there is no state to pass")
    data, node = b"" if state is None else _bytes_of(state), blank()
    check(lib.ixv_functor_create(text, _c_text(name, "name"), data, len(data), _PASSING_FLAGS[passing], node))
    made = _new(node, name, writes=any(writer in source for writer in _WRITERS))
    return made.bind(*arrays) if arrays else made


def handle_for(f: FunctorLike, use: _callables.Use, dtype: DType) -> Node:
    """The library's functor, for a use whose results are of `dtype`."""
    if isinstance(f, Functor):
        return f._body if isinstance(f._body, Node) else _callables.adapt(f._body, use, dtype, blocks=f._blocks)
    if not callable(f):
        raise DTypeError(f"expected a callable, or a Functor from ixview.functor(), not {type(f).__name__}")
    return _callables.adapt(f, use, dtype, blocks=False)


def read_by(f: FunctorLike) -> tuple[Node, ...]:
    return f._arrays if isinstance(f, Functor) else ()


def written_by(f: FunctorLike) -> tuple[Node, ...]:
    """The arrays that it may change, in a use that allows it."""
    return f._arrays if isinstance(f, Functor) and f._writes else ()
