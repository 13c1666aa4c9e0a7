"""Reductions for each group of an index, and indices from offsets, against a plain loop."""

import numpy as np
import pytest
from checks import assert_same, fault_of, side_stream, stalls

import ixview as ix

EXTENT = 9
INDEX = np.random.default_rng(0).choice([0, 2, 3, 3, 3, 7], 40)
ROWS = np.random.default_rng(1).integers(-2, 3, (40, 3)).astype("f8")
NAMES = ["sum", "prod", "min", "max"]


def looped(name, values, index=INDEX):
    empty = np.full((1, *values.shape[index.ndim :]), name == "prod", values.dtype)
    groups = [values[index == k] for k in range(EXTENT)]
    return np.stack([getattr(np, name)(group if len(group) else empty, axis=0) for group in groups])


def grouped(name, *arguments, **options):
    return getattr(ix, f"group_{name}")(*arguments, **options)


@pytest.fixture(params=["plain", "prepared"])
def index(request, put):
    """With the extent that it needs."""
    return (put(INDEX), EXTENT) if request.param == "plain" else (ix.prepare(put(INDEX), EXTENT),)


@pytest.mark.parametrize("name", NAMES)
def test_each_group_is_reduced_on_the_device(put, device, index, name):
    result = grouped(name, ix.view(put(ROWS), put(INDEX)) - 3, *index)
    assert result.device == device
    assert_same(result, looped(name, ROWS[INDEX] - 3))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "uint64", "float16", "float32"])
def test_types_are_those_of_the_reductions(dtype):
    values = np.sign(ROWS).astype("int8").astype(dtype)[::-1, ::2]
    for name in NAMES:
        assert_same(grouped(name, values, INDEX.astype("uint8"), EXTENT), looped(name, values))


def test_shapes_of_the_values_and_the_index():
    assert_same(ix.group_sum(1, INDEX, EXTENT), np.bincount(INDEX, minlength=EXTENT))
    assert_same(ix.group_max(ROWS.reshape(5, 8, 3), INDEX.reshape(5, 8), EXTENT), looped("max", ROWS))
    assert_same(ix.group_prod(ROWS[:0], INDEX[:0], 2), np.ones((2, 3)))
    assert_same(ix.group_sum(ROWS[:0], [], 0), np.zeros((0, 3)))


def test_halves_are_rounded_once(put):
    assert ix.group_sum(put([1] * 5000, "float16"), put([1] * 5000), 2).tolist() == [0, 5000]


def test_what_is_skipped_is_left_out(put):
    values = ix.view(put([-4.0, -5.0, np.nan]), put([0, 9, 1, 1, 2, 0]), mode="skip")
    index = put([0, 1, -1, 2, 3, 3])
    assert_same(ix.group_max(values, index, 4, mode="skip"), [-4, 0, -5, np.nan])
    extremes, rows = ix.group_max(values, index, 4, mode="skip", return_index=True)
    assert_same(extremes, [-4, 0, -5, np.nan])
    assert_same(rows, [0, 6, 3, 4])


@pytest.mark.parametrize("name", ["min", "max"])
def test_the_first_row_of_each_extreme(put, index, name):
    extremes, rows = grouped(name, put(ROWS), *index, return_index=True)
    assert_same(extremes, looped(name, ROWS))
    holds = looped(name, ROWS)[INDEX] == ROWS
    expected = np.full((EXTENT, 3), len(INDEX))
    np.minimum.at(expected, INDEX, np.where(holds, np.arange(len(INDEX))[:, None], len(INDEX)))
    assert_same(rows, expected)


def test_negative_indices_count_from_the_end():
    assert ix.group_sum([1, 2], [-1, 2], 3).tolist() == [0, 0, 3]
    assert ix.group_min([1, 2], [-1, 2], 3, return_index=True)[1].tolist() == [2, 2, 0]


@pytest.mark.parametrize("options", [{}, {"return_index": True}, {"mode": "strict"}])
def test_a_bad_index_is_named(put, options):
    error = fault_of(ix.BoundsError, lambda: ix.group_max(put([1.0, 2.0]), put([0, 5]), 3, **options))
    assert (error.index, error.position, error.extent) == (5, 1, 3)


def test_the_result_is_computed_after_a_fault(torch):
    values, index = torch.tensor([1.0, 2.0], device="cuda"), torch.tensor([1, 1], device="cuda")
    graph = torch.cuda.CUDAGraph()  # in which nothing polls
    with torch.cuda.graph(graph):
        ix.view(values, index + 6)[...] += 1
        result = torch.from_dlpack(ix.group_sum(values, index, 2))
    graph.replay()
    assert result.tolist() == [0, 3]
    assert fault_of(ix.BoundsError, ix.sync).index == 7


