"""Random columns of the nested and view types, against the lists that pyarrow reads from them."""

import struct

import numpy as np
import pytest

import ixview as ix

pa = pytest.importorskip("pyarrow", reason="pyarrow is not installed")
random_tables = pytest.importorskip("random_tables")

KINDS = random_tables.NESTED + random_tables.HOST_ONLY


def read(table, kind):
    column = pa.chunked_array(table.to("cpu"))
    column.validate(full=True)
    assert column.type == kind
    return column.to_pylist()


def pick(rows, index):
    return [rows[k] if k is not None and 0 <= k < len(rows) else None for k in index]


@pytest.mark.parametrize(("rows", "chunks"), [(0, 1), (1, 1), (70, 1), (140, 4)])
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_rows_pass_through_every_operation(device, put, kind, rows, chunks):
    rng = np.random.default_rng([KINDS.index(kind), rows])
    pieces = [random_tables.array(rng, kind, length) for length in random_tables.cuts(rng, rows, chunks)]
    column = pa.chunked_array(pieces)
    column.validate(full=True)
    expected = column.to_pylist()
    if device != "cpu" and kind in random_tables.HOST_ONLY:
        with pytest.raises(ix.DTypeError):
            ix.table(column, device=device)
        return
    table = ix.table(column, device=device)
    assert read(table, kind) == expected
    assert ix.is_null(table).tolist() == [row is None for row in expected]

    mask = random_tables.with_nulls(rng, rng.random(rows) < 0.6, 2)
    kept = ix.filter(table, ix.table(mask, device=device))
    kept_rows = [row for row, keep in zip(expected, mask.to_pylist(), strict=True) if keep]
    assert read(kept, kind) == kept_rows

    index = random_tables.with_nulls(rng, rng.integers(0, max(rows, 1), rows), 2)
    assert read(ix.take(table, ix.table(index, device=device)), kind) == pick(expected, index.to_pylist())
    wild = rng.integers(-2, len(kept) + 2, 9)
    assert read(ix.take(kept, put(wild), mode="skip"), kind) == pick(kept_rows, wild)

    assert [table.row(k) for k in range(0, rows, 11)] == expected[::11]
    whole = ix.concatenate([column, kept.to("cpu"), pieces[0]])
    assert (whole.chunk_count, read(whole, kind)) == (1, expected + kept_rows + pieces[0].to_pylist())
    joined = pa.array(table.to("cpu"))
    joined.validate(full=True)
    assert joined.to_pylist() == expected


@pytest.mark.parametrize("chunks", [1, 3])
def test_a_table_of_them_all(device, put, chunks):
    rng, kinds = np.random.default_rng(chunks), KINDS if device == "cpu" else random_tables.NESTED
    batches = [
        pa.record_batch({str(kind): random_tables.array(rng, kind, length) for kind in kinds})
        for length in random_tables.cuts(rng, 150, chunks)
    ]
    source = pa.Table.from_batches(batches)
    table, expected, kind = ix.table(source, device=device), source.to_pylist(), pa.struct(source.schema)
    keep, index = rng.random(150) < 0.3, rng.integers(0, 150, 40)
    assert read(ix.filter(table, put(keep)), kind) == pick(expected, np.flatnonzero(keep))
    assert read(ix.take(table, put(index)), kind) == pick(expected, index)
    assert table.row(-1) == expected[-1]


def spoiled(column, number, place, layout, value):
    """The column with one number of a buffer changed. pyarrow would refuse to make some of these."""
    struct.pack_into(layout, memoryview(column.buffers()[number]).cast("B"), place, value)
    return column


def spoiled_lists(kind, number, place, value):
    items = [[("a", 1)], [("b", 2), ("c", 3)], []] if pa.types.is_map(kind) else [[1], [2, 3], []]
    layout = "q" if str(kind).startswith("large") else "i"
    return spoiled(pa.array(items, kind), number, place * struct.calcsize(layout), layout, value)


def spoiled_view(place, value):
    return spoiled(pa.array(["a", "more than twelve bytes", ""], pa.string_view()), 1, 16 + place, "i", value)


def spoiled_union(mode, number, layout, value):
    ids, children = pa.array([0, 1, 0], pa.int8()), [pa.array([1, 2, 3]), pa.array(["a", "b", "c"])]
    if mode == "sparse":
        column = pa.UnionArray.from_sparse(ids, children)
    else:
        column = pa.UnionArray.from_dense(ids, pa.array([0, 0, 1], pa.int32()), children)
    return spoiled(column, number, struct.calcsize(layout), layout, value)


def spoiled_runs(end):
    column = pa.RunEndEncodedArray.from_arrays(pa.array([1, 3], pa.int32()), pa.array([7, 8]))
    spoiled(column.run_ends, 1, 4, "i", end)
    return column


