"""Print the benchmarks' lines of JSON as a table, and write them as one JSON file.

Usage: report.py ROWS OUTPUT
"""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass
class Row:
    """One measurement. perf/bench.h describes `goal` and `limit`; the ratio is against the fastest peer."""

    device: str
    job: str
    bytes: float
    microseconds: float
    peers: dict[str, float]
    goal: str
    limit: float

    @property
    def peer(self) -> str | None:
        return min(self.peers, key=self.peers.__getitem__, default=None)

    @property
    def ratio(self) -> float | None:
        if self.peer is None:
            return None
        speed = self.peers[self.peer] / self.microseconds
        return 1 / speed if self.goal in ("time", "extra") else speed

    @property
    def met(self) -> bool | None:
        if self.goal in ("under", "memory"):
            return (self.bytes if self.goal == "memory" else self.microseconds) < self.limit
        if self.goal == "none" or self.peer is None or self.ratio is None:
            return None
        if self.goal == "extra":
            return self.microseconds - self.peers[self.peer] <= self.limit
        return self.ratio >= self.limit if self.goal == "speed" else self.ratio <= self.limit

    @property
    def gigabytes_per_second(self) -> float | None:
        return self.bytes / self.microseconds / 1e3 if self.bytes and self.microseconds else None


def time_text(microseconds: float) -> str:
    return f"{microseconds:,.{2 if microseconds < 10 else 1 if microseconds < 1000 else 0}f}"


def cells(row: Row) -> list[str]:
    goals = {
        "speed": f">= {row.limit:g}",
        "time": f"<= {row.limit:g}",
        "under": f"< {row.limit:,.0f} us",
        "extra": f"<= +{row.limit:g} us",
        "memory": f"< {row.limit:g}",
        "none": "",
    }
    return [
        row.job,
        f"{row.bytes:.3f}" if row.goal == "memory" else time_text(row.microseconds),
        f"{row.gigabytes_per_second:,.0f}" if row.gigabytes_per_second else "",
        row.peer or "",
        time_text(row.peers[row.peer]) if row.peer else "",
        f"{row.ratio:.3f}x {'time' if row.goal in ('time', 'extra') else 'speed'}" if row.ratio else "",
        goals[row.goal],
        {True: "met", False: "MISSED", None: ""}[row.met],
    ]


def print_table(rows: list[Row]) -> None:
    lines = [[rows[0].device, "median us", "GB/s", "fastest peer", "its us", "ratio", "goal", ""], *map(cells, rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(
                f"{cell:{side}{width}}" for cell, side, width in zip(line, "<>><>><<", widths, strict=True)
            ).rstrip()
        )
    print()


def main(source: Path, output: Path) -> None:
    rows = [Row(**json.loads(line)) for line in source.read_text().splitlines()]
    for device in dict.fromkeys(row.device for row in rows):
        print_table([row for row in rows if row.device == device])
    derived = ("peer", "ratio", "met", "gigabytes_per_second")
    records = [asdict(row) | {name: getattr(row, name) for name in derived} for row in rows]
    output.write_text(json.dumps(records, indent=1) + "\n")
    print(f"Written to {output}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
