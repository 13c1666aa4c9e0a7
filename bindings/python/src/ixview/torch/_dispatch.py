"""Registering an operation with PyTorch's dispatcher.

torch.library.custom_op takes only a backward formula, and drops a tangent in silence. An autograd.Function around the
operation would not serve torch.compile or torch.ops. So these kernels do what those of PyTorch's own operations do.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from typing import Any

import torch
from torch import Tensor
from torch._C import _functorch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from .. import _native
from .._callers import is_called_from
from .._errors import ArgumentError
from .._native import route

_library = torch.library.Library("ixview", "DEF")


def _keys(*names: str) -> Any:
    return reduce(or_, (torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, name)) for name in names))


_BATCHED = _keys("FuncTorchBatched")
_DEVICES = _keys("CUDA"), _keys("CPU")


class Rules:
    """What PyTorch must know of an operation. Its tensors come before its other arguments, and it gives one tensor."""

    schema: str
    kernel: Callable[..., Tensor]
    # Takes the kernel's arguments, and gives an empty tensor like its result.
    fake: Callable[..., Tensor]
    # Takes autograd's context, the result and the tensors, and saves what `backward` needs. The other arguments are the
    # context's `options`.
    save: Callable[..., None]
    # Takes the context and the result's gradient, and gives one for each of the first tensors.
    backward: Callable[[Any, Tensor], tuple[Tensor | None, ...]]
    # Takes a tangent or None for each tensor, and the arguments. It gives the result's tangent.
    jvp: Callable[..., Tensor]
    # Takes the operation, the size of vmap's batch, its axis or None in each tensor, and the arguments. It gives the
    # result and its batch axis.
    vmap: Callable[..., tuple[Tensor, int]]


def _refuse_inductor() -> None:
    """Its kernels ignore tangents and reuse our results' memory, so a tangent that we gave would come out wrong."""
    if is_called_from("torch._inductor"):
        raise ArgumentError(
            "a tensor with a tangent was passed to a function that torch.compile compiled without it. "
            "Use torch.func.jvp, or make the dual tensor inside that function."
        )


def _redispatch(operation: Any, keys: Any, modes: tuple[bool, bool] | None, arguments: Sequence[Any]) -> Any:
    with torch._C._AutoDispatchBelowAutograd():
        if not modes:
            return operation.redispatch(keys, *arguments)
        # Autograd has turned both off, but the outer transforms of torch.func have yet to see this call.
        with torch.set_grad_enabled(modes[0]), forward_ad._set_fwd_grad_enabled(modes[1]):
            return operation.redispatch(keys, *arguments)


def _recorder(operation: Any, rules: type[Rules], count: int) -> Callable[..., Any]:
    """Calls the operation, and tells autograd.

    It takes the tensors, and then a tuple of the other arguments, since autograd spends time on each. From the
    dispatcher a pair follows: the keys to dispatch on or else None, and torch.func's modes.
    """
    kernel, save = rules.kernel, rules.save

    def forward(ctx: Any, *arguments: Any) -> Any:
        tensors = arguments[:count]
        ctx.options = options = arguments[count]
        ctx.materialize_grads = False
        keys = None
        if arguments[-1] is not options:
            keys, modes = arguments[-1]
            ctx.save_for_forward(*tensors)
        result = kernel(*tensors + options) if keys is None else _redispatch(operation, keys, modes, tensors + options)
        save(ctx, result, *tensors)
        return result

    nothing = (None,) * (count + 2)  # autograd allows too many

    def backward(ctx: Any, grad: Tensor | None) -> tuple[Tensor | None, ...]:
        return nothing if grad is None else rules.backward(ctx, grad) + nothing

    def jvp(ctx: Any, *tangents: Tensor | None) -> Tensor:
        _refuse_inductor()
        # Autograd has turned forward mode off, which would make the jvp of a jvp zero.
        with forward_ad._set_fwd_grad_enabled(True):
            primals = [
                tensor if tangent is None else forward_ad.unpack_dual(tensor, level=0).primal
                for tensor, tangent in zip(ctx.saved_tensors, tangents[:count], strict=True)
            ]
            return rules.jvp(tangents[:count], *primals, *ctx.options)

    methods = {method.__name__: staticmethod(method) for method in (forward, backward, jvp)}
    function = type(f"Ixview{rules.__name__.lstrip('_')}", (torch.autograd.Function,), methods)
    function._backward_cls.apply = backward  # type: ignore[attr-defined]  # which would look for it at each call
    # Function.apply would run all of torch.func's transforms, but here the dispatcher is inside one of them.
    record: Callable[..., Any] = super(torch.autograd.Function, function).apply
    return record


