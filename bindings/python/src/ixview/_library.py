"""Finding and loading libixview."""

import os
from ctypes import CDLL, _SimpleCData, c_void_p
from pathlib import Path
from typing import Any

from . import _raw

_SONAME = "libixview.so.1"


class Returned(c_void_p):
    """An error that a function has returned. It owns that at once, since a signal's exception may come next.

    Its finalizer, which _handles.py sets, keeps a fault that was never raised for the next sync().
    """

    __slots__ = ()
    __del__: Any


class _Outcomes(dict[int | None, Returned | None]):
    __missing__ = Returned


class _ErrorResult(_SimpleCData):  # type: ignore[type-arg]
    """Makes a function give a Returned, or None for success, with no call of Python code."""

    _type_ = "P"
    _check_retval_ = _Outcomes({None: None}).__getitem__


def _checkout() -> Path | None:
    """The source tree that this package lies in, if it does."""
    for folder in Path(__file__).resolve().parents[4:5]:
        if (folder / "include" / "ixview.h").is_file():
            return folder
    return None


def _load() -> CDLL:
    checkout = _checkout()
    if named := os.environ.get("IXVIEW_LIBRARY"):
        candidates = {f"IXVIEW_LIBRARY={named}": named}
    elif (packaged := Path(__file__).with_name(_SONAME)).is_file():
        candidates = {"the package": str(packaged)}
    else:
        candidates = {"the checkout": str(checkout / "build" / _SONAME)} if checkout else {}
        candidates["the system's library path"] = _SONAME
    failures = ""
    for place, path in candidates.items():
        try:
            return _raw.declare(CDLL(path), _ErrorResult)
        except (OSError, AttributeError) as error:  # AttributeError: it lacks one of our functions
            failures += f"\n  {place}: {error}"
    command = f"`make -C {checkout}`" if checkout else "`make` in the ixview source tree"
    raise ImportError(
        f"cannot load libixview:{failures}\n"
        f"Build it with {command}. To name a library, set IXVIEW_LIBRARY to the path of its libixview.so."
    )


lib = _load()


def undeclared(name: str) -> Any:
    """A function without its argument types, whose conversion is much of the time of a small call.

    Pass it only handles, `byref`s and integers that fit in 32 bits.
    """
    function = lib[name]
    function.restype = getattr(lib, name).restype
    return function
