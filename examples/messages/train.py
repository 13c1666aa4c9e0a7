"""Train on a stream of graphs, one of which has a bad edge. It is reported and left out, and training goes on."""

import os

import ixview as ix
import torch
from network import Network, plain_propagate, plain_step, random_graph, step

NODES, EDGES, FEATURES = 500, 2000, 16
BATCHES, BAD_BATCH, BAD_EDGE = 60, 20, 1234


def train(device: str) -> None:
    torch.manual_seed(1)
    # The twin is in plain PyTorch, and never sees the bad batch.
    network, twin = Network(FEATURES).to(device), Network(FEATURES, plain_propagate).to(device)
    twin.load_state_dict(network.state_dict())
    optimizer, twins_optimizer = (torch.optim.SGD(each.parameters(), lr=0.02, momentum=0.8) for each in (network, twin))

    losses, reports = [], []
    for batch in range(BATCHES):
        graph = random_graph(NODES, EDGES, FEATURES, device)
        if batch == BAD_BATCH:
            graph.src[BAD_EDGE] = -1
        before = [weights.clone() for weights in network.parameters()]
        try:
            losses.append(step(network, optimizer, graph).item())
        except ix.BoundsError as error:
            print(f"{device}: batch {batch} is left out: {error}")
            reports.append((batch, error.position, error.index))
            assert all(map(torch.equal, before, network.parameters())), "the bad batch changed the weights"
        else:
            plain_step(twin, twins_optimizer, graph)

    assert reports == [(BAD_BATCH, BAD_EDGE, -1)], reports
    assert losses[-1] < losses[0] / 4, losses
    torch.testing.assert_close(network.state_dict(), twin.state_dict())
    print(f"{device}: the loss fell from {losses[0]:.3f} to {losses[-1]:.3f}, and the weights are plain PyTorch's")


if __name__ == "__main__":
    torch.set_default_dtype(torch.float64)  # so that the twins' rounding cannot drive them apart
    train("cpu")
    if torch.cuda.is_available() or os.environ.get("IXVIEW_TEST_GPU") == "1":
        train("cuda")
    else:
        print("Skipping the GPU: PyTorch has none.")
