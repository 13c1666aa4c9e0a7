"""Compares our times in two runs. A file may hold several runs one after another, which measures the noise better."""

from statistics import median

from .rows import Row, figure, grouped
from .terminal import print_columns


def value(rows: list[Row]) -> float:
    return median(row.value for row in rows)


def spread(rows: list[Row]) -> float:
    """That of the rounds within a run, or the range of the runs' medians."""
    values = [row.value for row in rows]
    return max(median(row.spread for row in rows), (max(values) - min(values)) / median(values))


def drift(before: list[Row], after: list[Row]) -> float:
    """The change in the times of the peers, whose code is the same in both runs."""
    old, new = (grouped(rows, lambda row: row.peer) for rows in (before, after))
    changes = [
        median(row.peer_value for row in new[peer]) / median(row.peer_value for row in old[peer]) - 1
        for peer in old.keys() & new.keys()
        if peer and not peer.startswith("our")
    ]
    return median(changes) if changes else 0


def show(baseline: list[Row], rows: list[Row]) -> bool:
    """Return whether none is slower by more than its noise, which is the larger spread plus the peers' slowing."""
    old, new = (grouped(each, lambda row: (row.table, row.case)) for each in (baseline, rows))
    if {row.hardware for row in baseline}.isdisjoint(row.hardware for row in rows):
        print("The runs are from different hardware, so this compares the machines too.\n")
    lines = [["table", "case", "baseline", "now", "change", "spread", "peers", ""]]
    for key in (key for key in new if key in old):
        before, after, unit = value(old[key]), value(new[key]), new[key][0].unit
        change, noise, shift = after / before - 1, max(spread(old[key]), spread(new[key])), drift(old[key], new[key])
        verdict = "SLOWER" if change > noise + max(shift, 0) else "faster" if change < min(shift, 0) - noise else ""
        figures = figure(before, unit), figure(after, unit), f"{change:+.1%}", f"{noise:.1%}", f"{shift:+.1%}"
        lines.append([*key, *figures, verdict])
    print_columns(lines, "<<>>>>><")
    for name, only in (("the baseline", old.keys() - new.keys()), ("the new run", new.keys() - old.keys())):
        for table in sorted({table for table, _ in only}):
            print(f"Only in {name}: {sum(key[0] == table for key in only)} cases of {table}.")
    verdicts = [line[-1] for line in lines[1:]]
    slower, faster = verdicts.count("SLOWER"), verdicts.count("faster")
    print(f"Of {len(verdicts)} cases, {slower} are slower beyond their noise, and {faster} faster.")
    return bool(verdicts) and not slower
