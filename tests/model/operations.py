"""What each operation computes, and in which types, according to NumPy."""

import math

import numpy as np

from . import dtypes as dt

# Where NumPy has no such function, this names one with the same types.
UPDATES = {
    "add": np.add, "subtract": np.subtract, "multiply": np.multiply, "divide": np.divide,
    "floor_divide": np.floor_divide, "floor_remainder": np.remainder,
    "trunc_divide": np.floor_divide, "trunc_remainder": np.fmod,
    "power": np.power, "minimum": np.minimum, "maximum": np.maximum,
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
    "shift_left": np.left_shift, "shift_right": np.right_shift,
}  # fmt: skip
COMPARISONS = {op: getattr(np, op) for op in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")}
BINARY = {
    **UPDATES, **COMPARISONS,
    "logical_and": np.logical_and, "logical_or": np.logical_or, "logical_xor": np.logical_xor,
    "atan2": np.arctan2, "hypot": np.hypot, "copysign": np.copysign,
}  # fmt: skip
MATHS = {
    "cbrt": np.cbrt, "exp": np.exp, "exp2": np.exp2, "expm1": np.expm1,
    "log": np.log, "log2": np.log2, "log10": np.log10, "log1p": np.log1p,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
    "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "asinh": np.arcsinh, "acosh": np.arccosh, "atanh": np.arctanh,
    "erf": np.cbrt, "erfc": np.cbrt,
}  # fmt: skip
ROUNDINGS = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "round": np.rint}
UNARY = {
    **MATHS, **ROUNDINGS,
    "negate": np.negative, "abs": np.abs, "sign": np.sign, "not": np.invert, "logical_not": np.logical_not,
    "sqrt": np.sqrt, "is_nan": np.isnan, "is_inf": np.isinf, "is_finite": np.isfinite,
    "real": np.real, "imag": np.imag, "conjugate": np.conjugate,
}  # fmt: skip
OPERATIONS = BINARY | UNARY
REDUCTIONS = ("add", "multiply", "minimum", "maximum", "logical_or", "logical_and")
DIVISIONS = ("floor_divide", "floor_remainder", "trunc_divide", "trunc_remainder")

# NumPy has these for complex numbers, and the library refuses them.
NOT_FOR_COMPLEX = {"minimum", "maximum", "less", "less_equal", "greater", "greater_equal", "sign", "round"}
NOT_FOR_COMPLEX |= {"exp2", "expm1", "log2", "log10", "log1p", "asin", "acos", "atan", "asinh", "acosh", "atanh"}


def _with_bf16(resolve, operands):
    """NumPy has no rules for bf16. It promotes as f16 does, and the two together give f32."""
    typed = [operand for operand in operands if isinstance(operand, np.dtype)]
    if dt.BF16 not in typed:
        return resolve(operands)
    stand_in = dt.F32 if dt.F16 in typed else dt.F16
    found = resolve([stand_in if operand == dt.BF16 else operand for operand in operands])
    return tuple(dt.BF16 if dtype == dt.F16 else dtype for dtype in found)


def promote(*operands):
    """The common type. An operand is a dtype, or for a literal one of Python's int, float and complex."""

    def resolve(types):
        return (np.result_type(*(t if isinstance(t, np.dtype) else t() for t in types)),)

    return _with_bf16(resolve, operands)[0]


def signature(op, *operands):
    """The types that the operands are converted to, then that of the result. None if there is no such operation."""
    common = promote(*operands)
    if dt.kind(common) == dt.COMPLEX and op in NOT_FOR_COMPLEX:
        return None
    if op in ("real", "imag") or (op in ROUNDINGS and dt.kind(common) < dt.FLOAT):
        return common, dt.part(common)
    if op.startswith("logical_"):
        return (dt.BOOL,) * (len(operands) + 1)
    if op in COMPARISONS and not all(isinstance(operand, np.dtype) for operand in operands):
        operands = (common, common)
    try:
        return _with_bf16(lambda types: OPERATIONS[op].resolve_dtypes((*types, None)), operands)
    except TypeError:
        return None


def reduction_type(op, dtype):
    if op.startswith("logical_"):
        return dt.BOOL
    if op in ("add", "multiply") and dt.kind(dtype) <= dt.INTEGER:
        return dt.U64 if dtype.kind == "u" else dt.I64
    return dtype


def identity(op, dtype):
    """What a reduction has in place of a skipped element."""
    if op not in ("minimum", "maximum") or dtype == dt.BOOL:
        return dtype.type(op in ("multiply", "logical_and", "minimum"))
    least, most = (-np.inf, np.inf) if dt.kind(dtype) == dt.FLOAT else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return dtype.type(most if op == "minimum" else least)


def is_exact(op, dtype):
    """Whether the result for operands of this type is fixed bit for bit."""
    if dt.kind(dtype) == dt.COMPLEX and op in ("divide", "abs", "sqrt"):
        return False
    return dt.kind(dtype) < dt.FLOAT or not (op in MATHS or op in ("power", "atan2", "hypot"))


def _precise(op, *operands):
    """The reference for an inexact function, in more precision than any type of the library."""
    if op in ("erf", "erfc"):
        return np.vectorize(getattr(math, op), otypes=[float])(operands[0])
    return OPERATIONS[op](*(x.astype(np.result_type(x, np.longdouble)) for x in operands))


def _exact(op, a, b=None):
    kind = dt.kind(a.dtype)
    if op in ROUNDINGS and kind < dt.FLOAT:
        return a
    if op == "trunc_divide":
        return np.copysign(abs(a) // abs(b), a / b) if kind == dt.FLOAT else (a - np.fmod(a, b)) // b
    if op == "multiply" and kind == dt.COMPLEX:
        # NumPy fuses these products on some processors and not on others.
        return dt.pair(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)
    if op in ("minimum", "maximum") and kind == dt.FLOAT:
        # NumPy leaves the order of -0 and +0 open.
        return np.where(a == b, np.where(np.signbit(a) == (op == "minimum"), a, b), OPERATIONS[op](a, b))
    return OPERATIONS[op](a) if b is None else OPERATIONS[op](a, b)


def compute(op, result, *operands):
    """The operands have the types of the signature, and no element of them is a fault."""
    evaluate = _exact if is_exact(op, operands[0].dtype) else _precise
    return dt.convert(np.asarray(evaluate(op, *map(dt.widen, operands))), result)
