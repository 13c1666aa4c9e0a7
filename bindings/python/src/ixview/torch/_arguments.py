"""Testing the arguments of the public functions, in code that torch.compile can trace."""

import operator

import torch
from torch import Tensor

from .._errors import ArgumentError, DeviceError, DTypeError, ShapeError
from ._prepared import MODES

_INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8, torch.uint16, torch.uint32, torch.uint64)


def require_rows(name: str, tensor: Tensor, like: Tensor) -> None:
    if not isinstance(tensor, Tensor):
        raise DTypeError(f"{name} must be a torch.Tensor, not {type(tensor).__name__}")
    if tensor.layout is not torch.strided or tensor.is_nested:
        raise ArgumentError(f"{name} is sparse or nested, but must be dense")
    if tensor.ndim == 0:
        raise ShapeError(f"{name} has no axes, and so no rows")
    if tensor is not like and tensor.device != like.device:
        raise DeviceError(f"{name} is on {tensor.device}, but the data is on {like.device}")


def require_index(name: str, index: Tensor, like: Tensor) -> None:
    require_rows(name, index, like)
    if index.dtype not in _INTEGERS:
        raise DTypeError(f"{name} must hold integers, not {index.dtype}")
    if index.ndim != 1:
        raise ShapeError(f"{name} must have one axis, but has shape {tuple(index.shape)}")


def require_floats(name: str, tensor: Tensor) -> None:
    if not tensor.is_floating_point():
        raise DTypeError(f"{name} must hold floats for a softmax, not {tensor.dtype}")


def require_factor(name: str, factor: Tensor, x: Tensor) -> None:
    require_rows(name, factor, x)
    if x.is_complex() or factor.is_complex():
        raise DTypeError(f"x and {name} must hold real numbers, not {x.dtype} and {factor.dtype}")


def require_mode(mode: str) -> None:
    if mode not in MODES:
        raise ArgumentError(f"mode is {mode!r}, but must be 'checked', 'skip', 'clip' or 'wrap'")


def _integer(name: str, value: int) -> int:
    """Of Python's own type, or one that stands for it while compiling."""
    if isinstance(value, (int, torch.SymInt)):
        return value
    try:
        return operator.index(value)
    except TypeError:
        raise DTypeError(f"{name} must be an integer, not {value!r}") from None


def extent_of(extent: int) -> int:
    extent = extent if type(extent) is int else _integer("extent", extent)
    if extent < 0:
        raise ShapeError(f"extent is {extent}, but cannot be negative")
    return extent


def require_reduce(reduce: str, dtype: torch.dtype) -> None:
    if reduce == "sum":
        return
    if reduce not in ("mean", "min", "max"):
        raise ArgumentError(f"reduce is {reduce!r}, but must be 'sum', 'mean', 'min' or 'max'")
    if dtype.is_complex or (reduce == "mean" and dtype == torch.bool):
        raise DTypeError(f"a {reduce} takes integers or floats, not {dtype}")


def axis_of(name: str, tensor: Tensor, dim: int) -> int:
    """Of the data's rows, counted from the start."""
    require_rows(name, tensor, tensor)
    ndim, dim = tensor.ndim, dim if type(dim) is int else _integer("dim", dim)
    if not -ndim <= dim < ndim:
        raise ShapeError(f"dim is {dim}, but {name} has shape {tuple(tensor.shape)}")
    return dim + ndim if dim < 0 else dim


def require_groups(values: Tensor, index: Tensor, dim: int) -> None:
    require_index("index", index, values)
    if index.shape[0] != values.shape[dim]:
        raise ShapeError(f"there are {index.shape[0]} indices for {values.shape[dim]} rows of values")


def require_edges(x: Tensor, src: Tensor, dst: Tensor) -> None:
    require_index("src", src, x)
    require_index("dst", dst, x)
    if src.shape[0] != dst.shape[0]:
        raise ShapeError(f"src has {src.shape[0]} indices, but dst has {dst.shape[0]}")


def aligned(name: str, factor: Tensor, x: Tensor, edges: int, dim: int) -> Tensor:
    """A factor of x[src], whose axes are the first of that."""
    if dim == 0 and factor.shape == (edges,):
        return factor
    messages = [*x.shape]
    messages[dim] = edges
    shape = [*[1] * (dim if factor.dim() == 1 else 0), *factor.shape]
    shape += [1] * (dim + 1 - len(shape))
    fits = len(shape) <= len(messages)
    for axis, size in enumerate(shape):
        fits = fits and (size == messages[axis] or size == 1)
    if not fits:
        raise ShapeError(
            f"{name} has shape {tuple(factor.shape)}, "
            f"which cannot be broadcast to the first axes of x[src]'s {tuple(messages)}"
        )
    return factor if factor.dim() == len(shape) else factor.view(shape)
