"""A whole training step of examples/messages, against the same network in plain PyTorch.

Ours includes the wait that proves the step clean before the optimizer runs.
"""

import argparse
import sys
from functools import partial
from pathlib import Path
from typing import Any

import ixview as ix

from ..harness.timing import OURS, Contender, check, installed, report, run_tables, time_checked

if not installed("torch"):
    sys.exit()
sys.path.append(str(Path(__file__).parents[2] / "examples" / "messages"))

import ixview.torch as ixt
import torch
from network import Graph, Network, plain_propagate, plain_step, random_graph, step

# Nodes and edges. The GPU's are those of the ogbn-arxiv graph.
SIZES = {"cuda": (169_343, 1_166_243), "cpu": (20_000, 140_000)}
PEERS = {"eager": "PyTorch", "compiled": "`torch.compile`"}
PREPARED = f"{OURS}, prepared"


def gradients(network: Network) -> Any:
    return torch.cat([weights.grad.flatten() for weights in network.parameters()])


def trainer(graph: Graph, ours: bool, way: str) -> tuple[Network, Any]:
    """A network, always with the same first weights, and a function that makes one step and waits."""
    torch.manual_seed(1)
    network = Network(graph.nodes.shape[1], ixt.propagate if ours else plain_propagate).to(graph.nodes.device)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    if way == "compiled":
        network.compile(fullgraph=True, dynamic=False)
    return network, lambda: (step if ours else plain_step)(network, optimizer, graph).item()


def contender(name: str, graph: Graph, way: str, expected: Any) -> Contender:
    network, run = trainer(graph, name.startswith(OURS), way)
    return Contender(name, run, lambda: bool((gradients(network) - expected).norm() < 1e-3 * expected.norm()))


def contenders(graph: Graph, way: str) -> list[Contender]:
    nodes = len(graph.nodes)
    prepared = graph._replace(src=ixt.prepare(graph.src, nodes), dst=ixt.prepare(graph.dst, nodes))
    reference, run = trainer(graph, False, "eager")
    run()
    graphs = {OURS: graph, PREPARED: prepared, PEERS[way]: graph}
    return [contender(name, each, way, gradients(reference)) for name, each in graphs.items()]


def compare(device: str, features: int) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        print("Skipping gpu-training: PyTorch has no GPU.", file=sys.stderr)
        return
    nodes, edges = SIZES[device]
    torch.set_num_threads(ix.threads())
    torch.manual_seed(0)
    uniform = random_graph(nodes, edges, features, device)
    skewed = uniform._replace(dst=(nodes ** torch.rand(edges, dtype=torch.float64, device=device)).long() - 1)
    cases = {
        (f"Training step, rows of {features}, {pattern}, {way}", PEERS[way]): contenders(graph, way)
        for pattern, graph in (("random with repeats", uniform), ("power law", skewed))
        for way in PEERS
    }
    for each in cases.values():  # all before any is timed, since this compiles
        check(each)
    for (case, peer), each in cases.items():
        times = time_checked(each)
        report(case, times, 1, OURS, peer)
        report(f"{case}, prepared", times, 1, PREPARED, peer)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", type=int, default=128)
    parser.add_argument("tables", nargs="+")
    arguments = parser.parse_args()
    devices = {"gpu-training": "cuda", "cpu-training": "cpu"}
    run_tables(
        {table: partial(compare, device, arguments.features) for table, device in devices.items()}, arguments.tables
    )
