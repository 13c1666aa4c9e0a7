"""Tables: their ways in and out, their errors, and who releases what."""

import datetime as dt
import gc
import subprocess
import sys
import weakref
from decimal import Decimal

import numpy as np
import pytest
from checks import assert_same, next_line, side_stream, stalls

import ixview as ix

pa = pytest.importorskip("pyarrow", reason="pyarrow is not installed")
Counted = pytest.importorskip("random_tables").Counted

SMALL = pa.table({"n": [1, None, 3, 4], "s": ["a", "bb", None, ""]})


@pytest.fixture
def small(device):
    return ix.table(SMALL, device=device)


@pytest.fixture
def polars():
    return pytest.importorskip("polars", reason="Polars is not installed")


@pytest.fixture
def pandas():
    return pytest.importorskip("pandas", reason="pandas is not installed")


def values(table):
    array = pa.array(table.to("cpu"))
    array.validate(full=True)
    return array.to_pylist()


def offering(protocol, producer):
    return type("Producer", (), {protocol: staticmethod(getattr(producer, protocol))})()


def test_a_table_is_a_stream_of_one_chunk():
    stream = offering("__arrow_c_stream__", ix.table(SMALL))
    assert list(pa.RecordBatchReader.from_stream(stream)) == SMALL.to_batches()
    assert values(ix.table(stream)) == SMALL.to_pylist()
    assert pa.chunked_array(offering("__arrow_c_stream__", ix.table(SMALL)["s"])) == SMALL["s"]


@pytest.mark.parametrize("read", [False, True])
def test_a_stream_keeps_its_memory_until_it_is_dropped(read):
    numbers = np.arange(3)
    alive, holder = weakref.ref(numbers), ix.table({"n": numbers})
    holder = pa.RecordBatchReader.from_stream(holder) if read else holder.__arrow_c_stream__()
    del numbers
    ix.sync()
    assert alive() is not None
    del holder
    ix.sync()
    ix.sync()  # the end of one loan may end another that was looked at before it
    assert alive() is None


def test_a_table_on_a_gpu_is_no_stream(gpu):
    with pytest.raises(ix.Error):
        ix.table(SMALL, device=gpu).__arrow_c_stream__()


@pytest.mark.parametrize("rows", [0, 1, 19])
def test_bools_on_the_host_are_a_column(device, rows):
    flags = np.arange(rows) % 3 == 0
    assert values(ix.table(flags, device=device)) == flags.tolist()
    assert values(ix.table({"flag": flags}, device=device)["flag"]) == flags.tolist()


def test_a_column_tells_its_element_type_and_dictionary(small):
    assert [each.dtype for each in (small, small["n"], small["s"])] == [None, "int64", None]
    assert small["s"].dictionary is None
    encoded = ix.table(pa.array(["b", "a", "b"]).dictionary_encode(), device=small.device)
    assert (encoded.dtype, values(encoded.dictionary)) == ("int32", ["b", "a"])


def test_pyarrow_goes_in_and_comes_out():
    assert pa.table(ix.filter(SMALL, pa.array([True, None, False, True]))) == SMALL.take([0, 3])
    assert pa.table(ix.take(SMALL, [3, 1])) == SMALL.take([3, 1])
    assert pa.chunked_array(ix.take(SMALL["s"], np.array([1], "u1"))).to_pylist() == ["bb"]
    assert pa.schema(ix.table(SMALL)) == SMALL.schema


@pytest.mark.parametrize("protocol", ["__arrow_c_array__", "__arrow_c_device_array__", "__arrow_c_stream__"])
def test_each_protocol_shares_one_chunk_with_no_copy(protocol):
    batch = SMALL.to_batches()[0]
    producer = pa.Table.from_batches([batch[:0], batch]) if "stream" in protocol else batch
    table = ix.table(offering(protocol, producer))
    for way_out in ("__arrow_c_array__", "__arrow_c_device_array__"):
        back = pa.record_batch(offering(way_out, table))
        assert back == batch
        assert [part.address for part in back["s"].buffers()] == [part.address for part in batch["s"].buffers()]


def test_the_device_protocol_keeps_a_table_where_it_is(small, device):
    again = ix.table(offering("__arrow_c_device_array__", ix.take(small, [3, 0])))
    assert (again.device, values(again)) == (device, SMALL.take([3, 0]).to_pylist())
    with pytest.raises(NotImplementedError, match="colour"):
        small.__arrow_c_device_array__(colour="red")


