"""Checks contenders, times them against each other, and prints rows. The harnesses in C, Julia and Rust time alike.

A comparison takes rounds, each in a new order, until PERF_SECONDS have passed after the first and there are at least
FEWEST_ROUNDS. The first tenth are a warm-up. PERF_SECONDS=0 takes one round, to try the benchmarks out.
"""

import importlib
import json
import os
import random
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .rows import Row
from .runner import READY

OURS = "ixview"
FEWEST_ROUNDS = 3
SECONDS = float(os.environ.get("PERF_SECONDS", "0.25"))
LIBRARIES = {
    "numpy": "NumPy",
    "pyarrow": "pyarrow",
    "polars": "Polars",
    "torch": "PyTorch",
    "cupy": "CuPy",
    "jax": "JAX",
}

# A job shorter than this is timed just after an untimed run of its own. Else it would inherit another contender's
# cache, and a call that comes just after JAX's takes some 30 us longer, whoever makes it.
SETTLING_MICROSECONDS = 2000

# Gives the microseconds of a job. It is told whether the job is short enough to need settling.
Clock = Callable[[Callable[[], object], bool], float]

_table = ""


@dataclass
class Contender:
    name: str
    run: Callable[[], object]  # returns when the work is done, unless a GPU's clock times it
    is_right: Callable[[], object]  # asked once, just after the first run


class Timing(NamedTuple):
    microseconds: float
    spread: float


def installed(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"Skipping the rows that need {name}: it is not installed.", file=sys.stderr)
        return None


@cache
def wait_for_turn() -> None:
    """Until now, other programs may have been running too: see runner.py."""
    if os.environ.get("PERF_TAKE_TURNS"):
        print(READY, flush=True)
        sys.stdin.readline()


def run_tables(tables: dict[str, Callable[[], object]], names: list[str]) -> None:
    """One table's failure leaves the others to run."""
    global _table
    if not names or not set(names) <= tables.keys():
        raise SystemExit(f"the arguments must be some of {', '.join(tables)}")
    for _table in names:
        try:
            tables[_table]()
        except Exception:
            traceback.print_exc()
            wait_for_turn()
            print(json.dumps({"failed": _table}), flush=True)


def check(contenders: list[Contender]) -> None:
    for contender in contenders:
        contender.run()
        if not contender.is_right():
            raise RuntimeError(f"the result of {contender.name} is wrong")


def summarize(times: list[float]) -> Timing:
    kept = sorted(times[len(times) // 10 :])
    median = kept[len(kept) // 2]
    return Timing(median, (kept[3 * len(kept) // 4] - kept[len(kept) // 4]) / median)


def by_host(run: Callable[[], object], settles: bool) -> float:
    if settles:
        run()
    start = time.perf_counter()
    run()
    return 1e6 * (time.perf_counter() - start)


def time_checked(contenders: list[Contender], most_rounds: int = 101, clock: Clock = by_host) -> dict[str, Timing]:
    wait_for_turn()
    times: dict[str, list[float]] = {contender.name: [] for contender in contenders}
    order, deadline = random.Random(1), 0.0
    for rounds in range(1, most_rounds + 1):
        for contender in order.sample(contenders, len(contenders)):
            own = times[contender.name]
            own.append(clock(contender.run, bool(own) and own[-1] < SETTLING_MICROSECONDS))
        deadline = deadline or time.perf_counter() + SECONDS
        if not SECONDS or (rounds >= FEWEST_ROUNDS and time.perf_counter() > deadline):
            break
    return {name: summarize(values) for name, values in times.items()}


def measure(contenders: list[Contender], most_rounds: int = 101) -> dict[str, Timing]:
    check(contenders)
    return time_checked(contenders, most_rounds)


def report(case: str, times: dict[str, Timing], goal: float, ours: str = OURS, peer: str = "", **fields: Any) -> None:
    """Print a row against `peer`, or else against the fastest contender whose name does not start with "ixview"."""
    peer = peer or min((name for name in times if not name.startswith(OURS)), key=times.__getitem__)
    loaded = [f"{title} {sys.modules[name].__version__}" for name, title in LIBRARIES.items() if name in sys.modules]
    fields |= {"peer": peer, "peer_value": times[peer].microseconds, "goal": goal, "software": ", ".join(loaded)}
    print(json.dumps(asdict(Row(_table, case, times[ours].microseconds, times[ours].spread, **fields))), flush=True)


def report_alone(case: str, microseconds: float, most: float) -> None:
    """Print a row that has no peer."""
    print(json.dumps(asdict(Row(_table, case, microseconds, goal=most))), flush=True)


def small_numbers(rng: np.random.Generator, count: int) -> Any:
    """Whole numbers, whose sums are exact in any order, so that results can be compared for equality."""
    return rng.integers(1, 16, count, dtype=np.uint8).astype(np.float64)


def draw_indices(rng: np.random.Generator, count: int, extent: int) -> dict[str, Any]:
    """Under the power law, element k is selected in proportion to 1 / k."""
    return {
        "random with repeats": rng.integers(0, extent, count),
        "power law": (extent ** rng.random(count)).astype(np.int64) - 1,
    }
