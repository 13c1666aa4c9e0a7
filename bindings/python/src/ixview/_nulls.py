"""What an array has beside its plain numbers: its nulls and its unit of time."""

from collections.abc import Callable

from . import _raw
from ._dtypes import DType
from ._node import Node, derive, express


def zero(dtype: DType) -> Node:
    return derive("ixv_scalar", dtype.code, bytes(dtype.size))


def null(dtype: DType) -> Node:
    node = derive("ixv_nullable", zero(dtype), derive("ixv_scalar", _raw.IXV_BOOL, b"\0"))
    node.watches = ()
    return node


def unchanged(source: Node) -> Node:
    """The same values and unit, as an expression."""
    if source.time_format:
        return express("ixv_binary", _raw.IXV_MAXIMUM, source, source)
    return express("ixv_cast", source, source.dtype.code)


def validity(source: Node) -> Node:
    """Bools that are false at its nulls."""
    return express("ixv_unary", _raw.IXV_LOGICAL_NOT, express("ixv_is_null", source))


def numbers(source: Node) -> Node:
    """With no unit, and with zero for a null."""
    if source.time_format:
        source = express("ixv_cast", source, source.dtype.code)
    return express("ixv_fill_null", source, zero(source.dtype)) if source.is_nullable else source


def known(source: Node) -> Node:
    """Its numbers, skipped at its nulls."""
    if not source.is_nullable:
        return numbers(source)
    node = express("ixv_view_masked", numbers(source), validity(source))
    node.skips = True
    return node


def assemble(values: Node, time_format: str | None, valid: Node | None) -> Node:
    """Plain numbers with a unit and a validity, either of which may be None."""
    if time_format:
        values = derive("ixv_as_time", values, time_format.encode())
    return values if valid is None else express("ixv_nullable", values, valid)


def store(source: Node, keep: Callable[[Node], Node]) -> Node:
    """A copy by `keep`, which can hold only plain numbers."""
    values = keep(numbers(source))
    return assemble(values, source.time_format, keep(validity(source)) if source.is_nullable else None)
