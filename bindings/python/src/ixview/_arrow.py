"""The structures of Arrow's C interfaces, and the names of the capsules that they travel in."""

from ctypes import CFUNCTYPE, POINTER, Structure, addressof, c_char_p, c_int32, c_int64, c_void_p
from typing import TypeVar

from . import _capsules
from ._errors import ArgumentError
from ._node import HasNode

Release = CFUNCTYPE(None, c_void_p)


class Schema(Structure):
    pass


class Array(Structure):
    pass


Schema._fields_ = (
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(Schema))),
    ("dictionary", POINTER(Schema)),
    ("release", Release),
    ("private_data", c_void_p),
)
Array._fields_ = (
    ("length", c_int64),
    ("null_count", c_int64),
    ("offset", c_int64),
    ("n_buffers", c_int64),
    ("n_children", c_int64),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(Array))),
    ("dictionary", POINTER(Array)),
    ("release", Release),
    ("private_data", c_void_p),
)


class DeviceArray(Array):
    """These fields follow an array's."""

    _fields_ = (("device_id", c_int64), ("device_type", c_int32), ("sync_event", c_void_p), ("reserved", c_int64 * 3))


class Stream(Structure):
    _fields_ = (
        ("get_schema", c_void_p),
        ("get_next", c_void_p),
        ("get_last_error", c_void_p),
        ("release", Release),
        ("private_data", c_void_p),
    )


CAPSULE_NAMES: dict[type[Structure], bytes] = _capsules.immortal(
    {Schema: b"arrow_schema", Array: b"arrow_array", DeviceArray: b"arrow_device_array", Stream: b"arrow_array_stream"}
)

_Structure = TypeVar("_Structure", bound=Structure)


def inside(capsule: object, kind: type[_Structure]) -> _Structure:
    """The structure in a capsule, which the caller must keep alive."""
    name = CAPSULE_NAMES[kind]
    if not _capsules.is_named(capsule, name):
        raise ArgumentError(f"expected a capsule named {name.decode()!r} from the Arrow producer, but got {capsule!r}")
    structure = kind.from_address(_capsules.pointer(capsule, name))
    if not structure.release:
        raise ArgumentError(f"the Arrow producer gave an {name.decode()} that has been released or moved")
    return structure


def release(structure: Structure) -> None:
    """Does nothing if it has been moved, released or never filled in."""
    if structure.release:
        structure.release(addressof(structure))


def is_offered_by(value: object) -> bool:
    """Our own arrays can leave as Arrow columns, but enter as arrays."""
    return not isinstance(value, HasNode) and (
        hasattr(value, "__arrow_c_stream__")
        or hasattr(value, "__arrow_c_array__")
        or hasattr(value, "__arrow_c_device_array__")
    )
