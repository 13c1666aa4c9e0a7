"""Python callables as functors, on the CPU."""

import ctypes
import gc
import math
import operator
import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from checks import assert_same, fault_of, next_line
from test_library import python

import ixview as ix

LONG = 5000  # several blocks

USES = {
    "for_each": lambda x, f: ix.for_each(x, f),
    "for_each of a view": lambda x, f: ix.for_each(ix.view(x, [0, 0]), f),
    "for_each_n": lambda x, f: ix.for_each_n(x, 2, f),
    "for_each_copy": lambda x, f: ix.for_each_copy(x, f),
    "bulk": lambda x, f: ix.bulk(LONG, f, device=x.device),
    "read": lambda x, f: ix.apply(f, x).tolist(),
    "copy": lambda x, f: (1 + ix.apply(f, x))[::-1].copy(),
    "assign": lambda x, f: ix.apply(f, x, out=x),
    "update": lambda x, f: x.maximum_(ix.where(True, 0, ix.apply(f, x))),
    "index": lambda x, f: ix.view(x, ix.apply(f, x, dtype=int)).maximum_(0),
    "paired index": lambda x, f: x.reshape(-1, 1)[ix.apply(f, x, dtype=int), [0]].copy(),
    "prepare": lambda x, f: ix.prepare(ix.apply(f, x, dtype=int), 1),
    "sum": lambda x, f: ix.apply(f, x).sum(),
    "reduce": lambda x, f: ix.reduce(x, f, init=0),
    "sort": lambda x, f: ix.sort(x, less=f),
    "sort_by_key": lambda x, f: ix.sort_by_key(x, x, less=f),
}


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float32", "float64", "complex64"])
def test_elements_come_and_go_as_python_numbers(dtype):
    x, seen = np.array([0, 1, 1], dtype), []
    ix.for_each_copy(x, seen.append)
    assert [(type(v), v) for v in seen] == [(type(v), v) for v in x.tolist()]
    assert_same(ix.apply(lambda v: v, x), x)
    assert_same(ix.apply(ix.functor(lambda block: block, blocks=True), x), x)


def test_a_result_replaces_the_element_unless_it_is_none():
    x = np.arange(LONG)
    ix.for_each(x, lambda v: -v if v % 2 else None)
    assert x.tolist() == [-v if v % 2 else v for v in range(LONG)]
    y = np.ones(3)
    ix.for_each(ix.view(y, [2, 2]), lambda v: v * 3)
    ix.for_each_n(y, 1, lambda v: 5)
    assert y.tolist() == [5, 1, 9]


def test_bulk_apply_reduce_and_sort():
    points, x = [], np.arange(LONG) * 7919 % 101
    ix.bulk((2, 2), lambda i, j: points.append((i, j)), first=(-1, 5))
    assert sorted(points) == [(-1, 5), (-1, 6), (0, 5), (0, 6)]
    assert ix.apply(math.ldexp, [[1.0], [3.0]], [1, 2]).tolist() == [[2, 4], [6, 12]]
    assert ix.reduce(x, operator.add, init=5).item() == x.sum() + 5
    assert_same(ix.argsort(x, less=lambda a, b: a % 10 < b % 10), np.argsort(x % 10, kind="stable"))
    assert ix.sort([3j, 1, -2], less=lambda a, b: np.abs(a) < np.abs(b)).tolist() == [1, -2, 3j]


def test_large_work_stays_on_the_calling_thread():
    threads = set()
    f = ix.functor(lambda *blocks: threads.add(threading.get_ident()) or blocks[0], blocks=True)
    ix.for_each(np.zeros(1 << 21), f)
    ix.reduce(np.zeros(1 << 20), f, init=0)
    assert threads == {threading.get_ident()}


def double_in_place(block):
    block *= 2


