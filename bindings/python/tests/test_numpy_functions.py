"""Functions under NumPy's names, against NumPy. A GPU compiles a kernel for each case, so the sweeps are on the CPU."""

import itertools

import numpy as np
import pytest
from checks import assert_same, fault_of, side_stream, stalls

import ixview as ix

REAL_TYPES = ["bool", "int8", "uint8", "int32", "uint64", "float16", "float32", "float64"]
CUBE = np.random.default_rng(0).integers(0, 9, (3, 4, 5))
GRID = np.random.default_rng(1).integers(-9, 9, (4, 6)).astype("f8")
PICKS = np.random.default_rng(2).integers(-6, 6, (4, 3))


def strided(dtype):
    return CUBE.astype(dtype).transpose(1, 0, 2)[::-1, :, 1:]


# Each is called with ixview and with NumPy, and `put` places its other operands.
CALLS = {
    "argmax": lambda xp, a, put: xp.argmax(a, 0),
    "argmin": lambda xp, a, put: xp.argmin(a),
    "cumsum": lambda xp, a, put: xp.cumsum(a, -1),
    "nonzero": lambda xp, a, put: xp.nonzero(a)[1],
    "searchsorted": lambda xp, a, put: xp.searchsorted(put([-3.0, 0.0, 0.0, 5.0]), a),
    "unique": lambda xp, a, put: xp.unique(a),
    "clip": lambda xp, a, put: xp.clip(a, -2, put(np.float32(3.5))),
    "full": lambda xp, a, put: xp.full((2, *a.shape), a, "int16"),
    "mean": lambda xp, a, put: xp.mean(a, -1),
    "take": lambda xp, a, put: xp.take(a, put(PICKS % 4), axis=-1),
    "take_along_axis": lambda xp, a, put: xp.take_along_axis(a, put(PICKS[:1] % 4), 1),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)

SOURCES = {
    "memory": lambda a: a,
    "strided": lambda a: a.T[::-1],
    "view": lambda a: a[[3, 0, 0]],
    "expression": lambda a: a * a[0] - 1,
    "mask": lambda a: a[a[:, 0] > -1],
}


@each_call
def test_any_kind_of_source_gives_numpys_result_on_its_device(put, device, call):
    for make in SOURCES.values():
        result = call(ix, make(put(GRID)), put)
        assert result.device == device
        assert_same(result, call(np, make(GRID), np.asarray))


@each_call
def test_a_stale_source_is_refused(call):
    for make in (SOURCES["view"], SOURCES["expression"], SOURCES["mask"]):
        a = ix.array(GRID.copy())
        source = make(a)
        a += 1
        with pytest.raises(ix.StaleError):
            call(ix, source, np.asarray).tolist()


@each_call
def test_a_result_never_shows_a_later_write(call):
    a = ix.array(GRID.copy())
    result = call(ix, a, np.asarray)
    a *= -1
    if call is CALLS["clip"]:
        with pytest.raises(ix.StaleError):
            result.tolist()
    else:
        assert_same(result, call(np, GRID, np.asarray))


@each_call
def test_tensors_are_used_in_place_unless_they_require_grad(torch_here, device, call):
    x = torch_here.tensor(GRID)
    result = call(ix, x, torch_here.tensor)
    assert result.device == device
    assert_same(result, call(np, GRID, np.asarray))
    with pytest.raises(ix.ArgumentError, match="grad"):
        call(ix, x.requires_grad_(), torch_here.tensor).tolist()


def test_each_runs_on_its_sources_stream(torch):
    x, grid = torch.zeros(GRID.shape, dtype=torch.float64, device="cuda"), torch.tensor(GRID, device="cuda")
    for scale, stall in enumerate(stalls(torch), 1):
        with side_stream(torch):
            stall()
            torch.mul(grid, scale, out=x)
            results = [call(ix, x, np.asarray) for call in CALLS.values()]
            for result, call in zip(results, CALLS.values(), strict=True):
                assert_same(result, call(np, GRID * scale, np.asarray))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("argmax", ()),
        ("argmin", (1,)),
        ("clip", (0, 3)),
        ("clip", (None, 3)),
        ("cumprod", (0,)),
        ("cumsum", ()),
        ("mean", ()),
        ("mean", (0, "float32")),
        ("take", ([7, -1],)),
    ],
)
def test_methods_are_numpys_and_its_functions_call_them(put, device, name, arguments):
    for result in (getattr(put(GRID), name)(*arguments), getattr(np, name)(put(GRID), *arguments)):
        assert result.device == device
        assert_same(result, getattr(GRID, name)(*arguments))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("argmax", (0,)),
        ("clip", (0, 3)),
        ("cumsum", (1,)),
        ("mean", (0,)),
        ("take", ([1, 1], 1)),
        ("take_along_axis", (PICKS, 1)),
    ],
)
def test_out_is_written_and_returned(put, name, arguments):
    expected = getattr(np, name)(GRID, *arguments)
    out = put(np.zeros_like(expected))
    assert getattr(ix, name)(put(GRID), *arguments, out=out) is out
    assert_same(out, expected)


