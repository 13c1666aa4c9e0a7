"""Seeded Arrow data of every supported type, and the awkward layouts that it may arrive in."""

import ctypes
import struct
from decimal import Decimal

import numpy as np
import pyarrow as pa

from ixview import _arrow

NUMBERS = [pa.type_for_alias(name) for name in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8")]
TIMES = [
    *(pa.date32(), pa.date64(), pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")),
    *(pa.timestamp("s"), pa.timestamp("ms", "UTC"), pa.timestamp("us", "-03:30"), pa.timestamp("ns")),
    *(pa.duration(unit) for unit in ("s", "ms", "us", "ns")),
]
DECIMALS = [pa.decimal32(7, 2), pa.decimal64(15, -2), pa.decimal128(38, 9), pa.decimal256(70, 30)]
TEXTS = [pa.string(), pa.large_string(), pa.binary(), pa.large_binary()]
INNER = pa.struct([("flag", pa.bool_()), ("nothing", pa.null()), ("word", pa.dictionary(pa.int16(), pa.string()))])
TYPES = [
    *(pa.null(), pa.bool_(), *NUMBERS, *TIMES, *DECIMALS, *TEXTS),
    *(pa.month_day_nano_interval(), pa.binary(3), pa.binary(70), pa.uuid(), pa.json_()),
    *(pa.dictionary(pa.int8(), pa.string()), pa.dictionary(pa.uint32(), pa.int64())),
    pa.struct([("text", pa.string()), pa.field("inner", INNER, metadata={"depth": "2"}), ("number", pa.int32())]),
    pa.struct([]),
]
VIEWS = [pa.string_view(), pa.binary_view()]
WORD = pa.dictionary(pa.int32(), pa.string())
NESTED = [
    *VIEWS,
    *(pa.list_(pa.int32()), pa.large_list(pa.string()), pa.list_(pa.bool_(), 3), pa.list_(pa.int8(), 0)),
    *(pa.list_(pa.null()), pa.list_(WORD), pa.list_(pa.list_(pa.string_view(), 2)), pa.list_(pa.list_(pa.int16()))),
    *(pa.map_(pa.string(), pa.large_list(pa.float32())), pa.dictionary(pa.uint8(), pa.string_view())),
    pa.struct([("items", pa.list_(pa.struct([("text", pa.string_view()), ("inner", INNER)]))), ("n", pa.int8())]),
]
CHOICES = [pa.field("n", pa.int16()), pa.field("text", pa.string()), pa.field("items", pa.list_(pa.bool_()))]
HOST_ONLY = [
    *(pa.list_view(pa.int64()), pa.large_list_view(pa.string_view()), pa.list_view(pa.list_view(pa.bool_()))),
    *(pa.sparse_union(CHOICES, [5, 0, 127]), pa.dense_union(CHOICES, [9, 3, 1]), pa.list_(pa.dense_union(CHOICES))),
    *(pa.run_end_encoded(pa.int16(), pa.string()), pa.run_end_encoded(pa.int64(), pa.list_(pa.int8()))),
    pa.struct([("runs", pa.run_end_encoded(pa.int32(), pa.float64())), ("choice", pa.sparse_union(CHOICES))]),
    pa.list_(pa.run_end_encoded(pa.int32(), pa.bool_()), 2),
]
SCHEMA = pa.schema(
    [pa.field(f"é{k} {kind}", kind, metadata={"number": str(k)}) for k, kind in enumerate(TYPES)],
    metadata={"origin": "random", "bytes": b"\0\xff"},
)
PER_DAY = {"s": 86_400, "ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}


def buffer(rng, data):
    """Half of them start at an odd address."""
    data, shift = np.frombuffer(data, np.uint8), int(rng.choice([0, 0, 0, 1, 3, 7]))
    room = np.zeros(len(data) + shift, np.uint8)
    room[shift:] = data
    return pa.py_buffer(room[shift:])


def bits(rng, flags):
    return buffer(rng, np.packbits(flags, bitorder="little"))


def validity(rng, rows):
    """Absent, all set, mixed or all clear."""
    share = rng.choice([-1, 1, 0.9, 0.5, 0.5, 0])
    return None if share < 0 else bits(rng, rng.random(rows) < share)


def fixed_values(rng, kind, rows):
    if kind in DECIMALS:
        factor = 10 ** (kind.precision - 7) + 1
        few = [pa.array([Decimal(f"{k * factor}E{-kind.scale}")], kind) for k in (0, 1, -1, 987_654, -123_456)]
        few = np.array([np.frombuffer(one.buffers()[1], np.uint8)[: kind.byte_width] for one in few])
        return few[rng.integers(0, len(few), rows)].tobytes()
    if pa.types.is_floating(kind):
        return rng.normal(size=rows).astype(f"f{kind.byte_width}")
    if kind not in TIMES:
        return rng.bytes(rows * kind.byte_width)
    if pa.types.is_date(kind):
        values = rng.integers(-50_000, 50_000, rows) * (PER_DAY["ms"] if kind == pa.date64() else 1)
    else:
        day = PER_DAY[kind.unit]
        values = rng.integers(*((0, day) if pa.types.is_time(kind) else (-9000 * day, 9000 * day)), rows)
    return values.astype(f"i{kind.byte_width}")


def views(rng, rows):
    """The views, in no order and some the same, and the two buffers that the long ones point into."""
    heaps = [rng.integers(0, 128, 400, np.uint8).tobytes() for _ in range(2)]
    entries = []
    for length in rng.choice([0, 1, 4, 5, 12, 13, 40, 300], rows).tolist():
        heap, start = int(rng.integers(2)), int(rng.integers(100))
        text = heaps[heap][start : start + length]
        entries.append(
            struct.pack("i12s", length, text) if length <= 12 else struct.pack("i4sii", length, text, heap, start)
        )
    return [buffer(rng, data) for data in (b"".join(entries), *heaps)]


def lists(rng, kind, rows):
    """The buffers after the validity, and the child."""
    if pa.types.is_fixed_size_list(kind):
        return [], array(rng, kind.value_type, rows * kind.list_size)
    width = "i8" if str(kind).startswith("large") else "i4"
    lengths = rng.choice([0, 1, 2, 3, 9], rows + 1, p=[0.3, 0.3, 0.2, 0.15, 0.05]).astype(width)
    if pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind):
        starts = rng.integers(0, 20, rows).astype(width)
        return [buffer(rng, starts), buffer(rng, lengths[:rows])], array(rng, kind.value_type, 30)
    offsets = np.cumsum(lengths).astype(width)
    count = int(offsets[-1]) + 2
    if not pa.types.is_map(kind):
        return [buffer(rng, offsets)], array(rng, kind.value_type, count)
    entries = [pa.array(rng.integers(0, 99, count)).cast(kind.key_type), array(rng, kind.item_type, count)]
    return [buffer(rng, offsets)], pa.StructArray.from_arrays(entries, fields=[kind.key_field, kind.item_field])


def union(rng, kind, rows):
    chosen = rng.integers(0, kind.num_fields, rows)
    data = [buffer(rng, np.array(kind.type_codes, "i1")[chosen])]
    if kind.mode == "dense":
        data.append(buffer(rng, np.sort(rng.integers(0, max(rows, 1), rows)).astype("i4")))
    return pa.Array.from_buffers(kind, rows, [None, *data], children=[array(rng, each.type, rows) for each in kind])


def runs(rng, kind, rows):
    ends = np.unique([*rng.integers(1, rows + 2, rows // 3), rows + 1])
    return pa.RunEndEncodedArray.from_arrays(pa.array(ends, kind.run_end_type), array(rng, kind.value_type, len(ends)))[
        :rows
    ]


def whole_array(rng, kind, rows):
    """Null rows have values and bytes like any other."""
    if kind == pa.null():
        return pa.nulls(rows)
    if isinstance(kind, pa.BaseExtensionType):
        return pa.ExtensionArray.from_storage(kind, whole_array(rng, kind.storage_type, rows))
    if pa.types.is_union(kind) or pa.types.is_run_end_encoded(kind):
        return (union if pa.types.is_union(kind) else runs)(rng, kind, rows)
    valid = validity(rng, rows)
    if pa.types.is_dictionary(kind):
        words = pa.array(rng.permutation(40)[: rng.integers(2, 20)]).cast(pa.string()).cast(kind.value_type).slice(1)
        indices = rng.integers(0, len(words), rows).astype(kind.index_type.to_pandas_dtype())
        return pa.DictionaryArray.from_buffers(kind, rows, [valid, buffer(rng, indices)], words)
    if pa.types.is_struct(kind):
        return pa.Array.from_buffers(kind, rows, [valid], children=[array(rng, field.type, rows) for field in kind])
    if pa.types.is_nested(kind):
        data, child = lists(rng, kind, rows)
        return pa.Array.from_buffers(kind, rows, [valid, *data], children=[child])
    if kind in VIEWS:
        data = views(rng, rows)
    elif kind in TEXTS:
        lengths = rng.choice([0, 1, 2, 7, 8, 17, 300], rows + 1, p=[0.2, 0.2, 0.2, 0.15, 0.15, 0.09, 0.01])
        offsets = np.cumsum(lengths).astype("i8" if "large" in str(kind) else "i4")
        data = [buffer(rng, offsets), buffer(rng, rng.integers(0, 128, offsets[-1], np.uint8))]
    else:
        data = [bits(rng, rng.random(rows) < 0.5) if kind == pa.bool_() else buffer(rng, fixed_values(rng, kind, rows))]
    return pa.Array.from_buffers(kind, rows, [valid, *data])


def array(rng, kind, rows):
    """A slice that starts at any bit."""
    before = int(rng.integers(0, 70))
    return whole_array(rng, kind, before + rows + int(rng.integers(0, 9))).slice(before, rows)


def batch(rng, rows):
    return pa.RecordBatch.from_arrays([array(rng, kind, rows) for kind in TYPES], schema=SCHEMA)


def cuts(rng, rows, chunks):
    """The lengths of that many chunks, some of which may be empty."""
    return np.diff([0, *sorted(rng.integers(0, rows + 1, chunks - 1)), rows]).tolist()


def table(rng, rows, chunks):
    return pa.Table.from_batches([batch(rng, length) for length in cuts(rng, rows, chunks)])


def with_nulls(rng, values, chunks):
    """NumPy's values as a sliced and chunked column, a tenth of which is null."""
    before = int(rng.integers(0, 70))
    padded = np.concatenate([np.zeros(before, values.dtype), values])
    column = pa.array(padded, mask=rng.random(len(padded)) < 0.1).slice(before)
    lengths = cuts(rng, len(values), chunks)
    return pa.chunked_array([column.slice(sum(lengths[:k]), length) for k, length in enumerate(lengths)])


class Uncounted:
    """A batch or an array that does not say how many nulls it has. pyarrow counts them as it exports."""

    def __init__(self, data):
        self.data = data

    def __arrow_c_array__(self, requested_schema=None):
        capsules = self.data.__arrow_c_array__()
        nodes = [_arrow.inside(capsules[1], _arrow.Array)]
        for node in nodes:
            if not node.n_buffers or node.buffers[0]:
                node.null_count = -1
            nodes += [node.children[k].contents for k in range(node.n_children)]
        return capsules


class Counted:
    """An array whose release callback counts its calls."""

    def __init__(self, data):
        self.data, self.releases = data, 0
        self.callback = _arrow.Release(self.release)

    def release(self, address):
        self.releases += 1
        _arrow.Array.from_address(address).release = self.original
        self.original(address)

    def __arrow_c_array__(self, requested_schema=None):
        capsules = self.data.__arrow_c_array__()
        root = _arrow.inside(capsules[1], _arrow.Array)
        self.original = _arrow.Release(ctypes.cast(root.release, ctypes.c_void_p).value)
        root.release = self.callback
        return capsules
