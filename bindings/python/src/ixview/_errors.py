"""The library's errors as Python exceptions."""

from . import _interrupts, _native, _raw
from ._library import Returned, lib


class Error(Exception):
    """The base of every exception that ixview defines."""


class ArgumentError(Error, ValueError):
    """An argument is unusable, such as a destination that is read-only."""


class StaleError(ArgumentError):
    """A lazy result of brackets or operators was read after a statement had overwritten one of its inputs."""


class DTypeError(Error, TypeError):
    """The element types do not suit the operation."""


class ShapeError(Error, ValueError):
    """The shapes do not match, or there is no such axis."""


class RangeError(Error, IndexError):
    """A position given as a Python integer is out of bounds, or a key does not suit the array."""


class IntegerOverflowError(Error, OverflowError):
    """A Python integer, or a callable's result, does not fit the type that it meets."""


class LimitError(Error, ValueError):
    """There are too many axes, nodes or elements."""


class DeviceError(Error, RuntimeError):
    """There is no such device or no driver for it, or an array is on another device."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class DriverError(Error, RuntimeError):
    """A CUDA call failed."""


class CompileError(Error, RuntimeError):
    """NVRTC or the C compiler is missing, or refused a functor. The message has the compiler's own text."""


class CaptureError(Error, RuntimeError):
    """The call is impossible while a CUDA graph is being captured."""


class Fault(Error):
    """What only the data could show. The bad elements were skipped, and the next operation works as usual."""

    position: int
    """The first bad element's row-major position: in the index array for a view's bad index, else in the
    destination. It is -1 if a functor failed while it combined or compared two."""
    count: int
    """How many of the destination's elements were bad."""
    dropped: int
    """How many later operations were dropped before the fault was raised."""
    later_count: int
    """How many more elements were bad in later operations that were not dropped."""
    operation: str
    """The operation that faulted, such as "update(add)"."""
    label: str
    """The "file:line" that queued it, or of its statement in a fused block."""
    statement: int | None
    """Which statement of a fused block it was, counting from 1. None outside a block."""


class BoundsError(Fault, IndexError):
    """An index array held an index out of range, or a functor used one on its own arrays."""

    index: int
    """The first bad index, as it was written."""
    axis: int
    """The axis that it indexed."""
    extent: int
    """The size of that axis."""
    operand: int | None
    """0 if it was the destination's, n if it was the n-th indexed source's from the left, else None."""
    array: int | None
    """Which of a functor's arrays it indexed, counting from 0. None for a view's index."""


class DivisionError(Fault, ZeroDivisionError):
    """An integer was divided by zero."""


class CastError(Fault, ValueError):
    """NaN or an out-of-range float was cast to an integer."""

    value: float


class PowerError(Fault, ValueError):
    """An integer was raised to a negative power."""

    exponent: int


class FunctorError(Fault, RuntimeError):
    """A functor called fail(code), or wrote to an array that it may only read."""

    code: int
    array: int | None
    """Which of its arrays it wrote to, counting from 0. None if it called fail."""


class CapacityError(Fault, ValueError):
    """A compaction kept more rows than its destination has. Those that fit were written."""

    kept: int
    capacity: int


class NullError(Fault, ValueError):
    """A null was stored or read where only plain numbers can be. `fill_null` replaces it."""


_CLASSES: dict[int, type[Error]] = {
    _raw.IXV_ERROR_ARGUMENT: ArgumentError,
    _raw.IXV_ERROR_TYPE: DTypeError,
    _raw.IXV_ERROR_SHAPE: ShapeError,
    _raw.IXV_ERROR_RANGE: RangeError,
    _raw.IXV_ERROR_OVERFLOW: IntegerOverflowError,
    _raw.IXV_ERROR_LIMIT: LimitError,
    _raw.IXV_ERROR_DEVICE: DeviceError,
    _raw.IXV_ERROR_MEMORY: OutOfMemoryError,
    _raw.IXV_ERROR_DRIVER: DriverError,
    _raw.IXV_ERROR_COMPILE: CompileError,
    _raw.IXV_ERROR_CAPTURE: CaptureError,
    _raw.IXV_FAULT_BOUNDS: BoundsError,
    _raw.IXV_FAULT_DIVISION: DivisionError,
    _raw.IXV_FAULT_CAST: CastError,
    _raw.IXV_FAULT_POWER: PowerError,
    _raw.IXV_FAULT_FUNCTOR: FunctorError,
    _raw.IXV_FAULT_CAPACITY: CapacityError,
    _raw.IXV_FAULT_NULL: NullError,
}


def _text(text: bytes) -> str:
    return text.decode(errors="replace")


def _describe(error: Returned) -> Error:
    exception = _CLASSES.get(lib.ixv_error_code(error), Error)(_text(lib.ixv_error_message(error)))
    if isinstance(exception, Fault):
        exception.position = lib.ixv_error_position(error)
        exception.count = lib.ixv_error_count(error)
        exception.dropped = lib.ixv_error_dropped(error)
        exception.later_count = lib.ixv_error_later_count(error)
        exception.operation = _text(lib.ixv_error_operation(error))
        exception.label = _text(lib.ixv_error_label(error))
        exception.statement = lib.ixv_error_statement(error) or None
    if isinstance(exception, BoundsError | FunctorError):
        array = lib.ixv_error_functor_array(error)
        exception.array = None if array < 0 else array
    if isinstance(exception, BoundsError):
        index = lib.ixv_error_index(error)
        exception.index = index % 2**64 if lib.ixv_error_index_dtype(error) == _raw.IXV_U64 else index
        operand = lib.ixv_error_operand(error)
        exception.operand = None if operand < 0 else operand
        exception.axis = lib.ixv_error_axis(error)
        exception.extent = lib.ixv_error_extent(error)
    elif isinstance(exception, CastError):
        exception.value = lib.ixv_error_value(error)
    elif isinstance(exception, PowerError):
        exception.exponent = lib.ixv_error_index(error)
    elif isinstance(exception, FunctorError):
        exception.code = lib.ixv_error_functor_code(error)
    elif isinstance(exception, CapacityError):
        exception.kept, exception.capacity = lib.ixv_error_index(error), lib.ixv_error_extent(error)
    return exception


def check(error: Returned | None) -> None:
    """Raise what a C function returned, unless that is success."""
    if not error:
        return
    try:
        interrupted = lib.ixv_error_code(error) == _raw.IXV_ERROR_INTERRUPTED
        raise (interrupted and _interrupts.take()) or _describe(error)
    except Error:
        lib.ixv_clear(error)  # only now, since a fault that a signal's exception has overtaken is still unread
        raise


_native.connect(Error=Error, check=check)