def test_new_arrays_are_memory_on_the_device(device):
    for name, value in (("zeros", ()), ("ones", ()), ("full", (7,))):
        result, expected = getattr(ix, name)((2, 3), *value, device=device), getattr(np, name)((2, 3), *value)
        result[[1, 1]] += 1
        expected[1] += 2
        assert result.device == device
        assert_same(result, expected)


@pytest.mark.parametrize("shape", [(), 0, 3, (2, 0), [2, 3]])
def test_new_arrays_have_numpys_types_and_layouts(shape):
    for name, dtype in itertools.product(("zeros", "ones"), [None, int, "complex64", *REAL_TYPES]):
        assert_same(getattr(ix, name)(shape, dtype), getattr(np, name)(shape, dtype))
    for value in (True, 3, 2**63, -0.5, 1j, np.float32(0.1), np.int8(-3)):
        assert_same(ix.full(shape, value), np.full(shape, value))
    for value, dtype in ((2.7, int), (5, bool), (2**70, "float32"), (255, "uint8"), (np.array(-1), "uint8")):
        assert_same(ix.full(shape, value, dtype), np.full(shape, value, dtype))


def test_a_fill_value_is_broadcast_in_either_order():
    result = np.asarray(ix.full((2, 3), [1, 2, 3], "int8", "F"))
    assert (result.tolist(), result.strides) == ([[1, 2, 3]] * 2, (1, 2))
    assert not np.signbit(ix.zeros(1).item())


def test_each_run_of_a_block_fills_new_arrays_anew(put):
    x, index = put([1.0, 2.0, 6.0]), put([1, 1, 0])
    with ix.fused() as step:
        x += 1
        total = ix.zeros(2)  # on the block's device
        total[index] += x
    step()
    assert (total.tolist(), total.device) == ([8, 7], x.device)


def test_a_block_records_means_clips_and_takes(put):
    x, rows, picked = put(GRID), put(np.zeros(4)), put(np.zeros((4, 3)))
    with ix.fused() as step:
        rows[...] = ix.clip(x, -3, 3).mean(1)
        ix.take_along_axis(x, PICKS, out=picked)
        overall, positive = x.mean(), x[x > 0].mean()
    x *= -2
    step()
    now = GRID * -2
    assert_same(rows, now.clip(-3, 3).mean(1))
    assert_same(picked, np.take_along_axis(now, PICKS, 1))
    assert (overall.item(), positive.item()) == (now.mean(), now[now > 0].mean())


@pytest.mark.parametrize("dtype", REAL_TYPES[1:])
def test_clip_promotes_as_numpy_does(dtype):
    x = strided(dtype)
    lows = [None, 2, 2.5, 7, np.float32(1.5), np.arange(4, dtype="int16")]
    for low, high in itertools.product(lows, [None, 6, 5.5, np.uint8(4), np.float32(3), float("nan")]):
        assert_same(ix.clip(x, low, high), np.clip(x, low, high))


def test_clip_takes_bounds_by_either_name_and_beyond_the_type():
    x = np.array([0, 100, 255], "uint8")
    assert_same(ix.clip(x, -1, 2**70), x)
    assert_same(ix.clip(x, max=7), np.array([0, 7, 7], "uint8"))
    assert ix.array(x).clip(min=9, max=300).tolist() == [9, 100, 255]
    assert_same(ix.clip([np.nan, 1, 9], a_min=2, a_max=3), [np.nan, 2, 3])
    assert_same(ix.clip([True, False], True, True), [True, True])


