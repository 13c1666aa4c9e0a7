"""Noticing that a statement has overwritten an input of a lazy result.

NumPy computes `a[i]` and `a > 0` at once. We compute them when they are used, which gives the same values only while
their inputs are unchanged. So a lazy result has a watch on each input, and while any watch lives, statements log the
memory that they write. Most results are used before the next write, and then comparing two times is all it takes.
"""

from __future__ import annotations

import os
import threading
from bisect import bisect_left, insort
from types import CodeType
from typing import TYPE_CHECKING
from weakref import ref

from ._errors import StaleError
from ._regions import Region, may_overlap, span

if TYPE_CHECKING:
    from ._node import Node

_Write = tuple[int, CodeType | None, int]  # the time, and the code and instruction of the statement

# Emptying the log visits every watch, so it may hold one region for each of them, and this many more.
_SPARE_REGIONS = 64

watching: set[ref[Watch]] = set()
_forget = watching.discard

_lock = threading.RLock()  # reentrant, since a finalizer or a signal handler may run a statement
_clock = 0  # counts the logged writes
_latest: dict[Region, _Write] = {}
# The same regions by their first byte, in a list for each power of two that bounds their length.
_by_length: dict[int, list[tuple[int, Region]]] = {}


class Writes:
    """What a fused block writes. A run logs it as a whole, so that it takes no time for each statement."""

    __slots__ = ("places",)

    def __init__(self) -> None:
        self.places: dict[Region, tuple[CodeType, int]] = {}  # the code and instruction of each one's last writer

    def find(self, region: Region | None) -> tuple[CodeType, int] | None:
        """The place of a statement that writes to that memory, if there is one."""
        return next((place for other, place in self.places.items() if region and may_overlap(region, other)), None)


_replayed: dict[Writes, int] = {}  # the time of each one's last run


class _Thread(threading.local):
    time = 0  # of its last logged write


_thread = _Thread()


def _unlock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_unlock)


class Watch:
    """On the memory of one array. With no array it is never stale."""

    __slots__ = ("__weakref__", "array", "spoiled_by", "time", "written_through")

    def __init__(self, array: Node | None) -> None:
        self.array = array
        self.time = _clock  # up to which the log has been searched
        self.spoiled_by: _Write | None = None
        self.written_through = -1  # see was_just_written
        watching.add(ref(self, _forget))

    def is_stale(self) -> bool:
        if self.time != _clock and not self.spoiled_by:
            with _lock:
                now = _clock
                if self.array is not None and (region := self.array.region()):
                    self.spoiled_by = self.spoiled_by or _find_write(region, self.time)
                if not self.spoiled_by:
                    self.time = now
        return self.spoiled_by is not None

    def state(self) -> tuple[Region | None, bool]:
        """Two watches that agree in this will go stale together, so the one that was asked first serves for both."""
        return None if self.array is None else self.array.region(), self.is_stale()


def _find_write(region: Region, since: int) -> _Write | None:
    start, end = span(region)
    for longest, entries in list(_by_length.items()):
        for _, other in entries[bisect_left(entries, (start - longest,)) : bisect_left(entries, (end,))]:
            if (write := _latest.get(other)) and write[0] > since and may_overlap(region, other):
                return write
    for writes, time in list(_replayed.items()):
        if time > since and (place := writes.find(region)):
            return time, *place
    return None


def _empty_log() -> None:
    """Each watch first takes what it needs."""
    for reference in watching.copy():
        if watch := reference():
            watch.is_stale()
    _latest.clear()
    _by_length.clear()
    _replayed.clear()


def _add_region(region: Region) -> None:
    if len(_latest) >= len(watching) + _SPARE_REGIONS:
        _empty_log()
    start, end = span(region)
    insort(_by_length.setdefault(1 << (end - start).bit_length(), []), (start, region))


def log_write(dst: Node, code: CodeType | None, instruction: int) -> None:
    """A statement at that instruction has written through `dst`. There is no need to say so unless `watching`."""
    global _clock
    region = dst.region()
    parent = dst.watches[0] if dst.watches else None
    if parent and parent.time < _thread.time != parent.written_through and parent.is_stale():
        parent = None
    with _lock:
        if region and region not in _latest:
            _add_region(region)
        _thread.time = _clock = time = _clock + 1
        if region:
            _latest[region] = time, code, instruction
    if parent:
        parent.written_through = time


def log_replay(writes: Writes) -> None:
    """A fused block has run. There is no need to say so unless `watching`."""
    global _clock
    with _lock:
        if writes not in _replayed and len(_replayed) >= _SPARE_REGIONS:
            _empty_log()
        _replayed[writes] = _thread.time = _clock = _clock + 1


def checkpoint() -> int:
    """The time, for roll_back()."""
    with _lock:
        _empty_log()
        return _clock


def roll_back(writes: Writes, since: int) -> None:
    """Forget what a block has logged since its checkpoint, because it will not run."""
    with _lock:
        _empty_log()
        for reference in watching.copy():
            if (watch := reference()) is None or watch.array is None or watch.spoiled_by is None:
                continue
            if watch.spoiled_by[0] > since and writes.find(watch.array.region()):
                watch.spoiled_by, watch.time = None, _clock


def was_just_written(watches: tuple[Watch, ...]) -> bool:
    """Whether this thread's last write went through that result of brackets, and no other had made it stale.

    Then the array holds what NumPy's copy would, and the assignment that ends `a[i] += v` has nothing to do.
    """
    return watches[0].written_through == _thread.time


def _place(code: CodeType | None, instruction: int) -> str:
    lines = (line for start, end, line in (code.co_lines() if code else ()) if start <= instruction < end)
    return f" at {code.co_filename}:{next(lines, None)}" if code else ""


def require_fresh(watches: tuple[Watch, ...] | None) -> None:
    for watch in watches or ():
        if watch.time != _clock and watch.is_stale() and watch.array is not None and watch.spoiled_by:
            raise StaleError(
                f"a result of brackets or operators is computed only when it is used, and its input of shape "
                f"{watch.array.shape} and type {watch.array.dtype.name} has since been overwritten"
                f"{_place(*watch.spoiled_by[1:])}. Where you make the result, call its copy() to keep the old "
                "values, as NumPy does, or wrap it in ix.lazy() to read the new ones."
            )
