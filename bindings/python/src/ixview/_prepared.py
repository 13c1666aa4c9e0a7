"""Indices that are checked and sorted once, to be used many times."""

from typing import Any, Literal, NoReturn, SupportsIndex

from . import _indexing, _raw, _results
from ._errors import ArgumentError
from ._indexing import Mode
from ._inputs import to_node
from ._integers import fit
from ._library import lib
from ._native import blank, require_usable
from ._node import HasNode, Node
from ._statements import run
from ._streams import merge


class PreparedIndex(HasNode):
    """A copy of an index, tested against one extent. Make one with `prepare`, and use it wherever an index goes."""

    __slots__ = ("_mode",)
    _mode: Mode

    def __init__(self) -> None:
        raise TypeError("make a PreparedIndex with ixview.prepare()")

    def __reduce__(self) -> NoReturn:
        raise TypeError("an ixview.PreparedIndex cannot be pickled. Pickle the index, and prepare it again.")

    @property
    def mode(self) -> Mode:
        return self._mode

    @property
    def extent(self) -> int:
        """The size of the axes that it fits."""
        return int(lib.ixv_prepared_extent(self._node))

    @property
    def is_range(self) -> bool:
        """Whether none is skipped and the positions, in row-major order, differ by one step other than 0."""
        return bool(lib.ixv_prepared_is_range(self._node))

    @property
    def is_sorted(self) -> bool:
        """Whether no position is below the one before it. A skipped index counts as the lowest."""
        return bool(lib.ixv_prepared_is_sorted(self._node))

    @property
    def is_unique(self) -> bool:
        """Whether no position is selected twice."""
        return bool(lib.ixv_prepared_is_unique(self._node))

    @property
    def most_repeats(self) -> int:
        """The most times that one position is selected."""
        return int(lib.ixv_prepared_most_repeats(self._node))

    @property
    def nbytes(self) -> int:
        """The bytes that it holds on its device: at most 16 for each index."""
        return int(lib.ixv_prepared_bytes(self._node))

    def __repr__(self) -> str:
        found = {"range": self.is_range, "sorted": self.is_sorted, "unique": self.is_unique}
        traits = "".join(f"{name}, " for name, is_true in found.items() if is_true)
        return (
            f"<ixview.PreparedIndex {traits}shape={self.shape}, extent={self.extent}, mode={self.mode}, "
            f"device={self.device}>"
        )


def prepare(index: object, extent: SupportsIndex, *, mode: Mode = "checked", device: object = None) -> PreparedIndex:
    """Copy an index, check it against `extent` and note its order, so that operations need not do so again.

    It waits, and raises BoundsError at once for a bad index, even in "inbounds" mode. `mode` is as for `view`, and is
    fixed from now on. The result is on the index's device, or on `device`: give "cuda" to prepare a host index for
    a GPU. Changing the index afterwards changes nothing.
    """
    flags, size, source = _indexing.view_flags(mode, False), fit(extent, 64, "extent"), to_node(index)
    _indexing.refuse_mask(source)
    return _prepared(lib.ixv_prepare, source, size, flags, mode, device)


def prepare_offsets(
    offsets: object,
    count: SupportsIndex | None = None,
    *,
    mode: Literal["checked", "skip"] = "checked",
    device: object = None,
) -> PreparedIndex:
    """The prepared index that has the value k from offsets[k] up to offsets[k + 1]: a CSR matrix's row of each entry.

    Its extent is len(offsets) - 1, and its length is `count`, which is by default the last offset. The offsets must
    rise from 0 to `count`. In mode "skip" they may start later or end sooner, and the entries outside are skipped.
    It waits, and `device` is as for `prepare`.
    """
    if mode not in ("checked", "skip"):
        raise ArgumentError(f"mode is {mode!r}, but offsets take only 'checked' or 'skip'")
    source = to_node(offsets)
    if count is None:
        is_usable = source.dtype.kind in "iu" and len(source.shape) == 1 and source.shape[0]  # else it is refused below
        count = max(_results.to_numbers(_indexing.subscript(source, -1))[0], 0) if is_usable else 0
    flags = _raw.IXV_SKIP if mode == "skip" else 0
    return _prepared(lib.ixv_prepare_offsets, source, fit(count, 64, "count"), flags, mode, device)


def _prepared(function: Any, source: Node, size: int, flags: int, mode: Mode, device: object) -> PreparedIndex:
    require_usable(source.tensors)
    origins = _results.destination_of(source, device)
    if source.origins and not origins:
        source = _results.copy(source, "cpu")
    prepared = object.__new__(PreparedIndex)
    prepared._node, prepared._mode = blank(origins), mode
    prepared._node.skips = mode == "skip"
    run(merge(origins, source.origins), function, source, size, flags, prepared._node)
    return prepared


def require_agreement(indices: tuple[object, ...], mode: Mode | None, unique: bool) -> None:
    """Refuse a view's options where they contradict a prepared index. Pairs may be unique though their parts repeat."""
    for index in indices:
        if not isinstance(index, PreparedIndex):
            continue
        if mode is not None and mode != index.mode:
            raise ArgumentError(
                f"mode is {mode!r}, but the index was prepared in mode {index.mode!r}, which it keeps. "
                "Give the mode to prepare()."
            )
        if unique and len(indices) == 1 and not index.is_unique:
            raise ArgumentError(f"unique is True, but the prepared index selects a position {index.most_repeats} times")
