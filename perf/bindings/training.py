"""A whole training step of PyTorch Geometric's own models, with ixview.torch.pyg enabled and without."""

import argparse
import copy
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import ixview as ix

from ..gpu.graphs import EDGES, EXPONENTS, NODES, ends
from ..harness.timing import OURS, Contender, Timing, installed, report, run_tables, time_checked, wait_for_turn

if not installed("torch_geometric"):
    sys.exit()

import torch
import torch_geometric
from ixview.torch import pyg
from torch import Tensor

FEATURES, LAYERS, CLASSES = 128, 3, 40
MODELS = {
    "GCN": torch_geometric.nn.GCN,
    "SAGE": torch_geometric.nn.GraphSAGE,
    "GAT": partial(torch_geometric.nn.GAT, heads=4),
}
STOCK, COMPILED = f"PyG {torch_geometric.__version__}", "PyG, compiled"
GOALS = {STOCK: 2.5, COMPILED: 1.3}
MEMORY_GOAL = 2


class Problem(NamedTuple):
    x: Tensor
    labels: Tensor
    graphs: dict[str, Tensor]


def random_problem(device: str, scale: float) -> Problem:
    nodes, edges = int(NODES * scale), int(EDGES * scale)
    graphs = {}
    for pattern, exponent in EXPONENTS.items():
        dst = ends(torch, exponent, edges, nodes, device)
        # With no self-loops for a layer to drop, the graphs keep one size, and a model is compiled only once.
        graphs[pattern] = torch.stack([(dst + torch.randint_like(dst, 1, nodes)) % nodes, dst])
    return Problem(torch.randn(nodes, FEATURES, device=device), torch.randint(CLASSES, (nodes,), device=device), graphs)


class Trainer:
    """Its learning rate is zero, so that every step of every contender has the same gradients."""

    def __init__(self, model: Any, problem: Problem) -> None:
        self.model, self.problem = model, problem
        self.optimizer = torch.optim.Adam(model.parameters(), lr=0.0, fused=True)

    def step(self, edges: Tensor) -> None:
        self.optimizer.zero_grad()
        # Not cross_entropy's own mean, which one block of a GPU computes, in a tenth of a step.
        losses = torch.nn.functional.cross_entropy(
            self.model(self.problem.x, edges), self.problem.labels, reduction="none"
        )
        loss = losses.mean()
        loss.backward()
        self.optimizer.step()
        loss.item()

    def gradients(self, edges: Tensor) -> Tensor:
        self.step(edges)
        return torch.cat([weights.grad.flatten() for weights in self.model.parameters()])

    def require(self, name: str, edges: Tensor, expected: Tensor) -> None:
        if not (self.gradients(edges) - expected).norm() < 1e-2 * expected.norm():
            raise RuntimeError(f"the gradients of {name} are wrong")


def peak_megabytes(step: Callable[[], object]) -> float:
    """Of the GPU, with the model, the features and the graphs."""
    torch.cuda.reset_peak_memory_stats()
    step()
    return float(torch.cuda.max_memory_allocated() / 1e6)


def megabytes_outside_torch() -> float:
    """Prepared indices, scratch and kernels are not in PyTorch's count."""
    torch.cuda.synchronize()
    free, total = torch.cuda.mem_get_info()
    return float((total - free - torch.cuda.memory_reserved()) / 1e6)


def compare(name: str, problem: Problem) -> None:
    is_gpu = problem.x.is_cuda
    model = MODELS[name](FEATURES, FEATURES, LAYERS, CLASSES).to(problem.x.device)
    trainer = Trainer(model, problem)
    peers = {STOCK: trainer}
    expected = {pattern: trainer.gradients(edges) for pattern, edges in problem.graphs.items()}
    if is_gpu:
        # With that analysis, a kernel that PyTorch 2.11 compiles for GAT's gradient reads a misaligned address.
        options = {"triton.coalesce_tiling_analysis": False} if name == "GAT" else {}
        peers[COMPILED] = Trainer(torch.compile(copy.deepcopy(model), dynamic=False, options=options), problem)
        for pattern, edges in problem.graphs.items():
            peers[COMPILED].require(COMPILED, edges, expected[pattern])
    wait_for_turn()
    outside = megabytes_outside_torch() if is_gpu else 0
    for pattern, edges in problem.graphs.items():
        steps = {peer: partial(each.step, edges) for peer, each in peers.items()}
        times = time_checked([Contender(peer, step, bool) for peer, step in steps.items()])
        peaks = {peer: Timing(peak_megabytes(step), 0) for peer, step in steps.items() if is_gpu}
        pyg.enable()  # which is for the whole process, so we cannot take turns with the peers
        try:
            for _ in range(2):  # with new edges, and with prepared ones
                trainer.require(OURS, edges, expected[pattern])
            times |= time_checked([Contender(OURS, steps[STOCK], bool)])
            if is_gpu:
                peaks[OURS] = Timing(peak_megabytes(steps[STOCK]) + megabytes_outside_torch() - outside, 0)
        finally:
            pyg.disable()
        for peer in peers:
            report(f"{name}, {pattern}", times, GOALS[peer], peer=peer)
        for peer in peers if is_gpu else ():
            goal = MEMORY_GOAL if peer == STOCK else 0
            report(f"{name}, peak memory", peaks, goal, peer=peer, unit="MB", kind=f"{name} {peer}")
    if is_gpu:
        torch.cuda.empty_cache()


def table(device: str, names: list[str], scale: float) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        print("Skipping gpu-training: PyTorch has no GPU.", file=sys.stderr)
        return
    torch.set_num_threads(ix.threads())
    torch.manual_seed(0)
    problem = random_problem(device, scale)
    for name in names:
        compare(name, problem)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=MODELS, action="append", help="the default is all")
    parser.add_argument("--scale", type=float, default=1.0, help="of the numbers of nodes and edges")
    parser.add_argument("tables", nargs="+")
    arguments = parser.parse_args()
    run = partial(table, names=arguments.model or list(MODELS), scale=arguments.scale)
    run_tables({"gpu-training": partial(run, "cuda"), "cpu-training": partial(run, "cpu")}, arguments.tables)
