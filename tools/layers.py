"""Check that the library's includes point one way: each folder of lib/ includes only those above it."""

import re
import sys
from pathlib import Path

LIB = Path(__file__).resolve().parents[1] / "lib"
LAYERS = ("base", "scalar", "array", "ir", "passes", "codegen", "device", "cpu", "cuda", "queue", "ops", "table", "api")
BACK_ENDS = {"cpu", "cuda"}


def may_include(layer: str, other: str) -> bool:
    if layer not in LAYERS or other not in LAYERS:
        return False
    if other in BACK_ENDS:
        return layer in (other, "queue")
    return LAYERS.index(other) <= LAYERS.index(layer)


def main() -> int:
    wrong = [
        f"{path.relative_to(LIB.parent)} may not include {name}"
        for path in sorted(LIB.rglob("*"))
        if path.suffix in (".c", ".h", ".cuh")
        for name in re.findall(r'^\s*#\s*include "([^"]+)"', path.read_text(), re.MULTILINE)
        if name != "ixview.h" and not may_include(path.relative_to(LIB).parts[0], name.split("/")[0])
    ]
    for line in wrong:
        print(line, file=sys.stderr)
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
