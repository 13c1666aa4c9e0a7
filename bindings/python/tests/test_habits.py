"""What people write for NumPy gives NumPy's result, or a clear error."""

import array
import ctypes
import operator
import random
import weakref
from functools import partial

import numpy as np
import pytest
from checks import STALL_CYCLES, assert_same, fault_of

import ixview as ix


def test_elements_are_swapped_and_shuffled(put):
    a = put([1, 2])
    a[0], a[1] = a[1], a[0]
    assert a.tolist() == [2, 1]
    a[...] = [a[1], a[0]]
    assert a.tolist() == [1, 2]
    a, expected = put(range(12)), list(range(12))
    random.Random(1).shuffle(a)
    random.Random(1).shuffle(expected)
    assert a.tolist() == expected


def test_one_element_is_a_snapshot_however_it_is_selected(put, device):
    a = put([[1, 2], [3, 4]])
    taken = [a[1, 0], a[1][0], a[put(1), 0], ix.view(a, [1])[0, 0], (a + 0)[1, 0], a[a > 2][0], next(iter(a[1]))]
    view = a[1, 0, ...]
    a[...] = 9
    assert {(each.item(), each.device) for each in taken} == {(3, device)}
    assert view.item() == 9


def test_an_element_is_updated_through_brackets_and_not_through_a_name(put):
    a = put([1, 2])
    a[0] += 10
    a[put(1)] *= a[0]
    first = t = a[0]
    t += 0.5
    assert (a.tolist(), first.item(), t.item()) == ([11, 22], 11, 11.5)


def test_a_view_of_one_element_is_a_destination(put):
    a = put([0, 0, 0, 0, 0])
    assert ix.sum(put([1, 2]), out=a[0, ...]).item() == 3
    a[1, ...].maximum_(4)
    a[2, ...] += 5
    a[3, ...].minimum_(-6)
    ix.negative(a[0], out=a[4, ...])
    assert a.tolist() == [3, 4, 5, -6, -3]


ELEMENT_USES = {
    "maximum": lambda t: t.maximum_(5),
    "minimum": lambda t: t.minimum_(0),
    "assign": lambda t: t.__setitem__(..., t + 1),
    "out": lambda t: ix.add(t, 1, out=t),
    "total": lambda t: ix.sum([3.0], out=t),
    "for_each": lambda t: ix.for_each(t, operator.neg),
    "lazy": ix.lazy,
    "lazy expression": lambda t: ix.lazy(2 * t + 1),
}


@pytest.mark.parametrize("use", ELEMENT_USES.values(), ids=ELEMENT_USES)
def test_a_snapshot_is_neither_a_destination_nor_live(use):
    a = ix.array(np.array([1.5, 2.5]))
    t = a[0]
    shared = np.asarray(t)
    with pytest.raises(ix.ArgumentError, match=r"a\[0, \.\.\.\]"):
        use(t)
    assert (a.tolist(), t.item(), shared.item()) == ([1.5, 2.5], 1.5, 1.5)


def test_a_snapshot_does_not_keep_its_array():
    x = np.ones(3)
    owner, kept = weakref.ref(x), [ix.array(x)[0], ix.array(x)[1] + 1]
    del x
    assert (owner(), [each.item() for each in kept]) == (None, [1, 2])


def test_an_element_serves_as_numpys_scalar_does(put):
    a, b = put([2, 1, 2]), put([2.5, 0.126])
    assert (round(b[0]), round(b[1], 2), round(b[0] * 3)) == (2, 0.13, 8)
    assert (len(set(a)), {2: "x"}[a[0]], {3: "y"}[a[0] + 1]) == (2, "x", "y")
    assert (str(a[0]), f"{b[0]}", str(a.sum() + 1), str(a + 1)) == ("2", "2.5", "6", repr(a + 1))
    assert (a[0] * [0], (7,) * (a[0] + 1), (b[0] * [2]).tolist()) == ([0, 0], (7, 7, 7), [5])
    with pytest.raises(TypeError):
        hash(a + 1)


def test_a_chain_of_scalars_has_no_limit(put, device):
    count = 5000 if device == "cpu" else 100
    assert sum(put(range(count))).item() == sum(range(count))
    t = put([4.0])[0]
    for _ in range(count):
        t = abs(t) * 0.5 + 1
    assert t.item() == 2


