"""`x += a`, where x is another library's array that has no in-place operators, as Numba's and ctypes' have none.

Python then calls `a.__radd__(x)` and rebinds the name, just as for `x = x + a`, and x would not be written. Only the
caller's instruction tells the two apart.
"""

import dis
from functools import lru_cache
from types import CodeType, FrameType

from ._errors import ArgumentError
from ._node import HasNode
from ._streams import is_instance


@lru_cache(maxsize=256)
def _is_augmented(code: CodeType, offset: int) -> bool | None:
    """None if the instruction is not an operator."""
    instruction = next((each for each in dis.get_instructions(code) if each.offset == offset), None)
    if instruction is None or not instruction.opname.startswith(("BINARY_", "INPLACE_")):
        return None
    return instruction.opname.startswith("INPLACE_") or instruction.argrepr.endswith("=")  # Python 3.10, and later


def is_updated(left: object, caller: FrameType | None) -> bool:
    """Whether the left operand of a reflected operator, which is somebody's memory, is to be updated in place."""
    if isinstance(left, HasNode | list | tuple | range) or is_instance(left, "jax", "Array"):
        return False  # our own operators, a copy, or immutable
    if hasattr(left, "__iadd__") and (hasattr(left, "__array_ufunc__") or hasattr(left, "__torch_function__")):
        return False  # its own in-place operators do not fall back on ours
    augmented = _is_augmented(caller.f_code, caller.f_lasti) if caller else None
    if augmented is None:
        raise ArgumentError(
            f"cannot tell whether this call is to update the {type(left).__name__} on its left in place. "
            "Wrap that in ixview.array()."
        )
    return augmented
