"""Seeded random programs. Each array is grown from the shape that it must have, down to its memory."""

import math
import random

import numpy as np

from . import dtypes as dt
from . import layouts, nodes
from . import operations as ops
from .abi import raw
from .runner import Program
from .statement import Evaluation, Store

MODES = {raw.IXV_CHECKED: 8, raw.IXV_STRICT: 2, raw.IXV_INBOUNDS: 2, raw.IXV_SKIP: 3, raw.IXV_CLIP: 2, raw.IXV_WRAP: 2}
BINARY = [*ops.BINARY, *ops.UPDATES, "add", "multiply", "floor_divide", "power"]
UNARY = [op for op in ops.UNARY if op not in ops.MATHS]
MOST_TESTS = 30  # the library takes 32 in one operation
MOST_REPEATS = 1500  # the model's loop is in Python


def generate(seed, any_order, scatters=False):
    """A program and its statement.

    With `any_order`, the result does not depend on the order of an update. With `scatters`, it stores through an index.
    """
    rng = random.Random(seed)
    while True:
        generator = Generator(rng, any_order)
        statement = generator.statement(scatters)
        if statement:
            return generator.program, statement


class Generator:
    def __init__(self, rng, any_order):
        self.rng, self.any_order = rng, any_order
        self.numbers = np.random.default_rng(rng.getrandbits(64))
        self.program = Program()
        self.shape = layouts.shape(rng)
        self.room = max(3 * math.prod(self.shape), 200)  # the most elements in any one array
        self.dtype = rng.choice([*dt.ALL, dt.F32, dt.F64, dt.I32, dt.I64])
        self.regular = self.chance(0.4)  # dense and aligned, as the fast paths need
        self.tame = self.chance(0.4)  # small whole numbers, which are also good indices and exact terms
        self.bad = rng.choice([0, 0, 0, 0.002, 0.05, 0.3])  # the share of indices that are out of range
        self.overlap = rng.choice(
            [0, 0, 0, 0.5, 0.95]
        )  # the share of operands that try to share the destination's memory
        self.hostile = self.chance(0.15)  # faults of every kind, above and beneath each other
        if self.hostile:
            self.dtype, self.bad = rng.choice(dt.INTEGERS), rng.choice([0.02, 0.2])
        self.target = None  # the destination's memory
        self.made = []

    def chance(self, probability):
        return self.rng.random() < probability

    def some_type(self):
        return self.dtype if self.chance(0.65) else self.rng.choice(dt.ALL)

    # ---- Contents: functions from a type and a count to values ----

    def data(self, dtype, count):
        numbers, kind = self.numbers, dt.kind(dtype)
        if kind == dt.COMPLEX:
            return dt.pair(self.data(dt.part(dtype), count), self.data(dt.part(dtype), count))
        if kind == dt.LOGICAL:
            return numbers.choice(np.array([0, 0, 0, 1, 1, 2, 0xFF], dt.U8), count).view(dt.BOOL)
        if self.tame:
            return numbers.integers(0 if self.bad else 1, 4, count).astype(dtype)
        if kind == dt.FLOAT:
            values = (numbers.standard_normal(count) * 20).astype(dtype)
        elif self.chance(0.5):
            values = numbers.integers(-9 if self.bad else 1, 20, count).astype(dtype)
        else:
            values = numbers.integers(0, 2**64, count, dt.U64).astype(dtype)
        return self.sprinkle(values, dt.edges(dtype), self.rng.choice([0, 0.1, 0.5]))

    def sprinkle(self, values, choices, share):
        chosen = np.flatnonzero(self.numbers.random(values.size) < share)
        values[chosen] = choices[self.numbers.integers(0, len(choices), chosen.size)]
        return values

    def indices(self, extent, flags):
        base, mode = int(bool(flags & raw.IXV_ONE_BASED)), flags & raw.IXV_MODE_MASK
        style = self.rng.choice(["random", "random", "distinct", "distinct", "range", "sorted"])
        share = self.bad if mode in (raw.IXV_CHECKED, raw.IXV_STRICT) else self.rng.choice([0, 0.2])

        def fill(dtype, count):
            info = np.iinfo(dtype)
            span = max(min(extent, info.max), 1)
            if style in ("random", "sorted"):
                positions = self.numbers.integers(0, span, count)
            else:
                positions = np.resize(self.numbers.permutation(span) if style == "distinct" else np.arange(span), count)
            values = (np.sort(positions) if style == "sorted" else positions) + base
            if flags & raw.IXV_NEGATIVE and info.min <= -extent:
                values = np.where(self.numbers.random(count) < 0.4, values - base - extent, values)
            wrong = [base - 1, extent + base, extent + 7, -1, -extent - 1]
            if self.chance(0.5):  # some of these look right once they are cut to 32 bits
                wrong += [info.min, info.max, 2**31, 2**32 + base, base - 2**32, 2**63 + base]
            wrong = np.array([n for n in wrong if info.min <= n <= info.max] or [info.max], dtype)
            return self.sprinkle(values.astype(dtype), wrong, 0 if mode == raw.IXV_INBOUNDS else share)

        return fill

    # ---- Memory ----

    def memory(self, shape, dtype, fill, writable):
        strides = layouts.strides(self.rng, shape, writable, self.regular)
        if not writable and self.target and self.chance(self.overlap):
            alias = self.alias(shape, strides, dtype)
            if alias:
                return alias
        before, span = layouts.reach(shape, strides)
        slack = self.rng.choice([0, 4, 16, span // 4]) if writable and self.overlap else 0
        skew = 0 if self.regular or self.chance(0.4) else dt.part(dtype).itemsize * self.rng.randint(1, 7)
        arena = self.program.host if not writable and self.chance(0.2) else self.program.device
        node = nodes.memory(arena.add(fill(dtype, span + 2 * slack), skew), slack + before, shape, strides)
        if writable:
            self.target = node
        return node

    def alias(self, shape, strides, dtype):
        """Memory inside the destination's buffer, perhaps of another type, if there is room."""
        _, buffer, offset, own_type, own_shape, own_strides = self.target.call
        near = shape == own_shape and dtype.itemsize == own_type.itemsize and self.chance(0.6)
        strides = own_strides if near else strides
        before, span = layouts.reach(shape, strides)
        spare = buffer.elements.nbytes // dtype.itemsize - span
        if spare < 0 or buffer.offset % dt.part(dtype).itemsize or (dtype != own_type and self.chance(0.5)):
            return None
        lowest = self.rng.randint(0, spare)
        if near:
            lowest = min(max(offset // dtype.itemsize - before + self.rng.choice([0, 0, 1, -1, 4]), 0), spare)
        return nodes.memory(buffer, lowest + before, shape, strides, dtype)

    # ---- Views. `grow(shape)` makes the parent. ----

    def extent(self, wanted):
        """If an axis of size 1 is emptied, the contract leaves open whether an index beneath runs along it."""
        return 2 if wanted == 1 and 0 in self.shape else wanted

    def some_view(self, shape, grow, depth, writable):
        rng, ndim = self.rng, len(shape)
        style = rng.choices(["index", "slice", "select", "permute", "reshape", "broadcast"], [10, 2, 1, 2, 2, 1.5])[0]
        spare = self.room // math.prod(max(n, 1) for n in shape)
        if style == "slice" and ndim:
            axis, step = rng.randrange(ndim), rng.choice([1, -1, 2, -2, 3] if spare > 2 else [1, -1])
            span = max((shape[axis] - 1) * abs(step) + 1, 0)
            before, after = rng.choice([0, 1, 4] if spare > 4 else [0]), rng.randint(0, spare > 1)
            parent = grow((*shape[:axis], self.extent(before + span + after), *shape[axis + 1 :]))
            return nodes.sliced(parent, axis, before + (max(span - 1, 0) if step < 0 else 0), shape[axis], step)
        if style == "select" and ndim < raw.IXV_MAX_AXES:
            axis, size = rng.randint(0, ndim), rng.randint(1, max(min(spare, 3), 1))
            return nodes.select(grow((*shape[:axis], size, *shape[axis:])), axis, rng.randrange(size))
        if style == "permute":
            axes = rng.sample(range(ndim), ndim)
            return nodes.permute(grow(tuple(shape[axes.index(axis)] for axis in range(ndim))), axes)
        if style == "reshape":
            return nodes.reshape(grow(layouts.refactored(rng, shape)), shape)
        if style == "broadcast" and not writable:
            return nodes.broadcast(grow(layouts.narrower(rng, layouts.narrower(rng, shape))), shape)
        return self.indexed(shape, grow, depth)

    def indexed(self, shape, grow, depth):
        rng = self.rng
        width = min(rng.choice([0, 1, 1, 1, 1, 1, 2, 2, 3, 8]), len(shape))
        first = rng.randint(0, len(shape) - width)
        spanned, rest = shape[first : first + width], [*shape[:first], *shape[first + width :]]
        count = min(rng.choice([1, 1, 1, 1, 2, 2, 3]), raw.IXV_MAX_AXES - len(rest))
        if count == 0:
            return grow(shape)
        axes = list(range(first, first + count))
        if first == 0 and count > 1:
            apart = sorted(rng.sample(range(len(rest) + count), count))
            axes = apart if apart[-1] - apart[0] >= count else axes
        most = max(int((self.room / math.prod(max(n, 1) for n in rest)) ** (1 / count)), 1)
        for axis in axes:
            wanted = rng.choice([1, 2, 3, 5, 8, math.prod(spanned) or 1, math.prod(spanned) + 3, most])
            rest.insert(axis, 0 if self.chance(0.015) else self.extent(min(wanted, most)))
        parent = grow(tuple(rest))
        rng.shuffle(axes)

        mode = rng.choices(list(MODES), list(MODES.values()))[0]
        mode = raw.IXV_SKIP if self.hostile and self.chance(0.3) else mode
        flags = mode | (raw.IXV_ONE_BASED if self.chance(0.25) else 0) | (raw.IXV_NEGATIVE if self.chance(0.3) else 0)
        shapes = [spanned] + [layouts.narrower(rng, spanned) for _ in axes[1:]]
        rng.shuffle(shapes)
        indices = [self.index(s, rest[axis], flags, depth) for s, axis in zip(shapes, axes, strict=True)]
        return nodes.view(parent, axes, indices, self.keep_promises([rest[axis] for axis in axes], indices, flags))

    def keep_promises(self, extents, indices, flags):
        """Withdraws a mode that these indices cannot have, and may add IXV_UNIQUE if it holds."""
        if 0 in extents:
            flags &= ~(raw.IXV_CLIP | raw.IXV_WRAP)
        selected, missing = 0, np.False_
        for extent, index in zip(extents, indices, strict=True):
            position, bad = nodes.decode(index.values, extent, flags)
            selected, missing = selected * extent + position, missing | bad
            if bad.any():
                flags &= ~raw.IXV_INBOUNDS
        selected = np.asarray(selected)[~missing]
        return flags | (raw.IXV_UNIQUE if self.chance(0.5) and np.unique(selected).size == selected.size else 0)

    def stored(self, shape, dtype, fill, depth, writable=False):
        """Memory under up to `depth` views."""
        if depth <= 0 or self.chance(0.2):
            return self.memory(shape, dtype, fill, writable)
        return self.some_view(shape, lambda s: self.stored(s, dtype, fill, depth - 1, writable), depth - 1, writable)

    def index(self, shape, extent, flags, depth):
        rng, fill = self.rng, self.indices(extent, flags)
        dtype = rng.choice([*dt.INTEGERS, dt.I32, dt.I64, dt.I64, dt.U64])
        if self.overlap and self.target and self.target.dtype in dt.INTEGERS and self.chance(0.5):
            dtype = self.target.dtype
        style = rng.choices(["memory", "view", "cell", "quotient", "remainder"], [12, 3, 1, 1, 1])[0]
        if style == "cell":

            def fractions(float_type, count):
                cells = (fill(dt.I16, count) + 0.25).astype(float_type)
                return self.sprinkle(cells, dt.edges(float_type), self.bad)

            return nodes.cast(self.stored(shape, rng.choice(dt.FLOATS), fractions, depth), dtype)
        if style == "quotient":

            def ones(dtype, count):
                return self.sprinkle(np.ones(count, dtype), np.zeros(1, dtype), self.bad)

            divisor = self.stored(layouts.narrower(rng, shape), dtype, ones, depth)
            return nodes.binary("trunc_divide", self.stored(shape, dtype, fill, depth), divisor)
        if style == "remainder":
            whole = self.of_type(self.source(shape, depth), dt.I64)
            return nodes.binary("floor_remainder", whole, nodes.literal(max(extent, 1)))
        if not shape and self.chance(0.5):
            return nodes.scalar(fill(dtype, 1).reshape(()))
        return self.stored(shape, dtype, fill, max(depth, 1) if style == "view" else 0)

    # ---- Expressions ----

    def of_type(self, node, dtype):
        if dt.kind(node.dtype) == dt.COMPLEX and dt.kind(dtype) in (dt.INTEGER, dt.FLOAT):
            node = nodes.unary(self.rng.choice(["real", "imag"]), node)
        return nodes.cast(node, dtype)

    def operand(self, shape, depth):
        """Anything that broadcasts to the shape."""
        if self.chance(0.12):
            return nodes.literal(self.rng.choice([0, 1, 2, 3, -1, -7, 100, 300, 2**40, 0.1, -2.5, 2.0, 1e10, 1 - 2j]))
        if self.chance(0.1):
            return nodes.scalar(self.data(self.some_type(), 1).reshape(()))
        return self.source(layouts.narrower(self.rng, shape), depth)

    def source(self, shape, depth):
        earlier = [node for node in self.made if node.shape == shape]
        if earlier and self.chance(0.2):
            return self.rng.choice(earlier)
        if depth <= 0 or self.chance(0.1):
            node = self.memory(shape, self.some_type(), self.data, writable=False)
        elif self.chance(0.5):
            node = self.some_view(shape, lambda s: self.source(s, depth - 1), depth - 1, writable=False)
        else:
            node = self.expression(shape, depth - 1)
        self.made.append(node)
        return node

    def expression(self, shape, depth):
        rng, a = self.rng, self.source(shape, depth)
        style = rng.choices(["binary", "unary", "cast", "where"], [6, 2, 2, 1])[0]
        if style == "cast":
            return self.of_type(a, rng.choice(dt.ALL))
        others = [self.operand(shape, depth) for _ in range({"unary": 0, "binary": 1, "where": 2}[style])]
        operands = rng.sample([a, *others], len(others) + 1)
        for _ in range(8):
            try:
                if style == "where":
                    return nodes.where(*operands)
                op = rng.choice(BINARY if others else UNARY)
                if others and self.hostile and self.chance(0.7):
                    op = rng.choice([*ops.DIVISIONS, "power", "power"])
                # The sign of a NaN is not fixed, so nothing may depend on it.
                shows_nan = op == "copysign" and np.isnan(dt.widen(operands[1].values)).any()
                if ops.is_exact(op, nodes.signature(op, *operands)[0]) and not shows_nan:
                    return (nodes.binary if others else nodes.unary)(op, *operands)
            except nodes.RefusedError:
                continue
        return a

    # ---- Statements ----

    def statement(self, scatters):
        """None if this draw is no use."""
        rng = self.rng
        verb = rng.choices(["assign", "update", "copy", "read"], [2, 9, 0, 0] if scatters else [6, 9, 3, 2])[0]
        depths = [0, 1, 1, 2] if self.room > layouts.THREADED else [0, 1, 1, 1, 2, 2, 3, 4]
        depth = max(rng.choice(depths), 2 if self.hostile else 0)
        if verb in ("copy", "read"):
            src = self.source(self.shape, depth)
            return Evaluation(verb, src) if len(src.checks) <= MOST_TESTS else None
        dst = self.stored(self.shape, self.dtype, self.data, rng.choice(depths[:-1]), writable=True)
        if scatters and not nodes.is_indexed(dst):
            return None
        if self.overlap:
            self.made += [dst, self.target]
        src = self.source(self.shape, depth) if self.overlap or self.hostile else self.operand(self.shape, depth)
        if dt.kind(src.dtype) > dt.kind(dst.dtype):
            src = self.of_type(src, dst.dtype)
        if len(dst.checks) + len(src.checks) > MOST_TESTS:
            return None
        updates = [*ops.UPDATES, *["add"] * (12 if scatters else 2)]
        for op in rng.sample(updates, 12) if verb == "update" else [None]:
            try:
                store = Store(dst, op, src)
            except nodes.RefusedError:
                continue
            is_modelled = not op or (
                ops.is_exact(op, store.values.dtype) and store.repeats.max(initial=0) <= MOST_REPEATS
            )
            if is_modelled and (not self.any_order or store.order_cannot_matter()):
                return store
        return None