def test_a_long_chain_with_a_live_input_stays_live():
    a = ix.array(np.array([1, 2]))
    t = ix.view(a, 0)
    for _ in range(40):
        t = t + a[1]
    a[0] = 10
    assert t.item() == 90


@pytest.mark.parametrize("start", [2, np.int64(2), (2, 2)])
@pytest.mark.parametrize("operation", ["+", "-", "*", "//", "%", "**", "<<", ">>", "&", "|", "^"])
def test_an_update_of_a_number_takes_the_values_at_once(start, operation):
    loop = f"for _ in range(3):\n total {operation}= operand()\n a += 1"
    x = np.array([1, 2])
    expected = {"total": np.full(2, 2), "a": x, "operand": lambda: x[[1, 0]]}
    exec(loop, expected)
    for select in (ix.view, operator.getitem):
        a = ix.array(np.array([1, 2]))
        actual = {"total": start, "a": a, "operand": partial(select, a, [1, 0])}
        exec(loop, actual)
        assert_same(actual["total"], expected["total"])


WRITES_TO_AN_EXPRESSION = [
    "b -= b[0]",
    "b /= b[b > 3].sum() + b[[0, 1]].sum()",
    "b[b > 3] = 0",
    "b[0] = 1",
    "b[0] += 1",
    "b[1:] += 1",
    "b[[0, 2]] *= b[1]",
    "b[b > 3] -= 1",
    "b[...] += 1",
    "xp.add(b, 1, out=b)",
]


@pytest.mark.parametrize("write", WRITES_TO_AN_EXPRESSION)
def test_an_expression_is_a_destination(put, write):
    ours, theirs = {"xp": ix, "a": put([3.0, 1.0, 4.0])}, {"xp": np, "a": np.array([3.0, 1.0, 4.0])}
    for names in (ours, theirs):  # often enough for Python to specialise the instructions
        exec(f"for _ in range(12):\n b = same = a * 2\n {write}", names)
    assert_same(ours["same"], theirs["same"])
    assert_same(ours["a"], theirs["a"])


def test_elements_are_swapped_with_no_wait_and_in_a_graph(torch):
    x = torch.tensor([1.0, 2.0], device="cuda")
    a = ix.array(x)

    def step():
        a[0], a[1] = a[1], a[0]
        a[0] += 10

    for cycles in (1, STALL_CYCLES):  # the first round loads the kernels
        torch.cuda._sleep(cycles)
        step()
        busy = not torch.cuda.current_stream().query()
        ix.sync()
    assert busy
    assert x.tolist() == [11, 12]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    graph.replay()
    graph.replay()
    ix.sync()
    assert x.tolist() == [21, 22]


def test_one_element_converts_to_a_number(put):
    top = ix.max(put([49], "uint8"))
    assert (int(top), float(top), complex(top), bool(top), operator.index(top)) == (49, 49.0, 49, True, 49)
    assert (f"{put([0.25])[0]:.1%}", int(put([-2.7])), complex(put([1j])[0])) == ("25.0%", -2, 1j)
    a = put([2, 0, 1])
    assert (bool(a[1]), bool(a[0] > 1), 1 in a, 5 in a, int(max(a))) == (False, True, True, False, 2)
    assert ("abc"[a[2]], a[: a[0]].tolist(), ix.empty(a[0]).shape) == ("b", [2, 0], (2,))
    assert [7] * a.sum() == [7, 7, 7]


@pytest.mark.parametrize("convert", [int, float, complex, bool, operator.index])
@pytest.mark.parametrize("values", [[], [49, 50]])
def test_other_sizes_do_not_convert(convert, values):
    with pytest.raises(ix.DTypeError):
        convert(ix.array(np.array(values, np.uint8)))


def test_only_integers_are_indices_and_many_have_no_truth_value():
    for value in (np.array(1.0), np.array(True), np.array([1])):
        with pytest.raises(TypeError, match="integer array with no axes"):
            operator.index(ix.array(value))
    with pytest.raises(ValueError, match=r"any\(\) or all\(\)"):
        bool(ix.arange(2) > 0)


def test_a_total_accumulates(put, device):
    a, total = put([1, 2]), 0
    for _ in range(300 if device == "cpu" else 3):  # more than an expression has nodes
        total += a.sum()
    assert total.item() == (900 if device == "cpu" else 9)
    first = total = a.sum()
    total += put([0.5]).sum()
    assert (first.item(), total.item(), total.device) == (3, 3.5, device)


