"""The model of an operation: its fault, and what it stores."""

import math
from dataclasses import replace

import ml_dtypes
import numpy as np

from . import dtypes as dt
from . import nodes
from . import operations as ops
from .abi import FIELDS, raw


def index_tests(checks):
    """The tests of checked indices, and those that feed them."""
    chosen = set()
    for k, check in reversed(list(enumerate(checks))):
        if k in chosen or (check.code == raw.IXV_FAULT_BOUNDS and check.failures.size):
            chosen |= {k} | check.needs
    return sorted(chosen)


def _first_fault(checks, failed, chosen):
    chosen = [k for k in chosen if checks[k].code and failed[k].any()]
    if not chosen:
        return None
    bad = np.logical_or.reduce([failed[k].ravel() for k in chosen])
    element = int(bad.argmax())
    check = next(checks[k] for k in chosen if failed[k].flat[element])
    position = int(np.broadcast_to(check.failures, failed[0].shape).flat[element]) - 1
    culprit = check.subject.flat[position]
    fault = dict.fromkeys(FIELDS, 0) | {"code": check.code, "position": element, "count": int(bad.sum())}
    if check.code == raw.IXV_FAULT_CAST:
        fault["value"] = float(culprit)
    elif check.code != raw.IXV_FAULT_DIVISION:
        fault["index"] = int(culprit.astype(dt.I64))
        fault["index_dtype"] = raw.IXV_U64 if check.subject.dtype.kind == "u" else raw.IXV_I64
    if check.code == raw.IXV_FAULT_BOUNDS:
        fault["position"] = position
        fault["axis"], fault["ndim"], fault["extent"] = check.site
    return fault


def judge(checks, shape):
    """The fault of an operation over `shape`, or None, and a mask of the elements that are done."""
    failed = nodes.failing(checks, tuple(max(n, 1) for n in shape))
    is_empty = math.prod(shape) == 0
    if is_empty or any(check.strict for check in checks):
        fault = _first_fault(checks, failed, index_tests(checks))
        if fault and is_empty:
            fault["count"] = 0
            if fault["code"] != raw.IXV_FAULT_BOUNDS:
                del fault["position"]  # the destination has no element to name
        if fault or is_empty:
            return fault, np.zeros(shape, bool)
    done = np.ones(shape, bool)
    for mask in failed:
        done &= ~mask
    return _first_fault(checks, failed, range(len(checks))), done


def _under_skips(dst, source_checks):
    """The tests of a store. The source is not tested where the destination skips."""
    checks, own = nodes.chain(len(dst.shape), dst.checks, source_checks), len(dst.checks)
    skips = frozenset().union(*({k} | check.needs for k, check in enumerate(dst.checks) if not check.code))
    return checks[:own] + tuple(replace(check, needs=check.needs | skips) for check in checks[own:])


class Evaluation:
    """ixv_copy or ixv_read."""

    def __init__(self, verb, src):
        self.verb, self.src = verb, src
        self.fault, done = judge(src.checks, src.shape)
        self.result = np.where(done, src.values, np.zeros((), src.dtype))


class Store:
    """ixv_assign, or with `op` ixv_update. `slots` and `values` are those of the elements done, in order."""

    def __init__(self, dst, op, src):
        self.dst, self.op, self.src = dst, op, src
        self.verb = f"update({op})" if op else "assign"
        dtype = nodes.signature(op, dst, src)[1] if op else src.dtype
        is_integer_literal = not op and src.is_literal and dt.kind(dtype) == dt.INTEGER
        if dt.kind(dtype) > dt.kind(dst.dtype) and not is_integer_literal:
            raise nodes.RefusedError(raw.IXV_ERROR_TYPE)
        values, checks = nodes.right_operand(op, src, dtype if op else dst.dtype)
        self.checks, self.operand = _under_skips(dst, checks), np.broadcast_to(values, dst.shape)
        self.fault, done = judge(self.checks, dst.shape)
        if src is dst and not op:
            self.fault, done = None, np.zeros_like(done)
        self.slots, self.values = dst.slots[done], self.operand[done]
        self.before = dt.canonical(dst.buffer.elements).copy()
        self.repeats = np.bincount(self.slots, minlength=self.before.size)

    def expected(self, ordered):
        """Unless it is ordered, a sum of halves is rounded once."""
        dtype = self.before.dtype
        if ordered or self.op not in ("add", "subtract") or dtype not in (dt.F16, dt.BF16):
            return self.sequential(self.before)
        values = dt.widen(self.values)
        return dt.convert(self.sequential(dt.convert(self.before, values.dtype), values), dtype)

    def sequential(self, before, values=None):
        """The buffer after a loop in row-major order. Round k applies the k-th value of every slot at once."""
        values = self.values if values is None else values
        result, order = before.copy(), np.argsort(self.slots, kind="stable")
        starts, live = np.cumsum(self.repeats) - self.repeats, np.flatnonzero(self.repeats)
        if not self.op:
            result[live] = values[order[starts[live] + self.repeats[live] - 1]]
            return result
        for k in range(self.repeats.max(initial=0)):
            live = live[self.repeats[live] > k]
            old, value = dt.convert(result[live], values.dtype), values[order[starts[live] + k]]
            result[live] = dt.convert(ops.compute(self.op, value.dtype, old, value), result.dtype)
        return result

    def order_cannot_matter(self):
        """True only if every order and grouping of the repeats gives the same numbers."""
        dtype, repeated = self.dst.dtype, self.repeats[self.slots] > 1
        if not self.op or not repeated.any():
            return True
        if self.op in ("minimum", "maximum"):
            return dt.kind(dtype) == dt.FLOAT or self.values.dtype == dtype
        if dt.kind(dtype) < dt.FLOAT:
            return self.op in ("add", "subtract", "multiply", "and", "or", "xor")
        if self.op not in ("add", "subtract"):
            return False
        # Sums of small whole numbers are exact.
        slots = self.slots[repeated]
        terms, old = (dt.parts(dt.convert(x, dt.C128)) for x in (self.values[repeated], self.before[slots]))
        total = np.bincount(slots, abs(terms).sum(-1))[slots] + abs(old).sum(-1)
        is_whole = (terms == np.rint(terms)).all() and (old == np.rint(old)).all()
        return is_whole and (total <= 2 ** ml_dtypes.finfo(dtype).nmant).all()

    def accepts(self, actual, any_order, ordered):
        """The expected buffer, and which stored elements of `actual` are right."""
        expected = self.expected(ordered)
        right = dt.same(actual, expected)
        if any_order and not self.op:
            right[self.slots[dt.same(actual[self.slots], self.values)]] = True
        elif any_order and dt.kind(actual.dtype) >= dt.FLOAT and self.op not in ("minimum", "maximum"):
            a, b = dt.parts(dt.widen(actual)), dt.parts(dt.widen(expected))
            # Grouping can change the sign of a zero.
            close = dt.same(a, b) | ((a == b) & (self.repeats > 1)[:, None])
            right = close.all(-1)
        return expected, right
