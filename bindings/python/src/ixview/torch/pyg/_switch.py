"""Putting the stand-ins in place, and taking them away."""

import os
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import torch
import torch_geometric
from torch_geometric import utils
from torch_geometric.nn import MessagePassing
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from ... import _queues
from . import _derived, _entry, _layers, _scatters, _whole
from ._stand_ins import Function, is_stand_in, stand_in, stock_of, switch
from ._store import forget_all

_queues.pass_over(os.path.dirname(torch_geometric.__file__))

# Layers import these by name, so each is replaced in every module that has it.
_FUNCTIONS = [
    stand_in(stock, ours)
    for stock, ours in (
        (utils.scatter, _scatters.scatter),
        (utils.softmax, _scatters.softmax),
        (utils.degree, _scatters.degree),
        (utils.add_self_loops, _derived.derive),
        (utils.add_remaining_self_loops, _derived.derive),
        (utils.remove_self_loops, _derived.derive),
        (gcn_norm, _derived.normalize),
    )
]


def _rebind(replacements: dict[int, Function]) -> None:
    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            names = object.__getattribute__(module, "__dict__")  # vars() would load a lazy module
            if not replacements.keys().isdisjoint(map(id, list(names.values()))):
                names.update({name: new for name, old in list(names.items()) if (new := replacements.get(id(old)))})


def _subclasses(base: Any) -> Iterator[type]:
    yield base
    for subclass in base.__subclasses__():
        yield from _subclasses(subclass)


def _is_layer(owner: type) -> bool:
    """A few of PyG's convolutions, and most of its poolings, are plain modules."""
    packages = "torch_geometric.nn.conv.", "torch_geometric.nn.pool."
    return issubclass(owner, MessagePassing) or owner.__module__.startswith(packages)


def _layer_classes() -> set[type]:
    return set(filter(_is_layer, _subclasses(torch.nn.Module)))


def _ours_for(owner: type, name: str, stock: Function) -> Function | None:
    if name == "forward":
        return _entry.tester(owner, stock, _whole.shortcut(stock))
    # PyG generates a module with these for each class, and keeps a spare or two of each under other names.
    if (
        owner is MessagePassing
        or "CollectArgs" in stock.__globals__
        or stock.__qualname__.startswith("MessagePassing.")
    ):
        return _METHODS.get(stock.__name__)
    return None


def _adopt(owner: type) -> None:
    for name, method in list(vars(owner).items()):
        if type(method) is FunctionType and not is_stand_in(method) and (ours := _ours_for(owner, name, method)):
            setattr(owner, name, stand_in(method, ours))


def _adopt_after(generate: Function, layer: Any, *arguments: Any, **keywords: Any) -> None:
    """PyG generates a class's methods as its first layer is built or unpickled."""
    generate(layer, *arguments, **keywords)
    for owner in filter(_is_layer, type(layer).__mro__):
        _adopt(owner)


_METHODS: dict[str, Function] = {
    "propagate": _layers.propagate,
    "edge_updater": _layers.edge_updater,
    "_check_input": _layers.check_input,
    "_index_select": _layers.index_select,
    "_set_jittable_templates": _adopt_after,
}


def enable() -> None:
    """Run the layers of PyTorch Geometric on ixview from now on, in every thread, whenever they were built.

    A bad edge is then a BoundsError, raised by the first layer that is given it.
    """
    _rebind({id(stock_of(function)): function for function in _FUNCTIONS})
    for owner in _layer_classes():
        _adopt(owner)
    switch.is_on = True


def disable() -> None:
    """Give PyTorch Geometric its own code back, and free all that was kept for graphs."""
    switch.is_on = False
    _rebind({id(function): stock_of(function) for function in _FUNCTIONS})
    for owner in _layer_classes():
        for name, method in list(vars(owner).items()):
            if is_stand_in(method):
                setattr(owner, name, stock_of(method))
    forget_all()
