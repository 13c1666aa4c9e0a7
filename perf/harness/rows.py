"""A file of measurements: a line of JSON for each Row, and {"failed": TABLE} for a table that is incomplete."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

MICROSECONDS = "µs"
Key = TypeVar("Key")


@dataclass
class Row:
    """One case of ours against one peer. A peer's name starts with "our" if it too is ixview."""

    table: str
    case: str
    value: float  # the median
    spread: float = 0  # the interquartile range over the median
    unit: str = MICROSECONDS
    peer: str = ""
    peer_value: float = 0
    goal: float = 0  # the least speed, or without a peer the greatest value; 0 is none
    bytes: float = 0  # that the job must move, where that is plain
    kind: str = ""  # the manual shows only the slowest of the rows of one kind
    hardware: str = ""
    software: str = ""

    @property
    def speed(self) -> float:
        return self.peer_value / self.value

    @property
    def misses_goal(self) -> bool:
        return bool(self.goal) and (self.speed < self.goal if self.peer else self.value > self.goal)


def read(path: Path) -> tuple[list[Row], set[str]]:
    """The rows, and the tables that failed."""
    records = [json.loads(line) for line in path.read_text().splitlines()]
    rows = [Row(**record) for record in records if "failed" not in record]
    return rows, {record["failed"] for record in records if "failed" in record}


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def figure(value: float, unit: str = MICROSECONDS) -> str:
    """Three digits, or all those before the point."""
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}".rstrip()
