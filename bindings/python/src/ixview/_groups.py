"""A reduction for each group of an index, into new memory. Each takes what `array` takes, and does not wait."""

from typing import Any, Literal, Protocol, SupportsIndex, overload

from . import _deferred, _indexing, _nulls, _raw, _results
from ._array import Array, from_node
from ._dtypes import DType
from ._errors import ArgumentError, ShapeError
from ._indexing import Mode
from ._inputs import to_node
from ._integers import fit
from ._library import lib
from ._native import require_usable, to_fresh_node
from ._node import Node, derive, joining
from ._prepared import PreparedIndex, require_agreement
from ._recording import current
from ._statements import record, run


class _Grouping:
    """The arguments that all these functions have, once they are known to agree."""

    def __init__(self, values: object, index: object, extent: SupportsIndex | None, mode: Mode | None) -> None:
        self.flags = _indexing.view_flags("checked" if mode is None else mode, False)
        require_agreement((index,), mode, False)
        if extent is not None:
            self.extent = fit(extent, 64, "extent")
        elif isinstance(index, PreparedIndex):
            self.extent = index.extent
        else:
            raise ArgumentError("give the extent, which is the number of groups: only a prepared index knows its own")
        self.values, self.index = to_fresh_node(values), to_fresh_node(index)
        _indexing.refuse_mask(self.index)
        shape, leading = self.values.shape, self.index.shape
        if not shape:
            self.values = from_node(self.values).broadcast_to(leading)._node
        elif shape[: len(leading)] != leading:
            raise ShapeError(f"the values have shape {shape}, which must start with the index's shape {leading}")

    def reduce(self, op: int, order: int = 0) -> Array:
        dtype, time_format = _deferred.reduced_type(self.values, op)
        numbers = self._combine(_nulls.known(self.values), dtype, op, order)
        return from_node(_nulls.assemble(numbers, time_format, self._validity()))

    def _validity(self) -> Node | None:
        """False for a group that has nulls and nothing else. An empty one is as it would be with no nulls."""
        if not self.values.is_nullable:
            return None
        null, number = (derive("ixv_scalar", _raw.IXV_U8, rank) for rank in (b"\1", b"\2"))
        ranks = derive("ixv_where", _nulls.validity(self.values), number, null)
        highest = self._combine(ranks, ranks.dtype, _raw.IXV_MAXIMUM, 0)
        return derive("ixv_binary", _raw.IXV_NOT_EQUAL, highest, null)

    def _combine(self, values: Node, dtype: DType, op: int, order: int) -> Node:
        operands = joining([values, self.index])
        require_usable(operands.tensors)
        shape = self.extent, *values.shape[len(self.index.shape) :]
        block = current()
        if block is None:
            result = _results.empty(shape, dtype, operands.origins[:1])
            flags = order | _raw.IXV_OVERWRITE | _raw.IXV_NEVER_DROP
            run(operands.origins, lib.ixv_update, self._rows_of(result), op, values, flags)
            return result

        # A block's updates always use the old values, so those must be ones that change nothing.
        result = _deferred.new_result(block, operands, dtype, shape)
        rows = self._rows_of(result)
        record(block, "ixv_fused_assign", result, (to_node(op == _raw.IXV_MULTIPLY),), 0)
        if op in (_raw.IXV_MINIMUM, _raw.IXV_MAXIMUM):  # any value of the group will do
            record(block, "ixv_fused_assign", rows, (values,), 0)
        record(block, "ixv_fused_update", rows, (op, values), order)
        return result

    def _rows_of(self, result: Node) -> Node:
        return _indexing.take(result, 0, self.index, self.flags)

    def find(self, op: int) -> tuple[Array, Array]:
        arguments = _nulls.known(self.values), self.index, self.extent, op, self.flags
        values, positions = _results.compute(lib.ixv_argreduce_groups, *arguments, wanted=(True, True))
        return from_node(_nulls.assemble(values, self.values.time_format, self._validity())), from_node(positions)


def group_sum(
    values: object,
    index: object,
    extent: SupportsIndex | None = None,
    *,
    mode: Mode | None = None,
    ordered: bool = False,
    reproducible: bool = False,
) -> Array:
    """`extent` rows, of which row k is the sum of the rows of `values` whose index is k, or 0 if there are none.

    The type is that of `sum`. One number stands for every row, so 1 counts them. A prepared index needs no `extent`.
    The options are as for `view`.
    """
    return _Grouping(values, index, extent, mode).reduce(_raw.IXV_ADD, _indexing.order_flags(ordered, reproducible))


def group_prod(
    values: object,
    index: object,
    extent: SupportsIndex | None = None,
    *,
    mode: Mode | None = None,
    ordered: bool = False,
    reproducible: bool = False,
) -> Array:
    """As `group_sum`, for the product. That of an empty group is 1."""
    order = _indexing.order_flags(ordered, reproducible)
    return _Grouping(values, index, extent, mode).reduce(_raw.IXV_MULTIPLY, order)


class _Extreme(Protocol):
    @overload
    def __call__(
        self,
        values: object,
        index: object,
        extent: SupportsIndex | None = None,
        *,
        mode: Mode | None = None,
        return_index: Literal[False] = False,
    ) -> Array: ...

    @overload
    def __call__(
        self,
        values: object,
        index: object,
        extent: SupportsIndex | None = None,
        *,
        mode: Mode | None = None,
        return_index: Literal[True],
    ) -> tuple[Array, Array]: ...


def _extreme(name: str, op: int, which: str) -> _Extreme:
    def function(
        values: object,
        index: object,
        extent: SupportsIndex | None = None,
        *,
        mode: Mode | None = None,
        return_index: bool = False,
    ) -> Any:
        grouping = _Grouping(values, index, extent, mode)
        return grouping.find(op) if return_index else grouping.reduce(op)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = (
        f"As `group_sum`, for the {which} element. NaN wins, and an empty group has 0.\n\n"
        "With `return_index` it gives a pair: those, and the first row that holds each, or len(index) if none does."
    )
    return function


group_min = _extreme("group_min", _raw.IXV_MINIMUM, "least")
group_max = _extreme("group_max", _raw.IXV_MAXIMUM, "greatest")
