"""Writes rows into the manual, each table between `<!-- table NAME -->` and `<!-- end -->`."""

import re
from pathlib import Path

from . import sweep_picture
from .rows import Row, figure, grouped

ROOT = Path(__file__).parents[2]
PAGE, README, PICTURE = ROOT / "docs" / "performance.md", ROOT / "README.md", ROOT / "docs" / "sweep.svg"

# The README's rows: the table, the case, and the start of the peer's name.
HEADLINES = [
    ("gpu-kernels", "Euler flux, 4e6 faces, cells in order", "plain"),
    ("gpu-kernels", "Euler flux, 4e6 faces, cells in order", "tuned"),
    ("gpu-kernels", "Move and deposit 1e7 particles, 64² cells", "plain"),
    ("gpu-increment", "`+= 1` through 2e7 indices, random with repeats", "plain"),
    ("gpu-increment", "`+= 1` through 2e7 indices, random with repeats", "tuned"),
    ("gpu-increment", "`+= 1` through 2e7 indices, random with repeats", "our"),
    ("gpu-increment", "`+= 1` through 2e7 indices, power law", "tuned"),
    ("gpu-increment", "`+= 1` through 5e6 indices, a range", "plain"),
    ("gpu-increment", "`+= 1` through 5e6 indices, a range", "tuned"),
    ("gpu-contention", "`+= 1` through 1e8 prepared indices, random without repeats", ""),
    ("gpu-messages", "`out[dst] += w * x[src]`, rows of 100, power law", "`torch.compile`"),
    ("gpu-propagate", "`propagate`, prepared, rows of 100 `f32`, power law of 1", "cuSPARSE"),
    ("gpu-filters", "Compact 1e8 `f64`, keeping 50%", "CUB"),
    ("gpu-small-calls", "Small call from C, `ixv_update`", "empty"),
]


def worst_of_each_kind(rows: list[Row]) -> list[Row]:
    kinds = grouped(rows, lambda row: row.kind or (row.case, row.peer))
    return [min(members, key=lambda row: row.speed) for members in kinds.values()]


def markdown(rows: list[Row], caption: str) -> str:
    lines = ["| Case | ixview | Peer | Its time | Speed |", "|---|--:|---|--:|--:|"]
    for row in rows:
        peer = [row.peer, figure(row.peer_value, row.unit), figure(row.speed, "")] if row.peer else ["", "", ""]
        lines.append(f"| {' | '.join([row.case, figure(row.value, row.unit), *peer])} |")
    return "\n".join([*lines, "", f"Measured on {caption}."])


def replace(page: Path, table: str, text: str) -> None:
    start, end = f"<!-- table {table} -->\n", "<!-- end -->"
    block = re.compile(f"{re.escape(start)}.*?{end}", re.DOTALL)
    contents, count = block.subn(lambda _: f"{start}\n{text}\n\n{end}", page.read_text())
    if count != 1:
        raise SystemExit(f"{page} must have one place for the table {table}, but has {count}")
    page.write_text(contents)


def headline(tables: dict[str, list[Row]]) -> list[Row]:
    """Empty unless every one of its rows was measured."""
    found = [
        next((row for row in tables.get(table, []) if row.case == case and row.peer.startswith(peer)), None)
        for table, case, peer in HEADLINES
    ]
    return [row for row in found if row] if all(found) else []


def write(rows: list[Row], failed: set[str]) -> None:
    """A table that failed, or was not run, stays as it is."""
    tables = grouped((row for row in rows if row.table not in failed), lambda row: row.table)
    for table, members in tables.items():
        caption = ". It ran with ".join(filter(None, (members[-1].hardware, members[-1].software)))
        replace(PAGE, table, markdown(worst_of_each_kind(members), caption))
    print(f"Rewrote {len(tables)} tables of {PAGE.relative_to(ROOT)}.")
    if sweep := tables.get("gpu-sweep"):
        PICTURE.write_text(sweep_picture.draw(sweep))
        print(f"Redrew {PICTURE.relative_to(ROOT)}.")
    if leading := headline(tables):
        replace(README, "headline", markdown(leading, leading[0].hardware))
        print("Rewrote the README's table.")