def test_a_gpu_table_is_not_downloaded_in_silence(gpu):
    table = ix.table(SMALL, device=gpu)
    with pytest.raises(ix.DeviceError, match="host"):
        table.__arrow_c_array__()
    assert pa.schema(table) == SMALL.schema
    assert ix.filter(SMALL, ix.array(table["n"]) > 1).device == gpu


def test_a_table_describes_itself(small, device):
    assert (len(small), small.column_names, small.format, small.null_count) == (4, ["n", "s"], "+s", 0)
    assert (small.column(-1).name, small["s"].format, small["s"].null_count) == ("s", "u", 1)
    assert repr(small) == f"<ixview.Table rows=4, columns=['n', 's'], device={device}>"
    assert small.to(device) is small


def test_nulls_keep_their_places(device):
    sliced = pa.array([None if k in (33, 38) else k for k in range(40)]).slice(21)
    kept = values(ix.filter(ix.table(sliced, device=device), np.ones(19, bool)))
    assert [k for k, value in enumerate(kept) if value is None] == [12, 17]
    tenths = ix.table(pa.array([k if k % 10 else None for k in range(70)]), device=device)
    even = ix.filter(tenths, ix.arange(70) % 2 == 0)
    assert (len(even), even.null_count) == (35, 7)
    assert values(ix.filter(ix.table(np.arange(4), device=device), pa.array([True, None, False, True]))) == [0, 3]


def test_rows_without_columns_are_counted(device):
    table = ix.table(SMALL.select([]), device=device)
    assert pa.table(ix.filter(table, np.array([True, True, False, True])).to("cpu")).shape == (3, 0)
    assert table.row(0) == {}


def test_a_column_is_an_array_with_its_nulls(small, put):
    n = ix.array(small["n"])
    assert n.sum().item() == 8
    assert values(ix.filter(small, n != 3)) == SMALL.take([0, 3]).to_pylist()
    assert values(ix.take(small["s"], n - 1)) == ["a", None, None, ""]
    x = put([0, 0, 0, 0])
    x[pa.array([True, None, False, True])] += 5
    assert x.tolist() == [5, 0, 0, 5]


@pytest.mark.parametrize(("mode", "rows"), [("clip", [0, 3, 2]), ("wrap", [3, 1, 2]), ("skip", [None, None, 2])])
def test_take_has_the_modes_of_a_view(small, mode, rows):
    for index in ([-1, 5, 2], ix.prepare([-1, 5, 2], 4, mode=mode, device=small.device)):
        assert pa.table(ix.take(small, index, mode=mode).to("cpu")) == SMALL.take(pa.array(rows))


@pytest.mark.parametrize("mode", ["checked", "strict", "inbounds"])
def test_a_bad_index_is_raised_by_take(small, mode):
    with pytest.raises(ix.BoundsError) as caught:  # noqa: PT012
        label = next_line()
        ix.take(small, [0, 4, -5], mode=mode)
    assert (caught.value.index, caught.value.position, caught.value.extent, caught.value.label) == (4, 1, 4, label)


def test_strings_past_32_bit_offsets_are_an_error(device):
    with pytest.raises(ix.IntegerOverflowError, match="32"):
        ix.take(ix.table(pa.array(["x" * 2**20]), device=device), np.zeros(2048, "i8"))


