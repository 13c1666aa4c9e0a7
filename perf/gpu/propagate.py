"""ixview.torch.propagate against cuSPARSE, and in PyTorch's deterministic mode against itself."""

import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import product
from typing import Any

from ..harness.timing import OURS, Contender, report, run_tables
from . import cusparse, graphs
from .events import Job, checked, time_on_gpu
from .graphs import EDGES, EXPONENTS, NODES
from .libraries import PREPARED, Bench

TYPES = {"f32": "float32", "bf16": "bfloat16"}
SHAPES = list(product((3, 16, 64, 100, 128, 256), TYPES))
LARGE_SHAPES = [(16, "f32"), (100, "f32"), (128, "f32"), (128, "bf16")]
DETERMINISTIC_SHAPES = [(16, "f32"), (128, "f32"), (128, "bf16")]
DEFAULT, PREPARED_AND_SORT, PLAIN_AND_SORT = "our default mode", "our prepared and a sort", "our default and a sort"


class Graph:
    def __init__(self, torch: Any, exponent: float, scale: int = 1) -> None:
        self.torch, self.ixt, self.nodes = torch, import_module("ixview.torch"), scale * NODES
        self.src, self.dst = (graphs.ends(torch, each, scale * EDGES, self.nodes) for each in (0, exponent))
        self.prepared = [self.ixt.prepare(index, self.nodes) for index in (self.src, self.dst)]

    def operands(self, width: int, kind: str) -> tuple[Any, Any, Any]:
        """x, the weights and the result. Small whole numbers of both signs have exact sums in f32, even at a hub."""
        x = self.torch.randint(-7, 8, (self.nodes, width), device="cuda").float()
        w, out = self.torch.randint(1, 4, self.src.shape, device="cuda").float(), self.torch.zeros_like(x)
        for src, dst, weights in zip(*(each.split(EDGES) for each in (self.src, self.dst, w)), strict=True):
            out.index_add_(0, dst, x[src].mul_(weights[:, None]))
        dtype = getattr(self.torch, TYPES[kind])
        return x.to(dtype), w.to(dtype), out.to(dtype)

    def ours(self, x: Any, w: Any, prepared: bool = True) -> Job:
        return partial(self.ixt.propagate, x, *(self.prepared if prepared else (self.src, self.dst)), w)

    def matrix(self, w: Any) -> cusparse.Matrix:
        order = (self.dst * self.nodes + self.src).argsort()
        offsets = graphs.offsets(self.torch, self.dst[order], self.nodes)
        return cusparse.Matrix(offsets.int(), self.dst[order].int(), self.src[order].int(), w[order])


def with_cusparse(graph: Graph, width: int, kind: str) -> list[Contender]:
    x, w, expected = graph.operands(width, kind)
    matrix, peers = graph.matrix(w), dict[str, Job]()
    for algorithm in cusparse.ALGORITHMS:
        with suppress(NotImplementedError):
            peers[f"cuSPARSE `{algorithm}`"] = cusparse.Product(matrix, x, algorithm)

    def is_near(out: Any) -> object:
        """cuSPARSE may round a row's partial sums to bf16."""
        return ((out - expected).float().norm(dim=1) / (expected.float().norm(dim=1) + 1)).mean() < 0.01

    ours = checked({PREPARED: graph.ours(x, w)}, expected.equal)
    return ours + checked(peers, expected.equal if kind == "f32" else is_near)


def in_both_modes(graph: Graph, width: int, kind: str) -> list[Contender]:
    torch, keys = graph.torch, graph.dst.int()
    x, w, expected = graph.operands(width, kind)

    def deterministic(job: Job) -> Any:
        torch.use_deterministic_algorithms(True)
        out = job()
        torch.use_deterministic_algorithms(False)
        return out

    def after_sort(job: Job) -> Any:
        torch.sort(keys, stable=True)
        return job()

    prepared, plain = graph.ours(x, w), graph.ours(x, w, prepared=False)
    jobs: dict[str, Job] = {
        PREPARED: partial(deterministic, prepared),
        OURS: partial(deterministic, plain),
        DEFAULT: prepared,
        PREPARED_AND_SORT: partial(after_sort, prepared),
        PLAIN_AND_SORT: partial(after_sort, plain),
    }
    return checked(jobs, expected.equal)


def against_cusparse(torch: Any, shapes: list[tuple[int, str]], scale: int) -> None:
    by_name = {name: Graph(torch, exponent, scale) for name, exponent in EXPONENTS.items()}
    for shape in shapes:  # compiles before any is timed
        with_cusparse(by_name["uniform"], *shape)
    torch.cuda.empty_cache()
    for (width, kind), (name, graph) in product(shapes, by_name.items()):
        times = time_on_gpu(torch, with_cusparse(graph, width, kind))
        title, goal = f"`propagate`, prepared, rows of {width} `{kind}`", 1.1 if scale > 1 else 1.5
        report(f"{title}, {name}", times, 0.9 if width == 3 else goal, PREPARED, kind=title)


def deterministic_mode(torch: Any) -> None:
    by_name = {name: Graph(torch, exponent) for name, exponent in EXPONENTS.items()}
    for shape in DETERMINISTIC_SHAPES:  # compiles before any is timed
        in_both_modes(by_name["uniform"], *shape)
    torch.cuda.empty_cache()
    for (width, kind), (name, graph) in product(DETERMINISTIC_SHAPES, by_name.items()):
        times = time_on_gpu(torch, in_both_modes(graph, width, kind))
        for ours, peer in (PREPARED, DEFAULT), (OURS, PREPARED_AND_SORT), (OURS, PLAIN_AND_SORT):
            title = f"Deterministic, {'prepared' if ours == PREPARED else 'not prepared'}, rows of {width} `{kind}`"
            report(f"{title}, {name}", times, 0.95, ours, peer, kind=f"{title}, {peer}")


if __name__ == "__main__" and (bench := Bench.if_possible()):
    tables: dict[str, Job] = {
        "gpu-propagate": partial(against_cusparse, bench.torch, SHAPES, 1),
        "gpu-propagate-large": partial(against_cusparse, bench.torch, LARGE_SHAPES, 10),
        "gpu-deterministic": partial(deterministic_mode, bench.torch),
    }
    run_tables(tables, sys.argv[1:])
