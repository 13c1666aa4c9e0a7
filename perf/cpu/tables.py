"""Filter and take on the CPU from Python, against pyarrow and Polars.

pyarrow runs these on one thread, so it is given a slice of the rows on each of as many threads as we use.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import ixview as ix
import numpy as np

from ..harness.timing import OURS, Contender, check, draw_indices, installed, report, run_tables, time_checked

ROWS = 10_000_000
CHUNKS = 1000
GOAL = 1
NUMERIC = ["f64", "i64", "f32", "i16", "time"]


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


def contenders(ours: Callable[[], Any], theirs: Callable[[], Any]) -> list[Contender]:
    """Each is checked against the other."""
    return [Contender(OURS, ours, lambda: ours().equals(theirs())), Contender("pyarrow", theirs, lambda: True)]


def against_pyarrow(pa: Any) -> None:
    threads, rng = ix.threads(), np.random.default_rng(1)
    pool, length = ThreadPoolExecutor(threads), -(-ROWS // threads)
    table, mask = mixed_table(pa, rng), pa.array(rng.random(ROWS) < 0.5)

    def in_slices(work: Callable[[slice], Any]) -> Any:
        return pa.concat_tables(pool.map(work, (slice(start, start + length) for start in range(0, ROWS, length))))

    def taking(index: Any) -> list[Contender]:
        return contenders(
            lambda: pa.table(ix.take(table, index)), lambda: in_slices(lambda rows: table.take(index[rows]))
        )

    def filtering(part: Any) -> list[Contender]:
        return contenders(
            lambda: pa.table(ix.filter(part, mask)), lambda: in_slices(lambda rows: part[rows].filter(mask[rows]))
        )

    cases = {
        "Filter half of 1e7 rows of 8 mixed columns": filtering(table),
        "Filter half of 1e7 strings with offsets": filtering(table.select(["string"])),
    }
    for pattern, index in draw_indices(rng, ROWS, ROWS).items():
        cases[f"Take 1e7 such rows, {pattern}"] = taking(pa.array(index))
    for each in cases.values():
        check(each)
    for case, each in cases.items():
        report(f"{case}, {threads} threads", time_checked(each), GOAL)


def beside_polars(case: str, ours: Callable[[], Any], theirs: Callable[[], Any], goal: float = GOAL) -> None:
    """Each has the table in its own hands already, and must give what the other does."""
    pl = sys.modules["polars"]

    def same() -> bool:
        mine, other = ours(), theirs()
        return bool(pl.DataFrame(mine).equals(other) if isinstance(mine, ix.Table) else np.isclose(mine, other))

    each = [Contender(OURS, ours, same), Contender("Polars", theirs, lambda: True)]
    check(each)
    report(f"{case}, {ix.threads()} threads", time_checked(each), goal)


def against_polars(pa: Any, pl: Any) -> None:
    rng = np.random.default_rng(1)
    table, mask = mixed_table(pa, rng), pa.array(rng.random(ROWS) < 0.5)
    ours, theirs = ix.array(mask), pl.Series(mask)
    whole = pl.DataFrame(table.select(NUMERIC))
    step = ROWS // CHUNKS
    parts = [pa.concat_batches(table.select(NUMERIC)[k : k + step].to_batches()) for k in range(0, ROWS, step)]
    chunked = pl.concat(map(pl.DataFrame, parts), rechunk=False)
    strings = pl.DataFrame(table.select(["string"]))

    in_chunks = ix.table(pa.Table.from_batches(parts))  # Polars would join its own on the way out

    def filtering(case: str, held: ix.Table, frame: Any, goal: float = GOAL) -> None:
        beside_polars(f"Filter half of 1e7 {case}", lambda: ix.filter(held, ours), lambda: frame.filter(theirs), goal)

    filtering(f"rows of {len(NUMERIC)} numeric columns", ix.table(whole), whole, 0.9)
    filtering("string views", ix.table(strings), strings)
    filtering(f"rows in {CHUNKS:,} chunks", in_chunks, chunked)
    rows = rng.integers(0, ROWS, 10)
    index = pl.Series(rows, dtype=pl.get_index_type())
    beside_polars(f"Take 10 rows from {CHUNKS:,} chunks", lambda: ix.take(in_chunks, rows), lambda: chunked[index])
    column = ix.array(table["f64"])
    beside_polars("Sum 1e7 `f64`, a tenth of them null", lambda: column.sum().item(), whole["f64"].sum)
    both = ix.table(whole)
    beside_polars(
        "Filter 1e7 rows by either of two comparisons with nulls",
        lambda: ix.filter(both, (both["f64"] > 0.75) | (both["i16"] > 7500)),
        lambda: whole.filter((pl.col("f64") > 0.75) | (pl.col("i16") > 7500)),
    )


def run(pa: Any) -> None:
    against_pyarrow(pa)
    os.environ["POLARS_MAX_THREADS"] = str(ix.threads())
    if polars := installed("polars"):
        against_polars(pa, polars)


if __name__ == "__main__" and (pyarrow := installed("pyarrow")):
    run_tables({"cpu-arrow": partial(run, pyarrow)}, sys.argv[1:])