@pytest.mark.parametrize(
    ("use", "kind", "message"),
    [
        (lambda t: ix.filter(t, [True]), ix.ShapeError, "4 rows"),
        (lambda t: ix.filter(t, t["n"]), ix.DTypeError, "bool"),
        (lambda t: ix.take(t, t["s"]), ix.DTypeError, "not an array of bools or numbers"),
        (lambda t: ix.take(t, [[0]]), ix.ShapeError, "one axis"),
        (lambda t: t.row(4), ix.RangeError, "4"),
        (lambda t: t.row(-5), ix.RangeError, "-5"),
        (lambda t: t["x"], ix.RangeError, "no columns are named 'x'"),
        (lambda t: t[0], ix.ArgumentError, "name"),
        (lambda t: t.column(2), ix.RangeError, "2"),
        (lambda t: ix.table({"a": t["n"], "b": t["n"], 3: t["n"]}), ix.ArgumentError, "not 3"),
        (lambda t: ix.table({"a": t["n"], "b": [1]}), ix.ShapeError, "1 rows"),
        (lambda t: ix.table(np.zeros((2, 2))), ix.ShapeError, "one axis"),
        (lambda t: ix.table(np.zeros(2, complex)), ix.DTypeError, "complex128"),
        (lambda t: ix.table(["a", 1]), ix.DTypeError, "cannot hold"),
        (lambda t: ix.table(pa.table([[1], [2]], ["a", "a"])).row(0), ix.ArgumentError, "several columns"),
        (lambda t: ix.table(pa.array([2**62], pa.timestamp("s"))).row(0), ix.IntegerOverflowError, "beyond"),
        (lambda t: ix.full_column(1, 1.5, "int32"), ix.DTypeError, "float 1.5"),
        (lambda t: ix.full_column(1, 300, "int8"), ix.IntegerOverflowError, "300"),
        (lambda t: ix.full_column(1, Decimal("0.05"), pa.decimal128(3, 1)), ix.ArgumentError, "exactly"),
        (lambda t: ix.full_column(1, 100, pa.decimal128(3, 1)), ix.IntegerOverflowError, "100"),
        (lambda t: ix.full_column(1, dt.datetime(2000, 1, 1), pa.timestamp("s", "UTC")), ix.DTypeError, "datetime"),
        (lambda t: ix.full_column(1, b"ab", pa.binary(3)), ix.Error, "3"),
        (lambda t: ix.full_column(1, None, pa.uuid()), ix.DTypeError, "extension"),
        (lambda t: ix.full_column(1, object()), ix.DTypeError, "Give a dtype"),
        (lambda t: ix.full_column(-1, 0), ix.Error, "-1"),
    ],
)
def test_bad_input_names_its_cause(use, kind, message):
    with pytest.raises(kind, match=message):
        use(ix.table(SMALL))


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        *((value, None) for value in (None, True, False, -7, 2.5, "", "naïve", b"\0\1", np.float32(2), np.uint8(9))),
        *((value, None) for value in (dt.date(1969, 5, 6), dt.time(1, 2, 3, 4), dt.timedelta(-1, 5, 6))),
        (dt.datetime(2001, 2, 3, 4, 5, 6, 7), None),
        (dt.datetime(2001, 2, 3, tzinfo=dt.timezone.utc), None),
        (dt.datetime(2001, 2, 3), pa.timestamp("ns")),
        (None, pa.string()),
        (None, pa.float32()),
        (3, pa.float16()),
        ("x", pa.large_string()),
        (b"abc", pa.binary(3)),
        ("short", pa.string_view()),
        (b"more than twelve bytes", pa.binary_view()),
        (None, pa.string_view()),
        (np.datetime64(1, "ns"), None),
        (Decimal("-1.5"), pa.decimal256(50, 3)),
        ((1, -2, 3), pa.month_day_nano_interval()),
    ],
    ids=str,
)
def test_a_column_from_a_scalar(device, value, kind):
    for rows in (0, 67):
        column = ix.full_column(rows, value, kind, device=device)
        actual = pa.array(column.to("cpu"))
        actual.validate(full=True)
        assert (column.device, actual) == (device, pa.repeat(pa.scalar(value, kind), rows))


def test_a_dict_of_columns_shares_their_memory(put, device):
    x = put([1.5, 2.5])
    table = ix.table({"x": x, "k": [7, 8], "s": ix.full_column(2, None, "string")}, device=device)
    x += 1
    assert values(table) == [{"x": 2.5, "k": 7, "s": None}, {"x": 3.5, "k": 8, "s": None}]
    assert_same(ix.array(table["x"]), [2.5, 3.5])


def test_polars_with_strings_and_categoricals(polars, device):
    words = ["b", None, "a long string that is not stored inline", "b"]
    kinds = {"s": polars.String, "c": polars.Categorical, "e": polars.Enum([words[2], "b"]), "z": polars.Binary}
    frame = polars.DataFrame({name: polars.Series(words).cast(kind) for name, kind in kinds.items()})
    frame = frame.with_columns(n=polars.Series([1, 2, None, 4]), none=None, both=polars.struct("s", "c"))
    frame = polars.concat([frame, frame[1:]], rechunk=False)
    table, mask = ix.table(frame, device=device), frame["n"] > 1
    kept = polars.DataFrame(ix.filter(table, mask).to("cpu"))
    assert (kept.schema, kept.rows()) == (frame.schema, frame.filter(mask).rows())
    for name in ("n", "e", "both"):
        taken = polars.Series(ix.take(frame[name], frame["n"]))
        expected = frame[name].gather(frame["n"])
        assert (taken.name, taken.dtype, taken.to_list()) == (name, expected.dtype, expected.to_list())


