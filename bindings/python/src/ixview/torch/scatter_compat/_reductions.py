"""The reductions of groups, by torch_scatter's rules. Each combines its result with `out` in place, if it is given."""

from typing import Literal

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ..._errors import ArgumentError
from .. import _arguments
from .._kernels import widened
from ._groups import Groups

Extreme = Literal["min", "max"]
Rounding = Literal["floor", "trunc"]  # of a mean of integers


def require_reduce(reduce: str, *, multiplies: bool = False) -> None:
    known = ("sum", "add", "mean", "min", "max", *(["mul"] if multiplies else []))
    if reduce not in known:
        raise ArgumentError(f"reduce is {reduce!r}, but must be one of {', '.join(map(repr, known))}")


def _mean(groups: Groups, src: Tensor, out: Tensor | None, rounding: Rounding) -> Tensor:
    is_float = src.is_floating_point()
    if out is None and (is_float or rounding == "floor"):
        return groups.reduce(src, "mean")
    _arguments.require_reduce("mean", src.dtype)
    sums = groups.reduce(src.to(widened(src.dtype) if is_float else torch.int64), "sum")
    sums = sums if out is None else sums + out
    means = sums.div(groups.sizes().clamp(min=1), rounding_mode=None if is_float else rounding)
    return means.to(src.dtype) if out is None else out.copy_(means)


def _may_be_differentiated(src: Tensor) -> bool:
    in_forward_mode, in_transform = forward_ad._current_level >= 0, torch._C._are_functorch_transforms_active()
    return bool((src.requires_grad and torch.is_grad_enabled()) or in_forward_mode or in_transform)


def extremes(groups: Groups, src: Tensor, out: Tensor | None, which: Extreme) -> tuple[Tensor, Tensor]:
    """With their positions. The first of a tie takes the whole gradient, and `out` comes before all of `src`."""
    values = groups.reduce(src.detach(), which)
    positions = groups.positions(src, values)
    is_found = positions < groups.count
    if _may_be_differentiated(src):
        if groups.count:
            values = torch.where(is_found, src.gather(groups.dim, positions.clamp(max=groups.count - 1)), values)
        else:
            values = groups.reduce(src, "sum")  # zeros, which are a part of autograd's graph
    if out is None:
        return values, positions
    stays = ~is_found | (out <= values if which == "min" else out >= values) | out.isnan()
    return out.copy_(torch.where(stays, out, values)), positions.masked_fill(stays, groups.count)


def reduced(groups: Groups, src: Tensor, out: Tensor | None, reduce: str, rounding: Rounding) -> Tensor:
    if reduce in ("sum", "add"):
        sums = groups.reduce(src, "sum")
        return sums if out is None else out.add_(sums)
    if reduce == "mul":
        products = groups.multiply(src)
        return products if out is None else out.mul_(products)
    if reduce == "mean":
        return _mean(groups, src, out, rounding)
    which: Extreme = "min" if reduce == "min" else "max"
    if out is None and not _may_be_differentiated(src):  # so the positions are not needed
        return groups.reduce(src, which)
    return extremes(groups, src, out, which)[0]
