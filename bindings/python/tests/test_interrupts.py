"""Ctrl-C and other signals. Each test that sets a timer has a process of its own."""

import gc
import sys

import numpy as np
from test_library import python

import ixview as ix

PRELUDE = """
import array, os, signal, threading, time
import ixview as ix
signal.signal(signal.SIGALRM, signal.default_int_handler)
endless = ix.broadcast_to(ix.sin(ix.arange(1024).copy()), (2**30, 1024))
def stops(work, delay=0.01):
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        work()
    except KeyboardInterrupt:
        return True
    return False
"""


def output_of(script):
    result = python(PRELUDE + script)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.split()


def test_small_statements_swallow_no_signal():
    assert output_of("""
x, index = ix.array(array.array("d", [0] * 8)), array.array("q", [1, 2])
def loop():
    while signal.getitimer(signal.ITIMER_REAL)[0]:
        x[index] += 1.0
        x[[3, 4]] = (x[:2] * 2).copy()
    for _ in range(10**4):
        x.sum()
x[index] += 1.0  # which imports a module, and Python's own imports may swallow one
print(sum(stops(loop, 20e-6 + k * 0.3e-6) for k in range(1000)))
""") == ["1000"]


def test_no_python_code_runs_when_arrays_go():
    calls = []
    x = ix.array(np.zeros(4))
    things = [x[[1, 2]], x[np.arange(2)] + 1, ix.array(bytearray(2)), x.copy(), ix.prepare([1, 0], 4)]
    gc.collect()
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code))
    del things
    sys.setprofile(None)
    assert calls == []


def test_a_finalizer_in_the_same_cycle_can_use_an_array():
    seen = []

    class Late:
        def __del__(self):
            seen.extend(self.array.copy().tolist())

    gc.collect()
    gc.disable()
    array, late = ix.arange(3).copy(), Late()
    late.array, late.cycle = array, late
    del array, late
    gc.enable()
    gc.collect()
    assert seen == [0, 1, 2]


def test_hours_of_work_are_stopped_again_and_again():
    assert output_of("""
for threads in (1, 3):
    ix.set_threads(threads)
    print(stops(endless.sum), stops(lambda: endless.max(0)))
print(ix.arange(10).sum().item())
""") == [*["True"] * 4, "45"]


def test_a_handler_may_use_ixview_and_need_not_raise():
    assert output_of("""
ticks = ix.array(array.array("q", [0]))
def tick(*_):
    ticks[[0]] += 1
    if ticks.sum().item() == 3:
        raise TimeoutError("enough")
    signal.setitimer(signal.ITIMER_REAL, 0.01)
signal.signal(signal.SIGALRM, tick)
try:
    stops(endless.sum)
except TimeoutError as error:
    print(error, ticks.item())
""") == ["enough", "3"]


def test_two_signals_at_once_leave_later_ones_working():
    assert output_of("""
both = {signal.SIGALRM, signal.SIGUSR1}
signal.signal(signal.SIGUSR1, signal.default_int_handler)
def send_both():
    signal.pthread_sigmask(signal.SIG_BLOCK, both)
    for number in both:
        signal.raise_signal(number)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, both)
threading.Timer(0.1, send_both).start()
print(stops(endless.sum, 0), stops(endless.sum))
""") == ["True", "True"]


def test_a_forked_child_can_be_interrupted():
    assert output_of("""
if not os.fork():
    os._exit(7 if stops(endless.sum) else 1)
print(os.waitstatus_to_exitcode(os.wait()[1]))
""") == ["7"]


def test_an_update_is_finished_before_the_interrupt():
    assert output_of("""
x = ix.array(array.array("q", [0]))
view = ix.view(x, ix.broadcast_to(0, 2**25))
def update():
    while True:
        view.__iadd__(1)
print(stops(update), x.item() % 2**25)
""") == ["True", "0"]


def test_no_fault_is_lost_to_an_interrupt():
    """The statement's good element shows whether it ran, and so whether there is a fault to raise."""
    assert output_of("""
memory = array.array("q", [0])
view = ix.view(memory, [0, 9])
def ends_with(work):
    try:
        work()
    except (ix.BoundsError, KeyboardInterrupt) as error:
        return error
def statement(delay):
    signal.setitimer(signal.ITIMER_REAL, delay)
    try:
        view.__iadd__(1)
    except ix.BoundsError:
        while True:
            time.sleep(0)  # CPython may overlook a signal until it next takes the GIL
lost = 0
for k in range(1000):
    before = memory[0]
    raised = isinstance(ends_with(lambda: statement(1e-6 + k * 0.05e-6)).__context__, ix.BoundsError)
    lost += memory[0] - before > raised + bool(ends_with(ix.sync))
print(lost)
""") == ["0"]
