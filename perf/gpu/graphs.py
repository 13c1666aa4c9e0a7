"""Random graphs of the size of ogbn-arxiv, made on the GPU by default."""

from typing import Any

EDGES, NODES = 1_166_243, 169_343
EXPONENTS = {"uniform": 0.0, "power law of 0.7": 0.7, "power law of 1": 1.0}


def ends(torch: Any, exponent: float, edges: int, nodes: int, device: str = "cuda") -> Any:
    """One end of each edge. Node k is drawn in proportion to k ** -exponent, and the nodes are then shuffled."""
    bounds = torch.arange(1, nodes + 1, dtype=torch.float64, device=device).pow(-exponent).cumsum(0)
    drawn = torch.searchsorted(bounds[:-1], bounds[-1] * torch.rand(edges, dtype=torch.float64, device=device))
    return torch.randperm(nodes, device=device)[drawn]


def offsets(torch: Any, sorted_index: Any, extent: int) -> Any:
    return torch.searchsorted(sorted_index, torch.arange(extent + 1, device="cuda"))
