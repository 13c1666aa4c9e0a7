"""The C extension: its references, its stub, and the GIL."""

import ast
import bisect
import gc
import inspect
import pickle
import sys
import threading
import time
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from test_library import python

import ixview as ix
from ixview import _native


def everything(x, index, values):
    a = ix.array(x)
    ix.view(x, index)[...] += values
    ix.view(x, index, mode="clip", axis=-1)[...] *= 1
    a[index] += 0.5 * a[index] * values
    a[index] = 0
    early = a + 1
    a += 0
    for fails in (early.tolist, lambda: a[values], lambda: ix.view(x, index + 9).__iadd__(1), lambda: a[index, 0]):
        with suppress(ix.Error):
            fails()
    ix.view(x, x > 0)[...] += 1


def test_calls_and_their_errors_keep_no_reference_and_no_memory():
    operands = np.zeros(5), np.array([1, 1, 4]), np.ones(3)
    for _ in range(100):
        everything(*operands)
    gc.collect()
    counts = [sys.getrefcount(each) for each in operands]
    tracemalloc.start()
    try:
        for _ in range(500):
            everything(*operands)
        gc.collect()
        grown = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert [sys.getrefcount(each) for each in operands] == counts
    assert grown < 16_000  # an object that leaked in each round would take more


def test_a_view_keeps_its_arrays_until_it_goes_even_while_an_exception_rises():
    x = np.zeros(3)
    alive = weakref.ref(x)
    views = [ix.view(x, [0])]
    del x
    assert alive() is not None
    with pytest.raises(ZeroDivisionError):
        print(views.pop(), 1 // 0)
    assert alive() is None


def test_a_finalizer_may_run_statements_while_the_collector_takes_a_lazy_result_apart():
    script = """
import gc, weakref, numpy as np, ixview as ix
y, index = np.zeros(2), np.array([0, 1])
def add():
    with ix.fused():
        ix.view(y, index)[...] += 1
class Cycle:
    def __init__(self, held):
        self.held, self.me = held, self
def drop():
    a, z = ix.array(np.zeros(5)), np.zeros(5)
    weakref.finalize(z, add)
    Cycle(z), Cycle(a[index])
    ix.view(y, index)[...] += 1
gc.collect()
gc.disable()
drop()
gc.collect()
print(*y)
"""
    assert python(script).stdout.split() == ["2.0", "2.0"]


def test_other_threads_run_during_a_long_statement():
    x = np.zeros(1, np.int64)
    view, seen = ix.view(x, ix.broadcast_to(0, 2**26)), set()
    worker = threading.Thread(target=view.__iadd__, args=(1,))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # so that we run again only if the worker lets go of the GIL
    try:
        worker.start()
        seen.add(worker.is_alive())
    finally:
        sys.setswitchinterval(interval)
    worker.join()
    assert seen == {True}
    assert x[0] == 2**26


def test_threads_share_arrays_and_the_log_of_writes():
    """An installed package runs this with no GIL too."""
    shared, index, rounds = ix.array(np.arange(4.0)), np.array([0, 1, 1]), 1000

    def work(_):
        own, stale = [ix.zeros(2) for _ in range(100)], 0  # enough regions to make the log visit every watch
        for step in range(rounds):
            a = own[step % len(own)]
            early, unaffected = a + 1, shared[index]
            a[index] += unaffected
            try:
                early.copy()
            except ix.StaleError:
                stale += 1
            assert unaffected.tolist() == [0, 1, 1]
        return stale, sum(a.tolist()[1] for a in own)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [(rounds, 2 * rounds)] * 4


def test_threads_share_a_sync_while_one_runs_a_generator():
    ready, stop = threading.Event(), threading.Event()

    def work():
        ix.zeros(1).maximum_(1)
        ready.set()
        while not stop.is_set():
            sum(k for k in range(3))

    worker = threading.Thread(target=work)
    worker.start()
    ready.wait()
    try:
        end = time.monotonic() + 0.5
        while time.monotonic() < end:
            ix.sync()
        assert worker.is_alive()
    finally:
        stop.set()
        worker.join()


def test_a_number_that_is_used_again_takes_the_type_of_each_target():
    large, small = 2**64, 3
    floats, integers = ix.zeros(1), ix.zeros(1, dtype="int8")
    floats += large
    with pytest.raises(OverflowError):
        integers += large
    for target in (floats, integers, integers):
        target *= small
        target += small
    assert (floats.item(), integers.item()) == (3.0 * large, 12)


def test_view_looks_like_the_function_that_it_stands_for():
    assert str(inspect.signature(ix.view)) == (
        "(a, index, *, axis=0, mode=None, unique=False, ordered=False, reproducible=False)"
    )
    assert ix.view.__doc__.startswith("The elements of `a`")
    assert pickle.loads(pickle.dumps(ix.view)) is ix.view
    assert ix.view(index=[1], a=[3, 4]).tolist() == [4]


def test_the_stub_has_all_that_the_extension_does():
    def declared(body):
        return {each.target.id if isinstance(each, ast.AnnAssign) else getattr(each, "name", "") for each in body}

    def public(owner):
        return {name for name in vars(owner) if not name.startswith("_")}

    stub = ast.parse(Path(ix.__file__).with_name("_native.pyi").read_text())
    assert public(_native) == {name for name in declared(stub.body) if name and name[0] != "_"} - {"Layout"}
    for each in stub.body:
        if isinstance(each, ast.ClassDef):
            assert public(getattr(_native, each.name)) <= declared(each.body)


def test_an_array_is_a_sequence():
    a = ix.array(np.arange(4.0))
    assert [each.item() for each in reversed(a)] == [3, 2, 1, 0]
    assert bisect.bisect(a, 1.5) == 2


def test_elements_cannot_be_deleted():
    with pytest.raises(TypeError, match="cannot delete"):
        del ix.zeros(2)[0]


def test_the_import_leaves_out_the_slow_modules_that_few_programs_need():
    script = "import sys; had = set(sys.modules); import ixview; print(*set(sys.modules) - had)"
    assert not {"datetime", "decimal", "dis", "fractions", "pathlib", "zoneinfo"} & {*python(script).stdout.split()}
