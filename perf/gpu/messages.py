"""out[dst] += w * x[src] on a GPU, on graphs of the size of ogbn-arxiv, with plain indices, against PyTorch."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import ixview as ix

from ..harness.timing import OURS, Contender, check, report, run_tables, time_checked
from .graphs import EDGES, NODES
from .libraries import COMPILED, POWER_LAW, RANDOM, WIDTHS, Bench


def pass_messages(out: Any, dst: Any, w: Any, x: Any, src: Any) -> None:
    out.index_add_(0, dst, w * x[src])


def contenders(bench: Bench, width: int, pattern: str) -> list[Contender]:
    torch, dst, src = bench.torch, bench.indices(pattern, EDGES, NODES), bench.below(NODES, EDGES)
    w, x = bench.values(EDGES, 1, dtype="float32"), bench.values(NODES, width, dtype="float32")
    out = torch.zeros_like(x)
    statements: dict[str, Callable[[], object]] = {
        OURS: partial(ix.view(out, dst).__iadd__, ix.array(w) * ix.view(x, src)),
        "PyTorch": partial(pass_messages, out, dst, w, x, src),
        COMPILED: partial(torch.compile(pass_messages, dynamic=False), out, dst, w, x, src),
    }

    def is_right() -> bool:
        return not out.index_add_(0, dst, w * x[src], alpha=-1).any().item()

    return [bench.contender(name, statement, is_right) for name, statement in statements.items()]


def run(bench: Bench) -> None:
    cases = {
        f"`out[dst] += w * x[src]`, rows of {width}, {pattern}": contenders(bench, width, pattern)
        for width in WIDTHS
        for pattern in (RANDOM, POWER_LAW)
    }
    for each in cases.values():  # all before any is timed, since this compiles
        check(each)
    for case, each in cases.items():
        times = time_checked(each)
        report(case, times, 3.5, peer="PyTorch")
        report(case, times, 1, peer=COMPILED)


if __name__ == "__main__" and (bench := Bench.if_possible()):
    run_tables({"gpu-messages": partial(run, bench)}, sys.argv[1:])
