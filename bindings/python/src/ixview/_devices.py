"""The library's version, devices and settings."""

import re
from ctypes import c_char_p, c_int32

from . import _raw
from ._errors import ArgumentError, DeviceError, check
from ._integers import fit
from ._library import lib


def parse_device(device: object) -> tuple[int, int]:
    """The type and id of "cpu", "cuda", "cuda:1", or what prints as one of them, such as a torch.device."""
    match = re.fullmatch(r"cpu|(cuda)(?::([0-9]+))?", str(device))
    if not match:
        raise ArgumentError(f"device is {device!r}, but must be 'cpu', 'cuda' or 'cuda:N'")
    return _raw.IXV_CUDA if match[1] else _raw.IXV_CPU, fit(int(match[2] or 0), 32, "device id")


def version() -> str:
    """The version of the loaded C library, as "major.minor.patch"."""
    return str(lib.ixv_version_string().decode())


def device_count(device_type: str = "cuda") -> int:
    """How many devices of a type, "cpu" or "cuda", there are. With no driver it is 0, and `device_name` says why."""
    count = c_int32()
    try:
        check(lib.ixv_device_count(parse_device(device_type)[0], count))
    except DeviceError:
        return 0
    return count.value


def device_name(device: object = "cuda") -> str:
    """The device's name. Raises DeviceError, which says what is missing, if there is no such device."""
    name = c_char_p()
    check(lib.ixv_device_name(*parse_device(device), name))
    return (name.value or b"").decode()


def threads() -> int:
    """How many threads large host work may use."""
    return int(lib.ixv_threads())


def set_threads(count: int) -> None:
    """Set how many threads large host work may use, the caller's included. 0 restores the default."""
    check(lib.ixv_set_threads(fit(count, 32, "thread count")))