def _autograd_kernel(rules: type[Rules], count: int, record: Callable[..., Any]) -> Callable[..., Any]:
    def kernel(keys: Any, *arguments: Any) -> Any:
        packed = *arguments[:count], arguments[count:]
        keys &= torch._C._after_autograd_keyset
        modes = torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()
        if torch._C._are_functorch_transforms_active():
            with enable_single_level_autograd_function():
                return record(*packed, (keys, modes))
        if keys not in _DEVICES:
            return record(*packed, (keys, None))
        # Compiled code ends here. It may make dual tensors with no level that Python knows of, but not in backward().
        is_backward = torch._C._current_graph_task_id() >= 0 and forward_ad._current_level < 0
        if modes[0] or (modes[1] and not is_backward):
            return record(*packed, (None, None))
        return rules.kernel(*arguments)

    return kernel


def _vmap_kernel(operation: Any, rules: type[Rules], count: int) -> Callable[..., Any]:
    """As torch.library.register_vmap makes, from PyTorch 2.5."""

    def kernel(*arguments: Any) -> Any:
        level = _functorch.current_level()
        pairs: Sequence[Any] = [
            (None, None) if tensor is None else _functorch._unwrap_batched(tensor, level)
            for tensor in arguments[:count]
        ]
        sizes = [tensor.shape[axis] for tensor, axis in pairs if axis is not None]
        with torch._C._ExcludeDispatchKeyGuard(_BATCHED):
            if not sizes:  # the batch is an outer vmap's
                return operation(*arguments)
            tensors, axes = zip(*pairs, strict=True)
            result, axis = rules.vmap(operation, sizes[0], axes, *tensors, *arguments[count:])
        return _functorch._add_batch_dim(result, axis, level)

    return kernel


def define(rules: type[Rules]) -> Callable[..., Tensor]:
    """Register torch.ops.ixview.NAME, and give a function that does the same."""
    name, count = rules.kernel.__name__, rules.schema.count("Tensor")
    _library.define(f"{name}({rules.schema}) -> Tensor", tags=[torch.Tag.pt2_compliant_tag])
    operation = getattr(torch.ops.ixview, name).default
    torch.library.register_fake(operation, rules.fake, lib=_library)
    untraced = torch._disable_dynamo  # or torch.compile would trace a kernel that is called after a graph break
    for device in ("CPU", "CUDA"):
        _library.impl(name, untraced(rules.kernel), device)
    record = _recorder(operation, rules, count)
    _library.impl(name, untraced(_autograd_kernel(rules, count, record)), "Autograd", with_keyset=True)
    _library.impl(name, untraced(_vmap_kernel(operation, rules, count)), "FuncTorchBatched")
    ways = rules.kernel, record, operation

    def call(*arguments: Any) -> Tensor:
        return operation(*arguments) if is_dynamo_compiling() else route(ways, count, arguments)

    return call


_native.connect(
    is_copy_on_write=torch._C._is_cow_tensor,
    is_grad_enabled=torch.is_grad_enabled,
    is_inference_mode=torch.is_inference_mode_enabled,
    observers=(
        torch._C._is_torch_function_mode_enabled,
        torch._C._len_torch_dispatch_stack,
        torch._C._are_functorch_transforms_active,
        torch._C._is_tracing,
        torch.autograd._profiler_enabled,
    ),
    set_eval_frame=torch._C._dynamo.eval_frame.set_eval_frame,
)
