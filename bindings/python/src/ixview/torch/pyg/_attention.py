"""GAT's attention, from the nodes' features of shape (N, H, F) and a vector of (1, H, F) for each end of an edge.

Spelled in ixview.torch's operations, a step of training takes the host longer than the GPU. So the usual case, a first
derivative with no dropout, is one node of autograd's graph, which queues the statements itself.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.nn import functional

from ... import torch as ixt
from ..._native import borrow
from ..._raw import IXV_ADD, IXV_GREATER
from .._edges import DESTINATIONS, EDGES, SOURCES, Edges
from .._kernels import change_of_shares, shares_of
from .._lazy import Lazy, number
from ._tensors import can_keep


def _blocks(of_source: Tensor, of_destination: Tensor) -> Tensor:
    """The matrix that gives each node's part of each head's score, as a source and then as a destination.

    Each head has its own block. That reads the features once, where stock takes six passes.
    """
    vectors = torch.cat([of_source, of_destination])
    return torch.diag_embed(vectors.transpose(1, 2)).permute(0, 2, 3, 1).reshape(2 * vectors.shape[1], -1)


def _composed(
    x: Tensor, of_source: Tensor, of_destination: Tensor, src: Tensor, dst: Tensor, slope: float, dropout: float = 0
) -> Tensor:
    first, second = functional.linear(x.flatten(1), _blocks(of_source, of_destination)).chunk(2, dim=1)
    scores = ixt.gather(first, src).add_(ixt.gather(second, dst))
    shares = ixt.softmax(functional.leaky_relu(scores, slope), dst, x.shape[0])
    return ixt.propagate(x, src, dst, functional.dropout(shares, dropout) if dropout else shares)


def _edges(like: Tensor, src: Tensor, dst: Tensor) -> Edges:
    return Edges(like, src, dst, like.shape[0], like.shape[0], 0, "checked")


def _scores(parts: Tensor, src: Tensor, dst: Tensor) -> tuple[Edges, Lazy]:
    first, second = parts.chunk(2, dim=1)
    heads = _edges(first, src, dst)
    return heads, heads.read(SOURCES, borrow(first)) + heads.read(DESTINATIONS, borrow(second))


def _leak(values: Lazy, scores: Lazy, slope: float) -> Lazy:
    return values.where(scores.apply(IXV_GREATER, number(0)), values * number(slope))


class _Attention(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        ctx: Any, x: Tensor, of_source: Tensor, of_destination: Tensor, src: Tensor, dst: Tensor, slope: float
    ) -> Tensor:
        blocks = _blocks(of_source, of_destination)
        parts = functional.linear(x.flatten(1), blocks)
        (heads, scores), rows = _scores(parts, src, dst), _edges(x, src, dst)
        shares = heads.reduce(EDGES, IXV_ADD, shares_of(heads, _leak(scores, scores, slope), x.dtype), x.dtype)[0]
        ctx.save_for_backward(x, of_source, of_destination, src, dst, blocks, parts, shares)
        ctx.slope = slope
        return rows.reduce(DESTINATIONS, IXV_ADD, rows.read(SOURCES, borrow(x)) * borrow(shares, 3), x.dtype)[0]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, _, _, src, dst, blocks, parts, shares = ctx.saved_tensors
        if torch.is_grad_enabled() or not can_keep(grad) or torch._C._functorch.is_legacy_batchedtensor(grad):
            return _differentiable_gradients(ctx, grad)
        (heads, scores), rows = _scores(parts, src, dst), _edges(x, src, dst)
        arriving = rows.read(DESTINATIONS, borrow(grad))
        of_shares = rows.sum(arriving * rows.read(SOURCES, borrow(x)), rows.shape(EDGES), [2])
        if x.shape[2] <= rows.most_lazy_terms:  # it is read twice
            of_shares = heads.reduce(EDGES, IXV_ADD, of_shares, x.dtype)[1]
        of_scores = _leak(change_of_shares(heads, borrow(shares), of_shares, x.dtype), scores, ctx.slope)
        of_scores = heads.reduce(EDGES, IXV_ADD, of_scores, x.dtype)[1]
        of_parts = torch.cat([heads.reduce(end, IXV_ADD, of_scores, x.dtype)[0] for end in (SOURCES, DESTINATIONS)], 1)
        of_x = rows.reduce(SOURCES, IXV_ADD, arriving * borrow(shares, 3), x.dtype)[0]
        of_x.flatten(1).addmm_(of_parts, blocks)
        of_blocks = (of_parts.t() @ x.flatten(1)).view(2, x.shape[1], *x.shape[1:])
        return of_x, *of_blocks.diagonal(dim1=1, dim2=2).transpose(1, 2).chunk(2), None, None, None


def _differentiable_gradients(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    *inputs, src, dst = ctx.saved_tensors[:5]
    is_recorded = torch.is_grad_enabled()
    with torch.enable_grad():
        inputs = [each.view_as(each) for each in inputs]  # the two vectors may be one parameter
        out = _composed(inputs[0], inputs[1], inputs[2], src, dst, ctx.slope)
    wanted = [each for each in inputs if each.requires_grad]
    found = iter(torch.autograd.grad(out, wanted, grad, create_graph=is_recorded))
    return *(next(found) if each.requires_grad else None for each in inputs), None, None, None


def attend(layer: Any, x: Tensor, src: Tensor, dst: Tensor, dropout: float) -> Tensor:
    """The features are the layer's own, dense result, and the edges have been tested."""
    arguments = x, layer.att_src, layer.att_dst, src, dst, float(layer.negative_slope)
    if dropout or forward_ad._current_level >= 0:
        return _composed(*arguments, dropout)
    return _Attention.apply(*arguments)
