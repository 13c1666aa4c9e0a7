"""Python's capsules, and the DLPack structures that travel in them."""

import ctypes
from ctypes import PYFUNCTYPE, c_char_p, c_int, c_uint32, c_uint64, c_void_p, py_object, pythonapi
from typing import TypeVar

_T = TypeVar("_T")


def immortal(value: _T) -> _T:
    """For what C may still use while the interpreter is taking this package apart."""
    pythonapi.Py_IncRef(py_object(value))
    return value


# A capsule keeps the pointer to its name, not a copy.
VERSIONED, USED_VERSIONED = immortal((b"dltensor_versioned", b"used_dltensor_versioned"))
LEGACY, USED_LEGACY = immortal((b"dltensor", b"used_dltensor"))

VERSION = (1, 3)
READ_ONLY, COPIED = 1, 2  # a versioned tensor's flags

new = PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", pythonapi))
is_named = PYFUNCTYPE(c_int, py_object, c_char_p)(("PyCapsule_IsValid", pythonapi))
pointer = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", pythonapi))
rename = PYFUNCTYPE(c_int, py_object, c_char_p)(("PyCapsule_SetName", pythonapi))

_Deleter = ctypes.CFUNCTYPE(None, c_void_p)


class Versioned(ctypes.Structure):
    """The start of a DLManagedTensorVersioned."""

    _fields_ = (("version", c_uint32 * 2), ("context", c_void_p), ("deleter", _Deleter), ("flags", c_uint64))


class _Legacy(ctypes.Structure):
    """A DLManagedTensor."""

    _fields_ = (("tensor", c_uint64 * 6), ("context", c_void_p), ("deleter", _Deleter))


def delete(managed: int, *, legacy: bool = False) -> None:
    """Give back a tensor that nobody took over."""
    if deleter := (_Legacy if legacy else Versioned).from_address(managed).deleter:
        deleter(managed)
