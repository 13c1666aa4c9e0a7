"""The public functions. Each tests its arguments, in code that torch.compile can trace, and calls an operation."""

from typing import Literal

import torch
from torch import Tensor

from .._errors import ArgumentError, DeviceError, DTypeError, ShapeError
from .._integers import fit
from . import _operands, _operations
from ._kernels import sum_dtype


def _require_rows(name: str, tensor: Tensor, like: Tensor) -> None:
    if not isinstance(tensor, Tensor):
        raise DTypeError(f"{name} must be a torch.Tensor, not {type(tensor).__name__}")
    if tensor.layout != torch.strided or tensor.is_nested:
        raise ArgumentError(f"{name} is sparse or nested, but must be dense")
    if tensor.dim() == 0:
        raise ShapeError(f"{name} has no axes, and so no rows")
    if tensor.device != like.device:
        raise DeviceError(f"{name} is on {tensor.device}, but the data is on {like.device}")


def _require_index(name: str, index: Tensor, like: Tensor) -> None:
    _require_rows(name, index, like)
    if index.is_floating_point() or index.is_complex() or index.dtype == torch.bool:
        raise DTypeError(f"{name} must hold integers, not {index.dtype}")
    if index.dim() != 1:
        raise ShapeError(f"{name} must have one axis, but has shape {tuple(index.shape)}")


def _require_floats(name: str, tensor: Tensor, use: str) -> None:
    if not tensor.is_floating_point():
        raise DTypeError(f"{name} must hold floats for {use}, not {tensor.dtype}")


def _require_extent(extent: int) -> None:
    if extent < 0:
        raise ShapeError(f"extent is {extent}, but cannot be negative")


def _skips(mode: str) -> bool:
    if mode not in ("checked", "skip"):
        raise ArgumentError(f"mode is {mode!r}, but must be 'checked' or 'skip'")
    return mode == "skip"


def gather(x: Tensor, index: Tensor, *, mode: Literal["checked", "skip"] = "checked") -> Tensor:
    """The rows x[index]. An index out of range, as any negative one is, is a BoundsError, or in "skip" mode zeros."""
    _require_rows("x", x, x)
    _require_index("index", index, x)
    return _operations.gather(x, index, _skips(mode))


def scatter(
    values: Tensor,
    index: Tensor,
    extent: int,
    *,
    reduce: Literal["sum", "mean", "max"] = "sum",
    mode: Literal["checked", "skip"] = "checked",
) -> Tensor:
    """`extent` rows, of which row k combines the rows of `values` whose index is k, or is zero if there are none.

    Values that tie for a maximum share its gradient evenly. `mode` is as for `gather`: a skipped row is left out.
    """
    _require_rows("values", values, values)
    _require_index("index", index, values)
    _require_extent(extent)
    if index.shape[0] != values.shape[0]:
        raise ShapeError(f"there are {index.shape[0]} indices for {values.shape[0]} rows of values")
    skip = _skips(mode)
    if reduce == "sum":
        return _operations.scatter_sum(values, index, extent, skip)
    if reduce not in ("mean", "max"):
        raise ArgumentError(f"reduce is {reduce!r}, but must be 'sum', 'mean' or 'max'")
    _require_floats("values", values, f"a {reduce}")
    if reduce == "max":
        return _operations.scatter_max(values, index, extent, skip)
    sums = _operations.scatter_sum(values.to(sum_dtype(values.dtype)), index, extent, skip)
    ones = index.new_ones((), dtype=torch.int64).expand(index.shape[0], *[1] * (values.dim() - 1))
    return (sums / _operations.scatter_sum(ones, index, extent, True).clamp(min=1)).to(values.dtype)


def propagate(
    x: Tensor,
    src: Tensor,
    dst: Tensor,
    weight: Tensor | None = None,
    *,
    extent: int | None = None,
    mode: Literal["checked", "skip"] = "checked",
) -> Tensor:
    """out[dst] += weight * x[src], into `extent` rows of zeros: by default as many as `x` has.

    Neither it nor its gradients store x[src]. The shape of `weight` is the start of that one's: for `x` of shape
    (N, H, F) and E edges, it is (E,), (E, H) or (E, H, F). In "skip" mode an edge with a bad end is left out.
    """
    _require_rows("x", x, x)
    _require_floats("x", x, "propagate()")
    _require_index("src", src, x)
    _require_index("dst", dst, x)
    if src.shape != dst.shape:
        raise ShapeError(f"src has {src.shape[0]} indices, but dst has {dst.shape[0]}")
    extent = x.shape[0] if extent is None else extent
    _require_extent(extent)
    if weight is not None:
        _require_rows("weight", weight, x)
        _require_floats("weight", weight, "propagate()")
        messages = (*src.shape, *x.shape[1:])
        if tuple(weight.shape) != messages[: weight.dim()]:
            raise ShapeError(f"weight has shape {tuple(weight.shape)}, which is not the start of x[src]'s {messages}")
        dtype = torch.promote_types(x.dtype, weight.dtype)
        x, weight = x.to(dtype), weight.to(dtype)
    return _operations.propagate(x, src, dst, weight, extent, _skips(mode))


def prepare(index: Tensor, extent: int, *, mode: Literal["checked", "skip"] = "checked") -> Tensor:
    """A copy of an index that is used many times, checked against `extent`, with its order noted. It waits.

    The copy is an ordinary tensor, with which these functions and their gradients are faster. A bad index is a
    BoundsError at once, or in "skip" mode padding. Once it may have been written, on another extent, with padding in
    "checked" mode, or in a CUDA graph, it is read and tested as any other index is.
    """
    _require_index("index", index, index)
    if index.device.type not in ("cpu", "cuda"):
        raise DeviceError(f"index is on {index.device}, which is neither the CPU nor CUDA")
    if torch._C._are_functorch_transforms_active():
        raise ArgumentError("prepare() cannot run inside a transform of torch.func. Prepare the index before it.")
    with torch.inference_mode(False):  # so that it can serve in training too
        copy = torch.empty(index.shape, dtype=index.dtype, device=index.device)  # a subclass's clone may have no memory
        copy.copy_(index)
    _operands.prepare(copy, fit(extent, 64, "extent"), _skips(mode))
    return copy
