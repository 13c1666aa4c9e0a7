"""The element types: their kinds, conversions, edge values, and what it means for two values to agree."""

import functools

import ml_dtypes
import numpy as np

from .abi import constant

TYPES = {
    "bool": np.dtype(bool),
    **{f"{kind}{8 * size}": np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)},
    "f16": np.dtype(np.float16),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f32": np.dtype(np.float32),
    "f64": np.dtype(np.float64),
    "complex64": np.dtype(np.complex64),
    "complex128": np.dtype(np.complex128),
}
BOOL, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64, C64, C128 = ALL = tuple(TYPES.values())
INTEGERS, FLOATS, COMPLEXES, HALVES = ALL[1:9], ALL[9:13], ALL[13:], (F16, BF16)
NAMES = {dtype: name for name, dtype in TYPES.items()}

LOGICAL, INTEGER, FLOAT, COMPLEX = range(4)


def code(dtype):
    return constant(NAMES[dtype])


def kind(dtype):
    return {"b": LOGICAL, "i": INTEGER, "u": INTEGER, "c": COMPLEX}.get(dtype.kind, FLOAT)


def part(dtype):
    return {C64: F32, C128: F64}.get(dtype, dtype)


def parts(values):
    """A real array with one more axis, for the one or two parts of each number."""
    return np.stack([values.real, values.imag], -1) if values.dtype.kind == "c" else values[..., None]


def pair(real, imag):
    """Unlike real + 1j * imag, this keeps infinities and signed zeros."""
    result = np.empty(np.broadcast(real, imag).shape, np.result_type(real, C64))
    result.real, result.imag = real, imag
    return result


def widen(values):
    """Halves are computed as f32."""
    return values.astype(F32) if values.dtype in HALVES else values


def convert(values, dtype):
    """As astype, but rounded once where NumPy and ml_dtypes would go through f32 or f64."""
    if values.dtype == dtype:
        return values
    values = widen(values)
    if dtype in HALVES and values.dtype != F32:
        info, exact = ml_dtypes.finfo(dtype), values.astype(np.longdouble)
        last_place = np.maximum(np.frexp(exact)[1] - 1, info.minexp) - info.nmant
        values = np.ldexp(np.rint(np.ldexp(exact, -last_place)), last_place).astype(F32)
    return np.asarray(values.astype(dtype))


def fits(values, dtype):
    """Which floats an integer type can hold, once their fractions are gone."""
    whole, info = np.trunc(convert(values, F64)), np.iinfo(dtype)
    return (whole >= float(info.min)) & (whole < float(info.max + 1))


def same(actual, expected):
    """Equal bits, but for the sign and payload of a NaN."""
    a, b = parts(widen(actual)), parts(widen(expected))
    if kind(actual.dtype) < FLOAT:
        return actual == expected
    return (((a == b) & (np.signbit(a) == np.signbit(b))) | (np.isnan(a) & np.isnan(b))).all(-1)


def within_ulps(actual, expected, ulps):
    """Real floats at most so many places apart. NaNs and signs must match."""
    a, b = (np.abs(x).view(f"i{x.itemsize}").astype(I64) for x in (actual, expected))
    x, y = widen(actual), widen(expected)
    return np.where(
        np.isnan(x) | np.isnan(y), np.isnan(x) & np.isnan(y), (abs(a - b) <= ulps) & (np.signbit(x) == np.signbit(y))
    )


def _integer_edges(dtype):
    info = np.iinfo(dtype)
    sizes = {0, 1, 2, 3, 7, 10, info.bits - 1, info.bits, info.bits + 1, info.max // 2, info.max - 1, info.max}
    sizes |= {2**bits + step for bits in (7, 8, 15, 16, 31, 32, 53, 63) for step in (-1, 0, 1)}
    return np.array(sorted(n for n in sizes | {-n for n in sizes} if info.min <= n <= info.max), dtype)


def _float_edges(dtype):
    info = ml_dtypes.finfo(dtype)
    least, tiny, eps, most = (float(x) for x in (info.smallest_subnormal, info.tiny, info.eps, info.max))
    sizes = [0, least, 3 * least, tiny - least, tiny, eps / 2, eps, 0.1, 1 / 3, 0.5 - eps / 4, 0.5, 1 - eps / 2, 1]
    sizes += [1 + eps, 1.5, 2, 2.5, 3, np.pi, 7, 10, 88.5, 710, 1 / eps - 0.5, 1 / eps + 1, most / 2, most, np.inf]
    return convert(np.array([*sizes, *(-float(x) for x in sizes), np.nan]), dtype)


@functools.cache
def edges(dtype):
    """Extremes, zeros, subnormals, infinities, NaN, ties, and a few ordinary numbers."""
    if kind(dtype) == COMPLEX:
        info = np.finfo(dtype)
        sides = [0, -0.0, 1, -2.5, 0.1, info.smallest_subnormal, -info.max, np.inf, -np.inf, np.nan]
        sides = np.array(sides, part(dtype))
        return pair(sides[:, None], sides).ravel()
    if kind(dtype) == FLOAT:
        return _float_edges(dtype)
    return _integer_edges(dtype) if kind(dtype) == INTEGER else np.array([0, 1, 2, 0x80, 0xFF], U8).view(BOOL)


def canonical(values):
    """NumPy expects the byte of a bool to be 0 or 1, where the library takes any."""
    return np.asarray(values.view(U8) != 0) if values.dtype == BOOL else values
