"""Telling the kinds of Python's values and Arrow's formats apart.

_scalars.py converts between them. It needs several modules that are slow to import, so it is imported where it is used.
"""

import sys

from ._streams import is_instance

# By Arrow's format: the element type, and how `struct` spells it.
NUMBERS = {
    "b": ("bool", "?"),
    "c": ("int8", "b"),
    "C": ("uint8", "B"),
    "s": ("int16", "h"),
    "S": ("uint16", "H"),
    "i": ("int32", "i"),
    "I": ("uint32", "I"),
    "l": ("int64", "q"),
    "L": ("uint64", "Q"),
    "e": ("float16", "e"),
    "f": ("float32", "f"),
    "g": ("float64", "d"),
}
FORMATS = {name: form for form, (name, _) in NUMBERS.items()} | {
    "null": "n",
    "string": "u",
    "large_string": "U",
    "binary": "z",
    "large_binary": "Z",
    "string_view": "vu",
    "binary_view": "vz",
}
TEXTS, BINARIES = ("u", "U", "vu"), ("z", "Z", "vz")


def is_text(form: str) -> bool:
    """Whether its values are strings or binary, of any length."""
    return form in TEXTS or form in BINARIES


def is_numpy_time(value: object) -> bool:
    return is_instance(value, "numpy", "datetime64") or is_instance(value, "numpy", "timedelta64")


def is_time(value: object) -> bool:
    return any(is_instance(value, "datetime", name) for name in ("date", "time", "timedelta")) or is_numpy_time(value)


def is_null(value: object) -> bool:
    """None, pandas' NA, and the NaT of pandas and NumPy."""
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return is_time(value) and bool(value != value)


def is_scalar(value: object) -> bool:
    is_number = is_instance(value, "decimal", "Decimal") or is_instance(value, "numpy", "generic")
    return isinstance(value, int | float | str | bytes) or is_number or is_time(value) or is_null(value)
