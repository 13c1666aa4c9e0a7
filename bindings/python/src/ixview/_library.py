"""Finding and loading libixview."""

import os
from ctypes import CDLL
from pathlib import Path

from . import _raw

_SONAME = "libixview.so.1"


def _checkout() -> Path | None:
    """The source tree that this package lies in, if it does."""
    for folder in Path(__file__).resolve().parents[4:5]:
        if (folder / "include" / "ixview.h").is_file():
            return folder
    return None


def _load() -> CDLL:
    checkout = _checkout()
    if named := os.environ.get("IXVIEW_LIBRARY"):
        candidates = {f"IXVIEW_LIBRARY={named}": named}
    else:
        candidates = {"the system's library path": _SONAME}
        if checkout:
            candidates["the checkout"] = str(checkout / "build" / _SONAME)
    failures = ""
    for place, path in candidates.items():
        try:
            return _raw.declare(CDLL(path))
        except (OSError, AttributeError) as error:  # AttributeError: it lacks one of our functions
            failures += f"\n  {place}: {error}"
    command = f"`make -C {checkout}`" if checkout else "`make` in the ixview source tree"
    raise ImportError(
        f"cannot load libixview:{failures}\n"
        f"Build it with {command}. To name a library, set IXVIEW_LIBRARY to the path of its libixview.so."
    )


lib = _load()