@pytest.mark.parametrize("dtype", [*REAL_TYPES, "complex64"])
def test_mean_has_numpys_axes_and_types(dtype):
    x = strided(dtype)
    for axis, keepdims in itertools.product((None, 0, -1, (), (2, 0)), (False, True)):
        assert_same(ix.mean(x, axis, keepdims=keepdims), np.mean(x, axis, keepdims=keepdims))
    assert_same(ix.mean(x, 0, "complex128"), np.mean(x, 0, "complex128"))
    assert_same(ix.mean(x, -1, lazy=True), np.mean(x, -1))


def test_mean_does_not_overflow_its_type(put, bfloat16):
    assert_same(put([60000] * 70000, "float16").mean(), np.float16(60000))
    assert_same(put([2**62] * 4).mean(), 2.0**62)
    assert_same(put([3] * 5000, bfloat16).mean(), bfloat16(3))
    assert_same(ix.mean([1, 2, 4], dtype=int), np.mean([1, 2, 4], dtype=int))


def test_mean_of_one_element_and_of_none():
    assert_same(ix.mean(3), 3.0)
    assert_same(ix.mean(np.zeros((0, 2), "float32"), 0), np.full(2, np.nan, "float32"))
    assert_same(ix.mean(np.zeros((0, 2)), 1), np.zeros(0))


def test_mean_counts_only_what_it_sums(put):
    x, index = put([1.0, np.nan, 4.0, 0.0]), put([0, -1, 2, 3, 9, 0])
    skipping = ix.view(x, index, mode="skip"), x[ix.prepare(index, 4, mode="skip")]
    assert [(each * 2).mean().item() for each in skipping] == [3, 3]
    assert (x[x < 5].mean().item(), x.mean(where=x > 0).item()) == (5 / 3, 2.5)
    assert_same(np.mean(put(GRID), 1, where=GRID[0] > 0), GRID.mean(1, where=GRID[0] > 0))


def test_mean_leaves_out_nulls():
    column = pytest.importorskip("pyarrow", reason="pyarrow is not installed").array([1, None, 4])
    assert (ix.mean(column).item(), ix.mean(ix.lazy(column)[::-1] + 1).item()) == (2.5, 3.5)


@pytest.mark.parametrize("mode", ["raise", "clip", "wrap"])
def test_take_has_numpys_axes_and_modes(mode):
    x, far = strided("float16"), 0 if mode == "raise" else 70
    for axis, index in itertools.product((None, 0, 1, -1), (1, [], [[-1, far], [2, -far]])):
        assert_same(ix.take(x, index, axis, mode=mode), np.take(x, index, axis, mode=mode))
    assert_same(ix.take(5, [0, 0], mode=mode), [5, 5])


def test_take_selects_rows_by_default_and_its_method_does_as_numpys():
    assert_same(ix.take(GRID, [2, 1]), GRID[[2, 1]])
    assert_same(np.take(ix.array(GRID), ix.prepare([2, 9], 6, mode="clip"), 1), GRID[:, [2, 5]])
    assert_same(ix.array(GRID).take([2, 1]), GRID.take([2, 1]))


def test_take_along_axis_broadcasts_the_other_axes():
    rng = np.random.default_rng(3)
    for x, axis, shape in [
        (CUBE, 0, (7, 4, 5)),
        (CUBE, -2, (3, 2, 1)),
        (CUBE[:1], 2, (6, 4, 2)),
        (CUBE, 2, (3, 4, 0)),
        (CUBE, None, (9,)),
    ]:
        index = rng.integers(-3, 3, shape, "int8")
        assert_same(ix.take_along_axis(x, index, axis), np.take_along_axis(x, index, axis))


def test_take_along_axis_names_a_bad_index(put):
    error = fault_of(ix.BoundsError, lambda: ix.take_along_axis(put(GRID[:2]), put([[0, 1], [6, 2]])))
    assert (error.index, error.position, error.axis, error.extent) == (6, 2, 1, 6)


SCANS = {"cumsum": np.add, "cumprod": np.multiply, "cummin": np.minimum, "cummax": np.maximum}


