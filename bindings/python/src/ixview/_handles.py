"""References to the library's objects."""

from ctypes import c_void_p

from ._library import undeclared


class Handle(c_void_p):
    """Holds one reference. ctypes passes it both as a handle and as the `out` parameter that fills it."""

    __slots__ = ()

    # On the class, because a module's globals may be gone when the last handles die at exit.
    _release = undeclared("ixv_release")

    def __del__(self) -> None:
        self._release(self)
        self.value = None  # another finalizer in the same cycle may still reach this object
