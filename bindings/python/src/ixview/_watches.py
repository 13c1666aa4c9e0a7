"""Noticing that a statement has overwritten an input of a lazy result.

NumPy computes `a[i]` and `a > 0` at once. We compute them when they are used, which gives the same values only while
their inputs are unchanged. So a lazy result has a watch on each input, and while any watch lives, statements log the
memory that they write. Most results are used before the next write, and then comparing two times is all it takes.
The extension keeps the watches and the latest writes. This module keeps the older writes, and searches them.
"""

import os
import threading
from bisect import bisect_left, insort
from types import CodeType

from . import _native
from ._errors import StaleError
from ._native import Watch, all_watches, count_watches
from ._regions import Region, may_overlap, span

_Write = tuple[int, CodeType | None, int]  # the time, and the code and instruction of the statement

# Emptying the log visits every watch, so it may hold one region for each of them, and this many more.
_SPARE_REGIONS = 64

_lock = threading.RLock()  # reentrant, since a finalizer or a signal handler may run a statement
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


def _unlock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_unlock)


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


def _search(watch: Watch, now: int) -> None:
    if watch.time < now and not watch.spoiled_by:
        if watch.array is not None and (region := watch.array.region()):
            watch.spoiled_by = watch.spoiled_by or _find_write(region, watch.time)
        if not watch.spoiled_by:
            watch.time = max(watch.time, now)


def _empty_log(now: int) -> None:
    """Each watch first takes what it needs."""
    for watch in all_watches():
        _search(watch, now)
    _latest.clear()
    _by_length.clear()
    _replayed.clear()


def _move_writes() -> int:
    """Add the extension's writes to the log, and give the time up to which that is then complete."""
    with _lock:
        now, writes = _native.waiting_writes()
        for region, write in writes:
            if region not in _latest:
                start, end = span(region)
                insort(_by_length.setdefault(1 << (end - start).bit_length(), []), (start, region))
            _latest[region] = write
        _native.forget_writes(now)  # only now, since a signal's exception may come at any point
        if len(_latest) >= count_watches() + _SPARE_REGIONS or len(_replayed) >= _SPARE_REGIONS:
            _empty_log(now)
        return now


def is_stale(watch: Watch) -> bool:
    if not watch.spoiled_by:
        with _lock:
            _search(watch, _move_writes())
    return watch.spoiled_by is not None


def state(watch: Watch) -> tuple[Region | None, bool]:
    """Two watches that agree in this will go stale together, so the one that was asked first serves for both."""
    return None if watch.array is None else watch.array.region(), is_stale(watch)


def log_replay(writes: Writes) -> None:
    """A fused block has run. There is no need to say so while there are no watches."""
    with _lock:
        if writes not in _replayed:
            _move_writes()  # which keeps the log short
        _replayed[writes] = _native.tick()


def checkpoint() -> int:
    """The time, for roll_back()."""
    with _lock:
        _empty_log(now := _move_writes())
        return now


def roll_back(writes: Writes, since: int) -> None:
    """Forget what a block has logged since its checkpoint, because it will not run."""
    with _lock:
        now = checkpoint()
        for watch in all_watches():
            if watch.array is None or watch.spoiled_by is None:
                continue
            if watch.spoiled_by[0] > since and writes.find(watch.array.region()):
                watch.spoiled_by, watch.time = None, now


def _place(code: CodeType | None, instruction: int) -> str:
    lines = (line for start, end, line in (code.co_lines() if code else ()) if start <= instruction < end)
    return f" at {code.co_filename}:{next(lines, None)}" if code else ""


def _refuse_stale(watch: Watch) -> None:
    if is_stale(watch) and watch.array is not None and watch.spoiled_by:
        raise StaleError(
            f"a result of brackets or operators is computed only when it is used, and its input of shape "
            f"{watch.array.shape} and type {watch.array.dtype.name} has since been overwritten"
            f"{_place(*watch.spoiled_by[1:])}. Where you make the result, call its copy() to keep the old "
            "values, as NumPy does, or wrap it in ix.lazy() to read the new ones."
        )


_native.connect(is_stale=is_stale, move_writes=_move_writes, refuse_stale=_refuse_stale)