@pytest.mark.parametrize("dtype", REAL_TYPES)
def test_scans_have_numpys_axes_and_types(dtype):
    x = strided(dtype)
    for (name, ufunc), axis in itertools.product(SCANS.items(), (0, 1, -1)):
        assert_same(getattr(ix, name)(x, axis), ufunc.accumulate(x, axis))
    for source, axis in ((x, None), (x[0, 0, 0], None), (x[0, 0, 0], -1), (x[:0], 0), (x[:0], 1), (x[:0], None)):
        assert_same(ix.cumsum(source, axis), np.cumsum(source, axis))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "float32", "complex64"])
def test_a_scan_converts_each_element_to_its_dtype(dtype):
    x = np.array([0, 100.5, 100.5, 3, 0])
    assert_same(ix.cumsum(x, dtype=dtype), np.cumsum(x, dtype=dtype))
    assert_same(ix.cumprod(x[1:], dtype=dtype), np.cumprod(x[1:], dtype=dtype))


@pytest.mark.parametrize(("name", "first"), list(zip(SCANS, (0, 1, np.inf, -np.inf), strict=True)))
def test_exclusive_scans_and_nan(put, name, first):
    x = np.array([2, -1, 3, np.nan, 0])
    assert_same(getattr(ix, name)(put(x)), SCANS[name].accumulate(x))
    assert_same(getattr(ix, name)(put(x), exclusive=True), [first, *SCANS[name].accumulate(x[:-1])])


def test_scans_and_extremes_leave_out_what_is_skipped(put):
    v = ix.view(put([2.0, 3.0]), put([9, 1, -1, 0]), mode="skip")
    assert (v.cumprod().tolist(), v.argmin().item()) == ([1, 3, 3, 6], 3)


@pytest.mark.parametrize("dtype", REAL_TYPES)
def test_extremes_have_numpys_axes_and_ties(dtype):
    x = strided(dtype)
    for name, keepdims in itertools.product(("argmin", "argmax"), (False, True)):
        for source, axis in ((x, None), (x, 0), (x, -2), (x[0, 0, 0], None), (x[0, 0, 0], -1), (x[:0], 1)):
            expected = getattr(np, name)(source, axis, keepdims=keepdims)
            assert_same(getattr(ix, name)(source, axis, keepdims=keepdims), expected)


def test_nan_is_both_extremes_and_a_position_is_an_index(put):
    x, y = put([1, np.nan, -np.inf, np.nan]), put([-0.0, 0.0, -1.0])
    assert (x.argmin().item(), x.argmax().item(), y.argmax().item()) == (1, 1, 0)
    assert (y[y.argmin()].item(), "abc"[y.argmin()]) == (-1, "c")


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float16", "complex64"])
def test_nonzero_gives_memory_for_each_axis(dtype):
    for x in (strided(dtype), strided(dtype)[0, 0], strided(dtype)[:0], np.array([0, np.nan, -0.0, 0.5])):
        for ours, theirs in zip(np.nonzero(ix.array(x)), np.nonzero(x), strict=True):
            np.testing.assert_array_equal(np.from_dlpack(ours), theirs, strict=True)


@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted_compares_as_numpy_does(side):
    for dtype in REAL_TYPES:
        keys = np.sort(strided(dtype), None)[::2]
        for values in (3, -1, 300, 2.5, True, [], np.float16(4), CUBE.T - 1, [np.nan, np.inf]):
            assert_same(ix.searchsorted(keys, values, side), np.searchsorted(keys, values, side))
    for keys in (np.array([0.1, 0.7], "float32"), np.array([-0.0, 0.0, np.nan, np.nan]), np.zeros(0)):
        for value in (0.1, 0.7, 0.0, np.nan):
            assert_same(ix.searchsorted(keys, value, side), np.searchsorted(keys, value, side))


def test_searchsorted_with_a_sorter(put):
    keys = put(GRID.ravel())
    expected = np.searchsorted(np.sort(GRID, None), PICKS, "right")
    assert_same(np.searchsorted(keys, PICKS, "right", ix.argsort(keys)), expected)
    assert fault_of(ix.BoundsError, lambda: put([1.0, 2.0]).searchsorted(1.5, sorter=put([0, 2]))).index == 2


@pytest.mark.parametrize("dtype", REAL_TYPES)
def test_unique_gives_what_is_asked_for(dtype):
    x = strided(dtype)
    for source, asked in itertools.product((x, x[0, 0, 0], x[:0]), itertools.product((False, True), repeat=3)):
        ours, theirs = ix.unique(source, *asked), np.unique(source, *asked)
        for result, expected in zip(ours, theirs, strict=True) if any(asked) else [(ours, theirs)]:
            assert_same(result, expected)


