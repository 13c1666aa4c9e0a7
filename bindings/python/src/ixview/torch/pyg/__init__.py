"""Unchanged PyTorch Geometric models on ixview's operations, with their edges checked.

import ixview.torch.pyg

ixview.torch.pyg.enable()  # before or after the model is built
"""

from . import _version  # noqa: F401
from ._switch import disable, enable

__all__ = ["disable", "enable"]
