"""The plans that a thread's operations run, as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p

from ._errors import ArgumentError, check
from ._library import lib
from ._queues import Queue, local


class Plans:
    """What explain() has recorded. str() gives the text."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._queues: list[Queue] = []  # held, since the thread may close one before the block ends

    def __str__(self) -> str:
        if local.plans is self:
            self._catch_up()
        return "".join(self._texts)

    __repr__ = __str__

    def _record(self, queue: Queue) -> None:
        check(lib.ixv_explain_begin(queue.handle))
        self._queues.append(queue)

    def _stop(self, queue: Queue) -> None:
        text = c_char_p()
        check(lib.ixv_explain_end(queue.handle, text))
        self._texts.append((text.value or b"").decode(errors="replace"))

    def _catch_up(self) -> None:
        for queue in self._queues:
            self._stop(queue)
            check(lib.ixv_explain_begin(queue.handle))

    @contextmanager
    def _including(self, queue: Queue) -> Iterator[None]:
        """Record a queue that is made for one statement, and keep that statement's place among the others."""
        self._catch_up()
        check(lib.ixv_explain_begin(queue.handle))
        try:
            yield
        finally:
            self._stop(queue)


@contextmanager
def explain() -> Iterator[Plans]:
    """Record the plans that this thread runs in a `with` block, on any device. Print the result to read them.

    The statements run as usual. The text is for people, and its wording may change in any release.
    """
    if local.plans:
        raise ArgumentError("explain() cannot be nested: this thread is already recording its plans")
    plans = local.plans = Plans()
    try:
        for queue in [*local.queues.values()]:
            plans._record(queue)
        yield plans
    finally:
        local.plans = None
        while plans._queues:
            plans._stop(plans._queues.pop(0))
