"""Finding the NVRTC that came with PyTorch, CuPy or NVIDIA's wheel, none of which is on the loader's path."""

import os
import sys
from contextlib import suppress
from ctypes import CDLL, byref, c_int

from ._errors import CompileError, check
from ._library import lib

_MAJOR_VERSIONS = (13, 12)
_FOLDERS = ("nvidia/cu{major}/lib", "nvidia/cuda_nvrtc/lib", "torch/lib")  # under site-packages

_settled = False


def set_nvrtc(path: str | os.PathLike[str] | None) -> None:
    """Name the NVRTC library to load, before the first GPU operation. None undoes that."""
    global _settled
    check(lib.ixv_set_nvrtc(None if path is None else os.fsencode(path)))
    _settled = path is not None


def _is_loaded(name: str) -> bool:
    try:
        CDLL(name, os.RTLD_NOLOAD | os.RTLD_LAZY)
    except OSError:
        return False
    return True


def find(driver_major: int) -> str | None:
    """One that the process has loaded, else the newest installed. A driver cannot load a newer compiler's code."""
    from pathlib import Path  # which is slow to import

    majors = [major for major in _MAJOR_VERSIONS if major <= driver_major]
    for major in majors:
        if _is_loaded(name := f"libnvrtc.so.{major}"):
            return name
    for major in majors:
        folders = [Path(entry, folder.format(major=major)) for entry in sys.path if entry for folder in _FOLDERS]
        for folder in [*folders, Path(sys.prefix, "lib")]:  # the last is conda's
            # A wheel that bundles the library adds a hash to its name.
            for pattern in (f"libnvrtc.so.{major}", f"libnvrtc-{'[0-9a-f]' * 8}.so.{major}"):
                for path in folder.glob(pattern):
                    return str(path)
    return None


def settle() -> None:
    """Called once the driver is open. If nothing is found, the library looks in the system's places."""
    global _settled
    if _settled or os.environ.get("IXVIEW_NVRTC"):
        return
    version = c_int()
    CDLL("libcuda.so.1").cuDriverGetVersion(byref(version))
    if path := find(version.value // 1000):
        with suppress(CompileError):  # another user of the library in this process has loaded one
            set_nvrtc(path)
    _settled = True
