"""Seeded random blocks. Their statements draw on a few shared arrays and indices, so that they alias."""

import math

import numpy as np

from . import dtypes as dt
from . import layouts, nodes
from . import operations as ops
from .abi import raw
from .block import Effect, OpenError, Rules, Statement, make_stores
from .generator import MODES, Generator

LOOPS = {
    "small": [0, 1, 1, 2, 3, 5, 8, 13, 31, 32, 33, 64, 65, 100, 130, 257, 300, 520, 1100],
    "medium": [2049, 4100, 5003, 9000],  # several of the CPU's blocks, and enough updates for a GPU to combine
    "large": [70_001, 140_000],  # threads and bins that nobody asked for, and totals of many of a GPU's blocks
}
SHORT_ROWS = [(), (), (), (), (1,), (2,), (3,), (3,), (4,), (4,), (2, 2)]
ROWS = [*SHORT_ROWS, (5,), (7,), (8,), (2, 3), (3, 1, 2), (12,), (16,), (4, 5), (31,), (32,), (33,), (40,), (6, 6)]
WHOLE = ["add", "subtract", "multiply", "minimum", "maximum", "add", "subtract", "less", "floor_divide"]
UPDATES = [*["add"] * 14, *["subtract"] * 7, "minimum", "maximum", "multiply", "xor", *ops.UPDATES]


