"""Inductor's code asks for the address of each argument on a GPU, only to test its alignment.

That would count as a write to a prepared index, which is aligned anyway. Where a version of PyTorch does it in some
other way, the index is only read as a plain one.
"""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

import torch


def _wrap(home: ModuleType, name: str, wrapper: Callable[..., object]) -> None:
    """Pass a function's calls to `wrapper(function, ...)`, also in the modules that have imported it."""
    if (function := getattr(home, name, None)) is None:
        return
    users = [module for key, module in sys.modules.copy().items() if key.startswith("torch._inductor.")]
    for module in (home, *users):
        if getattr(module, "__dict__", {}).get(name) is function:
            setattr(module, name, partial(wrapper, function))


@cache
def spare(is_spared: Callable[[object], bool]) -> None:
    """Leave some tensors out of that test."""

    def copy_all(copy: Any, inputs: list[object], tested: list[int], *others: object, **keywords: object) -> object:
        return copy(inputs, [k for k in tested if not is_spared(inputs[k])], *others, **keywords)

    home = import_module("torch._inductor.utils")
    if not hasattr(home, "copy_misaligned_inputs"):  # PyTorch 2.4
        home = import_module("torch._inductor.compile_fx")
    _wrap(home, "copy_misaligned_inputs", copy_all)
    _wrap(torch._C._dynamo.guards, "copy_if_misaligned", lambda copy, each: each if is_spared(each) else copy(each))