POLARS_ALONE = """
import sys
import ixview as ix, polars as pl
frame = pl.DataFrame({"s": ["a", None, "more than twelve bytes"], "items": [[1], None, []], "none": None})
frame = frame.with_columns(c=pl.col("s").cast(pl.Categorical), both=pl.struct("s", "items"))
kept = pl.DataFrame(ix.filter(frame, ix.table(frame)["c"] != "a"))
assert (kept.schema, kept.rows()) == (frame.schema, frame.rows()[2:])
assert "pyarrow" not in sys.modules
"""


@pytest.mark.usefixtures("polars")
def test_polars_needs_no_pyarrow():
    subprocess.run([sys.executable, "-c", POLARS_ALONE], check=True, timeout=60)


def test_polars_takes_the_chunks_as_they_are(polars):
    table = ix.table(pa.concat_tables([SMALL] * 3))
    assert polars.DataFrame(table).n_chunks("all") == [3, 3]
    assert polars.Series(table["n"]).n_chunks() == 3
    assert polars.DataFrame(table).rows(named=True) == SMALL.to_pylist() * 3
    assert polars.Series(ix.array(table["n"]) + 1).to_list() == [2, None, 4, 5] * 3


def test_pandas(pandas, device):
    frame = pandas.DataFrame({"x": [1.5, 2.5, 3.5], "s": ["a", None, "c"], "c": pandas.Categorical(["u", "v", "u"])})
    frame.index = [7, 5, 3]
    table = ix.table(frame, device=device)
    kept = pa.table(ix.filter(table, ix.array(table["x"]) > 2).to("cpu")).to_pandas()
    pandas.testing.assert_frame_equal(kept, frame[frame["x"] > 2])
    if hasattr(pandas.DataFrame, "from_arrow"):  # from pandas 3, where a Series has the protocol too
        assert values(ix.filter(table["s"], frame["x"] > 2)) == [None, "c"]
        pandas.testing.assert_frame_equal(pandas.DataFrame.from_arrow(ix.take(frame, [2, 0])), frame.iloc[[2, 0]])


@pytest.mark.parametrize("labels", [range(3), range(10, 4, -2)], ids=["default", "falling"])
@pytest.mark.parametrize("name", [None, "key"])
def test_a_range_of_labels_moves_with_its_rows(pandas, device, labels, name):
    frame = pandas.DataFrame({"x": [1.5, 2.5, 3.5]}, index=pandas.RangeIndex.from_range(labels, name=name))
    table = ix.table(frame, device=device)
    for result, rows in (ix.filter(table, [False, True, True]), [1, 2]), (ix.take(table, [2, 0, 1]), [2, 0, 1]):
        pandas.testing.assert_frame_equal(pa.table(result.to("cpu")).to_pandas(), frame.iloc[rows])
    assert isinstance(frame.index, pandas.RangeIndex)


def test_periods_concatenate_only_in_one_unit(pandas):
    months, days = (pandas.DataFrame({"p": pandas.period_range("2020-01-01", periods=1, freq=f)}) for f in "MD")
    assert pa.table(ix.concatenate([days, days])).to_pandas()["p"].tolist() == days["p"].tolist() * 2
    with pytest.raises(ix.DTypeError, match=r'column "p" has different extension types.*"M".* table 0.*"D".* table 1'):
        ix.concatenate([months, days])
    with pytest.raises(ix.DTypeError, match=r'"" in table 0, but "pandas.period" in table 1'):
        ix.concatenate([pandas.DataFrame({"p": [1]}), days])


@pytest.mark.parametrize("mode", [None, "raise", "checked", "strict"])
def test_a_label_that_was_not_found_is_a_fault(small, mode):
    with pytest.raises(ix.BoundsError, match="index -1 at position 1"):
        ix.take(small, [0, -1], mode=mode)
    assert values(ix.take(small["n"], [-1], mode="wrap")) == [4]


@pytest.mark.parametrize("library", ["polars", "pandas"])
@pytest.mark.parametrize("column", [[1.5, 2.5], ["a", "b"]], ids=["numbers", "strings"])
def test_a_frames_skipped_row_is_null_in_its_columns_only(request, device, library, column):
    frame = request.getfixturevalue(library).DataFrame({"x": column})
    taken = ix.take(ix.table(frame, device=device), [1, -1], mode="skip")
    assert taken.null_count == 0
    assert values(taken["x"]) == [column[1], None]


