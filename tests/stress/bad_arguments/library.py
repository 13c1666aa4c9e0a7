"""The library as the header declares it. ctypes makes each call through libffi."""

import ctypes
import os
from pathlib import Path

from bindings.generate import ROOT, SCALARS, CType, parse_header

_header = parse_header()
FUNCTIONS = {function.name: function for function in _header.functions}
ERROR = CType("ixv_error", (False,))
TEXT = CType("char", (True,))
PATH = Path(os.environ.get("IXVIEW_LIBRARY") or ROOT / "build/libixview.so")

# IXV.F64 is the header's IXV_F64.
IXV = type("IXV", (), {name.removeprefix("IXV_"): int(value, 0) for name, value, _ in _header.constants})


def ctypes_type(c_type):
    """Every pointer is untyped, so that ctypes lets a wrong one through."""
    if c_type.pointers or c_type.base.startswith("ixv_"):
        return ctypes.c_void_p
    return None if c_type.base == "void" else getattr(ctypes, SCALARS[c_type.base][0])


lib = ctypes.CDLL(str(PATH))
for _name, _function in FUNCTIONS.items():
    _entry = getattr(lib, _name)
    _entry.restype = ctypes.c_char_p if _function.result == TEXT else ctypes_type(_function.result)
    _entry.argtypes = [ctypes_type(c_type) for _, c_type in _function.parameters]


def outcome(error):
    """The code and message of an error, which is released; or 0 and "" for success."""
    result = lib.ixv_error_code(error), lib.ixv_error_message(error).decode()
    lib.ixv_release(error)
    return result


def check(error):
    code, message = outcome(error)
    assert not code, message


def c_list(item_type, items):
    return (item_type * len(items))(*items)


def int64s(*items):
    return c_list(ctypes.c_int64, items)
