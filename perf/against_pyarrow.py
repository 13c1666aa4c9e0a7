"""Filter and take on the CPU from Python, against pyarrow."""

from collections.abc import Callable
from typing import Any

import ixview as ix
import numpy as np
from harness import OURS, Contender, measure, report
from scatter_add import installed

ROWS = 10_000_000
THREADS = 2
ROUNDS = 7
GOAL = 1.5


def mixed_table(pa: Any, rng: np.random.Generator) -> Any:
    """Half of its columns are null in a tenth of their rows."""

    def nulls() -> Any:
        return rng.random(ROWS) < 0.1

    words = pa.array([f"{k:x}" * (1 + k % 5) for k in range(10_000)])
    numbers = rng.integers(0, len(words), ROWS, dtype=np.int32)
    columns = {
        "f64": pa.array(rng.random(ROWS), mask=nulls()),
        "i64": pa.array(rng.integers(0, 2**62, ROWS)),
        "f32": pa.array(rng.random(ROWS, dtype=np.float32)),
        "i16": pa.array(numbers.astype(np.int16), mask=nulls()),
        "bool": pa.array(rng.random(ROWS) < 0.5, mask=nulls()),
        "time": pa.array(rng.integers(0, 2**50, ROWS), pa.timestamp("us")),
        "string": words.take(pa.array(numbers, mask=nulls())),
        "dictionary": pa.DictionaryArray.from_arrays(numbers, words),
    }
    return pa.table(columns)


def compare(job: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> None:
    is_right = bool(ours().equals(theirs()))
    contenders = [Contender(OURS, ours, lambda: is_right), Contender("pyarrow", theirs, lambda: True)]
    times = measure(contenders, True, ROUNDS, warm_up=1)
    report("CPU", f"{job}, 1e7 rows of 8 mixed columns, {THREADS} threads", 0, times, GOAL)


def main() -> None:
    pa = installed("pyarrow")
    if not pa:
        return
    ix.set_threads(THREADS)
    pa.set_cpu_count(THREADS)
    rng = np.random.default_rng(1)
    table, mask, index = mixed_table(pa, rng), pa.array(rng.random(ROWS) < 0.5), pa.array(rng.integers(0, ROWS, ROWS))
    compare("filter half", lambda: pa.table(ix.filter(table, mask)), lambda: table.filter(mask))
    compare("random take", lambda: pa.table(ix.take(table, index)), lambda: table.take(index))


if __name__ == "__main__":
    main()
