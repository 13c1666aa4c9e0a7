"""Check contenders, time them against each other, and print each measurement as a line of JSON for report.py."""

import json
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

OURS = "ixview"
WARM_UP_ROUNDS = 3


@dataclass
class Contender:
    name: str
    run: Callable[[], object]  # returns when the work is done
    result: Callable[[], Any]  # what the runs so far have made, as a NumPy array


def measure(
    contenders: list[Contender], expected: Any, rounds: int, warm_up: int = WARM_UP_ROUNDS, settle: bool = False
) -> dict[str, float]:
    """Return each one's median in microseconds. `expected` is the result of the first run.

    With `settle`, each timed run follows one of its own. A call that comes just after JAX's takes some 30 us longer,
    whoever makes it, which would swamp a short job.
    """
    for contender in contenders:
        contender.run()
        if not np.array_equal(contender.result(), expected):
            raise SystemExit(f"benchmark failed: the result of {contender.name} is wrong")
    times: dict[str, list[float]] = {contender.name: [] for contender in contenders}
    order = random.Random(1)  # a new order each round, so that none always inherits another's cache
    for _ in range(warm_up + rounds):
        for contender in order.sample(contenders, len(contenders)):
            if settle:
                contender.run()
            start = time.perf_counter()
            contender.run()
            times[contender.name].append(1e6 * (time.perf_counter() - start))
    return {name: statistics.median(values[warm_up:]) for name, values in times.items()}


def report(
    device: str,
    job: str,
    size: float,
    times: dict[str, float],
    limit: float,
    peer: str | None = None,
    goal: str = "speed",
) -> None:
    """The goal, which bench.h describes, is against `peer`, or else against the fastest."""
    peers = {name: value for name, value in times.items() if name != OURS and peer in (None, name)}
    row = {"device": device, "job": job, "bytes": size, "microseconds": times[OURS], "peers": peers}
    print(json.dumps(row | {"goal": goal, "limit": limit}), flush=True)


def small_numbers(rng: np.random.Generator, shape: tuple[int, ...], dtype: type) -> Any:
    """Whole numbers, whose sums are exact in any order, so that results can be compared for equality."""
    return rng.integers(1, 16, shape, dtype=np.uint8).astype(dtype)
