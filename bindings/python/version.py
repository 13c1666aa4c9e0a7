"""The package's version, for pyproject.toml. Its one source is the header."""

import re
from pathlib import Path

_header = (Path(__file__).parents[2] / "include" / "ixview.h").read_text(encoding="utf-8")
_number = int(re.findall(r"^#define IXV_VERSION (\d+)", _header, re.MULTILINE)[0])

__version__ = f"{_number // 10000}.{_number // 100 % 100}.{_number % 100}"
