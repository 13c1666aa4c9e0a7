"""Finding and loading libixview."""

import os
from ctypes import CDLL, POINTER, PYFUNCTYPE, _SimpleCData, c_void_p, py_object, pythonapi
from typing import Any

from . import _native, _raw

_SONAME = "libixview.so.1"


class Returned(c_void_p):
    """An error that a function has returned. It owns that at once, since a signal's exception may come next.

    Its finalizer keeps a fault that was never raised for the next sync().
    """

    __slots__ = ()
    __del__: Any


class _Outcomes(dict[int | None, Returned | None]):
    __missing__ = Returned


class _ErrorResult(_SimpleCData):  # type: ignore[type-arg]
    """Makes a function give a Returned, or None for success, with no call of Python code."""

    _type_ = "P"
    _check_retval_ = _Outcomes({None: None}).__getitem__


_HandlePointer = POINTER(c_void_p)


class _Out:
    """A parameter that gives a handle. A Handle that is passed for it is filled."""

    from_param = _native.out_parameter  # in Python code, ctypes would turn Ctrl-C into its own exception


def _open(path: str) -> CDLL:
    library = _raw.declare(CDLL(path), _ErrorResult)
    for name, function in vars(library).items():
        if name.startswith("ixv_") and _HandlePointer in function.argtypes:
            function.argtypes = [_Out if kind is _HandlePointer else kind for kind in function.argtypes]
    _native.load(library._handle)
    return library


def _checkout() -> str | None:
    """The source tree that this package lies in, if it does."""
    folder = os.path.normpath(os.path.join(os.path.realpath(__file__), *[os.pardir] * 5))
    return folder if os.path.isfile(os.path.join(folder, "include", "ixview.h")) else None


def _load() -> CDLL:
    checkout = _checkout()
    if named := os.environ.get("IXVIEW_LIBRARY"):
        candidates = {f"IXVIEW_LIBRARY={named}": named}
    elif os.path.isfile(packaged := os.path.join(os.path.dirname(__file__), _SONAME)):
        candidates = {"the package": packaged}
    else:
        candidates = {"the checkout": os.path.join(checkout, "build", _SONAME)} if checkout else {}
        candidates["the system's library path"] = _SONAME
    failures = ""
    for place, path in candidates.items():
        try:
            return _open(path)
        except (OSError, AttributeError) as error:  # AttributeError: it lacks one of our functions
            failures += f"\n  {place}: {error}"
    command = f"`make -C {checkout}`" if checkout else "`make` in the ixview source tree"
    raise ImportError(
        f"cannot load libixview:{failures}\n"
        f"Build it with {command}. To name a library, set IXVIEW_LIBRARY to the path of its libixview.so."
    )


lib = _load()

# Python runs a signal's handler in whatever bytecode comes next, and ignores what a finalizer raises. A finalizer that
# is written in Python would therefore swallow Ctrl-C, so this one is the library's own function.
_abandon = lib["ixv_abandon"]
_abandon.argtypes, _abandon.restype = [_HandlePointer], None
Returned.__del__ = PYFUNCTYPE(py_object, py_object)(("PyInstanceMethod_New", pythonapi))(_abandon)
_native.connect(Returned=Returned, c_void_p=c_void_p, pointer_parameter=_HandlePointer.from_param)
