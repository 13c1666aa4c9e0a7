"""What the calling code is doing, where Python's protocols do not say.

Python calls the same methods for `x += a` as for `x = x + a` if x has no in-place operators, and the same for the two
ends of `a[i] += v` as for any other brackets. Only the caller's instructions tell them apart.
"""

import sys
from collections.abc import Iterator
from functools import cache
from types import FrameType

from ._errors import ArgumentError
from ._node import HasNode
from ._streams import is_instance

POOL_LOOPS = {"concurrent.futures.thread": "_worker", "multiprocessing.pool": "worker"}  # by their modules


def _instructions(statement: str, *names: str) -> bytes:
    """Those of a statement whose names start so, as this version of Python compiles them."""
    import dis  # which is slow to import

    code = compile(statement, "", "exec")
    found = (each.offset for each in dis.get_instructions(code) if each.opname.startswith(names))
    return b"".join(code.co_code[offset : offset + 2] for offset in found)


@cache
def _operators() -> dict[bytes, bool]:
    """Whether each is augmented."""
    return {
        _instructions(f"a {operator}{suffix} b", "BINARY_", "INPLACE_"): bool(suffix)
        for operator in ("+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^")
        for suffix in ("", "=")
    }


@cache
def _shuffles(*names: str) -> tuple[bytes, ...]:
    """An update of brackets keeps the array and the key on the stack, and shuffles them before its load and store."""
    return tuple(_instructions(update, *names) for update in ("a[i] += v", "a[i:j] += v"))


def is_augmented(caller: FrameType | None) -> bool | None:
    """Whether its operator is one such as `+=`. None if it is not at an operator."""
    return _operators().get(caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]) if caller else None


def _follows(caller: FrameType | None, instructions: tuple[bytes, ...]) -> bool:
    if caller is None:
        return False
    code, offset = caller.f_code.co_code, caller.f_lasti
    while not code[offset]:  # an inlined call leaves its caller in the cache that follows the instruction
        offset -= 2
    return code.endswith(instructions, 0, offset)


def starts_update(caller: FrameType | None) -> bool:
    """Whether it is at the load that starts `a[i] += v`."""
    return _follows(caller, _shuffles("COPY", "DUP_"))


def ends_update(caller: FrameType | None) -> bool:
    """Whether it is at the store that ends `a[i] += v`."""
    return _follows(caller, _shuffles("SWAP", "ROT_"))


def is_updated(left: object, caller: FrameType | None) -> bool:
    """Whether the left operand of a reflected operator, which is somebody's memory, is to be updated in place.

    Numba's and ctypes' arrays have no in-place operators, so Python would only rebind the name.
    """
    if isinstance(left, HasNode | list | tuple | range) or is_instance(left, "jax", "Array"):
        return False  # our own operators, a copy, or immutable
    if hasattr(left, "__iadd__") and (hasattr(left, "__array_ufunc__") or hasattr(left, "__torch_function__")):
        return False  # its own in-place operators do not fall back on ours
    augmented = is_augmented(caller)
    if augmented is None:
        raise ArgumentError(
            f"cannot tell whether this call is to update the {type(left).__name__} on its left in place. "
            "Wrap that in ixview.array()."
        )
    return augmented


def stack(frame: FrameType | None) -> Iterator[tuple[str, str]]:
    """The module and function of a frame, and then of each of its callers."""
    while frame:
        yield frame.f_globals.get("__name__") or "", frame.f_code.co_name
        frame = frame.f_back


def is_called_from(package: str) -> bool:
    """Directly or not, from that module or one inside it."""
    return any(f"{module}.".startswith(f"{package}.") for module, _ in stack(sys._getframe()))


def is_in_pool() -> bool:
    """Whether this thread is a worker of one of the standard library's thread pools."""
    return any(call in POOL_LOOPS.items() for call in stack(sys._getframe()))
