"""The reductions of groups, by torch_scatter's rules. Each combines its result with `out` in place, if it is given."""

from typing import Literal

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ..._errors import ArgumentError
from .. import _arguments
from .._kernels import widened
from ._groups import Groups
from ._operations import as_chosen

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
    if forward_ad._current_level >= 0:
        return True
    # vmap hides requires_grad. PyTorch 2.4 cannot compile the question of whether it is active.
    return bool(
        torch.is_grad_enabled()
        and (src.requires_grad or torch.compiler.is_compiling() or torch._C._are_functorch_transforms_active())
    )


def extremes(groups: Groups, src: Tensor, out: Tensor | None, which: Extreme) -> tuple[Tensor, Tensor]:
    """With their positions. The first of a tie takes the whole gradient, and `out` comes before all of `src`."""
    values = groups.reduce(src.detach(), which)
    positions = groups.positions(src, values)
    if _may_be_differentiated(src):
        values = as_chosen(src, values, positions, groups.dim)
    if out is None:
        return values, positions
    stays = (positions == groups.count) | (out <= values if which == "min" else out >= values) | out.isnan()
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
