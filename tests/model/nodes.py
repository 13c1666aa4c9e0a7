"""The model of an array. Each node is evaluated as it is made, and remembers the call that makes it in the library.

Beside its values a node lists the tests that its elements pass through, in the order of ties. A value is
meaningless where one of them fails.
"""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from . import dtypes as dt
from . import operations as ops
from .abi import raw
from .arena import Buffer


@dataclass(frozen=True)
class Check:
    """One test, such as that of an index or a divisor."""

    code: int  # of its fault; 0 if it only skips
    subject: np.ndarray  # what it tests
    # For each element of the node, 1 + the position in `subject` that fails it, or 0. An axis that the test does
    # not run along has size 1, so the test outlives that axis being emptied.
    failures: np.ndarray
    needs: frozenset  # earlier tests in the list: this one is not run where any of them fails
    site: tuple = (0, 0, 0)  # axis, ndim, extent
    strict: bool = False


@dataclass(frozen=True, eq=False)
class Node:
    call: tuple  # the function's name, then its arguments
    values: np.ndarray
    checks: tuple = ()
    buffer: Buffer | None = None  # with `slots`, where each element lies, unless it is computed
    slots: np.ndarray | None = None

    @property
    def shape(self):
        return self.values.shape

    @property
    def dtype(self):
        return self.values.dtype

    @property
    def is_literal(self):
        return self.call[0] == "literal"


class RefusedError(Exception):
    """The library must refuse this call, with `code`."""

    def __init__(self, code):
        super().__init__(code)
        self.code = code


def pad(array, ndim):
    return array.reshape((1,) * (ndim - array.ndim) + array.shape)


def chain(ndim, *lists):
    """Joins the tests of independent operands."""
    joined = []
    for checks in lists:
        start = len(joined)
        for check in checks:
            needs = frozenset(start + k for k in check.needs)
            joined.append(replace(check, failures=pad(check.failures, ndim), needs=needs))
    return tuple(joined)


def failing(checks, shape):
    """Where each test is run and fails. One that runs along an empty axis has nothing to test."""
    failed = []
    for check in checks:
        mask = np.broadcast_to(check.failures != 0 if check.failures.size else False, shape)
        for earlier in check.needs:
            mask = mask & ~failed[earlier]
        failed.append(mask)
    return failed


def may_fault(node):
    return any(check.code and check.failures.any() for check in node.checks)


def tested(node, code, subject, bad, **details):
    """The node's tests, then one of its own values."""
    failures = np.where(bad, np.arange(1, subject.size + 1).reshape(subject.shape), 0)
    return (*node.checks, Check(code, subject, failures, frozenset(range(len(node.checks))), **details))


# ---- Leaves ----


