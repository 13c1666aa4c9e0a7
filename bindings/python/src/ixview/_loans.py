"""Cleaning up after DLPack and Arrow exports.

A capsule's destructor or a tensor's deleter may run while an exception is on its way up, and a ctypes callback would
destroy that exception. So neither is ever Python code. Instead, later calls look for the loans that have ended.
"""

import ctypes
import sys
from collections import deque
from ctypes import c_void_p

from . import _arrow, _capsules, _raw

PER_EXPORT = 8  # loans to collect: more than one export adds, so that ended ones cannot pile up

_libc = ctypes.CDLL(None)


class CapsuleLoan:
    """A capsule, whose tensor is ours to delete if the consumer drops it unused."""

    def __init__(self, managed: int, *, legacy: bool) -> None:
        self.managed, self.legacy = managed, legacy
        self.name = _capsules.LEGACY if legacy else _capsules.VERSIONED
        self.capsule = _capsules.new(managed, self.name, None)

    def end(self) -> bool:
        # The count is taken first: once only we and this call refer to the capsule, nobody can rename it.
        dropped = sys.getrefcount(self.capsule) == 2
        if not _capsules.is_named(self.capsule, self.name):
            return True
        if dropped:
            _capsules.delete(self.managed, legacy=self.legacy)
        return dropped


class OwnerLoan:
    """Keeps a Python object until `release(context)`, which is plain C, has been called."""

    release = ctypes.cast(_libc.sem_post, _raw.ixv_release_callback)

    def __init__(self, owner: object) -> None:
        self.owner = owner
        self.context = (c_void_p * 8)()  # room for a sem_t
        _libc.sem_init(self.context, 0, 0)

    def end(self) -> bool:
        return bool(_libc.sem_trywait(self.context) == 0)


class ArrowLoan:
    """A capsule and the structure in it, which is ours to release unless the consumer has moved it out."""

    def __init__(self, structure: ctypes.Structure) -> None:
        self.structure = structure
        self.capsule = _capsules.new(ctypes.addressof(structure), _arrow.CAPSULE_NAMES[type(structure)], None)

    def end(self) -> bool:
        dropped = sys.getrefcount(self.capsule) == 2
        if dropped:
            _arrow.release(self.structure)
        return dropped


pending: deque[CapsuleLoan | OwnerLoan | ArrowLoan] = _capsules.immortal(deque())


def collect(limit: int | None = None) -> None:
    """Look at the next few loans, or at all of them, and let go of those that have ended."""
    for _ in range(len(pending) if limit is None else min(limit, len(pending))):
        try:
            loan = pending.popleft()
        except IndexError:  # another thread is collecting too
            return
        ended = False
        try:
            ended = loan.end()
        finally:
            if not ended:
                pending.append(loan)


def lend(structure: ctypes.Structure) -> object:
    """The capsule for one of Arrow's structures, which may be filled in later."""
    collect(PER_EXPORT)
    loan = ArrowLoan(structure)
    capsule = loan.capsule  # before another thread can see the loan, and take the capsule for dropped
    pending.appendleft(loan)  # ahead of the owners, whose loans it may end
    return capsule
