"""Which CUDA device an array is on, and which stream its work belongs on."""

import sys
from collections.abc import Callable
from ctypes import c_int32
from functools import cache, partial
from typing import Any

from ._errors import ArgumentError, check
from ._library import lib

DEFAULT_STREAM = 0
# How __cuda_array_interface__ and __dlpack__ spell the two streams that nobody owns.
LEGACY_STREAM = 1
PER_THREAD_STREAM = 2


class Origin:
    """A device and a fixed stream, which `lender` keeps alive."""

    __slots__ = ("device", "lender", "stream")

    def __init__(self, device: int, stream: int = DEFAULT_STREAM, lender: object = None) -> None:
        self.device = device
        self.lender = lender
        self.stream: Callable[[], int] = stream.__int__  # gives the stream to use now

    def keeper(self) -> object:
        """What must live for as long as a queue uses that stream."""
        return self.lender

    def is_capturing(self) -> bool:
        """Whether the framework is recording that stream's work in a CUDA graph."""
        return False


class ProducerOrigin(Origin):
    """An array that offers only DLPack, which can order us after its owner's work, but not its owner after ours."""

    __slots__ = ("catch_up",)

    def __init__(self, device: int, catch_up: Callable[[], object]) -> None:
        super().__init__(device)
        self.catch_up = catch_up  # makes the default stream wait for the owner


class TorchOrigin(Origin):
    """PyTorch's current stream. It comes from a pool that is never destroyed."""

    __slots__ = ()

    def __init__(self, device: int) -> None:
        super().__init__(device)
        torch = sys.modules["torch"]
        # The private call saves making a Stream object for each operation.
        current = getattr(
            torch._C, "_cuda_getCurrentRawStream", lambda index: torch.cuda.current_stream(index).cuda_stream
        )
        self.stream = partial(current, device)

    def is_capturing(self) -> bool:
        cuda = sys.modules["torch"].cuda
        return bool(self.stream() and cuda.current_device() == self.device and cuda.is_current_stream_capturing())


class CupyOrigin(Origin):
    """CuPy's current stream. Its interface names the same one, but a view may be kept past a change of stream."""

    __slots__ = ()

    def __init__(self, device: int) -> None:
        super().__init__(device)
        self.stream = self._current

    def _current(self) -> int:
        stream: int = self.keeper().ptr
        return DEFAULT_STREAM if stream == LEGACY_STREAM else stream

    def keeper(self) -> Any:
        cuda = sys.modules["cupy"].cuda
        try:
            return cuda.get_current_stream(self.device)
        except TypeError:  # CuPy 12 tells only the current device's
            with cuda.Device(self.device):
                return cuda.get_current_stream()

    def is_capturing(self) -> bool:
        return bool(self.stream() and self.keeper().is_capturing())


@cache
def shared(kind: type[Origin], device: int) -> tuple[Origin]:
    """The same tuple each time, so that operands of one framework are seen to agree at a glance."""
    return (kind(device),)


def is_instance(value: object, module: str, name: str) -> bool:
    """Test for another package's class without importing that package."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _device_of(address: int) -> int:
    """An empty array has no address, and counts as on device 0."""
    device = c_int32()
    if address:
        check(lib.ixv_cuda_device_of(address, device))
    return device.value


def origins_of(owner: Any, address: int, stream: int | None) -> tuple[Origin]:
    """The origins of an array whose __cuda_array_interface__ gave this address and stream."""
    if is_instance(owner, "cupy", "ndarray"):
        return shared(CupyOrigin, owner.device.id)
    is_numba = hasattr(owner, "__cuda_ndarray__")  # which gives 0 for an array made on cuda.default_stream()
    if stream == 0 and not is_numba:
        raise ArgumentError("__cuda_array_interface__ gives stream 0, which the protocol forbids: use None, 1 or 2")
    device = _device_of(address)
    if not stream or stream == LEGACY_STREAM:
        return shared(Origin, device)
    lender = None if stream == PER_THREAD_STREAM else getattr(owner, "stream", owner) if is_numba else owner
    return (Origin(device, stream, lender),)


def merge(first: tuple[Origin, ...], second: tuple[Origin, ...]) -> tuple[Origin, ...]:
    """Both, in order and without repeats."""
    if not first:
        return second
    if not second or first == second:
        return first
    return first + tuple(origin for origin in second if origin not in first)


def current_origins(device: int) -> list[Origin]:
    """Those of the frameworks that the program uses on GPUs."""
    torch = sys.modules.get("torch")
    kinds = {TorchOrigin: torch and torch.cuda.is_initialized(), CupyOrigin: "cupy" in sys.modules}
    return [shared(kind, device)[0] for kind, is_used in kinds.items() if is_used]
