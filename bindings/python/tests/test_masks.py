"""Compaction of arrays, and boolean masks as indices."""

import operator

import numpy as np
import pytest
from checks import STALL_CYCLES, assert_same, fault_of, next_line

import ixview as ix
from ixview import _masks

DATA = np.arange(24).reshape(2, 3, 4)
A, B, C = np.array([False, True]), np.array([True, False, True]), np.array([True, True, False, True])
AB, BC = DATA[..., 0] % 8 == 0, DATA[0] % 3 == 1
ONE_MASK = [A, AB, DATA % 5 < 2, np.s_[:, B], np.s_[..., C], np.s_[1, BC], np.s_[AB, 3], np.s_[0, :, C]]
ONE_MASK += [np.s_[None, ::-1, B, None, 1:], np.s_[A, ..., 2], [True, True], np.zeros(2, bool)]
SEVERAL = [np.s_[A, B], np.s_[[1, 0], B], np.s_[AB, [0, 3, 1]], np.s_[A, :, C]]


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr(_masks, "positions", lambda *arguments: pytest.fail("it waited for the positions"))


@pytest.mark.parametrize("rows", [0, 1, 63, 64, 65, 4097, 32769])
def test_filter_compact_and_positions_match_numpy(put, rows):
    data = np.random.default_rng(rows).normal(size=rows)
    x, keep, count = put(data), data > 0, int((data > 0).sum())
    packed = put(np.packbits(np.concatenate([np.ones(3, bool), keep]), bitorder="little"))
    for mask in (put(keep), x > 0, ix.bits(packed, rows, offset=3)):
        assert_same(ix.filter(x, mask), data[keep])
        assert_same(ix.positions(mask), np.flatnonzero(keep))
        out, places = put(np.full(rows, 9.0)), put(np.full(count, -1))
        assert_same(ix.compact(x, mask, out=out), np.int64(count))
        assert_same(out, np.concatenate([data[keep], np.full(rows - count, 9.0)]))
        assert ix.compact_positions(mask, out=places).item() == count
        assert_same(places, np.flatnonzero(keep))


def test_rows_of_several_axes_and_compaction_in_place(put):
    assert_same(ix.filter(put(DATA), AB), DATA[AB])
    assert_same(ix.positions(put(BC), device="cpu"), np.flatnonzero(BC))
    assert_same(ix.take(put(DATA), [1, 5], mode="wrap"), DATA[[1, 1]])
    x = put([1, -2, 3])
    assert (ix.compact(x, x > 0, out=x).item(), x.tolist()) == (2, [1, 3, 3])


def test_a_functor_of_the_row_number_is_a_mask(put, device):
    third = ix.functor("bool f(int64_t i) { return i % 3 == 0; }", "f")
    mask = ix.apply(third, ix.arange(2, 9), dtype=bool)
    assert ix.filter(put(np.arange(7.0)), mask).tolist() == [1, 4]
    kept = ix.positions(mask, device=device)
    assert (kept.device, kept.tolist()) == (device, [1, 4])
    assert ix.positions(ix.apply(lambda i: i > 1, ix.arange(4), dtype=bool)).tolist() == [2, 3]


def test_a_small_destination_is_a_fault_and_is_not_overrun(put):
    room = put([0.0, 0.0, 0.0])
    error = fault_of(ix.CapacityError, lambda: ix.compact(put([1.0, 2, 3, 4]), put([True] * 4), out=room[:2]))
    assert (error.kept, error.capacity, room.tolist()) == (4, 2, [1, 2, 0])


@pytest.mark.parametrize(
    ("use", "kind", "message"),
    [
        (lambda x: ix.filter(x, [True]), ix.ShapeError, "mask of shape"),
        (lambda x: ix.filter(x, [1, 0]), ix.DTypeError, "bool"),
        (lambda x: ix.take(x, A), ix.DTypeError, "boolean mask"),
        (lambda x: ix.compact(x, A, out=DATA.tolist()), ix.ArgumentError, "list is copied"),
        (lambda x: ix.bits(b"a", 9), ix.Error, "9"),
        (lambda x: ix.view(x, A, axis=3), ix.ShapeError, "axis 3"),
        (lambda x: x[np.ones((2, 1), bool)], IndexError, r"mask of shape \(2, 1\)"),
        (lambda x: x[DATA > 0, 0], IndexError, "too many indices"),
        (lambda x: x.__setitem__(DATA > 21, DATA), ix.ShapeError, "broadcast"),
        (lambda x: x.__setitem__(np.s_[..., C], [1, 2, 3, 4]), ix.ShapeError, "broadcast"),
        (lambda x: x[DATA < 0].min(), ValueError, "no elements|empty"),
    ],
)
def test_bad_input_names_its_cause(use, kind, message):
    with pytest.raises(kind, match=message):
        use(ix.array(DATA.copy()))


def check_reads_and_stores(put, key):
    x, expected = put(DATA), DATA.copy()
    assert (x[key].shape, x[key].dtype, x[key].device) == (DATA[key].shape, "int64", x.device)
    assert_same(x[key], DATA[key])
    each = np.arange(DATA[key].size).reshape(DATA[key].shape)
    for value in (each, each[:1] if len(each) else 0, each[-1] if len(each) else 0, 5):
        x[key] += value
        expected[key] += value
        assert_same(x, expected)
    x[key] = expected[key] = each
    assert_same(x, expected)


@pytest.mark.parametrize("key", ONE_MASK + SEVERAL)
def test_a_key_with_masks_is_read_as_numpy_reads_it(key):
    check_reads_and_stores(lambda data: ix.array(data.copy()), key)


