"""out[dst] += w * x[src] on a GPU, on graphs of the size of ogbn-arxiv, against PyTorch and cuSPARSE."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import ixview as ix

from ..harness.timing import OURS, Contender, check, report, run_tables, time_checked
from . import cusparse
from .libraries import POWER_LAW, RANDOM, WIDTHS, Bench

EDGES, NODES = 1_166_243, 169_343
PREPARED, COMPILED = "ixview, prepared", "`torch.compile`"


def pass_messages(out: Any, dst: Any, w: Any, x: Any, src: Any) -> None:
    out.index_add_(0, dst, w * x[src])


def contenders(bench: Bench, width: int, pattern: str) -> list[Contender]:
    torch, dst, src = bench.torch, bench.indices(pattern, EDGES, NODES), bench.below(NODES, EDGES)
    w, x = bench.values(EDGES, 1, dtype="float32"), bench.values(NODES, width, dtype="float32")
    out, by_row = torch.zeros_like(x), torch.argsort(dst * NODES + src)
    starts = torch.searchsorted(dst[by_row], torch.arange(NODES + 1, device="cuda"))
    matrix = torch.sparse_csr_tensor(
        starts.int(), src[by_row].int(), w[by_row, 0], (NODES, NODES), check_invariants=False
    )
    terms = ix.array(w) * ix.view(x, src)
    statements: dict[str, Callable[[], object]] = {
        OURS: partial(ix.view(out, dst).__iadd__, terms),
        PREPARED: partial(ix.view(out, ix.prepare(dst, NODES)).__iadd__, terms),
        "PyTorch": partial(pass_messages, out, dst, w, x, src),
        COMPILED: partial(torch.compile(pass_messages, dynamic=False), out, dst, w, x, src),
        "cuSPARSE, by `torch.addmm`": partial(torch.addmm, out, matrix, x, out=out),
    }
    for name, algorithm in cusparse.ALGORITHMS.items():
        statements[f"cuSPARSE `{name}`"] = cusparse.Product(out, matrix, x, algorithm)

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
        sparse = min((name for name in times if name.startswith("cuSPARSE")), key=times.__getitem__)
        report(f"{case}, prepared", times, 0.8, PREPARED, sparse)


if __name__ == "__main__" and (bench := Bench.if_possible()):
    run_tables({"gpu-messages": partial(run, bench)}, sys.argv[1:])
