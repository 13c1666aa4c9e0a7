"""A null is a value that is not known: what is computed from one, and how it leaves."""

import sys

import numpy as np
import pytest
from checks import assert_same, fault_of

import ixview as ix

pa = pytest.importorskip("pyarrow", reason="pyarrow is not installed")


@pytest.fixture
def column(device):
    return lambda items, kind=None: ix.array(ix.table(pa.array(items, kind), device=device))


@pytest.fixture
def n(column):
    return column([1, None])


@pytest.fixture
def m(column):
    return column([5, 5])


def test_a_known_operand_may_settle_the_answer(n, m):
    assert ix.filter(m, (n > 0) | (m > 0)).tolist() == [5, 5]
    assert ((n > 0) & (m < 0)).tolist() == [False, False]
    assert ix.where(m > 0, m, n).tolist() == [5, 5]
    assert ix.where(n > 0, m, m).tolist() == [5, None]


def test_a_copy_keeps_its_nulls(n, device):
    assert (n + 1).copy().tolist() == (n + 1).copy("cpu").tolist() == [2, None]
    assert ix.array([2, None]).copy(device).tolist() == [2, None]
    assert (n.copy("cpu").device, n.nullable, ix.fill_null(n, 0).nullable) == ("cpu", True, False)
    assert (n[0].item(), n[1].item(), str(n[1]), 1 in n, 0 in n) == (1, None, "None", True, False)
    assert n.broadcast_to((2, 2)).T.tolist() == [[1, 1], [None, None]]


def test_a_null_never_faults(n, column):
    assert (7 // n).tolist() == [7, None]
    assert column([1.5, None]).astype("int8").tolist() == [1, None]


@pytest.mark.parametrize(
    "use",
    [
        np.asarray,
        lambda a: a.to_numpy(),
        lambda a: np.from_dlpack(a.copy("cpu")),
        lambda a: a.copy().__dlpack__(),
        lambda a: a.copy(out=ix.zeros(2, "int64", device=a.device)),
        lambda a: ix.compact(a, [True, True], out=ix.full(2, 9, device=a.device)),
        lambda a: ix.add(a, 1, out=ix.zeros(2, device=a.device)),
        lambda a: ix.sum(a[1:], out=ix.zeros((), device=a.device)),
        lambda a: int(a[1]),
        lambda a: bool(a[1] > 0),
    ],
)
def test_only_an_actual_null_cannot_be_a_plain_number(n, use):
    assert "fill_null" in str(fault_of(ix.NullError, lambda: use(n)))
    use(n[[0, 0]].copy())


def test_a_nullable_array_with_no_null_leaves_as_numbers(column):
    kept = ix.array(column([1, None, 3]))[::2].copy()
    assert kept.nullable
    assert_same(kept, [1, 3])
    assert np.asarray(kept).tolist() == np.from_dlpack(kept.copy("cpu")).tolist() == [1, 3]
    with pytest.raises(BufferError, match="without a copy"):
        kept.__dlpack__(copy=False)
    assert kept.copy("cpu").__buffer__(0x11C).tolist() == [1, 3]
    if sys.version_info >= (3, 12):
        with pytest.raises(ix.NullError):
            memoryview(ix.array([1, None]).copy())


def test_torch_takes_it_if_it_has_no_null(torch_here, n):
    assert torch_here.from_dlpack(n[:1]).tolist() == [1]
    with pytest.raises(ix.NullError):
        torch_here.from_dlpack(n)


def test_cupy_takes_it_if_it_has_no_null(cupy, gpu):
    n = ix.array([1, None]).copy(gpu)
    assert cupy.asarray(n[:1]).tolist() == [1]
    with pytest.raises(ix.NullError):
        _ = n.__cuda_array_interface__


def test_a_vector_leaves_as_a_column(n, put):
    assert pa.array((n + 1).copy("cpu")) == pa.array(ix.table(n + 1).to("cpu")) == pa.array([2, None])
    table = ix.table({"more": n > 0, "strided": put([1, 2, 3])[::2], "flag": put([True, False])})
    assert table.row(1) == {"more": None, "strided": 3, "flag": False}
    assert type(ix.filter(n, [True, True])) is type(ix.take(n, [1])) is ix.Array
    assert not hasattr(n[None], "__arrow_c_array__")


def test_nulls_sort_last(column):
    assert ix.argsort(column([2, None, -1])).tolist() == [2, 0, 1]
    assert ix.argsort(column([None, float("nan"), 1.0])).tolist() == [2, 1, 0]


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "mean", "any", "all"])
def test_a_reduction_of_nulls_is_null(column, name):
    reduce, rows = getattr(ix, name), column([None, None, 2, None, 3, 5], pa.int64()).reshape(3, 2)
    expected = [None, getattr(np, name)([2]), getattr(np, name)([3, 5])]
    assert reduce(rows[0]).item() is None
    assert reduce(rows, 1).tolist() == reduce(rows, 1, lazy=True).tolist() == expected
    with ix.fused():
        within, across = reduce(rows, 1), reduce(rows.T, 0)
    assert within.tolist() == across.tolist() == expected


def test_a_field_is_null_under_a_null_struct(device):
    rows = pa.StructArray.from_arrays([pa.array([1, 2])], ["x"], mask=pa.array([False, True]))
    assert ix.sum(ix.table(rows, device=device)["x"]).item() == 1


def test_a_block_keeps_nulls(n, put):
    groups = put([0, 1])
    with ix.fused():
        first, second, sums = n[0], n[1], ix.group_sum(n, groups, 3)
    assert (first.item(), second.item(), sums.tolist()) == (1, None, [1, None, 0])


def test_none_in_a_list_or_a_choice_is_a_null(put, n):
    x = put([10, 20])
    assert (x + [None, 0.5]).tolist() == [None, 20.5]  # noqa: RUF005
    assert x[[1, None]].tolist() == ix.take(x, [1, None]).tolist() == [20, None]
    assert ix.where(x > 10, x, None).tolist() == [None, 20]
    assert ix.filter(x, [None, True]).tolist() == [20]
    assert ix.not_equal(n, [1, 1]).tolist() == [False, None]
    x[[None, 1]] += 1
    assert x.tolist() == [10, 21]


def test_an_operators_result_takes_nulls_in_place(n, m):
    mask = same = m < 0
    mask |= n > 0
    assert same.tolist() == [True, None]
    mask &= m < 0
    assert same.tolist() == [False, False]


@pytest.mark.parametrize(
    ("items", "kind", "value"),
    [
        (["a", None], pa.string(), "more than twelve bytes"),
        (["a", None], pa.string_view(), "more than twelve bytes"),
        ([b"abc", None], pa.binary(3), b"xyz"),
        ([1, None], pa.decimal128(5, 2), 7),
        ([[1], None], pa.list_(pa.int8()), [2, 3]),
        (["a", None], pa.dictionary(pa.int8(), pa.string()), "b"),
    ],
    ids=str,
)
def test_a_column_of_any_type_is_filled(device, items, kind, value):
    source = ix.table(pa.table({"x": pa.array(items, kind)}), device=device)["x"]
    fills = [pa.scalar(value, kind), pa.array([None, value], kind)]
    for fill in fills if pa.types.is_nested(kind) or pa.types.is_dictionary(kind) else [*fills, value]:
        filled = ix.fill_null(source, fill)
        actual = pa.array(filled.to("cpu"))
        assert (filled.device, filled.name, actual.type, actual.to_pylist()) == (device, "x", kind, [items[0], value])