@pytest.mark.parametrize(
    "double",
    [
        lambda block: block * 2,
        lambda block: np.asarray(block) * 2,
        lambda block: (np.asarray(block) * 2).astype("i2"),
        lambda block: [v * 2 for v in block.tolist()],
        double_in_place,
    ],
    ids=["expression", "numpy", "another type", "list", "in place"],
)
def test_the_block_form_returns_or_changes_a_block(double):
    x = np.arange(LONG)
    ix.for_each(x, ix.functor(double, blocks=True))
    assert x.tolist() == list(range(0, 2 * LONG, 2))


def test_blocks_are_whole_and_may_be_kept():
    x, kept = np.arange(LONG), []
    ix.for_each_copy(ix.array(x) + 1, ix.functor(kept.append, blocks=True))
    assert len(kept) < LONG / 100
    assert np.concatenate(kept).tolist() == list(range(1, LONG + 1))
    assert ix.reduce(x, ix.functor(ix.maximum, blocks=True), init=0).item() == LONG - 1


@pytest.mark.parametrize("blocks", [False, True])
@pytest.mark.parametrize(
    ("dtype", "result", "kind"),
    [
        ("uint8", 256, OverflowError),
        ("uint64", -1, OverflowError),
        ("int64", 2**63, OverflowError),
        ("float16", 65520.0, OverflowError),
        ("bfloat16", 3.4e38, OverflowError),
        ("float32", 1e39, OverflowError),
        ("float64", 10**400, OverflowError),
        ("complex64", 1e39j, OverflowError),
        ("int64", 1.0, TypeError),
        ("int64", np.float32(1), TypeError),
        ("float64", np.complex128(1), TypeError),
        ("float64", "1", TypeError),
        ("bool", 1, TypeError),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_result_that_does_not_fit_is_an_error(dtype, result, kind, blocks):
    x = ix.array([1]).astype(dtype).copy()
    with pytest.raises(kind, match=f"the callable returned .* {dtype}"):
        ix.for_each(x, ix.functor(lambda v: [result] if blocks else result, blocks=blocks))
    assert x.tolist() == [1]


def test_a_block_of_a_wider_type_is_not_wrapped_or_cut():
    for result, kind in [(np.array([256]), OverflowError), (np.array([1.5]), TypeError)]:
        with pytest.raises(kind, match="uint8"):
            ix.for_each(bytearray(1), ix.functor(lambda block, result=result: result, blocks=True))


def test_floats_are_rounded_and_infinity_is_kept():
    values = [0.1, 65519.0, -math.inf, math.nan, 3]
    assert_same(ix.apply(values.__getitem__, range(5), dtype="float16"), np.array(values, "f2"))


def test_a_missing_or_misshapen_result_is_an_error():
    with pytest.raises(ix.DTypeError, match="None"):
        ix.apply(lambda v: None, [1]).copy()
    with pytest.raises(ix.DTypeError, match="bool"):
        ix.sort([1, 2], less=operator.sub)
    for result, kind in [(None, ix.DTypeError), (1, ix.ShapeError), ([1], ix.ShapeError), (np.ones(3), ix.ShapeError)]:
        with pytest.raises(kind, match="the callable returned"):
            ix.apply(ix.functor(lambda block, result=result: result, blocks=True), [1, 2]).copy()


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt, StopIteration, ix.ArgumentError])
@pytest.mark.parametrize("blocks", [False, True])
def test_an_exception_comes_back_as_itself(use, kind, blocks):
    x, exception, calls = ix.array(np.ones(LONG)), kind("read-only"), []

    def f(*operands):
        calls.append(operands)
        raise exception

    with pytest.raises(kind) as caught:
        USES[use](x, ix.functor(f, blocks=blocks))
    assert caught.value is exception
    assert caught.traceback[-1].name == "f"
    assert (len(calls), exception.__context__) == (1, None)
    x += 1
    assert x.sum().item() == 2 * LONG


def test_a_fault_beside_a_callable_is_an_ordinary_one():
    x = np.ones(2)
    label = next_line()
    error = fault_of(ix.BoundsError, lambda: ix.for_each(ix.view(x, [5, 1]), lambda v: v + 1))
    assert (error.index, error.label, x.tolist()) == (5, label, [1, 2])


