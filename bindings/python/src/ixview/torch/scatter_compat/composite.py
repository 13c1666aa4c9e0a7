"""As torch_scatter.composite. The arguments are as for `scatter`, and halves are worked on in float32."""

import torch
from torch import Tensor

# Not relative, so that this module can be imported under the name torch_scatter.composite too.
from ixview._errors import ArgumentError, DTypeError
from ixview.torch._arguments import require_rows
from ixview.torch._kernels import widened
from ixview.torch.scatter_compat._groups import Groups, groups_of

__all__ = ["scatter_log_softmax", "scatter_logsumexp", "scatter_softmax", "scatter_std"]


def _require_floats(src: Tensor) -> None:
    """A ValueError, as torch_scatter's is."""
    require_rows("src", src, src)
    if not src.is_floating_point():
        raise ArgumentError(f"src must hold floats, not {src.dtype}")


def _log_sums(groups: Groups, src: Tensor, eps: float) -> tuple[Tensor, Tensor, Tensor]:
    """Each group's maximum, `src` less that, and the log of the sum of its exp, or 0 for a sum of zero."""
    src = src.to(widened(src.dtype))
    greatest = groups.reduce(src.detach(), "max")
    shifted = src - groups.spread(torch.where(greatest.isfinite(), greatest, 0))
    sums = groups.reduce(shifted.exp(), "sum")
    return greatest, shifted, torch.where(sums == 0, 1, sums + eps).log()


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """The log of the sum of each group's exp, or 0 if it is empty. `out` is one more term of each group."""
    _require_floats(src)
    groups = groups_of(src, index, dim, out, dim_size)
    greatest, _, logs = _log_sums(groups, src, eps)
    if out is None:
        return (logs + greatest).to(src.dtype)
    old = out.to(logs.dtype, copy=True)  # for the gradient
    return out.copy_(torch.where(groups.sizes() > 0, old.logaddexp(logs + greatest), old))


def scatter_softmax(src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None) -> Tensor:
    """The softmax within each group. A group with nothing but -inf gives zeros."""
    _require_floats(src)
    shares = groups_of(src, index, dim, None, dim_size).softmax(src)
    return shares.clone() if shares.requires_grad else shares  # torch_scatter's may be changed in place


def scatter_log_softmax(
    src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12, dim_size: int | None = None
) -> Tensor:
    """The log of the softmax within each group."""
    _require_floats(src)
    groups = groups_of(src, index, dim, None, dim_size)
    _, shifted, logs = _log_sums(groups, src, eps)
    return (shifted - groups.spread(logs)).to(src.dtype)


def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    """The standard deviation of each group, or 0 if it has under two entries. `out` joins the sum of the squares."""
    require_rows("src", src, src)
    if src.is_complex():
        raise DTypeError(f"src must hold real numbers for a standard deviation, not {src.dtype}")
    dtype = src.dtype if src.is_floating_point() else torch.get_default_dtype()
    groups, src = groups_of(src, index, dim, out, dim_size, dtype), src.to(widened(dtype))
    squares = groups.reduce((src - groups.spread(groups.reduce(src, "mean"))).square(), "sum")
    variances = (squares if out is None else squares + out) / (groups.sizes() - int(unbiased)).clamp(min=1)
    is_zero = variances == 0  # where the root's derivative is infinite, and torch.std's is zero
    deviations = variances.masked_fill(is_zero, 1).sqrt().masked_fill(is_zero, 0)
    return deviations.to(dtype) if out is None else out.copy_(deviations)
