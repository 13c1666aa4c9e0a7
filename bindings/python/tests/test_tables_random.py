"""Random tables of every type, against pyarrow's own filter and take."""

import numpy as np
import pytest

import ixview as ix

pa = pytest.importorskip("pyarrow", reason="pyarrow is not installed")
random_tables = pytest.importorskip("random_tables")

LENGTHS = [0, 1, *(edge + step for edge in (8, 16, 32, 64, 256, 4096, 32768) for step in (-1, 0, 1))]


def plain(column):
    """With no dictionaries, whose order is free, and no extensions."""
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        return column.storage
    if pa.types.is_struct(kind) and kind.num_fields:
        children = [plain(column.field(k)) for k in range(kind.num_fields)]
        return pa.StructArray.from_arrays(children, [field.name for field in kind], mask=column.is_null())
    return column.dictionary_decode() if pa.types.is_dictionary(kind) else column


def assert_equal(result, expected):
    actual = pa.record_batch(result.to("cpu"))
    actual.validate(full=True)  # which also recounts the nulls
    assert actual.schema.equals(expected.schema, check_metadata=True)
    assert actual.num_rows == expected.num_rows
    for name, ours, theirs in zip(actual.schema.names, actual.columns, expected.columns, strict=True):
        assert pa.chunked_array([plain(ours)]).equals(
            pa.chunked_array([plain(chunk) for chunk in theirs.chunks], plain(ours).type)
        ), name
        assert result[name].null_count in (None, theirs.null_count), name


def assert_result(result, expected, device):
    assert result.device == device
    assert_equal(result, expected)
    assert [result.column(k).null_count for k in range(expected.num_columns)] == [c.null_count for c in expected]


def source(rng, rows, layout):
    """What we are given, and the same as a table of pyarrow's."""
    if layout == "chunked":
        table = random_tables.table(rng, rows, 3)
        return table, table
    batch = random_tables.batch(rng, rows)
    return random_tables.Uncounted(batch), pa.table(batch)


@pytest.mark.parametrize("layout", ["uncounted", "chunked"])
@pytest.mark.parametrize("rows", LENGTHS)
def test_filter_and_take_match_pyarrow(device, put, rows, layout):
    rng = np.random.default_rng([rows, len(layout)])
    given, reference = source(rng, rows, layout)
    table = ix.table(given, device=device)
    assert_equal(table, reference)

    keep = rng.random(rows) < rng.choice([0.02, 0.5, 0.98])
    assert_result(ix.filter(table, put(keep)), reference.filter(pa.array(keep)), device)
    mask = random_tables.with_nulls(rng, rng.random(rows) < 0.6, 2)
    assert_result(ix.filter(table, ix.table(mask, device=device)), reference.filter(mask), device)

    index = random_tables.with_nulls(rng, rng.integers(0, max(rows, 1), rows), 2)
    assert_result(ix.take(table, ix.table(index, device=device)), reference.take(index), device)
    wild = rng.integers(-2, rows + 2, rows // 2 + 3)
    skipped = pa.array(wild, mask=(wild < 0) | (wild >= rows))
    assert_result(ix.take(table, put(wild), mode="skip"), reference.take(skipped), device)


@pytest.mark.parametrize("kept", [False, True])
def test_none_and_all_can_be_kept(device, put, kept):
    given, reference = source(np.random.default_rng(1), 300, "uncounted")
    mask = np.full(300, kept)
    assert_result(ix.filter(ix.table(given, device=device), put(mask)), reference.filter(pa.array(mask)), device)


@pytest.mark.parametrize("kind", random_tables.TYPES, ids=str)
def test_a_column_alone_matches_pyarrow(device, kind):
    rng = np.random.default_rng(random_tables.TYPES.index(kind))
    column, mask = random_tables.array(rng, kind, 100), random_tables.with_nulls(rng, rng.random(100) < 0.5, 1)
    index = random_tables.with_nulls(rng, rng.integers(0, 100, 70), 1).chunk(0)
    ours = ix.table(random_tables.Uncounted(column), device=device)
    pairs = [(ix.filter(ours, mask), column.filter(mask.chunk(0))), (ix.take(ours, index), column.take(index))]
    for result, expected in [(ours, column), *pairs]:
        actual = pa.array(result.to("cpu"))
        actual.validate(full=True)
        assert actual.type == kind
        assert plain(actual).equals(plain(expected))


def test_a_stream_with_no_chunks_keeps_its_schema(device):
    empty = pa.Table.from_batches([], random_tables.SCHEMA)
    table = ix.table(empty, device=device)
    assert_equal(table, empty)
    assert_result(ix.filter(table, np.zeros(0, bool)), empty, device)
    nulls = pa.table(ix.take(table, [0, 5], mode="skip").to("cpu"))
    nulls.validate(full=True)
    assert nulls.to_pylist() == [dict.fromkeys(empty.column_names)] * 2


def as_we_read(column):
    """Nanoseconds stay integers, and an extension's value is its storage's."""
    if isinstance(column.type, pa.BaseExtensionType):
        return pa.chunked_array([chunk.storage for chunk in column.chunks])
    return column.cast(pa.int64()) if getattr(column.type, "unit", None) == "ns" else column


@pytest.mark.parametrize("layout", ["uncounted", "chunked"])
@pytest.mark.parametrize("seed", range(3))
def test_each_row_matches_to_pylist(device, seed, layout):
    given, reference = source(np.random.default_rng(seed), 19, layout)
    table = ix.table(given, device=device)
    expected = pa.table([as_we_read(column) for column in reference], reference.column_names).to_pylist()
    assert [table.row(k) for k in range(19)] == expected
    assert table.row(-19) == expected[0]
