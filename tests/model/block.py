"""The model of a fused block: what its kernels store, and its fault.

A kernel's statements run in order, less the iterations that fault in any of them. Where an element has only
updates by one operator, they are then made again in the order "for each iteration, for each statement".
"""

import math
from dataclasses import dataclass

import ml_dtypes
import numpy as np

from . import dtypes as dt
from . import nodes
from . import operations as ops
from .abi import raw
from .statement import Store, index_tests

MOST_ROUNDS = 400  # of a loop in Python
OTHER_PARTS = "a fault in a stack may skip the other parts, unless one thread has them all"
MODULAR = ("add", "multiply", "and", "or", "xor")


class OpenError(Exception):
    """The contract leaves the result open, or a promise is broken, so there is nothing to compare."""


def require(condition, why):
    if not condition:
        raise OpenError(why)


@dataclass(frozen=True, eq=False)
class Statement:
    """An assignment, with `op` an update, or with `axes` too a reduction."""

    dst: nodes.Node
    op: str | None
    src: nodes.Node
    axes: tuple | None = None

    @property
    def verb(self):
        return f"{'update' if self.axes is None else 'reduce'}({self.op})" if self.op else "assign"


@dataclass(frozen=True)
class Kernel:
    statements: list
    loops_over_elements: bool = True  # as a lone statement does if its whole row would be past a limit


@dataclass(frozen=True)
class Rules:
    fused: bool
    ordered: bool
    any_order: bool  # of repeated assignments
    prepares: bool


def _require_promises(made, rules):
    for old, new in made.items():
        if new.call[0] != "view":
            continue
        _, parent, axes, indices, flags = new.call
        selected, missing = 0, np.False_
        for axis, index, first in zip(axes, indices, old.call[3], strict=True):
            position, bad = nodes.decode(index.values, parent.shape[axis], flags)
            selected, missing = selected * parent.shape[axis] + position, missing | bad
            is_same = np.array_equal(index.values, first.values) and (first.checks or not index.checks)
            require(not rules.prepares or is_same, "a prepared index has changed")
        require(flags & raw.IXV_MODE_MASK != raw.IXV_INBOUNDS or not missing.any(), "an index is not in bounds")
        if flags & raw.IXV_UNIQUE:
            selected = np.asarray(selected)[~missing]
            require(np.unique(selected).size == selected.size, "an index is not unique")


def _is_negative_zero(values):
    parts = dt.parts(dt.widen(values))
    return (parts == 0) & np.signbit(parts)


def _require_exact_sums(terms, sizes, dtype):
    """`sizes` adds up the terms of each sum. Sums of small whole numbers are exact."""
    terms = dt.parts(dt.convert(terms, dt.C128))
    is_small = (sizes(abs(terms).sum(-1)) <= 2 ** ml_dtypes.finfo(dtype).nmant).all()
    require(is_small and (terms == np.rint(terms)).all(), "a sum is not exact")


class Effect:
    """What a statement would do from memory as it stands. Its masks have a row for each iteration."""

    def __init__(self, statement, rules):
        made = {}
        self.dst, self.src = nodes.anew([statement.dst, statement.src], made)
        _require_promises(made, rules)
        self.op, self.axes = statement.op, statement.axes
        stacks = [node for node in made.values() if node.call[0] == "stack" and nodes.may_fault(node)]
        self.has_bad_stack = bool(stacks)
        has_view = any(node.call[0] in ("view", "slice", "permute", "reshape") and not node.buffer for node in made)
        require(not stacks or not (has_view or any(node.call[2] == 0 for node in stacks)), OTHER_PARTS)
        keeps_rows = self.axes is not None and 0 not in self.axes
        if rules.fused and keeps_rows and self.length(self.axes) <= raw.IXV_MAX_ROW:
            self.src, self.op, self.axes = nodes.fold(self.src, self.op, self.axes), None, None
        if self.axes is None:
            store = Store(self.dst, self.op, self.src)
            self.shape, self.checks, self.operand = self.dst.shape, store.checks, store.operand
        else:
            self.shape, self.checks = self.src.shape, self.src.checks
        self.grid = (self.shape[0], math.prod(self.shape[1:])) if self.shape else (1, 1)
        self.failed = [mask.reshape(self.grid) for mask in nodes.failing(self.checks, self.shape)]
        if 0 in self.shape:
            require(not any(map(nodes.may_fault, made.values())), "only a statement's model tests an empty loop")

    def length(self, axes):
        return math.prod(self.src.shape[axis] for axis in axes)

    def faults(self, tests=None):
        bad = np.zeros(self.grid, bool)
        for k in range(len(self.checks)) if tests is None else tests:
            bad |= self.failed[k] if self.checks[k].code else False
        return bad

    def stores(self, skipped):
        """The iteration, slot and value of each store, in order."""
        done = np.ones(self.grid, bool) & ~skipped
        for mask in self.failed:
            done &= ~mask
        if self.axes is None:
            return np.nonzero(done)[0], self.dst.slots.reshape(self.grid)[done], self.operand.reshape(self.grid)[done]
        slots = self.dst.slots.ravel()
        return (
            np.zeros(slots.size, int),
            slots,
            dt.convert(self.total(done.reshape(self.shape)), self.dst.dtype).ravel(),
        )

    def total(self, done):
        dtype, terms = nodes.terms_of(self.src, self.op, self.axes, done)
        if dt.kind(dtype) >= dt.FLOAT and self.op == "add":
            _require_exact_sums(terms, lambda sizes: sizes.sum(0), terms.dtype)
            require(not _is_negative_zero(terms).all(0).any(), "the sign of a zero is open")
        if dt.kind(dtype) >= dt.FLOAT and self.op == "multiply":
            is_exact = dt.kind(dtype) == dt.FLOAT and (terms == np.rint(terms)).all()
            require(is_exact and (np.log2(np.maximum(abs(terms), 1)).sum(0) < 23).all(), "a product is not exact")
        while len(terms) > 1:
            half = len(terms) // 2
            terms = np.concatenate([ops.compute(self.op, terms.dtype, terms[:half], terms[-half:]), terms[half:-half]])
        return dt.convert(np.asarray(terms[0]), dtype)


