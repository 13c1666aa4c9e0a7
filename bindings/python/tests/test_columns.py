"""A column keeps its type: comparisons, arithmetic on times, and membership."""

import datetime as dt
import operator
from decimal import Decimal

import numpy as np
import pytest

import ixview as ix

pa = pytest.importorskip("pyarrow", reason="pyarrow is not installed")

DAY, NOON = dt.date(2020, 2, 29), dt.datetime(2020, 2, 29, 12)
HOUR = dt.timedelta(hours=1)
ZONED = NOON.replace(tzinfo=dt.timezone(2 * HOUR))
# In each column the first row is the lesser.
TABLE = pa.table(
    {
        "n": [1, 2, None],
        "x": pa.array([0.1, 2.5, None], pa.float32()),
        "flag": [False, True, None],
        "s": ["a", "b", None],
        "z": [b"a", b"b", None],
        "word": pa.array(["a", "b", None]).dictionary_encode(),
        "price": pa.array([Decimal("1.50"), 2, None], pa.decimal128(5, 2)),
        "day": [DAY, dt.date(2021, 1, 1), None],
        "naive": pa.array([NOON, NOON + HOUR, None], pa.timestamp("s")),
        "zoned": pa.array([ZONED, ZONED + HOUR, None], pa.timestamp("ms", "UTC")),
        "fine": pa.array([1, 2, None], pa.timestamp("ns")),
        "time": pa.array([dt.time(12), dt.time(13), None], pa.time32("s")),
        "span": pa.array([HOUR, 2 * HOUR, None], pa.duration("ms")),
        "items": [[1], [2], None],
    }
)


@pytest.fixture
def t(device):
    return ix.table(TABLE, device=device)


def assert_equals_the_first_row(column, value):
    for operand in [column, ix.array(column)] if column.dtype and column.dictionary is None else [column]:
        assert isinstance(operand == value, ix.Array)
        assert (operand == value).tolist() == ix.equal(value, operand).tolist() == [True, False, None]
        assert (value < operand).tolist() == [False, True, None]
        assert ix.isin(operand, [value]).tolist() == [True, False, None]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("n", value) for value in (1, 1.0, True, np.uint8(1), Decimal("1.0"), pa.scalar(1))),
        *(("s", value) for value in ("a", np.str_("a"), pa.scalar("a", pa.large_string()))),
        *(("price", value) for value in (Decimal("1.5"), Decimal("1.5" + "0" * 50), 1.5, pa.scalar(Decimal("1.500")))),
        *(("day", value) for value in (DAY, dt.datetime(2020, 2, 29), np.datetime64(DAY), pa.scalar(DAY, pa.date64()))),
        *(("naive", value) for value in (NOON, np.datetime64("2020-02-29T12"), np.datetime64(NOON, "ns"))),
        *(("span", value) for value in (HOUR, np.timedelta64(60, "m"))),
        *(("x", np.float32(0.1)), ("flag", False), ("z", b"a"), ("word", "a"), ("zoned", ZONED), ("time", dt.time(12))),
    ],
    ids=str,
)
def test_a_column_meets_a_scalar(t, name, value):
    assert_equals_the_first_row(t[name], value)


def test_pandas_scalars_keep_their_nanoseconds(t):
    pandas = pytest.importorskip("pandas", reason="pandas is not installed")
    assert_equals_the_first_row(t["fine"], pandas.Timestamp(1))
    assert_equals_the_first_row(t["zoned"], pandas.Timestamp(ZONED))
    assert (t["span"] < pandas.Timedelta(HOUR) + pandas.Timedelta(1)).tolist() == [True, False, None]
    assert (t["naive"] == pandas.NaT).tolist() == (t["s"] == pandas.NA).tolist() == [None] * 3


@pytest.mark.parametrize("name", ["n", "s", "word", "price", "day"])
def test_nothing_is_known_to_equal_a_null(t, name):
    for null in None, pa.scalar(None), pa.scalar(None, TABLE[name].type):
        assert (t[name] == null).tolist() == (t[name] != null).tolist() == [None] * 3


def test_an_array_takes_none_as_numpy_does(t):
    assert operator.ne(ix.array(t["n"]), None).tolist() == [True, True, None]


@pytest.mark.parametrize(
    ("name", "other"),
    [
        *(("s", other) for other in (["a", "c", None], np.array(["a", "c", "d"]), np.array(["a", "c", None]))),
        *(("price", other) for other in ([Decimal("1.5"), 3, None], np.array([1.5, 0, 0]), ix.array([1.5, 0, 0]))),
        *(("day", other) for other in ([DAY] * 3, np.array([DAY, DAY, None], "M8[D]"), np.array([DAY] * 3, "M8[h]"))),
        *(("n", other) for other in (np.ones(3), pa.chunked_array([[1], [1, 1]]), pa.array([Decimal(1)] * 3))),
        ("span", np.array([3600, 0, "NaT"], "m8[s]")),
    ],
)
def test_a_column_meets_another(t, name, other):
    assert (t[name] == other).tolist() == operator.eq(other, t[name]).tolist() == [True, False, None]
    assert ix.isin(t[name], other).tolist() == [True, False, None]


def test_a_column_meets_one_of_polars(t):
    polars = pytest.importorskip("polars", reason="Polars is not installed")
    assert (t["word"] == polars.Series(["a", "c", "d"])).tolist() == [True, False, None]