def test_unique_has_one_nan_and_one_zero(put):
    x = np.array([np.nan, 0.0, 2.0, -np.nan, -0.0, -np.inf])
    for result, expected in zip(ix.unique(put(x), True, True, True), np.unique(x, True, True, True), strict=True):
        assert_same(result, expected)
    assert ix.unique(put([2, 1, 2]), axis=-1, equal_nan=False, sorted=False).tolist() == [1, 2]


@pytest.mark.parametrize("name", ["argmin", "cumsum", "nonzero", "searchsorted", "take", "take_along_axis", "unique"])
def test_a_block_refuses_what_it_cannot_record(name):
    with (
        pytest.raises(ix.ArgumentError, match=rf"\b{name.removesuffix('_along_axis')}\(\).* inside a fused block"),
        ix.fused(),
    ):
        CALLS[name](ix, GRID, np.asarray)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: ix.zeros(-1), ix.ShapeError, "-1"),
        (lambda: ix.zeros(2, order="K"), ix.ArgumentError, "order"),
        (lambda: ix.ones(2, like=GRID), TypeError, "like"),
        (lambda: ix.full(2, 256, "uint8"), ix.IntegerOverflowError, "256"),
        (lambda: ix.full(2, [0, -1], "uint8"), ix.IntegerOverflowError, "-1"),
        (lambda: ix.full(2, np.nan, int), ix.CastError, "NaN"),
        (lambda: ix.full(2, [1, 2, 3]), ix.ShapeError, "3"),
        (lambda: ix.clip(GRID, 0, 1, min=0), ix.ArgumentError, "both"),
        (lambda: ix.clip(GRID, 0, 1, casting="unsafe"), TypeError, "casting"),
        (lambda: ix.clip(b"a", 300), ix.IntegerOverflowError, "300"),
        (lambda: ix.clip([1j], 0, 1), ix.DTypeError, "complex"),
        (lambda: ix.mean(GRID, 2), ix.ShapeError, "axis 2"),
        (lambda: ix.mean(GRID, where=1), ix.DTypeError, "bool"),
        (lambda: ix.take(GRID, [0], -3), ix.ShapeError, "axis -3"),
        (lambda: ix.take(GRID, [0], mode="fill"), ix.ArgumentError, "fill"),
        (lambda: ix.take(GRID, [0], out=np.zeros((2, 6))), ix.ShapeError, "out has shape"),
        (lambda: ix.take(ix.table(GRID[0]), [0], 1), ix.ArgumentError, "axis is 1"),
        (lambda: ix.take(ix.table(GRID[0]), [0], out=np.zeros(1)), ix.ArgumentError, "out was given"),
        (lambda: ix.take_along_axis(GRID, [0]), ix.ShapeError, "2 axes"),
        (lambda: ix.take_along_axis(GRID, PICKS[:3]), ix.ShapeError, r"\(3, 3\)"),
        (lambda: ix.take_along_axis(GRID, GRID), ix.DTypeError, "integer"),
        (lambda: ix.cumsum(GRID, 2), ix.ShapeError, "axis 2"),
        (lambda: ix.cummax([1j]), ix.DTypeError, "complex"),
        (lambda: ix.argmin([]), ix.ShapeError, "no elements"),
        (lambda: ix.argmin(GRID, (0, 1)), TypeError, "tuple"),
        (lambda: ix.argmax([1j]), ix.DTypeError, "complex"),
        (lambda: ix.argmax(range(129), out=np.zeros((), "int8")), ix.IntegerOverflowError, "int8"),
        (lambda: ix.nonzero(1), ix.ShapeError, "at least one axis"),
        (lambda: ix.searchsorted([1], 1, "middle"), ix.ArgumentError, "middle"),
        (lambda: ix.searchsorted(GRID, 1), ix.ShapeError, "one axis"),
        (lambda: ix.searchsorted([1, 2], 1, sorter=[0]), ix.ShapeError, "sorter"),
        (lambda: ix.unique(GRID, axis=0), ix.ArgumentError, "single elements"),
        (lambda: ix.unique(GRID, equal_nan=False), ix.ArgumentError, "equal_nan"),
    ],
)
def test_a_wrong_argument_is_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call()
