"""The element types, and how NumPy, the array interfaces and `struct` spell them."""

import struct
import sys
from contextlib import suppress
from typing import Any, NamedTuple

from . import _raw
from ._errors import DTypeError

_NATIVE = "<" if sys.byteorder == "little" else ">"


class DType(NamedTuple):
    code: int
    name: str
    kind: str  # as in an array interface's typestr
    size: int
    format: str  # for `struct`: of one part if complex, and of the bits if bfloat16

    @property
    def typestr(self) -> str:
        return f"{_NATIVE if self.size > 1 else '|'}{self.kind}{self.size}"


_ALL = [
    DType(_raw.IXV_BOOL, "bool", "b", 1, "?"),
    DType(_raw.IXV_I8, "int8", "i", 1, "b"),
    DType(_raw.IXV_I16, "int16", "i", 2, "h"),
    DType(_raw.IXV_I32, "int32", "i", 4, "i"),
    DType(_raw.IXV_I64, "int64", "i", 8, "q"),
    DType(_raw.IXV_U8, "uint8", "u", 1, "B"),
    DType(_raw.IXV_U16, "uint16", "u", 2, "H"),
    DType(_raw.IXV_U32, "uint32", "u", 4, "I"),
    DType(_raw.IXV_U64, "uint64", "u", 8, "Q"),
    DType(_raw.IXV_F16, "float16", "f", 2, "e"),
    DType(_raw.IXV_BF16, "bfloat16", "V", 2, "H"),
    DType(_raw.IXV_F32, "float32", "f", 4, "f"),
    DType(_raw.IXV_F64, "float64", "f", 8, "d"),
    DType(_raw.IXV_COMPLEX64, "complex64", "c", 8, "f"),
    DType(_raw.IXV_COMPLEX128, "complex128", "c", 16, "d"),
]
BY_CODE = {dtype.code: dtype for dtype in _ALL}
BY_NAME: dict[str, DType] = {dtype.name: dtype for dtype in _ALL}
_BY_TYPESTR = {
    f"{order}{dtype.kind}{dtype.size}": dtype
    for dtype in _ALL
    for order in (f"{_NATIVE}=|" if dtype.size > 1 else "<>=|")
    if dtype.kind != "V"  # opaque bytes, which only the owner can name
}
_BUILTINS = {"int": "int64", "float": "float64", "complex": "complex128"}
_FORMAT_KINDS = {
    **dict.fromkeys("bhilqn", "i"),
    **dict.fromkeys("BHILQN", "u"),
    **dict.fromkeys("efd", "f"),
    **dict.fromkeys(["Zf", "Zd", "F", "D"], "c"),
    "?": "b",
    "O": "O",
}


def _unsupported(what: str) -> DTypeError:
    return DTypeError(f"{what} is not supported: the element types are {', '.join(BY_NAME)}")


def parse(dtype: object) -> DType:
    """A type given by name, as a Python type, or as NumPy's or PyTorch's object."""
    name = (dtype.__name__ if isinstance(dtype, type) else str(dtype)).removeprefix("torch.")
    if found := BY_NAME.get(_BUILTINS.get(name, name)):
        return found
    # NumPy has aliases, such as longlong. Its short strings are left out: "i8" is 64 bits there and 8 in our messages.
    if isinstance(dtype, type) and (numpy := sys.modules.get("numpy")):
        with suppress(TypeError, KeyError):
            return BY_NAME[numpy.dtype(dtype).name]
    raise _unsupported(f"the dtype {dtype!r}")


def from_typestr(typestr: str, owner: object) -> DType:
    """The type in an array interface."""
    if found := _BY_TYPESTR.get(typestr):
        return found
    name = str(getattr(owner, "dtype", typestr))
    if typestr[0] in "<>" and typestr[0] != _NATIVE:
        raise DTypeError(f"the array's byte order ({typestr}) is not this machine's. Convert it first.")
    if name.endswith("bfloat16"):
        return BY_NAME["bfloat16"]
    if typestr[1] == "O":
        raise DTypeError("the array has dtype object, so it holds Python objects. Convert it to numbers first.")
    raise _unsupported(f"an array of {name}")


def from_buffer(memory: memoryview) -> DType:
    """The type of a buffer. Its item size decides the width, since that of a C long varies."""
    kind = _FORMAT_KINDS.get(memory.format.lstrip("@=<>!"))
    if kind is None:
        raise _unsupported(f"a buffer of format {memory.format!r}")
    order = {"<": "<", ">": ">", "!": ">"}.get(memory.format[0], "=")
    return from_typestr(f"{order}{kind}{memory.itemsize}", None)


def unpack(dtype: DType, data: bytes) -> list[Any]:
    """Dense elements as Python numbers."""
    parts = struct.unpack(f"={len(data) // struct.calcsize(dtype.format)}{dtype.format}", data)
    if dtype.kind == "c":
        return list(map(complex, parts[::2], parts[1::2]))
    if dtype.code == _raw.IXV_BF16:  # the upper half of a float32
        return [struct.unpack(">f", struct.pack(">H2x", bits))[0] for bits in parts]
    return list(parts)