def memory(buffer, start, shape, strides, dtype=None):
    """`start` and `strides` count elements of `dtype`, which need not be the buffer's own."""
    dtype = buffer.elements.dtype if dtype is None else dtype
    slots = np.full(shape, start)
    for axis, stride in enumerate(strides):
        slots += stride * np.arange(shape[axis]).reshape((-1,) + (1,) * (len(shape) - axis - 1))
    usable = buffer.elements.view(np.uint8)[: buffer.elements.nbytes // dtype.itemsize * dtype.itemsize]
    values = dt.canonical(np.asarray(usable.view(dtype)[slots.ravel()]).reshape(shape))
    return Node(("wrap", buffer, start * dtype.itemsize, dtype, shape, strides), values, (), buffer, slots)


def dense(arena, values):
    strides = tuple(math.prod(values.shape[axis + 1 :]) for axis in range(values.ndim))
    return memory(arena.add(values), 0, values.shape, strides)


def scalar(value):
    value = np.asarray(value)
    return Node(("scalar", value), dt.canonical(value))


def literal(number):
    value = np.array(number, dt.U64 if isinstance(number, int) and number >= 2**63 else None)
    return Node(("literal", value), value)


def counting(first, count):
    return Node(("range", first, count), np.arange(first, first + count))


# ---- Views ----


def _rearranged(call, parent, move, move_check=None):
    checks = tuple(replace(c, failures=np.asarray((move_check or move)(c.failures))) for c in parent.checks)
    slots = None if parent.slots is None else np.asarray(move(parent.slots))
    return Node(call, np.asarray(move(parent.values)), checks, parent.buffer, slots)


def sliced(parent, axis, start, count, step):
    def move(array):
        return np.take(array, start + step * np.arange(count), axis)

    call = ("slice", parent, axis, start, count, step)
    return _rearranged(call, parent, move, lambda array: array if array.shape[axis] == 1 else move(array))


def select(parent, axis, position):
    def move(array):
        return array[(slice(None),) * axis + (position if array.shape[axis] > 1 else 0, ...)]

    return _rearranged(("select", parent, axis, position), parent, move)


def permute(parent, axes):
    return _rearranged(("permute", parent, axes), parent, lambda array: array.transpose(axes))


def reshape(parent, shape):
    def move_check(array):
        if [n for n in parent.shape if n != 1] == [n for n in shape if n != 1]:
            sizes = iter(size for size, n in zip(array.shape, parent.shape, strict=True) if n != 1)
            return array.reshape([1 if n == 1 else next(sizes) for n in shape])
        if array.size == 1:
            return array.reshape((1,) * len(shape))
        return np.broadcast_to(array, parent.shape).reshape(shape)

    return _rearranged(("reshape", parent, shape), parent, lambda array: array.reshape(shape), move_check)


def broadcast(parent, shape):
    call = ("broadcast", parent, shape)
    return _rearranged(call, parent, lambda array: np.broadcast_to(array, shape), lambda array: pad(array, len(shape)))


def decode(index, extent, flags):
    """The position that each index selects, or 0 if it is out of range, and whether it is."""
    # Python's integers cannot overflow. They are slow, so they are kept for the indices that need them.
    is_small = index.size == 0 or (int(index.min()) > -(2**62) and int(index.max()) < 2**62)
    written = index.ravel().astype(np.int64 if is_small else object)
    position = written - (1 if flags & raw.IXV_ONE_BASED else 0)
    if flags & raw.IXV_NEGATIVE:
        position = np.where(written < 0, written + extent, position)
    if flags & raw.IXV_CLIP:
        position = np.clip(position, 0, extent - 1)
    if flags & raw.IXV_WRAP:
        position = position % extent
    bad = (position < 0) | (position >= extent)
    return np.where(bad, 0, position).astype(np.int64).reshape(index.shape), bad.reshape(index.shape)


def view(parent, axes, indices, flags=0):
    """NumPy's advanced indexing, with one index for each of `axes`."""
    mode, ndim = flags & raw.IXV_MODE_MASK, len(parent.shape)
    spanned = np.broadcast_shapes(*(index.shape for index in indices))
    first = min(axes) if max(axes) - min(axes) < len(axes) else 0
    positions, own = [], []
    for axis, index in zip(axes, indices, strict=True):
        if mode in (raw.IXV_CLIP, raw.IXV_WRAP) and parent.shape[axis] == 0 and index.values.size:
            raise RefusedError(raw.IXV_ERROR_RANGE)
        position, bad = decode(index.values, parent.shape[axis], flags)
        positions.append(pad(position, len(spanned)))
        if mode in (raw.IXV_CHECKED, raw.IXV_STRICT, raw.IXV_SKIP):
            code = 0 if mode == raw.IXV_SKIP else raw.IXV_FAULT_BOUNDS
            site = (axis, ndim, parent.shape[axis])
            own.append(tested(index, code, index.values, bad, site=site, strict=mode == raw.IXV_STRICT))
        else:
            own.append(index.checks)

    def in_place(array):
        """Moves the leading axes, which are those of the indices, to where the view has them."""
        return np.moveaxis(array, range(len(spanned)), range(first, first + len(spanned)))

    def gather(array, may_be_constant=False):
        array = np.moveaxis(array, axes, range(len(axes)))
        extents, rest = array.shape[: len(axes)], array.shape[len(axes) :]
        if 0 in extents:
            return in_place(np.zeros(spanned + rest, array.dtype))
        zero = np.zeros((1,) * len(spanned), int)
        keys = [zero if may_be_constant and n == 1 else p for n, p in zip(extents, positions, strict=True)]
        return in_place(array[(*keys, ...)])

    others = (1,) * (ndim - len(axes))
    above = [
        replace(c, failures=in_place(c.failures.reshape(c.failures.shape + others))) for c in chain(len(spanned), *own)
    ]
    beneath = [replace(c, failures=gather(c.failures, may_be_constant=True)) for c in parent.checks]
    checks = chain(len(spanned) + len(others), above, beneath)
    guards = frozenset(range(len(above)))
    checks = checks[: len(above)] + tuple(replace(c, needs=c.needs | guards) for c in checks[len(above) :])
    slots = None if parent.slots is None else gather(parent.slots)
    return Node(("view", parent, axes, indices, flags), gather(parent.values), checks, parent.buffer, slots)


def masked(parent, mask):
    own = tested(mask, 0, mask.values, ~mask.values)
    checks, guards = chain(len(parent.shape), own, parent.checks), frozenset(range(len(own)))
    checks = checks[: len(own)] + tuple(replace(c, needs=c.needs | guards) for c in checks[len(own) :])
    return replace(parent, call=("view_masked", parent, mask), checks=checks)


def is_indexed(node):
    """Whether a view has an index somewhere above its memory."""
    return node.call[0] == "view" or (node.call[0] != "wrap" and is_indexed(node.call[1]))


# ---- Expressions ----


def types_of(*operands):
    """A literal beside a typed operand keeps only its kind."""
    if all(node.is_literal for node in operands):
        return [node.dtype for node in operands]
    return [type(node.values.item()) if node.is_literal else node.dtype for node in operands]


def as_type(node, dtype):
    if node.is_literal and dt.kind(node.dtype) == dt.INTEGER and dt.kind(dtype) <= dt.INTEGER:
        low, high = (0, 1) if dtype == dt.BOOL else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if not low <= node.values.item() <= high:
            raise RefusedError(raw.IXV_ERROR_OVERFLOW)
    return dt.convert(node.values, dtype)


def signature(op, *operands):
    found = ops.signature(op, *types_of(*operands))
    if found is None:
        raise RefusedError(raw.IXV_ERROR_TYPE)
    return found


def right_operand(op, node, dtype):
    """The values, with those that are faults made harmless, and the tests."""
    values = as_type(node, dtype)
    if op in ops.DIVISIONS and dt.kind(dtype) == dt.INTEGER:
        code, bad = raw.IXV_FAULT_DIVISION, values == 0
    elif op == "power" and dtype.kind == "i":
        code, bad = raw.IXV_FAULT_POWER, values < 0
    else:
        return values, node.checks
    return np.where(bad, dtype.type(1), values), tested(node, code, values, bad)


def unary(op, a):
    operand, result = signature(op, a)
    return Node(("unary", op, a), ops.compute(op, result, dt.convert(a.values, operand)), a.checks)


def binary(op, a, b):
    left, right, result = signature(op, a, b)
    checks = b.checks
    if op in ops.COMPARISONS and max(dt.kind(a.dtype), dt.kind(b.dtype)) <= dt.INTEGER:
        values = np.asarray(ops.COMPARISONS[op](a.values, b.values))
    elif op.startswith("logical_"):
        values = ops.compute(op, result, dt.convert(a.values, left), dt.convert(b.values, right))
    else:
        operand, checks = right_operand(op, b, right)
        values = ops.compute(op, result, as_type(a, left), operand)
    return Node(("binary", op, a, b), values, chain(values.ndim, a.checks, checks))


def where(condition, a, b):
    dtype = ops.promote(*types_of(a, b))
    values = np.where(dt.convert(condition.values, dt.BOOL), as_type(a, dtype), as_type(b, dtype))
    return Node(("where", condition, a, b), values, chain(values.ndim, condition.checks, a.checks, b.checks))


def cast(a, dtype):
    values, checks = a.values, a.checks
    if dt.kind(a.dtype) == dt.COMPLEX and dt.kind(dtype) in (dt.INTEGER, dt.FLOAT):
        raise RefusedError(raw.IXV_ERROR_TYPE)
    if dt.kind(a.dtype) == dt.FLOAT and dt.kind(dtype) == dt.INTEGER:
        bad = ~dt.fits(values, dtype)
        checks = tested(a, raw.IXV_FAULT_CAST, values, bad)
        values = np.where(bad, 0, dt.convert(values, dt.F64))
    return Node(("cast", a, dtype), dt.convert(values, dtype), checks)


def stack(parts, axis):
    """The library may also skip an element for a fault in another part, which this leaves out."""
    dtype, shape = ops.promote(*types_of(*parts)), np.broadcast_shapes(*(part.shape for part in parts))
    values = np.stack([np.broadcast_to(as_type(part, dtype), shape) for part in parts], axis)
    numbers = np.arange(len(parts)).reshape((-1,) + (1,) * (len(shape) - axis))

    def alone(check, number):
        return replace(check, failures=np.expand_dims(pad(check.failures, len(shape)), axis) * (numbers == number))

    checks = chain(values.ndim, *([alone(check, k) for check in part.checks] for k, part in enumerate(parts)))
    return Node(("stack", parts, axis), values, checks)


def by_terms(array, axes):
    """Makes the reduced axes one, which comes first."""
    array = np.moveaxis(array, axes, range(len(axes)))
    return array.reshape((math.prod(array.shape[: len(axes)]), *array.shape[len(axes) :]))


def terms_of(src, op, axes, kept):
    """A reduction's type, and its terms in the type that combines them. There is at least one."""
    if op in ("minimum", "maximum") and (dt.kind(src.dtype) == dt.COMPLEX or 0 in [src.shape[k] for k in axes]):
        raise RefusedError(raw.IXV_ERROR_TYPE if dt.kind(src.dtype) == dt.COMPLEX else raw.IXV_ERROR_SHAPE)
    dtype = ops.reduction_type(op, src.dtype)
    values = dt.widen(dt.convert(src.values, dtype))
    identity = ops.identity(op, values.dtype)
    terms = by_terms(np.where(kept, values, identity), axes)
    return dtype, terms if len(terms) else np.full((1, *terms.shape[1:]), identity)


def fold(src, op, axes):
    """ixv_reduce_lazy. Its tests are those of each term that fail, and one more if any is strict."""
    failed, kept, faulting = failing(src.checks, src.shape), np.ones(src.shape, bool), []
    for check, mask in zip(src.checks, failed, strict=True):
        kept &= ~mask
        if check.code and mask.any():
            faulting.append((check, by_terms(check.failures * mask, axes)))
    dtype, terms = terms_of(src, op, axes, kept)
    total = functools.reduce(lambda a, b: ops.compute(op, terms.dtype, np.asarray(a), np.asarray(b)), terms)
    checks = [
        replace(check, failures=np.asarray(failures[k]), needs=frozenset())
        for k in range(len(terms))
        for check, failures in faulting
        if failures[k].any()
    ]
    if any(check.strict for check in src.checks):
        checks.append(Check(0, terms, np.zeros((1,) * (terms.ndim - 1), int), frozenset(), strict=True))
    return Node(("reduce_lazy", src, op, axes), dt.convert(np.asarray(total), dtype), tuple(checks))


MAKERS = {"slice": sliced, "view_masked": masked, "reduce_lazy": fold}
MAKERS |= {f.__name__: f for f in (select, permute, reshape, broadcast, view, unary, binary, where, cast, stack)}


def anew(item, made):
    """A node, or a list of them, as memory now stands. `made` maps each old node that is done to its new one."""
    if not isinstance(item, Node):
        return [anew(x, made) for x in item] if isinstance(item, list) else item
    if item not in made:
        match item.call:
            case "wrap", buffer, *_:
                made[item] = replace(item, values=dt.canonical(np.asarray(buffer.elements[item.slots])))
            case "scalar" | "literal" | "range", *_:
                made[item] = item
            case function, *arguments:
                made[item] = MAKERS[function](*anew(arguments, made))
    return made[item]