def _require_free_order(op, elements, slots, values):
    """Every order and grouping of the stores gives the same bits."""
    repeated = np.bincount(slots)[slots] > 1
    slots, values, dtype = slots[repeated], values[repeated], elements.dtype
    if not slots.size:
        return
    if not op:
        last = np.empty_like(elements)
        last[slots] = values
        require(dt.same(last[slots], values).all(), "any assignment may win")
    elif op in ("minimum", "maximum"):
        require(dt.kind(dtype) == dt.FLOAT or values.dtype == dtype, "a bound is narrowed")
    elif dt.kind(dtype) < dt.FLOAT:
        require(op in MODULAR, "the order matters")
    else:
        require(op == "add" and not _is_negative_zero(elements[slots]).any(), "the order matters")
        targets = np.unique(slots)
        places = np.concatenate([slots, targets])
        terms = np.concatenate([dt.convert(values, dt.C128), dt.convert(elements[targets], dt.C128)])
        _require_exact_sums(terms, lambda sizes: np.bincount(places, sizes), dt.widen(elements[:0]).dtype)


def _apply(op, elements, slots, values, ordered):
    """Makes stores one after another. Unless they are ordered, a sum of halves is rounded once."""
    dtype = elements.dtype
    if not op:
        elements[slots] = values
        return
    touched = np.unique(slots)
    is_wide = op == "add" and not ordered and dt.kind(dtype) >= dt.FLOAT
    result = dt.convert(elements, dt.widen(values).dtype).copy() if is_wide else dt.canonical(elements).copy()
    values = dt.convert(values, result.dtype) if is_wide or (op in MODULAR and dt.kind(dtype) < dt.FLOAT) else values
    is_plain = op in ("minimum", "maximum") and not (_is_negative_zero(values).any() or _is_negative_zero(result).any())
    if values.dtype == result.dtype and (op == "add" or is_plain or (op in MODULAR and dt.kind(dtype) < dt.FLOAT)):
        ops.UPDATES[op].at(result, slots, values)
    else:
        repeats, order = np.bincount(slots), np.argsort(slots, kind="stable")
        starts, live = np.cumsum(repeats) - repeats, touched
        require(repeats.max(initial=0) <= MOST_ROUNDS, "there are too many repeats")
        for k in range(repeats.max(initial=0)):
            live = live[repeats[live] > k]
            old = dt.convert(result[live], values.dtype)
            result[live] = dt.convert(ops.compute(op, values.dtype, old, values[order[starts[live] + k]]), dtype)
    elements[touched] = dt.convert(result[touched], dtype)


@dataclass
class Stores:
    statement: Statement
    op: str | None  # a difference is a sum
    iterations: np.ndarray
    slots: np.ndarray
    values: np.ndarray


def make_stores(statement, effect, skipped, rules):
    iterations, slots, values = effect.stores(skipped)
    op, elements = effect.op if effect.axes is None else None, effect.dst.buffer.elements
    if op == "subtract":
        op, values = "add", dt.convert(np.negative(dt.widen(values)), values.dtype)
    if not rules.ordered and (op or rules.any_order):
        _require_free_order(op, elements, slots, values)
    _apply(op, elements, slots, values, rules.ordered)
    return Stores(statement, op, iterations, slots, values)


