"""A graph network whose layers pass messages along weighted edges, and one step of its training."""

from collections.abc import Callable
from typing import NamedTuple

import ixview.torch as ixt
import torch
from torch import Tensor

EDGE_FEATURES = 4


class Graph(NamedTuple):
    nodes: Tensor  # a row of features for each node
    edges: Tensor  # and for each edge
    src: Tensor
    dst: Tensor
    target: Tensor  # what to learn: a number for each node


def plain_propagate(x: Tensor, src: Tensor, dst: Tensor, weight: Tensor) -> Tensor:
    """What ixt.propagate computes, in PyTorch alone. On a GPU, a bad index here ends the CUDA context."""
    return torch.zeros_like(x).index_add_(0, dst, weight[:, None] * x.index_select(0, src))


def random_graph(nodes: int, edges: int, features: int, device: str) -> Graph:
    """Its target is a weighted sum of the neighbours' first feature, which no node can tell by itself."""
    x, edge_features = torch.randn(nodes, features, device=device), torch.randn(edges, EDGE_FEATURES, device=device)
    src, dst = torch.randint(nodes, (2, edges), device=device)
    return Graph(x, edge_features, src, dst, plain_propagate(x[:, :1], src, dst, edge_features[:, 0].sigmoid()))


class Network(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, features: int, propagate: Callable[..., Tensor] = ixt.propagate) -> None:
        super().__init__()
        self.propagate = propagate
        self.gate = torch.nn.Linear(EDGE_FEATURES, 1)
        self.layers = torch.nn.ModuleList(torch.nn.Linear(features, features) for _ in range(2))
        self.head = torch.nn.Linear(features, 1)

    def forward(self, graph: Graph) -> Tensor:
        """The loss."""
        x, weight = graph.nodes, self.gate(graph.edges).sigmoid().squeeze(1)
        for layer in self.layers:
            x = x + self.propagate(layer(x), graph.src, graph.dst, weight).relu()
        return torch.nn.functional.mse_loss(self.head(x), graph.target)


def step(network: Network, optimizer: torch.optim.Optimizer, graph: Graph) -> Tensor:
    """Learn from one graph. If it has a bad edge, raise ixview.BoundsError and change no weight."""
    optimizer.zero_grad()
    with ixt.checked():
        loss = network(graph)
        loss.backward()
    optimizer.step()
    return loss.detach()


def plain_step(network: Network, optimizer: torch.optim.Optimizer, graph: Graph) -> Tensor:
    """The same for a network of plain_propagate, with nothing to wait for."""
    optimizer.zero_grad()
    loss = network(graph)
    loss.backward()
    optimizer.step()
    return loss.detach()
