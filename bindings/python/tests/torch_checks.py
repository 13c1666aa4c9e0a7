"""What the tests of ixview.torch share: a small graph, and the operations in plain PyTorch."""

import math

import pytest

SRC, DST, EXTENT = [0, 3, 3, 1, 0, 2], [4, 0, 4, 4, 1, 0], 5
REDUCTIONS = ["sum", "mean", "min", "max"]
on_a_gpu = pytest.mark.parametrize("device", ["cuda"], indirect=True)


def padded(tensor, ndim):
    return tensor.reshape(*tensor.shape, *[1] * (ndim - tensor.dim()))


def _arrivals(values, index, extent):
    """For each group and row, whether the one has the other."""
    groups = index.new_ones(extent, dtype=int).cumsum(0) - 1
    return padded(groups[:, None] == index, values.dim() + 1)


def plain_scatter(values, index, extent, reduce="sum"):
    """By a dense matrix, since scatter_reduce counts its own zero among the ties, and has no forward mode."""
    arrives = _arrivals(values, index, extent)
    if reduce in ("sum", "mean"):
        return values.where(arrives, 0).sum(1) / (arrives.sum(1).clamp(min=1) if reduce == "mean" else 1)
    sign = 1 if reduce == "max" else -1
    return (sign * (sign * values).where(arrives, -math.inf).amax(1)).where(arrives.any(1), 0)


def plain_softmax(values, index, extent):
    arrives = _arrivals(values, index, extent)
    return values.where(arrives, -1e30).softmax(1).where(arrives, 0).sum(0)


def plain_propagate(x, src, dst, weight, extent, reduce="sum"):
    return plain_scatter(padded(weight, x.dim()) * x[src], dst, extent, reduce)


def plain_attend(x, src, dst, scores, extent):
    return plain_propagate(x, src, dst, plain_softmax(scores, dst, extent), extent)


def assert_agree(torch, ours, theirs, inputs):
    """In value and in gradients."""
    torch.testing.assert_close(ours, theirs)
    grad = torch.randn_like(theirs)
    torch.testing.assert_close(torch.autograd.grad(ours, inputs, grad), torch.autograd.grad(theirs, inputs, grad))
