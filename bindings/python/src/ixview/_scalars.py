"""Python's values as the bytes of one Arrow value, and back. Nothing but a float is ever rounded."""

import datetime as dt
import re
import struct
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

from ._errors import ArgumentError, DTypeError, IntegerOverflowError

# By Arrow's format: the element type, and how `struct` spells it.
_NUMBERS = {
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
FORMATS = {name: form for form, (name, _) in _NUMBERS.items()} | {
    "null": "n",
    "string": "u",
    "large_string": "U",
    "binary": "z",
    "large_binary": "Z",
}
_TIME_LAYOUTS = {"tdD": "i", "tts": "i", "ttm": "i", "tiM": "i", "tiD": "ii", "tin": "iiq"}  # the others are "q"
_NANOSECONDS = {"D": 86_400 * 10**9, "s": 10**9, "m": 10**6, "u": 10**3, "n": 1}
_MICROSECOND = dt.timedelta(microseconds=1)
_EPOCH = dt.datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=dt.timezone.utc)

# A subclass comes before its base.
_NATURAL_FORMATS: dict[type, str] = {
    type(None): "n",
    bool: "b",
    int: "l",
    float: "g",
    str: "u",
    bytes: "z",
    dt.datetime: "tsu:",
    dt.date: "tdD",
    dt.time: "ttu",
    dt.timedelta: "tDu",
}


def _layout(form: str) -> str:
    return "=" + (_NUMBERS[form][1] if form in _NUMBERS else _TIME_LAYOUTS.get(form, "q"))


def _decimal_type(form: str) -> tuple[int, int, int]:
    """The precision, the scale and the width in bytes."""
    precision, scale, bits, *_ = *map(int, form[2:].split(",")), 128
    return precision, scale, bits // 8


def _zone(name: str) -> dt.tzinfo:
    if match := re.fullmatch(r"([+-])(\d\d):?(\d\d)", name):
        return dt.timezone(int(match[1] + "1") * dt.timedelta(hours=int(match[2]), minutes=int(match[3])))
    return dt.timezone.utc if name == "UTC" else ZoneInfo(name)


def _to_time(form: str, count: int) -> object:
    span = _MICROSECOND * (count * _NANOSECONDS[form[2]] // 1000)
    if form[1] == "D":
        return span
    if form[4:]:
        return (_UTC_EPOCH + span).astimezone(_zone(form[4:]))
    moment = _EPOCH + span
    return moment.date() if form[1] == "d" else moment.time() if form[1] == "t" else moment


def decode(form: str, data: bytes) -> Any:
    """Python's classes cannot hold nanoseconds, so those stay integers, as in NumPy's item()."""
    if form[0] in "uUzZw":
        return data.decode() if form in "uU" else data
    if form[0] == "d":
        return Decimal(f"{int.from_bytes(data, sys.byteorder, signed=True)}E{-_decimal_type(form)[1]}")
    numbers = struct.unpack(_layout(form), data)
    if form in _NUMBERS or form[1] == "i" or form[2] == "n":
        return numbers[0] if len(numbers) == 1 else numbers
    try:
        return _to_time(form, numbers[0])
    except OverflowError:
        raise IntegerOverflowError(f"{numbers[0]} in the format {form!r} is beyond Python's dates and times") from None


def natural_format(value: object) -> str:
    if isinstance(value, dt.datetime) and value.utcoffset() is not None:
        return f"tsu:{getattr(value.tzinfo, 'key', 'UTC')}"
    for kind, form in _NATURAL_FORMATS.items():
        if isinstance(value, kind):
            return form
    raise DTypeError(f"cannot tell the Arrow type of a {type(value).__name__}. Give a dtype.")


def _since_zero(form: str, value: object) -> dt.timedelta | None:
    """None if the value is not of the format's kind."""
    if isinstance(value, dt.datetime):
        is_aware = value.utcoffset() is not None
        return value - (_UTC_EPOCH if is_aware else _EPOCH) if form[1] == "s" and is_aware == bool(form[4:]) else None
    if isinstance(value, dt.date) and form[1] == "d":
        return value - _EPOCH.date()
    if isinstance(value, dt.time) and form[1] == "t" and value.tzinfo is None:
        return dt.datetime.combine(_EPOCH, value) - _EPOCH
    return value if isinstance(value, dt.timedelta) and form[1] == "D" else None


def _whole(count: Fraction, form: str, value: object) -> int:
    if count.denominator != 1:
        raise ArgumentError(f"the format {form!r} cannot hold {value!r} exactly")
    return count.numerator


def _pack(form: str, value: Any) -> bytes | None:
    """None if the value is not of the format's kind."""
    if form[0] in "uU":
        return value.encode() if isinstance(value, str) else None
    if form[0] in "zZw":
        return value if isinstance(value, bytes) else None
    if form[0] == "d" and (isinstance(value, int) or (isinstance(value, Decimal) and value.is_finite())):
        precision, scale, size = _decimal_type(form)
        digits = _whole(Fraction(value) * Fraction(10) ** scale, form, value)
        if abs(digits) >= 10**precision:
            raise OverflowError
        return digits.to_bytes(size, sys.byteorder, signed=True)
    if form in ("tiD", "tin"):
        fits = isinstance(value, tuple) and len(value) == len(_TIME_LAYOUTS[form])
        return struct.pack(_layout(form), *value) if fits else None
    if form[0] == "t" and (span := _since_zero(form, value)) is not None:
        nanoseconds = span // _MICROSECOND * 1000 + getattr(span, "nanoseconds", 0)  # which pandas' subclass has
        value = _whole(Fraction(nanoseconds, _NANOSECONDS[form[2]]), form, value)
    if form not in _NUMBERS and form[0] != "t":
        return None
    kinds = bool if form == "b" else (int, float) if form in "efg" else int
    return struct.pack(_layout(form), value) if isinstance(value, kinds) else None


def encode(form: str, value: object) -> bytes:
    try:
        data = _pack(form, value)
    except (struct.error, OverflowError):
        raise IntegerOverflowError(f"{value!r} does not fit the Arrow format {form!r}") from None
    if data is None:
        raise DTypeError(f"a column of the Arrow format {form!r} cannot hold the {type(value).__name__} {value!r}")
    return data
