"""Reductions against NumPy. A GPU compiles a kernel for each case, so the wide sweep is on the CPU."""

import numpy as np
import pytest
from checks import assert_same, fault_of, side_stream, stalls

import ixview as ix

NAMES = ["sum", "prod", "min", "max", "any", "all"]
CUBE = np.random.default_rng(0).integers(-2, 3, (3, 4, 5))
GCD = "int64_t f(int64_t a, int64_t b) { while (b) { int64_t r = a % b; a = b; b = r; } return a; }"


@pytest.mark.parametrize(
    ("name", "axis"), [("sum", None), ("prod", -1), ("min", 0), ("max", (0, 2)), ("any", 1), ("all", (-1, 1))]
)
def test_each_reduction_stays_on_the_device(put, device, name, axis):
    result = getattr(put(CUBE), name)(axis, keepdims=True)
    assert result.device == device
    assert_same(result, getattr(CUBE, name)(axis, keepdims=True))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float32", "float64"])
def test_axes_and_types_are_numpys(name, dtype):
    x = np.sign(CUBE).astype(dtype).transpose(1, 0, 2)
    for axis in (None, 0, -1, np.int64(1), (), (2, 0), (-1, 0, 1)):
        for keepdims in (False, True):
            assert_same(getattr(ix, name)(x, axis, keepdims=keepdims), getattr(np, name)(x, axis, keepdims=keepdims))


def test_numbers_lists_and_no_elements():
    assert (ix.sum(3).item(), ix.max([[1, 5], [2, 0]], axis=1).tolist()) == (3, [5, 2])
    empty = np.zeros((0, 2))
    for name in ("sum", "prod", "any", "all"):
        assert_same(getattr(ix, name)(empty, 0), getattr(np, name)(empty, 0))
    with pytest.raises(ix.ShapeError, match="no elements"):
        ix.min(empty)


def test_skipped_elements_are_left_out_and_a_bad_index_faults(put):
    x, idx = put([1.0, 2.0, 4.0]), put([2, 7, 2, 0])
    assert ix.sum(ix.view(x, idx, mode="skip")).item() == 9
    assert fault_of(ix.BoundsError, ix.view(x, idx).sum).index == 7


def test_out_is_written_and_returned(put):
    out = put(np.zeros((4, 5), "i8"))
    assert ix.min(put(CUBE), 0, out=out) is out
    assert_same(out, CUBE.min(0))


def test_a_functor_reduces_with_its_initial_value(put):
    f, x = ix.functor(GCD, "f"), np.array([[12, 18, 30], [8, 20, 28]])
    assert ix.reduce(put(x), f, init=0).item() == 2
    assert_same(ix.reduce(put(x), f, init=9, axis=-1, keepdims=True), np.gcd.reduce(x, -1, initial=9, keepdims=True))


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda: ix.sum(CUBE, 3), ix.ShapeError),
        (lambda: ix.sum(CUBE, -4), ix.ShapeError),
        (lambda: ix.sum(CUBE, (0, -3)), ValueError),
        (lambda: ix.sum(CUBE, 2**32), OverflowError),
        (lambda: ix.sum(CUBE, 1.0), TypeError),
        (lambda: ix.max([1j]), ix.DTypeError),
        (lambda: ix.reduce(CUBE, max, init=0.5), ix.DTypeError),
        (lambda: ix.reduce(bytes(2), max, init=256), OverflowError),
        (lambda: ix.reduce(CUBE, max, init=[0]), ix.ArgumentError),
    ],
)
def test_a_wrong_argument_is_refused(call, kind):
    with pytest.raises(kind):
        call()


def test_a_reduction_runs_on_its_sources_stream(torch):
    x = torch.zeros(60, dtype=torch.int64, device="cuda")
    for value, stall in enumerate(stalls(torch), 1):
        with side_stream(torch):
            stall()
            x.fill_(value)
            assert torch.from_dlpack(ix.sum(x)).item() == 60 * value
