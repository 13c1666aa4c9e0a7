"""Recognising a layer that only weighs its sources and reduces them, by the code of its methods."""

import dis
from functools import lru_cache
from operator import attrgetter
from types import CodeType
from typing import Any, NamedTuple

import torch
from torch_geometric.nn import MessagePassing, aggr

_REDUCTIONS = {
    aggr.SumAggregation: "sum",
    aggr.MeanAggregation: "mean",
    aggr.MinAggregation: "min",
    aggr.MaxAggregation: "max",
}
_MESSAGES = (
    "{x}",
    "{w}.view(-1, 1) * {x}",
    "{x} * {w}.view(-1, 1)",
    "{x} if {w} is None else {w}.view(-1, 1) * {x}",
    "{w}.unsqueeze(-1) * {x}",
    "{x} * {w}.unsqueeze(-1)",
)
_AGGREGATE = "self.aggr_module(inputs, index, ptr=ptr, dim_size=dim_size, dim=self.node_dim)"
_steps_of = attrgetter("_check_input", "_set_size", "_collect", "_lift", "_index_select", "aggregate", "update")
_HOOKS = [
    f"_{step}_forward_{when}hooks"
    for step in ("propagate", "message", "aggregate", "message_and_aggregate", "edge_update")
    for when in ("pre_", "")
]


class Message(NamedTuple):
    x: str  # the names of propagate()'s arguments
    weight: str | None
    is_optional: bool  # the weight
    is_flattened: bool  # the weight has a number for each edge, in any shape. If not, it lacks only x's last axis.


def _parameters(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount]


def _instructions(code: CodeType) -> list[tuple[str, object]]:
    return [(instruction.opname, instruction.argval) for instruction in dis.get_instructions(code)]


@lru_cache(maxsize=1024)
def _only_returns(code: CodeType | None, expression: str) -> bool:
    """By the instructions, since a function may have no source, or its file may have been edited."""
    if code is None:
        return False
    model = compile(f"def f({', '.join(_parameters(code))}): return {expression}", "", "exec").co_consts[0]
    return _instructions(code) == _instructions(model)


@lru_cache(maxsize=1024)
def _message_of(code: CodeType | None) -> Message | None:
    names = _parameters(code)[1:] if code else ()
    sources, others = ([name for name in names if name.endswith("_j") == wanted] for wanted in (True, False))
    if len(sources) != 1 or len(others) > 1 or MessagePassing.special_args.intersection(names):
        return None
    weight = others[0] if others else None
    for form in _MESSAGES[1:] if weight else _MESSAGES[:1]:
        if not (weight or "").endswith("_i") and _only_returns(code, form.format(x=sources[0], w=weight)):
            return Message(sources[0][:-2], weight, "None" in form, "view" in form)
    return None


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _recognise(kind: type) -> tuple[Any, ...] | None:
    def code(name: str) -> CodeType | None:
        return getattr(getattr(kind, name), "__code__", None)

    if (
        _steps_of(kind) == _steps_of(MessagePassing)
        and _only_returns(code("aggregate"), _AGGREGATE)
        and _only_returns(code("update"), "inputs")
        and (message := _message_of(code("message")))
    ):
        return tuple(message)
    return None


def has_hooks(module: Any) -> bool:
    everywhere = torch.nn.modules.module
    return bool(
        module._forward_hooks
        or module._forward_pre_hooks
        or module._backward_hooks
        or module._backward_pre_hooks
        or everywhere._global_forward_hooks
        or everywhere._global_forward_pre_hooks
        or everywhere._global_backward_hooks
        or everywhere._global_backward_pre_hooks
    )


def _is_watched(layer: Any) -> bool:
    """Whether anything would see the messages, or miss a call, if they were never made."""
    return bool(layer.explain) or has_hooks(layer.aggr_module) or any(len(getattr(layer, name)) for name in _HOOKS)


def fusable(layer: Any) -> tuple[Message, Any] | None:
    """The layer's message and reduction, if those are all that its propagate() does."""
    reduce = _REDUCTIONS.get(type(layer.aggr_module))
    is_changed = any(name in layer.__dict__ for name in ("message", "aggregate", "update"))
    if reduce is None or is_changed or layer.decomposed_layers != 1 or _is_watched(layer):
        return None
    message = _recognise(type(layer))
    return (Message(*message), reduce) if message else None