def test_units_are_reconciled(device):
    seconds, millis = (
        ix.table(pa.array([k], pa.timestamp(unit)), device=device) for k, unit in [(1, "s"), (1000, "ms")]
    )
    assert (seconds == millis).tolist() == (ix.array(seconds) == ix.array(millis)).tolist() == [True]


def test_what_ticks_cannot_hold_is_compared_exactly(t):
    assert (t["fine"] < dt.datetime.max).tolist() == [True, True, None]
    assert (t["naive"] >= NOON + dt.timedelta(microseconds=1)).tolist() == [False, True, None]
    assert (t["price"] < 10**30).tolist() == [True, True, None]


@pytest.mark.parametrize(
    "use",
    [
        lambda t: t["day"] + t["day"],
        lambda t: t["day"] * 2,
        lambda t: t["zoned"] == t["naive"],
        lambda t: t["zoned"] < NOON,
        lambda t: ix.array(t["naive"]) == ZONED,
        lambda t: t["day"] == 5,
        lambda t: t["day"] == t["span"],
        lambda t: t["n"] == DAY,
        lambda t: ix.array(t["n"]) == DAY,
        lambda t: t["n"] == "1",
        lambda t: ix.array(t["n"]) != "1",
        lambda t: ix.array(t["n"]) == object(),
        lambda t: t["s"] == 1,
        lambda t: t["s"] != {},
        lambda t: t["s"] + t["s"],
        lambda t: t["items"] == t["items"],
        lambda t: t == t,
        lambda t: ix.isin(t["s"], "ab"),
        lambda t: ix.isin(t["s"], ["a", 1]),
        lambda t: ix.isin(t["day"], [5]),
        lambda t: ix.sum(t["day"]),
        lambda t: ix.group_sum(t["day"], [0, 0, 0], 1),
        lambda t: ix.fill_null(t["s"], 1),
        lambda t: ix.fill_null(t["day"], HOUR),
        lambda t: ix.zeros(1, "int64").__setitem__(..., DAY),
    ],
)
def test_what_has_no_meaning_is_refused(t, use):
    with pytest.raises(ix.DTypeError):
        use(t)


def test_another_class_may_answer_a_comparison(put):
    assert put([0.1, 0.2]).sum() == pytest.approx(0.3)


def test_operators_take_a_column_as_an_array(t):
    assert (2 * t["n"] - t["n"] / 2).tolist() == [1.5, 3.0, None]
    assert (~t["flag"] & (-t["n"] < 0)).tolist() == [True, False, None]
    assert (np.array([3, 3, 3]) % t["n"]).tolist() == [0, 1, None]
    assert (t["x"] == 0.1).tolist() == [True, False, None]


@pytest.mark.parametrize(
    ("make", "kind", "expected"),
    [
        (lambda t: t["naive"] + HOUR, pa.timestamp("s"), [NOON + HOUR, NOON + 2 * HOUR, None]),
        (lambda t: t["zoned"] - ZONED, pa.duration("ms"), [0 * HOUR, HOUR, None]),
        (lambda t: +t["span"] * 2, pa.duration("ms"), [2 * HOUR, 4 * HOUR, None]),
        (lambda t: ix.fill_null(t["naive"], NOON), pa.timestamp("s"), [NOON, NOON + HOUR, NOON]),
        (lambda t: ix.where(t["flag"], None, t["day"]), pa.date32(), [DAY, None, None]),
        (lambda t: ix.clip(t["day"], None, DAY), pa.date32(), [DAY, DAY, None]),
        (lambda t: ix.sort(t["time"], descending=True), pa.time32("s"), [dt.time(13), dt.time(12), None]),
        (lambda t: ix.min(t["day"], keepdims=True), pa.date32(), [DAY]),
        (lambda t: ix.group_min(t["day"], [0, 0, 1], 2), pa.date32(), [DAY, None]),
        (lambda t: ix.group_min(t["day"], [0, 0, 1], 2, return_index=True)[0], pa.date32(), [DAY, None]),
        (lambda t: ix.cumsum(t["span"]), pa.duration("ms"), [HOUR, 3 * HOUR, None]),
    ],
)
def test_a_result_keeps_its_unit(t, make, kind, expected):
    result = make(t)
    assert pa.array(result.copy("cpu")) == pa.array(ix.table(result).to("cpu")) == pa.array(expected, kind)


def test_a_time_is_sought_in_its_own_unit(t):
    times = ix.array(t["naive"])[:2]
    assert times.time_format == "tss:"
    assert ix.searchsorted(times, NOON + dt.timedelta(microseconds=1)).item() == 1
    assert (t["naive"] == times.max()).tolist() == [False, True, None]
    assert NOON in times


def test_isin_takes_arrays_of_any_shape_and_any_collection(put):
    values = np.arange(6).reshape(2, 3)
    for members in (
        [1, 4],
        (4.0, 1, 2.5),
        {1, 4, None},
        put([[1], [4]]),
        pa.array([4, 1]),
        [Decimal(4), 1],
        range(1, 5, 3),
    ):
        assert ix.isin(put(values), members).tolist() == np.isin(values, [1, 4]).tolist()
    assert ix.isin(put(values), []).tolist() == [[False] * 3] * 2
    assert ix.isin(put([2**53, 2**53 + 1]), [2**53 + 1, 0.5, 2**70]).tolist() == [False, True]
    assert (put(values) > Decimal("3.5")).tolist() == (values > 3.5).tolist()
