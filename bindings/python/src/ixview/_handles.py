"""References to the library's objects.

Python runs a signal's handler in whatever bytecode comes next, and ignores what a finalizer raises. A finalizer that is
written in Python would therefore swallow Ctrl-C, so these are the library's own functions.
"""

from ctypes import PYFUNCTYPE, byref, c_void_p, py_object, pythonapi
from typing import Any

from ._library import Returned, undeclared

_as_method = PYFUNCTYPE(py_object, py_object)(("PyInstanceMethod_New", pythonapi))


class _ByReference:
    from_param = byref  # quicker than a POINTER's, which tests the type


def _finalizer(name: str) -> Any:
    """A method that gives a C function the address of the handle."""
    function = undeclared(name)
    function.argtypes = [_ByReference]
    return _as_method(function)


class Handle(c_void_p):
    """Holds one reference. ctypes passes it both as a handle and as the `out` parameter that fills it."""

    __slots__ = ()

    # It needs no globals, which may be gone at exit. It leaves NULL for other finalizers in the same cycle to find.
    __del__ = _finalizer("ixv_clear")


Returned.__del__ = _finalizer("ixv_abandon")
