"""A program that ends with an unread fault prints it and fails.

The library sees to that at a normal exit. This module does it for the children that end without one.
"""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import NoReturn, Protocol

from ._errors import Error, Fault, check
from ._library import Returned, lib
from ._native import Handle

_FAILURE = 1
_SECONDS_TO_REPORT = 5.0  # a GPU that other processes share may take over a second to answer


class _Queue(Protocol):
    @property
    def handle(self) -> Handle: ...


_Queues = Callable[[], Iterable[_Queue]]

_exit_now = os._exit
_importer = os.getpid()
_arranged: set[tuple[int, bool]] = set()
_reporting = threading.Lock()  # or one thread could end the process while another has a fault still to print


def _prints(wait: Callable[[], Returned | None]) -> bool:
    try:
        check(wait())
    except Fault as fault:
        print(f"ixview: the process ended with a fault that was never read: {fault}", file=sys.stderr, flush=True)
        return True
    except Error:  # the stream is being captured, or the context is broken
        pass
    return False


def _report(queues: _Queues) -> bool:
    with _reporting:
        count = sum(_prints(partial(lib.ixv_sync, queue.handle)) for queue in queues())
        while _prints(lib.ixv_sync_ended):
            count += 1
    return count > 0


def _exit(queues: _Queues, status: int) -> NoReturn:
    try:
        if _report(queues):
            status = status or _FAILURE
    finally:
        _exit_now(status)


def _report_at_sigterm(queues: _Queues) -> None:
    """That is how a pool ends its workers. A thread does the work, since the main one may be stuck in a long call."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    if (other := signal.set_wakeup_fd(writer, warn_on_full_buffer=False)) != -1:
        signal.set_wakeup_fd(other)

    def on_signal(number: int, frame: object) -> None:
        os.write(writer, b"\0")

    def wait() -> None:
        while (byte := os.read(reader, 1)) != b"\0":
            if byte[0] == signal.SIGTERM and signal.getsignal(signal.SIGTERM) is on_signal:
                break
        ctypes.CDLL(None).signal(signal.SIGTERM, None)  # the default, which Python lets only the main thread set
        end = partial(os.kill, os.getpid(), signal.SIGTERM)
        threading.Timer(_SECONDS_TO_REPORT, end).start()
        _report(queues)
        end()

    def before_fork() -> None:
        if signal.getsignal(signal.SIGTERM) is on_signal:
            masks[threading.get_ident()] = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])

    def after_fork() -> None:
        if (mask := masks.pop(threading.get_ident(), None)) is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def in_child() -> None:
        """It shares the pipe, by which its own SIGTERM would end the worker. That is held back until now."""
        if (wakeup := signal.set_wakeup_fd(-1)) != writer:
            signal.set_wakeup_fd(wakeup)
        if signal.getsignal(signal.SIGTERM) is on_signal:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        after_fork()

    masks: dict[int, set[int | signal.Signals]] = {}  # of the threads that are forking
    os.register_at_fork(before=before_fork, after_in_parent=after_fork, after_in_child=in_child)
    threading.Thread(target=wait, name="ixview terminator", daemon=True).start()
    signal.signal(signal.SIGTERM, on_signal)


def report_at_exit(queues: _Queues, *, on_gpu: bool) -> None:
    """Called for each new queue. Only a GPU's fault can still be unread when a task returns."""
    if (os.getpid(), on_gpu) in _arranged:
        return
    _arranged.add((os.getpid(), on_gpu))
    multiprocessing = sys.modules.get("multiprocessing")
    is_worker = multiprocessing is not None and multiprocessing.parent_process() is not None
    if is_worker or os.getpid() != _importer:
        os._exit = partial(_exit, queues)  # by which a forked child ends
    is_terminable = threading.current_thread() is threading.main_thread() and not signal.getsignal(signal.SIGTERM)
    if on_gpu and multiprocessing and is_worker and multiprocessing.current_process().daemon and is_terminable:
        _report_at_sigterm(queues)


check(lib.ixv_set_exit_status(_FAILURE))
lib.ixv_sync_ended()  # from now on the faults of ended threads are kept for sync(), and not printed at once
