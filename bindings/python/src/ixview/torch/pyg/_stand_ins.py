"""Functions that take the place of PyTorch Geometric's own, which are called "stock" here."""

from collections.abc import Callable
from functools import update_wrapper
from types import FunctionType, SimpleNamespace
from typing import Any

import torch

Function = Callable[..., Any]

# A stand-in outlives disable() wherever somebody has kept it, as a layer keeps a bound method. It then calls stock.
switch = SimpleNamespace(is_on=False)


def _is_active() -> bool:
    return switch.is_on and not torch.jit.is_tracing()  # a trace would take what we keep for a graph as constants


def stand_in(stock: Function, ours: Function) -> Function:
    """What looks like `stock`, but calls `ours` with it and the arguments."""
    is_active = _is_active

    def call(*arguments: Any, **keywords: Any) -> Any:
        return ours(stock, *arguments, **keywords) if is_active() else stock(*arguments, **keywords)

    # TorchScript compiles the source of what we wrap, but looks its names up in our globals. And torch.compile limits
    # how often it compiles one code object, so each has its own.
    scope = getattr(stock, "__globals__", {})
    function: Any = FunctionType(call.__code__.replace(co_name=stock.__name__), scope, closure=call.__closure__)
    update_wrapper(function, stock)
    function.ixview_stand_in = function.__code__  # not a flag, which another wrapper would copy
    return function  # type: ignore[no-any-return]


def is_stand_in(function: Any) -> bool:
    return type(function) is FunctionType and getattr(function, "ixview_stand_in", None) is function.__code__


def stock_of(function: Any) -> Any:
    return function.__wrapped__ if is_stand_in(function) else function
