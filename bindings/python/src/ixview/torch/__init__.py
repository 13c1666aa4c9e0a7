"""Differentiable gathers and scatters of the rows of PyTorch tensors, with their indices checked.

import ixview.torch as ixt

with ixt.checked():                       # a bad index raises ixview.BoundsError, at the latest as this ends
    out = ixt.propagate(x, src, dst, w)   # out[dst] += w * x[src], in one kernel
    loss(out).backward()
optimizer.step()
"""

from . import _version  # noqa: F401
from ._checked import checked
from ._functions import attend, gather, is_prepared, prepare, propagate, scatter, softmax

__all__ = ["attend", "checked", "gather", "is_prepared", "prepare", "propagate", "scatter", "softmax"]
