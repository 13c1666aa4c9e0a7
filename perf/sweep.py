"""Sweeps x[index] += 1 on a GPU from 1e2 to 1e9 indices, prints each pattern's worst point, and draws them all.

Usage: sweep.py PICTURE [LARGEST_EXPONENT]
"""

import json
import sys
from pathlib import Path

from harness import OURS, measure, report
from scatter_add import Bench, Job
from sweep_picture import Point, draw

PATTERNS = ("range", "sorted", "random", "skewed", "binned")
BYTES_EACH = 64  # of device memory for each index: the index, two libraries' targets, and temporaries


def measure_point(bench: Bench, pattern: str, exponent: int) -> Point:
    job = Job(bench, *bench.pattern(pattern, 10**exponent))
    bench.torch.cuda.empty_cache()
    rounds, warm_up = (101, 3) if exponent < 7 else (31, 3) if exponent < 8 else (5, 1) if exponent < 9 else (3, 1)
    times = measure([job.ours(), *job.peers()], True, rounds, warm_up, settle=exponent < 9)
    ours = times.pop(OURS)
    peer = min(times, key=times.__getitem__)
    return Point(pattern, exponent, ours, peer, times[peer])


def main(picture: Path, largest: int) -> None:
    bench = Bench.if_possible("the sweep")
    if not bench:
        return
    free = bench.torch.cuda.mem_get_info()[0]
    exponents = [k for k in range(2, largest + 1) if BYTES_EACH * 10**k < free]
    points: list[Point] = []
    for exponent in exponents:  # drawn each time, since the largest may run out of memory
        points += [measure_point(bench, pattern, exponent) for pattern in PATTERNS]
        picture.write_text(draw(bench.device, points))
        picture.with_suffix(".json").write_text(json.dumps([point._asdict() for point in points], indent=1) + "\n")
    for pattern in PATTERNS:
        worst = min((point for point in points if point.pattern == pattern), key=lambda point: point.speed)
        job = f"sweep to 1e{exponents[-1]}, {pattern}: worst at 1e{worst.exponent}"
        report(bench.device, job, 0, {OURS: worst.microseconds, worst.peer: worst.peer_microseconds}, 0.95)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 9)
