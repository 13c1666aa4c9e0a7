"""One statement through indices that are skewed or very many, and not prepared."""

import sys
from functools import partial

from ..harness.timing import Contender, check, measure, report, run_tables, time_checked, wait_for_turn
from .libraries import POWER_LAW, RANDOM, SORTED, Bench
from .scatter_add import ScatterAdd
from .update_types import indices

VALUES = {"2e6 elements": (2_000_000,), "2e5 rows of 64": (200_000, 64)}
EXTENTS = {"1e3": 10**3, "1e6": 10**6}


def zipf(bench: Bench) -> None:
    cases: dict[str, list[Contender]] = {}
    for name, shape in VALUES.items():
        for size, extent in EXTENTS.items():
            values = bench.values(*shape, dtype="float32")
            skewed, uniform = (
                ScatterAdd(bench, indices(bench.torch, pattern, shape[0], extent), extent, values)
                for pattern in (POWER_LAW, RANDOM)
            )
            cases[f"Add {name} into {size}, Zipf"] = [skewed.ours(), uniform.ours("ours, uniform")]
    for pair in cases.values():  # all before any is timed, since this compiles
        check(pair)
    for case, pair in cases.items():
        report(case, time_checked(pair), 0.5)


def billion(bench: Bench) -> None:
    wait_for_turn()  # the arrays take 26 GB
    large, small = (ScatterAdd.of_pattern(bench, RANDOM, count) for count in (10**9, 10**8))
    report(f"`+= 1` through 1e9 indices, {RANDOM}", measure([large.ours(), small.ours("ours, through 1e8")]), 1 / 15)
    del large, small
    bench.torch.cuda.empty_cache()
    job = ScatterAdd.of_pattern(bench, SORTED, 10**9)
    report(f"`+= 1` through 1e9 indices, {SORTED}", measure([job.ours(), job.pytorch()]), 0.95)


if __name__ == "__main__" and (bench := Bench.if_possible()):
    run_tables({"gpu-zipf": partial(zipf, bench), "gpu-billion": partial(billion, bench)}, sys.argv[1:])
