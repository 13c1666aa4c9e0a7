"""As torch_scatter.utils."""

from torch import Tensor

# Not relative, so that this module can be imported under the name torch_scatter.utils too.
from ixview.torch._arguments import axis_of
from ixview.torch.scatter_compat._groups import aligned


def broadcast(src: Tensor, other: Tensor, dim: int) -> Tensor:
    """`src` expanded to the shape of `other`. With one axis it lies along `dim`, and else it gains trailing axes."""
    return aligned("src", src, other.shape, axis_of("other", other, dim)).expand(other.shape)