def test_a_key_with_a_mask_on_each_device(put):
    check_reads_and_stores(put, AB)


@pytest.mark.parametrize("key", ONE_MASK)
def test_what_is_the_same_for_every_row_needs_no_positions(no_waiting, key):
    actual, expected, other = DATA.copy(), DATA.copy(), DATA[::-1] * 7
    for x, y in ((ix.array(actual), ix.array(other)), (expected, other)):
        x[key] = 3
        x[key] += np.array([4])
        x[key] *= y[key]
    np.testing.assert_array_equal(actual, expected)
    v = ix.array(actual)[key]
    assert (v.sum().item(), v.any().item(), v.all().item()) == (
        expected[key].sum(),
        expected[key].any(),
        expected[key].all(),
    )
    assert repr(v) == "<ixview.Array masked view, dtype=int64, device=cpu>"


def test_a_source_may_differ_along_other_axes_and_have_another_parent(no_waiting):
    actual, expected, other = DATA.copy(), DATA.copy(), DATA[::-1] * 7
    for x, y in ((ix.array(actual), ix.array(other)), (expected, other)):
        x[:, B] += np.arange(8).reshape(2, 1, 4)
        x[:, B] += y[1, B, :1]
        x[0, :, C] += y[1, 2:, C]
    np.testing.assert_array_equal(actual, expected)


def test_sources_meet_a_moved_axis_as_in_numpy():
    square, m = np.arange(27).reshape(3, 3, 3), np.ones(3, bool)
    actual, expected = square.copy(), square.copy()
    for x, y in ((ix.array(actual), ix.array(square)), (expected, square)):
        x[0, :, m] += np.arange(3).reshape(3, 1)
        x[1, :, m] += y[2][:, m]
        x[2][:, m] += y[1, :, m]
    np.testing.assert_array_equal(actual, expected)


def test_every_update_goes_through_a_mask(no_waiting):
    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "xor", "and", "or"):
        update, expected = getattr(operator, f"i{name}"), np.array([5, 6, 7], float if name == "truediv" else int)
        x = ix.array(expected).copy()
        update(x[B], 2)
        expected[B] = update(expected[B], 2)
        assert_same(x, expected)
    x = ix.array(np.array([1, 9, 9]))
    x[B].maximum_(4).minimum_(6)
    assert x.tolist() == [4, 9, 6]


def test_a_mask_of_the_destination_is_evaluated_once(put, no_waiting):
    x = put([[3, -1], [8, 0]])
    x[x > 0] -= 5
    x[x[:, 0] > 0] = [10, 20]
    assert x.tolist() == [[-2, -1], [10, 20]]


def test_updates_by_position_may_change_what_the_mask_keeps():
    x = ix.array(np.array([3, -1, 8, 9]))
    x[x > 0] -= [5, 1, 1]
    x[x > 0][0] -= 10
    assert x.tolist() == [-2, -1, -3, 8]
    x[ix.arange(4)[x < -1]] += 2
    assert x.tolist() == [0, -1, -1, 8]
    x[x < 0][[False, True]] += 1
    assert x.tolist() == [0, -1, 0, 8]


def test_a_masked_view_never_shows_its_parents_shape():
    x = ix.array(np.array([3, -1, 8]))
    v = ix.view(x, B)
    assert (len(v), v.ndim, (v + 1).tolist(), [each.item() for each in v]) == (2, 1, [4, 9], [3, 8])
    assert (np.asarray(v).tolist(), ix.sort(v, descending=True).tolist(), v.min().item()) == ([3, 8], [8, 3], 3)
    assert_same(ix.view(DATA, B, axis=-2).sum(axis=0), DATA[:, B].sum(axis=0))
    assert_same(ix.view(DATA, AB, ordered=True).sum(keepdims=True), DATA[AB].sum(keepdims=True))
    x[[True, True, False]] = v
    assert x.tolist() == [3, 8, 8]


def test_only_kept_elements_can_fault():
    x, y = ix.array(np.array([8, 8, 8])), ix.array(np.array([2, 0, 4]))
    mask = y != 0
    x[mask] //= y[mask]
    assert x.tolist() == [4, 8, 2]
    with pytest.raises(ix.DivisionError) as caught:  # noqa: PT012
        label = next_line()
        x[mask] //= 0
    assert caught.value.label == label


def test_a_graph_replays_a_compaction_and_a_masked_update(torch):
    x, out = torch.tensor([1.0, 2.0, 3.0], device="cuda"), torch.zeros(3, device="cuda")
    mask, graph = torch.zeros(3, dtype=torch.bool, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        count = ix.compact(x, mask, out=out)
        ix.array(x)[mask] += 10
        with pytest.raises(ix.CaptureError):
            ix.filter(x, mask)
    for flags, kept in (([True, False, True], [1, 3]), ([False, False, True], [13])):
        mask.copy_(torch.tensor(flags))
        graph.replay()
        assert (count.item(), out[: len(kept)].tolist()) == (len(kept), kept)


def test_the_host_waits_for_neither(torch):
    x, out = torch.tensor([1.0, -2.0], device="cuda"), torch.zeros(2, device="cuda")
    for cycles in (1, STALL_CYCLES):  # the first round loads the kernels
        torch.cuda._sleep(cycles)
        a = ix.array(x)
        a[a > 0] += 1
        count = ix.compact(a, a > 0, out=out)
        busy = not torch.cuda.current_stream().query()
        ix.sync()
    assert busy
    assert (count.item(), out.tolist()) == (1, [3, 0])
