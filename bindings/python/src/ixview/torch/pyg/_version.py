"""Refusing a PyTorch Geometric whose insides we have not read, before another module trips over it."""

import re

import torch_geometric

UNDERSTOOD = "2.6", "2.7", "2.8"  # 2.6 is the first whose layers gather through a method

if ".".join(re.findall(r"\d+", torch_geometric.__version__)[:2]) not in UNDERSTOOD:
    raise ImportError(
        f"ixview.torch.pyg understands PyTorch Geometric {UNDERSTOOD[0]} to {UNDERSTOOD[-1]}, "
        f"but this is {torch_geometric.__version__}. Install one of those, or run the model without ixview.torch.pyg."
    )
