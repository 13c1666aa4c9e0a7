"""Registering an operation with PyTorch's dispatcher.

torch.library.custom_op takes only a backward formula, and drops a tangent in silence. An autograd.Function around the
operation would not serve torch.compile or torch.ops. So these kernels do what those of PyTorch's own operations do.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._C import _functorch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from .._callers import is_called_from
from .._errors import ArgumentError

_library = torch.library.Library("ixview", "DEF")
_BATCHED = torch._C.DispatchKeySet(torch._C.DispatchKey.FuncTorchBatched)
_DEVICES = [torch._C.DispatchKeySet(key) for key in (torch._C.DispatchKey.CPU, torch._C.DispatchKey.CUDA)]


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
    backward: Callable[[Any, Tensor], Sequence[Tensor | None]]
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


def _autograd_kernel(operation: Any, rules: type[Rules], count: int) -> Callable[..., Any]:
    """The first `count` arguments are tensors or None."""

    def forward(ctx: Any, *arguments: Any) -> Any:
        arguments, (keys, modes) = arguments[:-1], arguments[-1]
        keys &= torch._C._after_autograd_keyset
        with torch._C._AutoDispatchBelowAutograd():
            if not modes and keys in _DEVICES:  # the dispatcher would take a tenth of the call's time to find it
                result = rules.kernel(*arguments)
            elif (
                modes
            ):  # autograd has turned both off, but the outer transforms of torch.func have yet to see this call
                with torch.set_grad_enabled(modes[0]), forward_ad._set_fwd_grad_enabled(modes[1]):
                    result = operation.redispatch(keys, *arguments)
            else:
                result = operation.redispatch(keys, *arguments)
        ctx.set_materialize_grads(False)
        ctx.options = arguments[count:]
        ctx.save_for_forward(*arguments[:count])
        rules.save(ctx, result, *arguments[:count])
        return result

    def backward(ctx: Any, grad: Tensor | None) -> tuple[Tensor | None, ...]:
        gradients = () if grad is None else rules.backward(ctx, grad)
        return *gradients, *[None] * (count - len(gradients) + len(ctx.options) + 1)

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
    # Function.apply would run all of torch.func's transforms, but here the dispatcher is inside one of them.
    apply = super(torch.autograd.Function, function).apply

    def kernel(keys: Any, *arguments: Any) -> Any:
        if not torch._C._are_functorch_transforms_active():
            return apply(*arguments, (keys, None))
        with enable_single_level_autograd_function():
            return apply(*arguments, (keys, (torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled())))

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


def define(rules: type[Rules]) -> Any:
    """The operation, which is torch.ops.ixview.NAME too."""
    name, count = rules.kernel.__name__, rules.schema.count("Tensor")
    _library.define(f"{name}({rules.schema}) -> Tensor", tags=[torch.Tag.pt2_compliant_tag])
    operation = getattr(torch.ops.ixview, name).default
    torch.library.register_fake(operation, rules.fake, lib=_library)
    untraced = torch._disable_dynamo  # or torch.compile would trace a kernel that is called after a graph break
    for device in ("CPU", "CUDA"):
        _library.impl(name, untraced(rules.kernel), device)
    _library.impl(name, untraced(_autograd_kernel(operation, rules, count)), "Autograd", with_keyset=True)
    _library.impl(name, untraced(_vmap_kernel(operation, rules, count)), "FuncTorchBatched")
    return operation
