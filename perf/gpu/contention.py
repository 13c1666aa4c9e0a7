"""Prepared indices, contention and ordered sums on a GPU, against the fastest of PyTorch, CuPy and JAX."""

from functools import partial

import ixview as ix

from ..harness.timing import OURS, Contender, measure, report
from .libraries import BINNED, HOT, POWER_LAW, PREPARED, RANDOM, UNIQUE, Bench
from .scatter_add import ScatterAdd

SMALL, LARGE = 5_000_000, 100_000_000
PREPARING = "ixview, preparing"
SIZES = {SMALL: "5e6", LARGE: "1e8"}

# For a pattern, a count and whether there are values: the least speeds with a plain index and a prepared one.
GOALS = {
    (UNIQUE, SMALL, False): (0.95, 3.5),
    (UNIQUE, SMALL, True): (0.95, 1.7),
    (UNIQUE, LARGE, False): (2, 5.5),
    (UNIQUE, LARGE, True): (1.8, 1.7),
    (POWER_LAW, SMALL, True): (0.95, 1.7),
    (POWER_LAW, LARGE, True): (0.95, 1.7),
}


def prepared(bench: Bench) -> None:
    for (pattern, count, has_values), (plain_goal, prepared_goal) in GOALS.items():
        job = ScatterAdd.of_pattern(bench, pattern, count, bench.values(count) if has_values else None)
        prepare = partial(ix.prepare, job.index, len(job.out))
        found = prepare()
        is_right = found.is_unique == (pattern == UNIQUE) and not found.is_sorted and found.nbytes <= 16 * count
        del found
        preparing = [Contender(PREPARING, prepare, partial(bool, is_right))] if has_values else []
        times = measure([job.ours(), job.ours(PREPARED, prepared=True), *preparing, *job.peers()])
        name = f"`+= {'values' if has_values else 1}` through {SIZES[count]}"
        report(f"{name} indices, {pattern}", times, plain_goal)
        report(f"{name} prepared indices, {pattern}", times, prepared_goal, PREPARED)
        if preparing:
            own = {OURS: times[PREPARING], "our update, not prepared": times[OURS]}
            report(f"Preparing {SIZES[count]} indices, {pattern}", own, 1 / 3)


def contended(bench: Bench) -> None:
    for count, size in SIZES.items():
        job = ScatterAdd.of_pattern(bench, BINNED, count)
        report(f"`+= 1` through {size} indices, {BINNED}", measure([job.ours(), *job.peers()]), 7, bytes=8 * count)
        hot, uniform = (ScatterAdd.of_pattern(bench, pattern, count) for pattern in (HOT, RANDOM))
        report(f"`+= 1` through {size} indices, {HOT}", measure([hot.ours(), uniform.ours(f"ours, {RANDOM}")]), 0.5)


def ordered(bench: Bench) -> None:
    indices = {
        "10 repeats each": bench.indices(UNIQUE, SMALL, SMALL) // 10,
        POWER_LAW: bench.indices(POWER_LAW, SMALL, SMALL // 10),
    }
    for pattern, index in indices.items():
        job = ScatterAdd(bench, index, SMALL // 10, bench.values(SMALL))
        ours = [job.ours(ordered=True), job.ours(PREPARED, prepared=True, ordered=True)]
        times = measure([*ours, job.pytorch(deterministic=True)])
        report(f"Ordered `+= values` through 5e6 indices, {pattern}", times, 3)
        report(f"Ordered `+= values` through 5e6 prepared indices, {pattern}", times, 10, PREPARED)


def run(bench: Bench) -> None:
    for group in (prepared, contended, ordered):
        group(bench)
