"""Which CUDA device an array is on, and which stream its work belongs on."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from . import _driver
from ._errors import ArgumentError

DEFAULT_STREAM = 0
# How __cuda_array_interface__ spells the two streams that nobody owns.
LEGACY_STREAM = 1
_PER_THREAD_STREAM = 2


class Origin:
    """A device and a fixed stream, which `lender` keeps alive."""

    def __init__(self, device: int, stream: int = DEFAULT_STREAM, lender: object = None) -> None:
        self.device = device
        self.lender = lender
        self._stream = stream

    def stream(self) -> int:
        """The stream to use now."""
        return self._stream

    def keeper(self) -> object:
        """What must live for as long as a queue uses that stream."""
        return self.lender


class _TorchOrigin(Origin):
    """PyTorch's current stream. It comes from a pool that is never destroyed."""

    def __init__(self, device: int) -> None:
        super().__init__(device)
        torch = sys.modules["torch"]
        # The private call saves making a Stream object for each operation.
        self._current: Callable[[int], int] = getattr(
            torch._C, "_cuda_getCurrentRawStream", lambda index: torch.cuda.current_stream(index).cuda_stream
        )

    def stream(self) -> int:
        return self._current(self.device)


class _CupyOrigin(Origin):
    """CuPy's current stream. Its interface names the same one, but a view may be kept past a change of stream."""

    def stream(self) -> int:
        stream: int = self.keeper().ptr
        return DEFAULT_STREAM if stream == LEGACY_STREAM else stream

    def keeper(self) -> Any:
        return sys.modules["cupy"].cuda.get_current_stream(self.device)


@cache
def _shared(kind: type[Origin], device: int) -> Origin:
    return kind(device)


def default_origin(device: int) -> Origin:
    return _shared(Origin, device)


def is_instance(value: object, module: str, name: str) -> bool:
    """Test for another package's class without importing that package."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def origin_of(owner: Any, address: int, stream: int | None) -> Origin:
    """The origin of an array whose __cuda_array_interface__ gave this address and stream."""
    if is_instance(owner, "torch", "Tensor"):
        return _shared(_TorchOrigin, owner.device.index)
    if is_instance(owner, "cupy", "ndarray"):
        return _shared(_CupyOrigin, owner.device.id)
    if stream == 0:
        raise ArgumentError("__cuda_array_interface__ gives stream 0, which the protocol forbids: use None, 1 or 2")
    device = _driver.device_of(address)
    if stream is None or stream == LEGACY_STREAM:
        return default_origin(device)
    return Origin(device, stream, None if stream == _PER_THREAD_STREAM else owner)


def merge(first: tuple[Origin, ...], second: tuple[Origin, ...]) -> tuple[Origin, ...]:
    """Both, in order and without repeats."""
    if not second or first == second:
        return first
    return first + tuple(origin for origin in second if origin not in first)
