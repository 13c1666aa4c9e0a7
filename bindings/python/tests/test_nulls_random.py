"""Seeded random predicates, sorts, scans and reductions over columns with nulls, against pyarrow.compute."""

import datetime as dt
import operator
from decimal import Decimal

import numpy as np
import pytest

import ixview as ix

pa = pytest.importorskip("pyarrow", reason="pyarrow is not installed")
pc = pytest.importorskip("pyarrow.compute", reason="pyarrow is not installed")
random_tables = pytest.importorskip("random_tables")

COMPARISONS = [
    (operator.eq, pc.equal),
    (operator.ne, pc.not_equal),
    (operator.lt, pc.less),
    (operator.le, pc.less_equal),
    (operator.gt, pc.greater),
    (operator.ge, pc.greater_equal),
]
ARITHMETIC = [(operator.add, pc.add), (operator.sub, pc.subtract), (operator.mul, pc.multiply)]
LOGIC = [(operator.and_, pc.and_kleene), (operator.or_, pc.or_kleene), (operator.xor, pc.xor)]


def choose(rng, items):
    return items[rng.integers(len(items))]


def column_of(rng, values, kind, rows):
    """Sliced, perhaps in chunks, and with no nulls, some or nothing else."""
    share, pieces = rng.choice([0, 0.1, 0.5, 1], p=[0.2, 0.4, 0.35, 0.05]), []
    for length in random_tables.cuts(rng, rows, choose(rng, [1, 3])):
        before = int(rng.integers(0, 20))
        items = [None if rng.random() < share else choose(rng, values) for _ in range(before + length)]
        pieces.append(pa.array(items, kind).slice(before))
    return pa.chunked_array(pieces)


class Formulas:
    """Makes pairs of a random expression and what pyarrow computes for it."""

    def __init__(self, seed, device):
        self.rng, self.device = np.random.default_rng(seed), device
        self.rows = choose(self.rng, [1, 5, 64, 131, 700])

    def leaf(self, values, kind):
        column = column_of(self.rng, values, kind, self.rows)
        table = ix.table(column, device=self.device)
        return table if self.rng.random() < 0.5 else ix.array(table), column

    def either(self, make, depth):
        """What bools and numbers have in common."""
        (a, x), form = make(depth - 1), self.rng.integers(3)
        if form == 0:
            (c, z), (b, y) = self.truth(depth - 1), make(depth - 1)
            return ix.where(c, a, b), pc.if_else(z, x, y)
        if form == 1:
            b, y = make(depth - 1)
            return ix.fill_null(a, b), pc.coalesce(x, y)
        index, positions = self.leaf(range(self.rows), pa.int32())
        return ix.array(a)[index], x.take(positions)

    def number(self, depth):
        if not depth:
            return self.leaf(range(-3, 4), choose(self.rng, [pa.int64(), pa.float64()]))
        if self.rng.random() < 0.5:
            return self.either(self.number, depth)
        (a, x), (ours, theirs) = self.number(depth - 1), choose(self.rng, ARITHMETIC)
        b, y = self.number(depth - 1) if self.rng.random() < 0.7 else (2, 2)
        return ours(b, a), theirs(y, x)

    def truth(self, depth):
        form = self.rng.integers(8) if depth else None
        if form is None:
            return self.leaf([False, True], pa.bool_())
        if form == 0:
            return self.either(self.truth, depth)
        a, x = (self.truth if form < 4 else self.number)(depth - 1)
        if form == 1:
            return ~a, pc.invert(x)
        if form == 4:
            return ix.is_null(a), pc.is_null(x)
        if form == 5:
            return ix.isin(a, [2, None, -1]), pc.or_(pc.equal(x, 2), pc.equal(x, -1))
        b, y = (self.truth if form < 4 else self.number)(depth - 1)
        ours, theirs = choose(self.rng, LOGIC if form < 4 else COMPARISONS)
        return ours(a, b), theirs(x, y)


def seeds(device):
    """A GPU compiles each new expression."""
    return range(40 if device == "cpu" else 3)


def assert_column(actual, expected):
    assert ix.array(actual).tolist() == expected.to_pylist()
    column = pa.array(ix.table(actual).to("cpu"))
    column.validate(full=True)
    assert column.to_pylist() == expected.to_pylist()


def test_predicates_match_pyarrow(device):
    for seed in seeds(device):
        formulas = Formulas(seed, device)
        (mask, expected), (a, x) = formulas.truth(1 + seed % 3), formulas.number(1)
        assert_column(mask, expected)
        assert ix.positions(mask).tolist() == [k for k, keep in enumerate(expected.to_pylist()) if keep], seed
        assert_column(ix.filter(a, mask), x.filter(expected))
        assert_column(a[mask], x.filter(expected))
        assert [ix.any(mask).item(), ix.all(mask).item()] == [pc.any(expected).as_py(), pc.all(expected).as_py()], seed