def test_an_updated_expression_becomes_memory(put):
    a, total = put([1, 2]), 0
    for _ in range(3):
        total += a[[1, 0]]
    same, earlier = total, total * 2
    assert earlier.tolist() == [12, 6]
    a[...] = 0
    total.maximum_(4)
    total[0] -= 1
    assert same.tolist() == [5, 4]
    assert (a + 1).minimum_([0, 5]).tolist() == [0, 1]


def test_an_expression_is_not_detached_from_its_views_or_its_array():
    a = ix.array(np.array([1j, 2]))
    sliced, index, operand = a + 1, ix.arange(2) * 1, a * 2
    views = sliced[1:], ix.view(a, index) + 1, ix.lazy(operand + 1), a.real
    for target in (sliced, index, operand, views[0], *views[2:]):
        with pytest.raises(ix.ArgumentError):
            target += 1
    assert a.tolist() == [1j, 2]


@pytest.mark.parametrize("key", [[0, 1], slice(None), [True, True]])
def test_a_lists_integers_must_fit(put, key):
    a = put([200, 7], "uint8")
    for values in ([300, -1], (1, 256), range(-1, 1)):
        with pytest.raises(ix.IntegerOverflowError, match="uint8"):
            a[key] = values
        with pytest.raises(ix.IntegerOverflowError, match="uint8"):
            a[key].maximum_(values)
    a[key] += [55, 1]
    assert a.tolist() == [255, 8]


def test_a_signed_result_is_not_stored_unsigned(put):
    a, signed = put([200], "uint8"), put([256])
    for store in (a.__iadd__, a[[0]].maximum_, a[[True]].__isub__, lambda b: ix.add(a, b, out=a)):
        with pytest.raises(ix.DTypeError, match="astype"):
            store(signed)
    a += put([True])
    a += put([1], "uint32")
    assert a.tolist() == [202]


def test_a_list_of_numpy_scalars_keeps_their_type():
    assert_same(ix.add(np.ones(2, np.float32), [np.float32(0.1)] * 2), np.ones(2, np.float32) + np.float32(0.1))


def test_no_element_equals_none(put):
    a = put([1, 2])
    assert (operator.eq(a, None).tolist(), a[operator.ne(a, None)].tolist()) == ([False, False], [1, 2])


def test_positions_must_fit_their_destination():
    with pytest.raises(ix.IntegerOverflowError, match="129 elements do not fit in int8"):
        ix.argsort(np.arange(129), out=np.zeros(129, np.int8))
    with pytest.raises(ix.IntegerOverflowError, match="uint8"):
        ix.compact_positions(np.arange(257) > 255, out=np.zeros(1, np.uint8))
    assert ix.argsort(np.arange(128), out=np.zeros(128, np.int8))[-1] == 127


def test_zero_and_one_are_stored_as_bools(put):
    seen = put([False] * 4)
    seen[[0, 1]] = 1
    seen[2:] = [1, 0]
    seen[put([True, False, False, False])] = 0
    assert seen.tolist() == [False, True, True, False]
    with pytest.raises(ix.DTypeError):
        seen[:2] = [0, 2]
    with pytest.raises(ix.DTypeError):
        seen += [1] * 4


@pytest.mark.parametrize("key", [..., [1, 0], np.s_[:, [True, True]]])
def test_a_source_may_have_leading_axes_of_size_one(put, key):
    a, expected, source = put(np.zeros((2, 2))), np.zeros((2, 2)), np.arange(4.0).reshape(1, 1, 2, 2)
    a[key] = expected[key] = source
    assert_same(a, expected)
    with pytest.raises(ix.ShapeError):
        a[key] = np.ones((2, 2, 2))


REUSES = {
    "unary": lambda v: ix.negative(v, out=v),
    "second operand": lambda v: ix.subtract(1, v, out=v),
    "nested": lambda v: ix.add(v * 2, 1, out=v),
    "where": lambda v: ix.where(v > 0, -v, 0, out=v),
    "copy": lambda v: (-v).copy(out=v),
    "sliced": lambda v: ix.negative(v[:], out=v[::-1]),
}


@pytest.mark.parametrize("reuse", REUSES.values(), ids=REUSES)
def test_out_may_be_its_own_operand_unless_it_repeats(put, reuse):
    a = put([2.0, 3.0])
    for index in ([0, 0], [1, -1], ix.prepare([1, 1], 2)):
        with pytest.raises(ix.ArgumentError, match="repeats"):
            reuse(ix.view(a, index))
    assert a.tolist() == [2, 3]
    plain = put([3.0, 2.0])
    reuse(plain)
    reuse(ix.view(a, [1, 0]))
    assert a.tolist() == plain.tolist()[::-1]


