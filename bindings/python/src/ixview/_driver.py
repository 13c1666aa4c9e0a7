"""The few CUDA driver calls that other libraries' arrays need: which device holds one, and ordering two streams."""

from collections.abc import Collection
from ctypes import CDLL, addressof, byref, c_char_p, c_int, c_uint64, c_void_p
from functools import cache

from . import _raw
from ._errors import ArgumentError, DriverError, check
from ._library import lib

_POINTER_MEMORY_TYPE = 2
_POINTER_DEVICE_ORDINAL = 9
_EVENT_DISABLE_TIMING = 2


@cache
def _cuda() -> CDLL:
    # The library starts the driver, or says what is missing.
    check(lib.ixv_device_count(_raw.IXV_CUDA, c_int()))
    return CDLL("libcuda.so.1")


def _call(function: str, *arguments: object) -> None:
    if result := getattr(_cuda(), function)(*arguments):
        name = c_char_p()
        _cuda().cuGetErrorName(result, byref(name))
        raise DriverError(f"{function} failed with {(name.value or b'an unknown error').decode()} ({result})")


@cache
def _primary_context(device: int) -> c_void_p:
    handle, context = c_int(), c_void_p()
    _call("cuDeviceGet", byref(handle), device)
    _call("cuDevicePrimaryCtxRetain", byref(context), handle)
    return context


def device_of(address: int) -> int:
    """The device that holds an address. An empty array has none, and counts as on the current device, or else 0."""
    device = c_int()
    if not address:
        return 0 if _cuda().cuCtxGetDevice(byref(device)) else device.value
    # The plural call needs no current context, and gives memory type 0 for an address that CUDA does not know.
    memory_type = c_int()
    attributes = (c_int * 2)(_POINTER_MEMORY_TYPE, _POINTER_DEVICE_ORDINAL)
    answers = (c_void_p * 2)(addressof(memory_type), addressof(device))
    _call("cuPointerGetAttributes", 2, attributes, answers, c_uint64(address))
    if not memory_type.value:
        raise ArgumentError(f"__cuda_array_interface__ gives the address {address:#x}, which is not CUDA memory")
    return device.value


def order(device: int, earlier: Collection[int], later: Collection[int]) -> None:
    """Make the later streams wait for what the earlier ones hold now. The host does not wait."""
    event = c_void_p()
    _call("cuCtxPushCurrent_v2", _primary_context(device))
    try:
        _call("cuEventCreate", byref(event), _EVENT_DISABLE_TIMING)
        for first in earlier:
            _call("cuEventRecord", event, c_void_p(first))
            for second in later:
                _call("cuStreamWaitEvent", c_void_p(second), event, 0)
    finally:
        if event:
            _cuda().cuEventDestroy_v2(event)
        _cuda().cuCtxPopCurrent_v2(byref(c_void_p()))