def test_reductions_sorts_and_scans_match_pyarrow(device):
    for seed in seeds(device):
        a, x = Formulas(seed, device).number(seed % 3)
        items = x.to_pylist()
        assert_column(ix.array(a).copy("cpu"), x)
        for ours, theirs in (ix.sum, pc.sum), (ix.min, pc.min), (ix.max, pc.max):
            assert ours(a).item() == theirs(x).as_py(), seed
        assert ix.mean(a).item() == pytest.approx(pc.mean(x).as_py()), seed
        for descending in False, True:
            order = pc.array_sort_indices(x, order="descending" if descending else "ascending")
            assert ix.argsort(a, descending=descending).tolist() == order.to_pylist(), seed
            assert_column(ix.sort(a, descending=descending), x.take(order))
        assert_column(ix.cumsum(a), pc.cumulative_sum(x, skip_nulls=True))
        assert_column(ix.cummin(a), pc.cumulative_min(x, skip_nulls=True))
        known = [item for item in items if item is not None]
        assert ix.unique(a).tolist() == sorted(set(known)), seed
        if known:
            assert ix.argmax(a).item() == items.index(max(known)), seed


def test_groups_match_a_loop(device):
    for seed in seeds(device):
        formulas = Formulas(seed, device)
        (a, x), (index, groups) = formulas.number(0), formulas.leaf(range(9), pa.int64())
        pairs = list(zip(groups.to_pylist(), x.to_pylist(), strict=True))
        members = [[value for group, value in pairs if group == k] for k in range(10)]
        for ours, theirs in (ix.group_sum, sum), (ix.group_min, min), (ix.group_max, max):
            known = [[value for value in each if value is not None] for each in members]
            expected = [
                theirs(some) if some else None if each else 0 for some, each in zip(known, members, strict=True)
            ]
            assert ours(a, index, 10).tolist() == expected, seed
        assert ix.group_max(a, index, 10, return_index=True)[0].tolist() == expected, seed


WORDS = ["", "a", "a\0", "ab", "é", "twelve bytes", "twelve bytes and more", "twelve bytes and most"]
MOMENTS = [dt.datetime(1969, 12, 31, 23, 59, 59), dt.datetime(1970, 1, 1), dt.datetime(2020, 2, 29, 1)]
ZONED = [moment.replace(tzinfo=dt.timezone(dt.timedelta(hours=2))) for moment in MOMENTS]
AMOUNTS = [Decimal(text) for text in ("-700", "-0.5", "0", "1", "1.25", "99999.99")]
DICTIONARIES = [pa.dictionary(pa.int8(), pa.string()), pa.dictionary(pa.int32(), pa.large_string())]
FAMILIES = {
    "string": (WORDS, [pa.string(), pa.large_string(), pa.string_view(), *DICTIONARIES]),
    "binary": ([word.encode() for word in WORDS], [pa.binary(), pa.large_binary(), pa.binary_view()]),
    "fixed": ([b"abc", b"ab\xff", b"\0\0\0"], [pa.binary(3), pa.binary()]),
    "decimal": (AMOUNTS, [pa.decimal32(7, 2), pa.decimal64(12, 5), pa.decimal128(38, 30), pa.decimal256(70, 60)]),
    "integer": (
        [0, 1, 100],
        [pa.int8(), pa.uint64(), pa.float32(), pa.decimal128(9, 2), pa.dictionary(pa.int8(), pa.int64())],
    ),
    "date": ([moment.date() for moment in MOMENTS], [pa.date32(), pa.date64()]),
    "naive": (MOMENTS, [pa.timestamp(unit) for unit in ("s", "ms", "us", "ns")]),
    "zoned": (ZONED, [pa.timestamp("s", "UTC"), pa.timestamp("ns", "-03:30")]),
    "time": ([moment.time() for moment in MOMENTS], [pa.time32("s"), pa.time32("ms"), pa.time64("ns")]),
    "duration": ([moment - MOMENTS[1] for moment in MOMENTS], [pa.duration("s"), pa.duration("us")]),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_typed_comparisons_match_pythons(device, family):
    rng, (values, kinds) = np.random.default_rng(len(family)), FAMILIES[family]
    for turn in range(30 if device == "cpu" else 6):
        rows, op = choose(rng, [0, 1, 2, 70]), COMPARISONS[turn % 6][0]
        columns = [column_of(rng, values, kind, rows) for kind in (kinds[turn % len(kinds)], choose(rng, kinds))]
        a, b = (ix.table(column, device=device) for column in columns)
        (x, y), value = (column.to_pylist() for column in columns), choose(rng, values)
        expected = [None if p is None or q is None else op(p, q) for p, q in zip(x, y, strict=True)]
        assert op(a, b).tolist() == op(a, columns[1]).tolist() == expected, turn
        assert op(a, value).tolist() == [None if p is None else op(p, value) for p in x], turn
        assert op(value, a).tolist() == [None if p is None else op(value, p) for p in x], turn
        assert ix.is_null(a).tolist() == [p is None for p in x], turn
        for members, items in (columns[1][:3], y[:3]), (values[::2], values[::2]):
            assert ix.isin(a, members).tolist() == [None if p is None else p in items for p in x], turn