def test_repeats_are_judged_by_the_elements_that_are_selected():
    a = ix.array(np.ones((2, 2)))
    for v in (ix.view(a, [1, 5], mode="clip"), ix.view(a, ([0, 0], [1, 1]), axis=(0, 1)), ix.view(a, [0, 0])[a > 0]):
        with pytest.raises(ix.ArgumentError, match="repeats"):
            ix.negative(v, out=v)
    for v in (ix.view(a, [-1, -1, 1], mode="skip"), ix.view(a, ([0, 0], [0, 1]), axis=(0, 1))):
        ix.negative(v, out=v)
    assert a.tolist() == [[-1, -1], [-1, -1]]
    v = ix.view(a, [0, 7, 7])
    assert fault_of(ix.BoundsError, lambda: ix.negative(v, out=v)).index == 7
    assert a.tolist() == [[1, 1], [-1, -1]]


@pytest.mark.parametrize("name", ["add", "multiply", "maximum", "fmod"])
def test_out_as_the_first_operand_of_an_update_accumulates(put, name):
    a, expected = put([7.0, 1.0]), np.array([7.0, 1.0])
    v = ix.view(a, [0, 0, 1])
    assert getattr(ix, name)(v, 3.0, out=v) is v
    getattr(np, name).at(expected, [0, 0, 1], 3.0)
    assert_same(a, expected)


@pytest.mark.parametrize(
    "make", [(ctypes.c_double * 2), lambda *x: array.array("d", x), lambda *x: memoryview(array.array("d", x))]
)
def test_an_array_with_no_operators_is_updated_in_place(make):
    x = same = make(1.0, 2.0)
    v = ix.view(np.array([10.0, 20.0]), [1, 0])
    x += v
    x *= v
    assert x is same
    assert ((x - v).tolist(), list(x)) == ([400, 110], [420, 120])
    with pytest.raises(ix.ArgumentError, match=r"ixview\.array"):
        operator.iadd(x, v)


def test_a_numba_array_is_updated_in_place(numba):
    x = same = numba.to_device(np.array([1.0, 2.0]))
    x += ix.view(x, [1, 0])
    ix.sync()
    assert x is same
    assert x.copy_to_host().tolist() == [3, 3]


class Position:
    def __index__(self):
        return 1


class Convertible:
    def __array__(self, dtype=None, copy=None):
        return np.array([1, 0])


@pytest.mark.parametrize(
    "key",
    [
        True,
        False,
        np.True_,
        np.array(False),
        np.s_[:, True],
        np.s_[..., True],
        np.s_[False, True, ...],
        np.s_[True, [0, 1], True, [[2]]],
        np.s_[1, :, True],
        np.s_[True, [True, False]],
        Position(),
        (Position(), Convertible()),
        np.array([1, 0], np.dtype(int).newbyteorder()),
    ],
)
def test_unusual_keys(key):
    data = np.arange(6).reshape(2, 3)
    a = ix.array(data.copy())
    assert_same(a[key], data[key])
    a[key] += 10
    data[key] += 10
    assert_same(a, data)


def test_a_bool_is_a_new_axis_on_each_device(put):
    assert (put([1, 2, 3])[True].tolist(), put(5)[put(False)].shape) == ([[1, 2, 3]], (0,))


@pytest.mark.parametrize(
    ("key", "kind"),
    [
        (0.0, ix.DTypeError),
        (np.s_[:, [0.5]], ix.DTypeError),
        (np.array([]), ix.DTypeError),
        ("a", ix.DTypeError),
        ([slice(None)], ix.DTypeError),
        (([0, 1], [0, 1, 1]), ix.ShapeError),
        ((False, [0, 1]), ix.ShapeError),
        (([True, False], [True, True], [0, 0, 0]), ix.RangeError),
        ([2**64], ix.IntegerOverflowError),
        (np.zeros([1] * 9, int), ix.LimitError),
    ],
)
def test_a_bad_key_is_an_index_error_too(key, kind):
    a = ix.array(np.zeros((2, 2)))
    for use in (lambda: a[key].tolist(), lambda: a.__setitem__(key, 0)):
        with pytest.raises(kind) as caught:
            use()
        assert isinstance(caught.value, IndexError)