def _interleave(made, before, rules):
    for buffer, op in dict.fromkeys((id(stores.statement.dst.buffer), stores.op) for stores in made if stores.op):
        near = [stores for stores in made if id(stores.statement.dst.buffer) == buffer]
        team = [stores for stores in near if stores.op == op]
        dst = team[0].statement.dst
        is_in_order = all(stores.statement.dst is dst for stores in team) and not nodes.is_indexed(dst)
        if len(team) == 1 or (is_in_order and dst.dtype not in dt.HALVES):
            continue
        dtype = ops.promote(*(stores.values.dtype for stores in team))
        dtype = dst.dtype if op in MODULAR and dt.kind(dst.dtype) < dt.FLOAT else dtype
        iterations, slots = (np.concatenate([getattr(x, name) for x in team]) for name in ("iterations", "slots"))
        values = np.concatenate([dt.convert(stores.values, dtype) for stores in team])
        order = np.argsort(iterations, kind="stable")
        for other in near:
            order = order if other.op == op else order[~np.isin(slots[order], other.slots)]
        slots, values, elements = slots[order], values[order], dst.buffer.elements
        require(op in MODULAR[:1] or all(stores.values.dtype == dtype for stores in team), "the types differ")
        elements[slots] = before[buffer][slots]
        if not rules.ordered:
            _require_free_order(op, elements, slots, values)
        _apply(op, elements, slots, values, rules.ordered)


def _widened(effect, bad, width):
    """A statement with a shorter row has a place in its kernel's only if a fault takes the whole row."""
    if bad.shape[1] == width:
        return bad
    failing = [check.failures for check, mask in zip(effect.checks, effect.failed, strict=True) if mask.any()]
    require(not bad.any() or all(x.size == len(x) for x in failing), "rows of several lengths are skipped by elements")
    return np.broadcast_to(bad[:, :1], (len(bad), width))


def _judge(effects, kernel, rules):
    """The elements to skip, as a mask that suits each statement, and the fault."""
    faults = [effect.faults() for effect in effects]
    width = max(effect.grid[1] for effect in effects)
    is_short = rules.fused and width <= raw.IXV_MAX_ROW and not (len(effects) == 1 and kernel.loops_over_elements)
    require(is_short or not any(effect.has_bad_stack for effect in effects), OTHER_PARTS)
    if not any(bad.any() for bad in faults):
        return np.False_, None
    require(rules.fused, "only a block's faults are modelled")
    is_strict = any(check.strict for effect in effects for check in effect.checks)
    if is_strict:
        are_indices = all((effect.faults(index_tests(effect.checks)) == effect.faults()).all() for effect in effects)
        require(are_indices, "whether another fault stops a strict kernel depends on what it feeds")
    if is_short:
        faults = [bad.any(1, keepdims=True) for bad in faults]
    else:
        faults = [_widened(effect, bad, width) for effect, bad in zip(effects, faults, strict=True)]
    skipped = np.logical_or.reduce(faults)
    first = int(skipped.argmax())
    number = next(k for k, bad in enumerate(faults) if bad.flat[first])
    effect, row = effects[number], first // skipped.shape[1]
    codes = {check.code for check, mask in zip(effect.checks, effect.failed, strict=True) if mask[row].any()}
    counts = {int(skipped.any(1).sum())} if (skipped == skipped[:, :1]).all() else set()
    if counts:
        counts, skipped = counts | {int(skipped.sum())}, skipped[:, :1]
    else:
        require(len({effect.shape for effect in effects}) == 1, "rows of several lengths are skipped by elements")
        require(all(effect.axes is None for effect in effects), "a total's rows may be short")
        counts = {int(skipped.sum())}
    return None if is_strict else skipped, {"statement": number, "code": codes, "count": counts}


def run_kernel(kernel, rules):
    """Changes the model's memory. Gives the fault, with a set for each field that is open, or None."""
    statements = kernel.statements
    buffers = {id(statement.dst.buffer): statement.dst.buffer for statement in statements}
    before = {key: buffer.elements.copy() for key, buffer in buffers.items()}
    effects, made = [], []
    for statement in statements:
        effects.append(Effect(statement, rules))
        made.append(make_stores(statement, effects[-1], np.False_, rules))
    skipped, fault = _judge(effects, kernel, rules)
    if fault:
        for key, buffer in buffers.items():
            buffer.elements[:] = before[key]
        made = [] if skipped is None else [make_stores(s, Effect(s, rules), skipped, rules) for s in statements]
    _interleave(made, before, rules)
    return fault


def run_kernels(kernels, rules):
    """Each field of the fault is a set of right values. It counts one operation after the block as dropped."""
    done = 0
    for number, kernel in enumerate(kernels):
        fault = run_kernel(kernel, rules)
        if fault:
            later = [other.statements[0] for other in kernels[number + 1 :]]
            require(all(0 not in first.dst.shape + first.src.shape for first in later), "an idle kernel may not count")
            culprit, line = kernel.statements[fault["statement"]], done + fault["statement"] + 1
            names = {"statement": {line}, "operation": {culprit.verb.encode()}, "label": {f"line {line}".encode()}}
            return fault | names | {"dropped": {len(later) + 1}}
        done += len(kernel.statements)
    return None
