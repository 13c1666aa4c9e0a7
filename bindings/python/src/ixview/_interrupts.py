"""Running Python's signal handlers during a long operation on the CPU, and keeping what they raise for its caller."""

import atexit
import os
from collections.abc import Iterator
from functools import partial

from . import _raw
from ._capsules import immortal
from ._library import lib

_raised: BaseException | None = None


def _answers() -> Iterator[bool]:
    """Whether to stop, each time that the library asks. Resuming it runs the handlers of the signals that have come.

    A function would run them on entry, before its `try`, and ctypes would drop their exception. The outer `try` is for
    a second signal, whose handler runs as the inner loop turns.
    """
    global _raised
    stop = False
    while True:
        try:
            while True:
                try:
                    answer, stop = stop, False
                    yield answer
                except BaseException as exception:
                    _raised, stop = exception, True
        except BaseException as exception:
            _raised, stop = exception, True


def take() -> BaseException | None:
    """The exception that has just stopped an operation."""
    global _raised
    raised, _raised = _raised, None
    return raised


def _start() -> None:
    answers = immortal(_answers())  # it would catch the GeneratorExit
    next(answers)
    # Only the main thread runs handlers, so the others need not wait for the GIL.
    lib.ixv_set_interrupt_check(immortal(_raw.ixv_interrupt_check(partial(next, answers, False))), True)


_start()
os.register_at_fork(after_in_child=_start)  # the parent's generator may have been running
atexit.register(lib.ixv_set_interrupt_check, _raw.ixv_interrupt_check(), False)
