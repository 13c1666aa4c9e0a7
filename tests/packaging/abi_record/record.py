"""Check the C interface against its record, c.txt, so that a release can only add to it.

Usage: record.py LIBRARY [--add]. With --add, append what is new. A recorded line is never changed or removed.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "bindings"))

from generate import CType, parse_header  # noqa: E402

RECORD = Path(__file__).with_name("c.txt")
MAY_RISE = re.compile(r"limit (\w+) (\d+)")


def spelling(c_type: CType) -> str:
    levels = [c_type.base, *["*"] * len(c_type.pointers)]
    return " ".join(
        f"{level} const" if const else level for level, const in zip(levels, [*c_type.pointers, False], strict=True)
    )


def declared() -> list[str]:
    """Parameters are recorded with their names, since swapping two of one type is a change too."""
    header = parse_header()
    text = re.sub(r"/\*.*?\*/", "", (ROOT / "include/ixview.h").read_text(), flags=re.DOTALL)
    lines = [" ".join(typedef.split()) for typedef in re.findall(r"^typedef [^;]*", text, re.MULTILINE)]
    for name, value, is_flag in header.constants:
        kind = "limit" if name == "IXV_VERSION" or name.startswith("IXV_MAX_") else "flag" if is_flag else "constant"
        lines.append(f"{kind} {name} {value}")
    for function in header.functions:
        parameters = ", ".join(f"{spelling(c_type)} {name}" for name, c_type in function.parameters)
        lines.append(f"function {spelling(function.result)} {function.name}({parameters})")
    return lines


def built(library: Path) -> list[str]:
    def output(*command: str) -> str:
        return subprocess.run([*command, library], check=True, capture_output=True, text=True).stdout

    sonames = re.findall(r"SONAME\s+(\S+)", output("objdump", "-p"))
    symbols = [line.split()[0] for line in output("nm", "--dynamic", "--defined-only", "--portability").splitlines()]
    sources = "".join(path.read_text() for path in ROOT.glob("lib/*/*.[ch]"))
    variables = sorted(set(re.findall(r'"(IXVIEW_[A-Z_]+)"', sources)))
    kinds = {"soname": sonames, "symbol": symbols, "variable": variables}
    return [f"{kind} {name}" for kind, names in kinds.items() for name in names]


def still_holds(line: str, present: list[str]) -> bool:
    if limit := MAY_RISE.fullmatch(line):
        now = [MAY_RISE.fullmatch(other) for other in present]
        return any(other and other[1] == limit[1] and int(other[2]) >= int(limit[2]) for other in now)
    return line in present


def main(library: Path, adds: bool) -> int:
    recorded, present = RECORD.read_text().splitlines(), declared() + built(library)
    broken = [line for line in recorded if not still_holds(line, present)]
    new = [line for line in present if line not in recorded]
    for line in broken:
        print(f"This would break programs, since it is gone or changed: {line}", file=sys.stderr)
    if adds and not broken:
        RECORD.write_text("".join(f"{line}\n" for line in recorded + new))
        return 0
    for line in new:
        print(f"This is not recorded; `make record-abi` adds it for good: {line}", file=sys.stderr)
    if not broken and not new:
        print(f"The C interface matches the {len(recorded)} lines of its record.")
    return bool(broken or new)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), "--add" in sys.argv[2:]))