def test_stale_operands_are_refused():
    values, index = ix.array(ROWS.copy()), ix.array(INDEX.copy())
    cases = (values * 2, INDEX), (ROWS, index * 1)
    values += 1
    index *= 1
    for operands in cases:
        for options in ({}, {"return_index": True}):
            with pytest.raises(ix.StaleError):
                ix.group_min(*operands, EXTENT, **options)


@pytest.mark.parametrize("name", NAMES)
def test_each_run_of_a_block_reduces_anew(put, device, index, name):
    values = put(ROWS)
    with ix.fused() as step:
        result = grouped(name, values, *index)
    values -= 3
    step()
    assert result.device == device
    assert_same(result, looped(name, ROWS - 3))


def test_it_runs_on_its_operands_stream(torch):
    values, index = torch.zeros(40, device="cuda"), torch.tensor(INDEX, device="cuda")
    for value, stall in enumerate(stalls(torch), 1):
        with side_stream(torch):
            stall()
            values.fill_(value)
            result = torch.from_dlpack(ix.group_sum(values, index, EXTENT))
            assert result.tolist() == (np.bincount(INDEX, minlength=EXTENT) * value).tolist()


@pytest.mark.parametrize("dtype", ["int32", "uint64"])
def test_offsets_give_the_row_of_each_entry(put, device, dtype):
    offsets = np.array([0, 0, 2, 2, 7, 8, 8], dtype)
    rows = np.repeat(np.arange(6), np.diff(offsets.astype(int)))
    for prepared in (ix.prepare_offsets(put(offsets)), ix.prepare_offsets(offsets, 8, device=device)):
        assert (prepared.shape, prepared.extent, prepared.device) == ((8,), 6, device)
        assert (prepared.is_sorted, prepared.most_repeats, prepared.mode) == (True, 5, "checked")
        assert_same(ix.view(put(range(6)), prepared), rows)
        assert_same(ix.group_sum(put(ROWS[:8, 0]), prepared), np.bincount(rows, ROWS[:8, 0], 6))


def test_offsets_may_skip_entries_or_have_none(put):
    prepared = ix.prepare_offsets(put([1, 3, 4]), 6, mode="skip")
    assert ix.group_sum(put([1, 2, 4, 8, 16, 32]), prepared).tolist() == [6, 8]
    assert put([3.0, 6.0])[prepared].mean().item() == 4
    assert (ix.prepare_offsets(put([0])).extent, ix.prepare_offsets(put([0, 0])).shape) == (0, (0,))


@pytest.mark.parametrize(("offsets", "count"), [([1, 2], None), ([0, 3, 2], None), ([0, 2], 3), ([0, -1], None)])
def test_offsets_are_tested(put, offsets, count):
    with pytest.raises(ix.Error, match="offset"):
        ix.prepare_offsets(put(offsets), count)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: ix.group_sum(ROWS, INDEX), ix.ArgumentError, "extent"),
        (lambda: ix.group_sum(ROWS, INDEX, -1), ix.ShapeError, "-1"),
        (lambda: ix.group_sum(ROWS, ix.prepare(INDEX, 9), 8), ix.ShapeError, "9"),
        (lambda: ix.group_sum(ROWS, ix.prepare(INDEX, 9), mode="clip"), ix.ArgumentError, "prepared in mode"),
        (lambda: ix.group_sum(ROWS[:1], INDEX, 9), ix.ShapeError, "must start with"),
        (lambda: ix.group_sum(ROWS, INDEX > 0, 9), ix.DTypeError, "mask"),
        (lambda: ix.group_sum(ROWS, ROWS, 9), ix.DTypeError, "integer"),
        (lambda: ix.group_min([1j], [0], 1), ix.DTypeError, "complex"),
        (lambda: ix.group_min([[1]], [[0]], 1, return_index=True), ix.ShapeError, "one group for each row"),
        (lambda: ix.prepare_offsets([0, 1], mode="clip"), ix.ArgumentError, "clip"),
        (lambda: ix.prepare_offsets([0.0, 1.0]), ix.DTypeError, "integer"),
        (lambda: ix.prepare_offsets([[0, 1]]), ix.ShapeError, "one axis"),
        (lambda: ix.prepare_offsets([]), ix.ShapeError, "offset"),
    ],
)
def test_a_wrong_argument_is_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call()
