"""An ordinary PyTorch Geometric script, which finds the communities of a graph. It runs twice, with one line between.

Run it as `python train.py [NODES]`. A GPU needs some 100,000 nodes to be kept busy, and gets 200,000 by default.
"""

import os
import sys
import time

import ixview.torch.pyg
import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Data
from torch_geometric.nn import GATConv, GCNConv, SAGEConv

CLASSES, FEATURES, HEADS, DEGREE, EPOCHS = 8, 128, 4, 16, 12


def communities(nodes: int) -> Data:
    """Most edges stay within a community. A node's own features are too noisy to tell which one it is in."""
    labels = torch.arange(nodes) % CLASSES
    src, dst = torch.randint(nodes // CLASSES * CLASSES, (2, DEGREE * nodes))
    src = torch.where(torch.rand(src.shape) < 0.6, src - labels[src] + labels[dst], src)
    x = torch.randn(nodes, FEATURES) + 0.06 * torch.randn(CLASSES, FEATURES)[labels]
    return Data(x, torch.stack([src, dst]), y=labels, train_mask=torch.rand(nodes) < 0.5)


class Network(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.first = GCNConv(FEATURES, FEATURES)
        self.second = GATConv(FEATURES, FEATURES // HEADS, heads=HEADS)
        self.third = SAGEConv(FEATURES, CLASSES)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        x = self.first(x, edge_index).relu()
        x = self.second(x, edge_index).relu()
        return self.third(x, edge_index)


def train(title: str, data: Data) -> float:
    """The accuracy on the nodes that it did not learn from."""
    torch.manual_seed(1)
    model = Network().to(data.x.device)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.003)
    seconds = []
    for _ in range(EPOCHS):
        start = time.perf_counter()
        optimizer.zero_grad()
        loss = functional.cross_entropy(model(data.x, data.edge_index)[data.train_mask], data.y[data.train_mask])
        loss.backward()
        optimizer.step()
        last_loss = loss.item()
        seconds.append(time.perf_counter() - start)
    with torch.no_grad():
        accuracy = float((model(data.x, data.edge_index).argmax(1) == data.y)[~data.train_mask].float().mean())
    median = 1000 * sorted(seconds)[EPOCHS // 2]
    print(f"{title:>12}: accuracy {accuracy:.3f}, loss {last_loss:.3f}, {median:.1f} ms an epoch on {data.x.device}")
    return accuracy


if __name__ == "__main__":
    is_gpu = torch.cuda.is_available() or os.environ.get("IXVIEW_TEST_GPU") == "1"
    device, nodes = ("cuda", 200_000) if is_gpu else ("cpu", 2_000)
    torch.manual_seed(0)
    data = communities(int(sys.argv[1]) if sys.argv[1:] else nodes).to(device)
    stock = train("PyG alone", data)

    ixview.torch.pyg.enable()  # the added line

    ours = train("with ixview", data)
    assert ours > 0.8, "the network has not learnt"
    assert abs(ours - stock) < 0.005, "the accuracies differ"
