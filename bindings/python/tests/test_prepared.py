"""Prepared indices."""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checks import STALL_CYCLES, assert_same, fault_of, next_line, side_stream, stalls

import ixview as ix

EXTENT = 1000
PATTERNS = {
    "range": np.arange(900, 0, -3),
    "sorted": np.sort(np.random.default_rng(1).integers(EXTENT, size=5000)),
    "unique": np.random.default_rng(2).permutation(EXTENT)[:700],
    "random": np.random.default_rng(3).integers(-EXTENT, EXTENT, size=(50, 100), dtype="int16"),
    "empty": np.arange(0),
}


@pytest.fixture(params=PATTERNS)
def index(request):
    return PATTERNS[request.param]


def whole_numbers(*shape):
    """Their sums are exact in any order."""
    return np.random.default_rng(shape).integers(-9, 10, size=shape).astype("float64")


@pytest.mark.parametrize(
    ("values", "mode", "found"),
    [
        ([1, 3, 5], "checked", (True, True, True, 1)),
        ([-1, 8, 7], "checked", (True, False, True, 1)),
        ([0, 0, 4], "strict", (False, True, False, 2)),
        ([4, 0, 5], "inbounds", (False, False, True, 1)),
        ([-1, 2, -1, 77, 5], "skip", (False, False, True, 1)),
        ([9, -4, 12, 10], "clip", (False, False, False, 3)),
        ([9, 10, -1], "wrap", (False, False, False, 2)),
    ],
)
def test_it_says_what_it_found(put, device, values, mode, found):
    p = ix.prepare(put(values), 10, mode=mode)
    assert (p.is_range, p.is_sorted, p.is_unique, p.most_repeats) == found
    assert (p.shape, p.ndim, p.size) == ((len(values),), 1, len(values))
    assert (p.extent, p.mode, p.device) == (10, mode, device)
    assert p.nbytes == 0 if p.is_range else 0 < p.nbytes <= 16 * p.size


def test_repr(put, device):
    assert repr(ix.prepare(put([[0, 1, 3]]), 4)) == (
        f"<ixview.PreparedIndex sorted, unique, shape=(1, 3), extent=4, mode=checked, device={device}>"
    )


def test_gather_and_each_spelling_of_an_update(put, index):
    data, values = whole_numbers(EXTENT), whole_numbers(*index.shape)
    x, p = put(data), ix.prepare(put(index), EXTENT)
    assert_same(ix.view(x, p), data[index])
    ix.view(x, p)[...] += put(values)
    x[p] += 1.0
    x[p, ...].maximum_(put(values))
    np.add.at(data, index, values + 1)
    np.maximum.at(data, index, values)
    assert_same(x, data)
    x[p] = data[index] = 0.5
    assert_same(x, data)


def test_rows_and_a_fused_expression(put, index):
    dst = index.ravel()
    src, w = np.random.default_rng(4).integers(7, size=len(dst)), whole_numbers(len(dst), 1)
    data, expected = whole_numbers(7, 5), np.zeros((EXTENT, 5))
    out = put(expected)
    out[ix.prepare(put(dst), EXTENT)] += put(w) * ix.view(put(data), ix.prepare(put(src), 7))
    np.add.at(expected, dst, w * data[src])
    assert_same(out, expected)


def test_it_goes_on_any_axis_and_beside_other_indices(put):
    data, i, j = whole_numbers(4, 3, 4), [3, 0, 3], [2, 1, 2]
    x, p = put(data), ix.prepare(put(i), 4)
    assert_same(ix.view(x, p, axis=-1), data[..., i])
    assert_same(x[1:, None, 2, p], data[1:, None, 2, i])
    assert_same(x[p, :, p], data[i, :, i])
    ix.view(x, (p, j), axis=(0, 1))[...] += 1
    np.add.at(data, (i, j), 1)
    assert_same(x, data)


def test_any_index_can_be_prepared_for_any_device(put, device):
    x, there = put([10, 11, 12, 13]), put([3, 1])
    for index in ([3, 1], range(3, 0, -2), np.array([1, 3], "uint8")[::-1], there, put([2, 0]) + 1, there[[0, 1]]):
        for target in (None, "cpu", device):
            p = ix.prepare(index, np.int64(4), device=target)
            assert p.device == (target or ix.array(index).device)
            assert x[p].tolist() == [13, 11]


def test_a_host_array_is_gathered_on_the_device_of_the_index(put, device):
    result = ix.view(np.array([5, 6, 7]), ix.prepare(put([2, 0, 1]), 3)).copy()
    assert (result.device, result.tolist()) == (device, [7, 5, 6])


def test_the_original_can_change_or_go(put, device):
    x, there, here = put([5, 6, 7]), put([2, 0, 2]), np.array([2, 0, 2])
    views, owner = [x[ix.prepare(index, 3, device=device)] for index in (there, here)], weakref.ref(here)
    there[...] = here[...] = 99
    del there, here
    ix.sync()
    gc.collect()
    assert owner() is None
    assert [v.tolist() for v in views] == [[7, 5, 7]] * 2


@pytest.mark.parametrize("mode", ["checked", "strict", "inbounds"])
def test_a_bad_index_is_reported_at_once(put, mode):
    index = put([0, -10, 12, -11])
    with pytest.raises(ix.BoundsError) as caught:  # noqa: PT012
        label = next_line()
        ix.prepare(index, 10, mode=mode)
    error = caught.value
    assert (error.index, error.position, error.extent, error.count) == (12, 2, 10, 2)
    assert (error.operation, error.label) == ("prepare", label)
    assert label in str(error)
    assert ix.prepare(index, 13, mode=mode).is_unique