class BlockGenerator(Generator):
    def __init__(self, rng, queue, size="small"):
        super().__init__(rng, queue.any_order)
        self.rules = Rules(True, queue.ordered, queue.any_order, queue.prepares)
        self.size, self.n = size, rng.choice(LOOPS[size])
        rows = {"small": ROWS, "medium": ROWS + 2 * SHORT_ROWS, "large": SHORT_ROWS}[size]
        self.rows = [rng.choice(rows)] * 2 + [rng.choice(rows) for _ in range(rng.choice([0, 0, 1, 2]))]
        self.rows += [()] * rng.choice([0, 1])
        self.shape = (self.n, *max(self.rows, key=math.prod))
        self.room, self.overlap, self.hostile = max(3 * math.prod(self.shape), 200), 0, False
        self.dtype = rng.choice([*dt.ALL, dt.F32, dt.F32, dt.F64, dt.F64, dt.I32, dt.I64, dt.F16])
        self.tame = self.chance(0.3 if queue.ordered else 0.85)
        self.bad = rng.choice([0, 0, 0, 0.3, 2, 0.2 * self.n]) / max(self.n, 4)
        self.sharing = rng.choice([0.1, 0.3, 0.6])  # how often what is read may also be written
        self.masking = rng.choice([0, 0, 0.15, 0.4])
        extents = [1, 2, 3, 7, 40, 300, self.n or 1, self.n // 3 + 1, self.n + 3]
        self.extents = [rng.choice(extents), rng.choice(extents)]
        self.arrays = {True: [], False: []}  # memory, by whether it is written
        self.places = {True: [], False: []}  # and views of it
        self.kept_indices, self.totals = {}, []

    def some_type(self):
        return self.dtype if self.chance(0.8) else self.rng.choice(dt.ALL)

    def pick(self, known, shape, probability):
        fitting = [node for node in known if node.shape == shape]
        return self.rng.choice(fitting) if fitting and self.chance(probability) else None

    # ---- Places: views that can be written ----

    def array(self, shape, written):
        node = self.pick(self.arrays[written], shape, 0.6)
        if not node:
            node = self.memory(shape, self.some_type(), self.data, writable=written)
            self.arrays[written].append(node)
        return node

    def dense(self, shape, written):
        """An array, a shifted slice of one, or some of its columns."""
        style, rng = self.rng.choices(["whole", "shifted", "columns"], [6, 1, 2])[0], self.rng
        if style == "shifted" and shape:
            parent, step = self.array((shape[0] + 2, *shape[1:]), written), rng.choice([1, 1, 1, -1])
            return nodes.sliced(
                parent, 0, rng.randint(0, 2) + (max(shape[0] - 1, 0) if step < 0 else 0), shape[0], step
            )
        if style == "columns" and len(shape) == 1:
            return nodes.select(self.array((*shape, 4), written), 1, rng.randrange(4))
        if style == "columns" and len(shape) == 2 and shape[1] <= 4:
            return nodes.sliced(self.array((shape[0], 4), written), 1, rng.randint(0, 4 - shape[1]), shape[1], 1)
        return self.array(shape, written)

    def shared_index(self, shape, extent):
        """An index and its flags."""
        known, rng = self.kept_indices.setdefault((shape, extent), []), self.rng
        if known and self.chance(0.5):
            return rng.choice(known)
        mode = rng.choices(list(MODES), [16, 1, 2, 5, 2, 2])[0]
        flags = mode | (raw.IXV_ONE_BASED if self.chance(0.15) else 0) | (raw.IXV_NEGATIVE if self.chance(0.2) else 0)
        if self.chance(self.sharing / 3) and not self.rules.prepares:
            whole = self.of_type(self.place(shape, True), dt.I64)
            index = nodes.binary("floor_remainder", whole, nodes.literal(max(extent, 1) + bool(self.bad)))
            flags &= ~raw.IXV_ONE_BASED
        elif self.chance(0.2):
            index = self.index(shape, extent, flags, 0)
        else:
            dtype = rng.choice([dt.I32, dt.I32, dt.I64, dt.U32, rng.choice(dt.INTEGERS)])
            index = self.memory(shape, dtype, self.indices(extent, flags), writable=False)
        known.append((index, flags))
        return index, flags

    def through_index(self, shape, written):
        rng = self.rng
        width = 1 if len(shape) == 1 or self.chance(0.8) else rng.randint(2, len(shape))
        extents = [rng.choice(self.extents)] if self.chance(0.88) else [min(n, 40) for n in self.extents]
        parent = self.dense((*extents, *shape[width:]), written)
        first, flags = self.shared_index(shape[:width], extents[0])
        indices = [first, *(self.index(shape[:width], extent, flags, 0) for extent in extents[1:])]
        return nodes.view(parent, list(range(len(extents))), indices, self.keep_promises(extents, indices, flags))

    def mask(self, shape):
        shape = shape if self.chance(0.4) else shape[:1] + (1,) * (len(shape) - 1)
        if self.chance(0.5):
            return nodes.binary("not_equal", self.place(shape, self.chance(self.sharing)), nodes.literal(1))
        return self.memory(shape, dt.BOOL, self.data, writable=False)

    def place(self, shape, written):
        node = self.pick(self.places[written], shape, 0.35)
        if node:
            return node
        style = self.rng.choices(["dense", "indexed", "any"], [5, 5 * bool(shape), 0.6 * (self.size == "small")])[0]
        if style == "any":
            node = self.stored(shape, self.some_type(), self.data, 2, writable=written)
        else:
            node = self.dense(shape, written) if style == "dense" else self.through_index(shape, written)
        self.places[written].append(node)
        return node

    # ---- Expressions ----

    def source(self, shape, depth):
        node = self.pick(self.made, shape, 0.25)
        if node:
            return node
        weights = {"place": 2, "expression": 6, "stack": len(shape) > 1 or 0.1, "fold": 0.8, "counter": 0.2}
        weights["rearranged"] = 0.7 * (self.size == "small" and len(shape) < 5)
        style = self.rng.choices(list(weights), list(weights.values()))[0]
        if depth <= 0 or style == "place":
            written = self.chance(self.sharing)
            node = self.pick(self.places[True], shape, 0.8 * written) or self.place(shape, written)
        else:
            node = getattr(self, style)(shape, depth - 1)
        if self.chance(self.masking / 3):
            node = nodes.masked(node, self.mask(shape))
        self.made.append(node)
        return node

    def operand(self, shape, depth):
        if self.totals and self.chance(0.2):
            return self.rng.choice(self.totals)
        if self.chance(0.15):
            return nodes.literal(self.rng.choice([1, 2, 3]))
        if len(shape) > 1 and self.chance(0.3):
            return nodes.reshape(self.source(shape[:1], depth), shape[:1] + (1,) * (len(shape) - 1))
        return self.source(layouts.narrower(self.rng, shape) if self.chance(0.3) else shape, depth)

    def expression(self, shape, depth):
        if not self.tame or self.chance(0.15):
            return super().expression(shape, depth)
        a, b = self.source(shape, depth), self.operand(shape, depth)
        try:
            op = self.rng.choice(WHOLE)
            return nodes.binary(op, a, b) if op != "less" else nodes.where(nodes.binary(op, a, b), b, a)
        except nodes.RefusedError:
            return a

    def counter(self, shape, depth):
        return nodes.reshape(nodes.counting(self.rng.randint(-2, 2), math.prod(shape)), shape)

    def rearranged(self, shape, depth):
        return self.some_view(shape, lambda parent: self.source(parent, depth), 0, writable=False)

    def stack(self, shape, depth):
        axis = self.rng.randrange(1, len(shape)) if len(shape) > 1 and self.chance(0.9) else 0
        if not shape or not 0 < shape[axis] <= raw.IXV_MAX_ROW:
            return self.source(shape, depth)
        rest = (*shape[:axis], *shape[axis + 1 :])
        parts = [self.source(rest, depth), *(self.operand(rest, min(depth, 1)) for _ in range(min(shape[axis] - 1, 3)))]
        parts += self.rng.choices(parts, k=shape[axis] - len(parts))
        try:
            return nodes.stack(self.rng.sample(parts, len(parts)), axis)
        except nodes.RefusedError:
            return self.source(shape, depth)

    def some_reduction(self):
        return self.rng.choice([*ops.REDUCTIONS, *["add"] * 6, "maximum"])

    def fold(self, shape, depth):
        rng, wide, axes = self.rng, list(shape), []
        sizes = rng.choice([[0], [1], [2], [3], [3], [4], [8], [2, 2], [32]] if self.size == "small" else [[2], [3]])
        if len(shape) + len(sizes) > 5 or math.prod(shape) * math.prod(sizes) > 4 * self.room:
            return self.source(shape, depth)
        for size in sizes:
            axes.append(rng.randint(axes[-1] + 1 if axes else min(len(shape), 1), len(wide)))
            wide.insert(axes[-1], size)
        src = self.source(tuple(wide), depth)
        src = nodes.masked(src, self.mask(src.shape)) if self.chance(self.masking) else src
        try:
            return nodes.fold(src, self.some_reduction(), tuple(axes))
        except nodes.RefusedError:
            return self.source(shape, depth)

    # ---- Statements ----

    def reduction(self, shape, depth):
        src, op, rng = self.source(shape, depth), self.some_reduction(), self.rng
        every = tuple(range(len(shape)))
        axes = rng.choice([every, every, every, every[:1], every[1:] or every, every[-1:]])
        kept = tuple(n for axis, n in enumerate(shape) if axis not in axes)
        dst, dtype = self.pick(self.totals, kept, 0.2), ops.reduction_type(op, src.dtype)
        dst = dst or self.pick(self.arrays[True], kept, 0.3)
        dst = dst or self.memory(kept, dtype if self.chance(0.7) else self.some_type(), self.data, writable=True)
        if dt.kind(dtype) > dt.kind(dst.dtype):
            raise nodes.RefusedError(raw.IXV_ERROR_TYPE)
        (self.places[True] if kept else self.totals).append(dst)
        return Statement(dst, op, src, axes)

    def store(self, shape, depth, earlier):
        rng = self.rng
        src, op = self.operand(shape, depth), None if self.chance(0.3) else rng.choice(UPDATES)
        dst = self.place(shape, True)
        for statement in earlier:
            if statement.dst.buffer is dst.buffer and statement.axes is None and self.chance(0.8):
                op = rng.choice(["add", "subtract"]) if statement.op in ("add", "subtract") else statement.op
        dst = nodes.masked(dst, self.mask(shape)) if self.chance(self.masking) else dst
        src = self.of_type(src, dst.dtype) if dt.kind(src.dtype) > dt.kind(dst.dtype) else src
        if (src is dst and not op) or (op and not ops.is_exact(op, nodes.signature(op, dst, src)[1])):
            raise OpenError("it does nothing, or is not exact")
        return Statement(dst, op, src)

    def statements(self):
        """Each has one result by itself, on memory as it is at first."""
        rng, statements = self.rng, []
        wanted = rng.choice([1, 2, 2, 3, 3, 4, 5, 7] if self.size == "small" else [2, 3, 4])
        while len(statements) < wanted:
            shape = (self.n, *rng.choice(self.rows)) if self.chance(0.95) else rng.choice([(), (3,), (2, 2)])
            depth = rng.choice([0, 1, 1, 2, 2, 3] if self.size == "small" else [0, 1, 2])
            try:
                statement = self.reduction(shape, depth) if self.chance(0.15) else self.store(shape, depth, statements)
                elements = statement.dst.buffer.elements
                before = elements.copy()
                try:
                    make_stores(statement, Effect(statement, self.rules), np.False_, self.rules)
                finally:
                    elements[:] = before
                statements.append(statement)
            except (nodes.RefusedError, OpenError):
                continue
        return statements

    def change(self):
        """Shuffles some buffers, which leaves a good index in range."""
        for buffer in [*self.program.device.buffers, *self.program.host.buffers]:
            if self.chance(0.6) and not (self.rules.prepares and dt.kind(buffer.elements.dtype) == dt.INTEGER):
                buffer.elements[:] = buffer.elements[self.numbers.permutation(buffer.elements.size)]
