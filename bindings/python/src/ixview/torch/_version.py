"""Refusing a PyTorch that is too old, before another module trips over it."""

import torch

OLDEST = "2.4"  # the first with torch.library.register_fake

if tuple(map(int, torch.__version__.split(".")[:2])) < tuple(map(int, OLDEST.split("."))):
    raise ImportError(f"ixview.torch needs PyTorch {OLDEST} or later, but this is {torch.__version__}")
