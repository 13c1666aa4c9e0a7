"""Prints rows with their goals."""

from .rows import Row, figure, grouped


def print_columns(lines: list[list[str]], sides: str) -> None:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(line, sides, widths, strict=True)).rstrip()
        )
    print()


def cells(row: Row) -> list[str]:
    peer = [row.peer, figure(row.peer_value, row.unit), f"{row.speed:.3f}"] if row.peer else ["", "", ""]
    goal = f">= {row.goal:.3g}" if row.peer else f"<= {figure(row.goal, row.unit)}"
    return [
        row.case,
        figure(row.value, row.unit),
        f"{row.spread:.1%}",
        f"{row.bytes / row.value / 1e3:,.0f}" if row.bytes else "",
        *peer,
        goal if row.goal else "",
        "MISSED" if row.misses_goal else "",
    ]


def show(rows: list[Row]) -> None:
    for table, members in grouped(rows, lambda row: row.table).items():
        heading = [table, "ixview", "spread", "GB/s", "peer", "its time", "speed", "goal", ""]
        print_columns([heading, *map(cells, members)], "<>>><>><<")