@pytest.mark.parametrize(("mode", "expected"), [("skip", [0, 1, 0]), ("clip", [1, 1, 1]), ("wrap", [1, 1, 1])])
def test_it_keeps_its_mode(put, mode, expected):
    p = ix.prepare(put([-1, 1, 3]), 3, mode=mode)
    for select in (lambda x: x[p], lambda x: ix.view(x, p), lambda x: ix.view(x, p, mode=mode)):
        x = put([0, 0, 0])
        select(x)[...] += 1
        assert x.tolist() == expected


def test_a_strict_one_writes_nothing_if_another_index_is_bad(put):
    x, p, source = put([0, 0]), ix.prepare(put([1, 0]), 2, mode="strict"), put([5])
    assert fault_of(ix.BoundsError, lambda: x[p].maximum_(source[[0, 1]])).index == 1
    assert x.tolist() == [0, 0]


def test_options_that_contradict_it_are_refused(put):
    x, p = put(np.zeros((3, 3))), ix.prepare(put([1, 1]), 3, mode="skip")
    for mode in ("checked", "wrap"):
        with pytest.raises(ix.ArgumentError, match=f"mode is '{mode}', but the index was prepared in mode 'skip'"):
            ix.view(x, p, mode=mode)
        with pytest.raises(ix.ArgumentError, match="prepared in mode 'skip'"):
            ix.view(x, ([0, 1], p), axis=(0, 1), mode=mode)
    with pytest.raises(ix.ArgumentError, match="selects a position 2 times"):
        ix.view(x, p, unique=True)
    ix.view(x, (p, [0, 2]), axis=(0, 1), unique=True)[...] += 1
    ix.view(x, ix.prepare(put([0]), 3), unique=True)[...] += 2
    assert x.tolist() == [[2, 2, 2], [1, 0, 1], [0, 0, 0]]


def test_it_is_only_an_index_and_only_of_its_extent(put):
    x, p = put([0, 0, 0]), ix.prepare(put([1, 0, 1]), 2)
    with pytest.raises(ix.ShapeError, match="extent of 2, but the axis has size 3"):
        x[p]
    for misuse in (ix.array, x.maximum_, x.__add__, lambda p: x.copy(out=p), lambda p: ix.view(p, [0])):
        with pytest.raises(ix.ArgumentError, match="can only be the index of a view"):
            misuse(p)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(p)
    with pytest.raises(TypeError, match="prepare"):
        ix.PreparedIndex()


@pytest.mark.parametrize(
    ("index", "extent", "options", "kind", "message"),
    [
        ([0.0], 1, {}, TypeError, "integer type"),
        ([True], 1, {}, TypeError, "boolean mask"),
        ([0], 1.0, {}, TypeError, "float"),
        ([0], -1, {}, ValueError, "-1"),
        ([0], 2**64 + 1, {}, OverflowError, "extent"),
        ([0], 1, {"mode": "raise"}, ValueError, "'raise', but must be"),
        ([0], 1, {"device": "gpu"}, ValueError, "'gpu', but must be"),
    ],
)
def test_a_wrong_argument_is_named(index, extent, options, kind, message):
    with pytest.raises(kind, match=message):
        ix.prepare(index, extent, **options)


def test_it_outlives_the_thread_that_made_it(put):
    with ThreadPoolExecutor(1) as pool:
        p = pool.submit(lambda: ix.prepare(put([2, 0, 2]), 3)).result()
    assert put([5, 6, 7])[p].tolist() == [7, 5, 7]


def test_a_tensor_is_prepared_on_its_device(torch_here, device):
    x, index = torch_here.zeros(3), torch_here.tensor([2, 0, 2])
    p = ix.prepare(index, len(x))
    index.data = torch_here.tensor([9])
    ix.view(x, p)[...] += 1
    assert (p.device, x.tolist(), x._version) == (device, [1, 0, 2], 1)


def test_a_cupy_array_is_prepared_on_its_stream(cupy):
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.zeros(3)
        ix.view(x, ix.prepare(cupy.asarray([1, -1, 1]) + 1, 3))[...] += 1
        assert x.get().tolist() == [1, 0, 2]


def test_preparing_waits_for_the_index(torch):
    for stall in stalls(torch):
        index = torch.full((3,), 9, device="cuda")
        with side_stream(torch):
            stall()
            index.fill_(1)
            assert ix.prepare(index, 2).most_repeats == 3


def test_using_it_does_not_wait_for_the_stream_that_made_it(torch, cupy):
    x, maker = torch.zeros(3, device="cuda"), cupy.cuda.Stream(non_blocking=True)
    with maker:
        p = ix.prepare(cupy.asarray([2, 0, 2]), 3)
    for cycles in (1, STALL_CYCLES):  # the first round loads the kernels
        with side_stream(torch) as stream, maker:
            with torch.cuda.stream(torch.cuda.ExternalStream(maker.ptr)):
                torch.cuda._sleep(cycles)
            ix.view(x, p)[...] += 1
            stream.synchronize()
            busy = not maker.done
    assert busy
    assert x.tolist() == [2, 0, 4]


def test_a_graph_keeps_one_but_cannot_make_one(torch):
    x, index = torch.zeros(3, device="cuda"), torch.tensor([2, 0, 2], device="cuda")
    p, graph = ix.prepare([2, 0, 2], 3, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ix.view(x, p)[...] += 1
        with pytest.raises(ix.CaptureError):
            ix.prepare(index, 3)
    del p
    ix.sync()
    ix.prepare([1, 1, 0], 3, device="cuda")  # would take the same memory
    graph.replay()
    assert x.tolist() == [1, 0, 2]
