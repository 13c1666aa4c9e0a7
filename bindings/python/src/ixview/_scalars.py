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
from ._kinds import BINARIES, FORMATS, NUMBERS, TEXTS, is_null, is_numpy_time, is_text, is_time
from ._streams import is_instance

_TIME_LAYOUTS = {"tdD": "i", "tts": "i", "ttm": "i", "tiM": "i", "tiD": "ii", "tin": "iiq"}  # the others are "q"
_NANOSECONDS = {"D": 86_400 * 10**9, "s": 10**9, "m": 10**6, "u": 10**3, "n": 1}
_MICROSECOND = dt.timedelta(microseconds=1)
_EPOCH = dt.datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=dt.timezone.utc)

_MOST_DIGITS = {128: 38, 256: 76}  # of a decimal, by its bits

# NumPy's units, in nanoseconds, with the letter of Arrow's nearest.
_NUMPY_TICKS: dict[str, tuple[int | Fraction, str]] = {
    "W": (7 * _NANOSECONDS["D"], "D"),
    "D": (_NANOSECONDS["D"], "D"),
    "h": (3600 * 10**9, "s"),
    "m": (60 * 10**9, "s"),
    "s": (10**9, "s"),
    "ms": (10**6, "m"),
    "us": (10**3, "u"),
    "ns": (1, "n"),
    "ps": (Fraction(1, 10**3), "n"),
    "fs": (Fraction(1, 10**6), "n"),
    "as": (Fraction(1, 10**9), "n"),
}

# A subclass comes before its base.
_NATURAL_FORMATS: dict[type, str] = {bool: "b", float: "g", str: "u", bytes: "z"}


def _layout(form: str) -> str:
    return "=" + (NUMBERS[form][1] if form in NUMBERS else _TIME_LAYOUTS.get(form, "q"))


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
    if is_text(form) or form[0] == "w":
        return data.decode() if form in TEXTS else data
    if form[0] == "d":
        return Decimal(f"{int.from_bytes(data, sys.byteorder, signed=True)}E{-_decimal_type(form)[1]}")
    numbers = struct.unpack(_layout(form), data)
    if form in NUMBERS or form[1] == "i" or form[2] == "n":
        return numbers[0] if len(numbers) == 1 else numbers
    try:
        return _to_time(form, numbers[0])
    except OverflowError:
        raise IntegerOverflowError(f"{numbers[0]} in the format {form!r} is beyond Python's dates and times") from None


def _measure_numpy(value: Any) -> tuple[str, int | Fraction]:
    unit, step = sys.modules["numpy"].datetime_data(value.dtype)
    is_point = value.dtype.kind == "M"
    if is_point and unit in ("Y", "M"):
        return _measure_numpy(value.astype("datetime64[D]"))
    if unit not in _NUMPY_TICKS:
        raise DTypeError(f"{value!r} has no fixed length")
    tick, letter = _NUMPY_TICKS[unit]
    form = ("tdD" if letter == "D" else f"ts{letter}:") if is_point else "tD" + letter.replace("D", "s")
    return form, int(value.astype("int64")) * step * tick


def _measure(value: Any) -> tuple[str, int | Fraction]:
    """The natural format of a date, time or duration, and its nanoseconds from zero."""
    if is_numpy_time(value):
        return _measure_numpy(value)
    if isinstance(value, dt.datetime):
        is_aware = value.utcoffset() is not None
        form, zero = (
            (f"tsu:{getattr(value.tzinfo, 'key', None) or 'UTC'}", _UTC_EPOCH) if is_aware else ("tsu:", _EPOCH)
        )
    elif isinstance(value, dt.date):
        return "tdD", (value - _EPOCH.date()).days * _NANOSECONDS["D"]
    elif isinstance(value, dt.time):
        if value.tzinfo is not None:
            raise DTypeError(f"Arrow has no type for a time of day with a zone, such as {value!r}")
        form, zero, value = "ttu", _EPOCH, dt.datetime.combine(_EPOCH, value)
    else:
        form, zero = "tDu", None
    if hasattr(value, "asm8"):  # pandas' subclasses, which have nanoseconds and a wider range
        count = _measure_numpy(value.asm8)[1]
        return (_with_tick(form, "n") if count % 1000 else form), count
    return form, (value if zero is None else value - zero) // _MICROSECOND * 1000


def _with_tick(form: str, letter: str) -> str:
    return form[:2] + letter + form[3:]


def coarsest_format(value: object) -> str:
    """Of a date, time or duration, so that it takes the unit that it meets if it can. NumPy's keep their own."""
    form, count = _measure(value)
    if form == "tdD" or is_numpy_time(value):
        return form
    return _with_tick(form, next(letter for letter in "smun" if count % _NANOSECONDS[letter] == 0))


def _decimal_format(value: Decimal) -> str:
    _, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int):  # NaN or an infinity
        return "g"
    scale = max(-exponent, 0)
    for bits, precision in _MOST_DIGITS.items():
        if max(len(digits) + max(exponent, 0), scale) <= precision:
            return f"d:{precision},{scale},{bits}"
    raise IntegerOverflowError(f"{value!r} has more than the {precision} digits of Arrow's widest decimal")


def natural_format(value: Any) -> str:
    if is_null(value):
        return "n"
    if is_time(value):
        return _measure(value)[0]
    if is_instance(value, "numpy", "generic") and value.dtype.name in FORMATS:
        return FORMATS[value.dtype.name]
    for kind, form in _NATURAL_FORMATS.items():
        if isinstance(value, kind):
            return form
    if isinstance(value, int) and -(2**63) <= value < 2**64:
        return "l" if value < 2**63 else "L"
    if isinstance(value, int | Decimal):
        return _decimal_format(Decimal(value))
    raise DTypeError(f"cannot tell the Arrow type of a {type(value).__name__}")


def _whole(count: Fraction, form: str, value: object) -> int:
    if count.denominator != 1:
        raise ArgumentError(f"the format {form!r} cannot hold {value!r} exactly")
    return count.numerator


def _pack(form: str, value: Any) -> bytes | None:
    """None if the value is not of the format's kind."""
    if is_instance(value, "numpy", "generic") and not is_time(value):
        value = value.item()
    if isinstance(value, Decimal) and not value.is_finite():
        value = float("nan" if value.is_nan() else value)
    if form in TEXTS:
        return value.encode() if isinstance(value, str) else None
    if form in BINARIES or form[0] == "w":
        return value if isinstance(value, bytes) else None
    if form[0] == "d" and isinstance(value, int | Decimal):
        precision, scale, size = _decimal_type(form)
        digits = _whole(Fraction(value) * Fraction(10) ** scale, form, value)
        if abs(digits) >= 10**precision:
            raise OverflowError
        return digits.to_bytes(size, sys.byteorder, signed=True)
    if form in ("tiD", "tin"):
        fits = isinstance(value, tuple) and len(value) == len(_TIME_LAYOUTS[form])
        return struct.pack(_layout(form), *value) if fits else None
    if is_time(value):
        own, nanoseconds = _measure(value)
        if own[:2] != form[:2] or bool(own[4:]) != bool(form[4:]):
            return None
        value = _whole(Fraction(nanoseconds, _NANOSECONDS[form[2]]), form, value)
    if form not in NUMBERS and form[0] != "t":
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
