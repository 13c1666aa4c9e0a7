"""How an array's elements leave it: as Python's numbers and lists, into NumPy, or as shared memory."""

from collections.abc import Callable
from typing import Any, SupportsIndex

from . import _arrow_exports, _column_inputs, _exports, _results
from ._errors import ArgumentError, DTypeError, ShapeError
from ._node import HasNode


class _ManyElementsError(ShapeError, DTypeError):
    """Python's conversions to numbers raise TypeError, and NumPy's truth value raises ValueError."""


class Readable(HasNode):
    """The methods of `Array` that give something other than an array."""

    __slots__ = ()

    @property
    def dtype(self) -> str:
        """NumPy's name for the element type, such as "float64". It compares equal to NumPy's dtype."""
        return self._node.dtype.name

    @property
    def nullable(self) -> bool:
        """Whether it may hold nulls."""
        return self._node.is_nullable

    @property
    def time_format(self) -> str | None:
        """Arrow's format of the dates, times or durations that its integers count, such as "tsu:UTC", or None."""
        return self._node.time_format

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def item(self) -> Any:
        """Wait, and return the only element as a Python number, or None for a null."""
        if self.size != 1:
            raise ShapeError(f"item() needs exactly one element, but the array has shape {self.shape}")
        return _results.to_values(self._node)[0]

    def _only(self, use: str) -> Any:
        if self.size != 1:
            raise _ManyElementsError(f"{use} needs exactly one element, but the array has shape {self.shape}")
        return _results.to_numbers(self._node)[0]

    def __bool__(self) -> bool:
        return bool(self._only("without any() or all(), a truth value"))

    def __int__(self) -> int:
        return int(self._only("int()"))

    def __float__(self) -> float:
        return float(self._only("float()"))

    def __complex__(self) -> complex:
        return complex(self._only("complex()"))

    def __round__(self, digits: SupportsIndex | None = None) -> Any:
        return round(self._only("round()"), digits)

    def __index__(self) -> int:
        if "int" not in self.dtype or self.shape:
            raise DTypeError(f"only an integer array with no axes can stand for an integer, and not {self!r}")
        return int(self)

    def __format__(self, spec: str) -> str:
        return format(self._only(f"the format {spec!r}"), spec) if spec else str(self)

    def tolist(self) -> Any:
        """Wait, and return the elements as nested lists of Python numbers, with None for a null."""
        return _results.to_lists(self._node)

    def to_numpy(self) -> Any:
        """Wait, and return the elements as a new NumPy array. bfloat16 needs the ml_dtypes package."""
        return _results.to_numpy(self._node)

    def __array__(self, dtype: object = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ArgumentError(f"NumPy cannot have {self!r} without a copy")
        result = self.to_numpy()
        return result if dtype is None else result.astype(dtype, copy=False)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        if self.dtype == "bfloat16":
            raise AttributeError("__array_interface__ has no name for bfloat16. Call to_numpy().")
        return _exports.to_interface(self._node, cuda=False)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _exports.to_interface(self._node, cuda=True)

    def __buffer__(self, flags: int, /) -> memoryview:
        """Share row-major host memory. Python calls this from version 3.12."""
        return _exports.to_buffer(self._node, flags)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Share the memory. On a GPU, the consumer's `stream` is made to wait for this array's."""
        return _exports.to_capsule(self._node, stream, max_version, dl_device, copy)

    @property
    def __arrow_c_array__(self) -> Callable[..., tuple[object, object]]:
        """A vector on the host leaves as an Arrow column, with its nulls and its unit."""
        node = self._node
        if len(node.shape) != 1:
            raise AttributeError(f"an Arrow column has one axis, but this array has shape {node.shape}")
        return lambda requested_schema=None: _arrow_exports.to_array(_column_inputs.from_array(node))

    def __dlpack_device__(self) -> tuple[int, int]:
        return _exports.dlpack_device(self._node)