def test_an_import_is_released_once_when_its_last_user_goes(device):
    producer = Counted(SMALL.to_batches()[0])
    table = ix.table(producer)
    column, consumer, unused = ix.array(table["n"]), pa.table(table), table.__arrow_c_device_array__()
    assert len(ix.take(table.to(device), [0])) == 1
    users = [table, column, consumer, unused]
    del table, column, consumer, unused
    while users:
        assert producer.releases == 0
        users.pop(0)
        ix.sync()
    assert producer.releases == 1


@pytest.mark.parametrize(
    ("data", "use"),
    [
        (pa.array([[1]]), ix.array),
        (pa.array([1]), lambda data: ix.filter(data, [True, False])),
        (pa.array([1]), lambda data: ix.take(data, [1])),
        (pa.array([9]), lambda data: ix.take(SMALL, data)),
        (pa.array(["a"]), lambda data: ix.filter(SMALL, data)),
    ],
)
def test_an_import_is_released_once_after_an_error(data, use):
    producer = Counted(data)
    with pytest.raises(ix.Error):
        use(producer)
    gc.collect()
    ix.sync()
    assert producer.releases == 1


@pytest.mark.parametrize("column", [[1], [[1]]])
def test_a_stream_that_fails_lets_go_of_its_chunks(column):
    def batches():
        yield pa.record_batch({"x": column})
        raise OSError("the disk is gone")

    schema = pa.record_batch({"x": column}).schema
    gc.collect()
    before = pa.total_allocated_bytes()
    with pytest.raises(ix.Error, match="the disk is gone"):
        ix.table(pa.RecordBatchReader.from_batches(schema, batches()))
    gc.collect()
    ix.sync()
    assert pa.total_allocated_bytes() == before


@pytest.mark.parametrize("chunks", [1, 2])
def test_a_result_with_a_dictionary_does_not_keep_its_source(device, chunks):
    gc.collect()
    before = pa.total_allocated_bytes()
    source = pa.table({"x": pa.repeat(1.0, 1000), "word": pa.repeat("a", 1000).dictionary_encode()})
    result = ix.take(ix.table(pa.concat_tables([source] * chunks), device=device), [7])
    del source
    gc.collect()
    ix.sync()
    assert pa.total_allocated_bytes() == before
    assert result.row(0) == {"x": 1.0, "word": "a"}


def test_tables_are_concatenated():
    assert pa.table(ix.concatenate([SMALL, ix.take(SMALL, [1])])) == pa.concat_tables([SMALL, SMALL.take([1])])
    with pytest.raises(ix.DTypeError, match="columns in table 0"):
        ix.concatenate([SMALL, SMALL.select(["n"])])
    with pytest.raises(ix.ArgumentError):
        ix.concatenate([])


def test_a_consumer_may_be_dropped_while_an_exception_is_raised():
    data = np.arange(3)
    owner, consumers = weakref.ref(data), [pa.array(ix.table(data))]
    del data
    ix.sync()
    assert owner() is not None
    with pytest.raises(ZeroDivisionError):
        max(consumers.pop(), 1 / 0)
    ix.sync()
    assert owner() is None


def test_a_table_is_ordered_with_a_mask_on_torchs_stream(torch):
    table, mask = ix.table(SMALL, device="cuda"), torch.zeros(4, dtype=torch.bool, device="cuda")
    for row, stall in enumerate(stalls(torch)):
        with side_stream(torch):
            stall()
            mask[row : row + 1].fill_(True)
            kept = ix.filter(table, mask)
            mask.zero_()
            assert values(kept) == [SMALL.to_pylist()[row]]


def test_a_table_is_ordered_with_an_index_on_cupys_stream(torch, cupy):
    table, index = ix.table(SMALL, device="cuda"), cupy.zeros(1, "i8")
    cupy.cuda.Device().synchronize()
    for row, stall in enumerate(stalls(torch), 1):
        with cupy.cuda.Stream(non_blocking=True) as stream:
            with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
                stall()
            index.fill(row)
            assert values(ix.take(table, index)) == [SMALL.to_pylist()[row]]


def test_an_exports_event_follows_the_stream_of_its_columns(torch):
    x = torch.zeros(2, device="cuda")
    for value, stall in enumerate(stalls(torch), 1):
        with side_stream(torch):
            stall()
            x.fill_(value)
            again = ix.table(offering("__arrow_c_device_array__", ix.table({"x": x})))
        assert again.row(1) == {"x": value}
