"""The library, reached through the generated raw layer alone."""

import ctypes
import importlib.util
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

_spec = importlib.util.spec_from_file_location("ixview_raw", ROOT / "bindings/python/src/ixview/_raw.py")
raw = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(raw)
lib = raw.declare(ctypes.CDLL(os.environ.get("IXVIEW_LIBRARY") or str(ROOT / "build/libixview.so")))

FIELDS = ("code", "operation", "label", "index", "index_dtype", "value", "position")
FIELDS += ("axis", "ndim", "extent", "count", "dropped", "statement")


def constant(name):
    return getattr(raw, f"IXV_{name.upper()}")


class LibraryError(Exception):
    """An error object of the library, with every field read out."""

    def __init__(self, error):
        super().__init__(lib.ixv_error_message(error).decode())
        self.fields = {name: getattr(lib, f"ixv_error_{name}")(error) for name in FIELDS}
        self.code = self.fields["code"]
        lib.ixv_release(error)


def check(error):
    if error:
        raise LibraryError(error)


def fault_of(error):
    """The fields of a fault, or None for success. Any other error is raised."""
    if not error:
        return None
    failure = LibraryError(error)
    if failure.code < raw.IXV_FAULT_BOUNDS:
        raise failure
    return failure.fields


class Handle:
    """What a function of the library writes to `*out`, released with this object."""

    def __init__(self, function, *arguments):
        self._as_parameter_ = ctypes.c_void_p()
        check(getattr(lib, f"ixv_{function}")(*arguments, ctypes.byref(self._as_parameter_)))

    def __del__(self, release=lib.ixv_release):
        release(self._as_parameter_)


class Queue(Handle):
    """Its stores have the flags that are named. With `prepares`, every index that can be is prepared on it."""

    def __init__(self, device, ordered=False, reproducible=False, prepares=False):
        super().__init__("queue_create", device, 0, None)
        self.device = device
        self.any_order = device != raw.IXV_CPU and not ordered
        self.flags = raw.IXV_ORDERED * ordered | raw.IXV_REPRODUCIBLE * reproducible
        self.ordered, self.prepares = ordered, prepares


def int32s(numbers):
    return (ctypes.c_int32 * len(numbers))(*numbers)


def int64s(numbers):
    return (ctypes.c_int64 * len(numbers))(*numbers)


def handles(arrays):
    return (ctypes.c_void_p * len(arrays))(*(array._as_parameter_ for array in arrays))


def shape_of(array):
    return tuple(lib.ixv_array_shape(array)[axis] for axis in range(lib.ixv_array_ndim(array)))
