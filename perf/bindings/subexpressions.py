"""Eight uses of one sub-expression that holds scalars, against that sub-expression written once."""

import sys
from functools import partial

import ixview as ix
import numpy as np

from ..harness.timing import OURS, Contender, measure, report, run_tables

USES = 8


def compare(device: str, count: int, size: str) -> None:
    host = np.random.default_rng(1).random(count)
    x = ix.array(host).copy(device)
    expected = USES * np.exp(np.sin(host * 2.5 + 1))

    def term() -> ix.Array:
        return ix.exp(ix.sin(x * 2.5 + 1))

    def contender(name: str, source: ix.Array) -> Contender:
        out = ix.array(np.zeros(count)).copy(device)

        def run() -> None:
            out[...] = source
            ix.sync()

        return Contender(name, run, lambda: np.allclose(out.to_numpy(), expected, rtol=1e-12))

    kept, name = term(), f"`exp(sin(x * 2.5 + 1))` of {size}"
    sums = {
        f"{name}, made once and used {USES} times": sum((kept for _ in range(USES - 1)), kept),
        f"{name}, written out {USES} times": sum((term() for _ in range(USES - 1)), term()),
    }
    for case, total in sums.items():
        report(
            case, measure([contender(OURS, total), contender(f"ours, written once, times {USES}", term() * USES)]), 0.8
        )


if __name__ == "__main__":
    run_tables(
        {
            "gpu-subexpressions": partial(compare, "cuda", 10**7, "1e7"),
            "cpu-subexpressions": partial(compare, "cpu", 10**6, "1e6"),
        },
        sys.argv[1:],
    )
