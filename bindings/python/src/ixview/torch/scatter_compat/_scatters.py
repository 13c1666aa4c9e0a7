"""The scatters, whose index may be in any order."""

from torch import Tensor

from ._groups import groups_of
from ._reductions import extremes, reduced, require_reduce


def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """The "sum" (or "add"), "mul", "mean", "min" or "max" of the entries of `src` that have each index along `dim`.

    An index with one axis lies along `dim`. Any other gains trailing axes, and is broadcast to `src`. The result is
    combined into `out`, or else has `dim_size` along `dim`. That is by default the greatest index plus 1, which waits.
    """
    require_reduce(reduce, multiplies=True)
    return reduced(groups_of(src, index, dim, out, dim_size), src, out, reduce, "floor")


def scatter_sum(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """The sum of each group, or 0 if it is empty. The arguments are as for `scatter`."""
    return scatter(src, index, dim, out, dim_size, "sum")


def scatter_mul(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """The product of each group, or 1 if it is empty."""
    return scatter(src, index, dim, out, dim_size, "mul")


def scatter_mean(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """The mean of each group, or 0 if it is empty. Integers are rounded down. `out` joins the sum, not the count."""
    return scatter(src, index, dim, out, dim_size, "mean")


def scatter_min(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """The minimum of each group and its first position along `dim`, or 0 and src.size(dim) if it is empty."""
    return extremes(groups_of(src, index, dim, out, dim_size), src, out, "min")


def scatter_max(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """The maximum of each group and its first position along `dim`, or 0 and src.size(dim) if it is empty."""
    return extremes(groups_of(src, index, dim, out, dim_size), src, out, "max")


scatter_add = scatter_sum