def test_a_signal_is_never_lost_between_calls():
    """Many of these arrive in C, so that Python runs the handler as it enters the callback."""
    result = python("""
import array, signal
import ixview as ix
signal.signal(signal.SIGALRM, signal.default_int_handler)
x = ix.view(array.array("d", [0]), ix.broadcast_to(0, 10**5))
def start_timer(value):
    if delays:
        signal.setitimer(signal.ITIMER_REAL, delays.pop())
for _ in range(200):
    delays = [1e-3]
    try:
        ix.for_each(x, start_timer)
        print('lost')
    except KeyboardInterrupt:
        pass
print(signal.getsignal(signal.SIGALRM) is signal.default_int_handler)
""")
    assert (result.stdout, result.stderr) == ("True\n", "")


def test_ctrl_c_interrupts_and_its_handler_is_put_back():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            ix.bulk(LONG, lambda i: signal.raise_signal(signal.SIGINT))
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, previous)


def test_a_callable_may_use_ixview_and_other_callables():
    table, counts = np.arange(12).reshape(3, 4), np.zeros(3, "i8")

    def row_sum(i):
        ix.view(counts, [i])[...] += 1
        with pytest.raises(ZeroDivisionError):
            ix.bulk(1, lambda k: 1 // k)
        with pytest.raises(ix.BoundsError):
            ix.view(counts, [9]).copy()
        ix.sync()
        return ix.reduce(table[i], operator.add, init=0).item()

    assert ix.apply(row_sum, range(3)).tolist() == table.sum(1).tolist()
    assert counts.tolist() == [1, 1, 1]


def test_endless_nesting_is_a_recursion_error():
    def nest(i):
        ix.bulk(1, nest)

    with pytest.raises(RecursionError, match="16 deep"):
        nest(0)


def test_no_call_is_lost_near_pythons_recursion_limit():
    calls = []

    def descend():
        with suppress(RecursionError, ctypes.ArgumentError):  # ctypes wraps one that it meets in an argument
            descend()
        calls.clear()
        ix.bulk(1, calls.append)
        assert calls == [0]

    descend()


def test_each_thread_gets_its_own_exception():
    def refuse(v):
        raise ValueError(v)

    def work(number):
        return {fault_of(ValueError, lambda: ix.for_each_copy([number], refuse)).args for _ in range(100)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [{(number,)} for number in range(4)]


def test_a_callable_lives_as_long_as_its_expression_even_in_a_cycle():
    class Model:
        def twice(self, v):
            return 2 * v

    model = Model()
    lazy = model.lazy = ix.apply(model.twice, [1, 2])[::-1] + 1
    owner = weakref.ref(model)
    del model
    gc.collect()
    assert lazy.tolist() == [5, 3]
    del lazy
    gc.collect()
    assert owner() is None


def test_a_tensors_version_rises_even_if_the_callable_raises(any_torch):
    x = any_torch.zeros(2, device="cpu")
    for write in (ix.for_each, lambda x, f: ix.apply(f, x, out=x)):
        with pytest.raises(ZeroDivisionError):
            write(x, lambda v: 1 / v)
    assert x._version == 2


@pytest.mark.parametrize("use", USES)
def test_a_gpu_refuses_a_callable(gpu, use):
    with pytest.raises(ix.DeviceError, match="Python callable cannot run on cuda:0"):
        USES[use](ix.empty(LONG, device=gpu), print)


def test_numpy_is_not_needed():
    result = python("""
import array, sys
sys.modules["numpy"] = None
import ixview as ix
x = array.array("i", [3, 1, 2])
ix.for_each(x, lambda v: v + 1)
ix.for_each(x, ix.functor(lambda block: block * 2, blocks=True))
kept = ix.apply(abs, x)
print(ix.sort(kept, less=lambda a, b: a > b).tolist(), ix.sum(x).item())
""")
    assert (result.stdout, result.stderr) == ("[8, 6, 4] 18\n", "")
