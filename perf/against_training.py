"""A whole training step of examples/messages, against the same network in plain PyTorch.

Ours includes the wait that proves the step clean before the optimizer runs. Arguments, if any, pick among the devices
"cpu" and "cuda" and among the ways "eager" and "compiled".
"""

import importlib.util
import sys
from pathlib import Path
from typing import Any

import ixview as ix
from harness import OURS, Contender, measure, report

if not importlib.util.find_spec("torch"):
    print("Skipping the training step: PyTorch is not installed.", file=sys.stderr)
    sys.exit()
sys.path.append(str(Path(__file__).parents[1] / "examples" / "messages"))

import ixview.torch as ixt
import torch
from network import Graph, Network, plain_propagate, plain_step, random_graph, step

# Nodes, edges and features. The GPU's are those of the ogbn-arxiv graph.
SIZES = {"cuda": (169_343, 1_166_243, 128), "cpu": (20_000, 140_000, 64)}
ROUNDS = {"cuda": 31, "cpu": 11}
PEERS = {"eager": "PyTorch", "compiled": "torch.compile"}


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


def compare(device: str, ways: list[str]) -> None:
    nodes, edges, features = SIZES[device]
    torch.manual_seed(0)
    graph = random_graph(nodes, edges, features, device)
    prepared = graph._replace(src=ixt.prepare(graph.src, nodes), dst=ixt.prepare(graph.dst, nodes))
    reference, run = trainer(graph, False, "eager")
    run()
    for way in ways:
        graphs = {OURS: graph, f"{OURS}, prepared": prepared, PEERS[way]: graph}
        contenders = [contender(name, each, way, gradients(reference)) for name, each in graphs.items()]
        times = measure(contenders, True, ROUNDS[device])
        for suffix in ("", ", prepared"):
            job = f"training step, {edges:,} edges, {features} f32, {way}{suffix}"
            report(ix.device_name(device), job, 0, times | {OURS: times[OURS + suffix]}, 1, PEERS[way])


def main(arguments: list[str]) -> None:
    if unknown := set(arguments) - {*SIZES, *PEERS}:
        raise SystemExit(f"{', '.join(unknown)}: the arguments are {', '.join([*SIZES, *PEERS])}")
    for device in [name for name in SIZES if name in arguments] or SIZES:
        if device == "cuda" and not torch.cuda.is_available():
            print("Skipping the training step on a GPU: PyTorch has none.", file=sys.stderr)
        else:
            compare(device, [way for way in PEERS if way in arguments] or list(PEERS))


if __name__ == "__main__":
    main(sys.argv[1:])