LISTS = [pa.list_(pa.int8()), pa.large_list(pa.int8()), pa.map_(pa.string(), pa.int8())]
LIST_VIEWS = [pa.list_view(pa.int8()), pa.large_list_view(pa.int8())]

# In each, row 1 is unsound.
SPOILED = [
    *((spoiled_lists, (kind, 1, place, value)) for kind in LISTS for place, value in [(1, -1), (2, 0), (2, 10**9)]),
    *((spoiled_view, case) for case in [(0, -1), (0, 10**9), (8, 1), (8, -1), (12, 1), (12, -1)]),
]
SPOILED_ON_THE_HOST = [
    *((spoiled_lists, (kind, number, 1, value)) for kind in LIST_VIEWS for number in (1, 2) for value in (-1, 3)),
    *((spoiled_union, (mode, 1, "b", value)) for mode in ("sparse", "dense") for value in (2, -1)),
    *((spoiled_union, ("dense", 2, "i", value)) for value in (-1, 3)),
    *((spoiled_runs, (end,)) for end in (-1, 1)),
]


def assert_refused(make, arguments, device):
    uses = [
        lambda column: ix.filter(ix.table(column, device=device), [False, True, False]),
        lambda column: ix.take(ix.table(column, device=device), [1]),
        lambda column: ix.table(column, device=device).row(1),
    ]
    for use in uses:
        with pytest.raises((ix.RangeError, ix.ArgumentError), match="valid Arrow"):
            use(make(*arguments))


@pytest.mark.parametrize(("make", "arguments"), SPOILED, ids=lambda each: getattr(each, "__name__", str(each)))
def test_unsound_offsets_and_views_are_an_error(device, make, arguments):
    assert_refused(make, arguments, device)


@pytest.mark.parametrize(
    ("make", "arguments"), SPOILED + SPOILED_ON_THE_HOST, ids=lambda each: getattr(each, "__name__", str(each))
)
def test_unsound_rows_are_not_joined(make, arguments):
    assert_refused(make, arguments, "cpu")
    with pytest.raises((ix.RangeError, ix.ArgumentError), match="valid Arrow"):
        ix.concatenate([make(*arguments)] * 2)


def test_a_few_rows_of_many_chunks_copy_no_chunk():
    source = pa.Table.from_batches(pa.record_batch({"n": [k, None], "s": [str(k), "x"]}) for k in range(50))
    table = ix.table(source)
    assert (table.chunk_count, table["s"].chunk_count, [len(each) for each in table.chunks]) == (50, 50, [2] * 50)
    assert pa.table(ix.take(table, [98, 3])) == source.take([98, 3])
    ours, theirs = ([chunk.buffers()[1].address for chunk in each["n"].chunks] for each in (pa.table(table), source))
    assert ours == theirs
    assert pa.record_batch(table).to_pylist() == source.to_pylist()


@pytest.mark.parametrize(("step", "most"), [(2, 0.5), (1000, 0.01)])
def test_a_result_with_views_keeps_at_most_their_column_alive(step, most):
    before, rows = pa.total_allocated_bytes(), 20_000
    columns = {f"n{k}": pa.array(range(rows)) for k in range(10)}
    source = pa.table(columns | {"text": pa.array(["a string of twenty b"] * rows, pa.string_view())})
    whole = pa.total_allocated_bytes() - before
    result = ix.filter(source, np.arange(rows) % step == 0)
    del source, columns
    assert pa.total_allocated_bytes() - before <= most * whole
    assert result.row(1)["text"] == "a string of twenty b"


def test_a_take_out_of_order_need_not_merge_dictionaries():
    words = [[f"{chunk}.{k}" for k in range(100)] for chunk in range(3)]
    indices = pa.array(range(100), pa.int8())
    column = pa.chunked_array([pa.DictionaryArray.from_arrays(indices, each, ordered=True) for each in words])
    assert pa.chunked_array(ix.take(column, [250, 0, 101, 1])).to_pylist() == ["2.50", "0.0", "1.1", "0.1"]


def test_python_objects_of_polars_are_refused():
    pl = pytest.importorskip("polars", reason="Polars is not installed")
    column = pl.Series("things", [object()], dtype=pl.Object)
    for data in (column, column.to_frame()):
        with pytest.raises(ix.DTypeError, match="things"):
            ix.table(data)


def test_a_set_may_be_pandas_own():
    pd = pytest.importorskip("pandas", reason="pandas is not installed")
    for members in (pd.Series(["b", "b"]).unique(), pd.Index(["b"]), pd.Categorical(["b"])):
        assert ix.isin(pa.array(["a", "b"]), members).tolist() == [False, True]
