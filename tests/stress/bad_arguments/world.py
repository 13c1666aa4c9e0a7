"""A queue, and good handles and memory to call functions with."""

import ctypes
from functools import cached_property

from .library import IXV, c_list, check, int64s, lib

ABSENT_GPU = 99  # an array can be declared on it, but no queue is there
ARROW_SIZE = 128  # of an ArrowDeviceArray, the largest of Arrow's structures
RELEASE = ctypes.CFUNCTYPE(None, ctypes.c_void_p)

# A GPU gives memory back in some later call, so a world's structures and callbacks must outlive it.
_closed = []


@ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p)
def host_function(context, count, operand_count, dtypes, blocks):
    return 0


class World:
    """Owns all that it makes, until it is closed."""

    def __init__(self, device):
        self.device, self.on_gpu = device, device == IXV.CUDA
        self.handles, self.blocks, self.uploads, self.releases, self.streams = [], [], [], [], []
        self.release = RELEASE(self.releases.append)
        self.queue = self.make("queue_create", device, 0, None)

    def close(self):
        for stream in self.streams:
            RELEASE(ctypes.c_void_p.from_buffer(stream, 24).value)(stream)
        for handle in reversed(self.handles):
            lib.ixv_release(handle)
        _closed.append(self)

    def keep(self, handle):
        self.handles.append(handle)
        return handle

    def make(self, function, *arguments):
        out = ctypes.c_void_p()
        check(getattr(lib, f"ixv_{function}")(*arguments, ctypes.byref(out)))
        return self.keep(out.value)

    def block(self, size=512):
        """The address of zeroed host memory."""
        return self.held((ctypes.c_int64 * (size // 8))())

    def held(self, memory):
        """The address of host memory, which then outlives the world."""
        self.blocks.append(memory)
        return ctypes.addressof(memory)

    def upload(self, dtype, item_type, items, shape=None):
        shape, host = shape or [len(items)], c_list(item_type, items)
        self.blocks.append(host)
        wrapped = self.make("wrap", IXV.CPU, 0, host, dtype, len(shape), int64s(*shape), None, 0)
        array = self.make("copy", self.queue, wrapped)
        self.uploads.append((array, bytes(host)))
        return array

    def i64(self, *items, shape=None):
        return self.upload(IXV.I64, ctypes.c_int64, items, shape)

    def u8(self, *items, dtype=IXV.U8):
        return self.upload(dtype, ctypes.c_uint8, items)

    def is_unchanged(self):
        """Whether every array still holds what was uploaded. A fault in the queue fails the test."""
        check(lib.ixv_sync(self.queue))
        for array, uploaded in self.uploads:
            now = ctypes.create_string_buffer(len(uploaded))
            check(lib.ixv_read(self.queue, array, now, len(uploaded)))
            if now.raw != uploaded:
                return False
        return True

    def functor(self, source):
        return self.make("functor_create", source.encode(), b"f", None, 0, 0)

    def declared_on(self, device_type, device_id, like):
        """Host memory of an array's shape and type, which is said to be on a device."""
        layout = lib.ixv_array_dtype(like), lib.ixv_array_ndim(like), lib.ixv_array_shape(like)
        return self.make("wrap", device_type, device_id, self.block(), *layout, None, 0)

    def column_of(self, values):
        return self.make("table_wrap", b"l", 0, 4, None, values, None)

    def host_column(self):
        return self.column_of(self.declared_on(IXV.CPU, 0, self.vector))

    def exported(self, table):
        """The ArrowSchema and ArrowDeviceArray of a table."""
        structures = [ctypes.create_string_buffer(ARROW_SIZE) for _ in range(2)]
        check(lib.ixv_table_to_arrow(self.queue, table, IXV.ARROW_DEVICE, *structures))
        return structures

    def stream_of(self, table):
        """The ArrowArrayStream of a table on the host."""
        stream = ctypes.create_string_buffer(ARROW_SIZE)
        check(lib.ixv_table_to_arrow_stream(table, stream))
        self.streams.append(stream)
        return stream

    @cached_property
    def vector(self):
        return self.i64(40, 10, 30, 20)

    @cached_property
    def matrix(self):
        return self.i64(1, 2, 3, 4, 5, 6, shape=[2, 3])

    @cached_property
    def index(self):
        return self.i64(1, 0, 1, 1)

    @cached_property
    def mask(self):
        return self.u8(1, 0, 1, 1, dtype=IXV.BOOL)

    @cached_property
    def scalar(self):
        return self.make("scalar", IXV.I64, int64s(7))

    @cached_property
    def prepared(self):
        """The range 1, 2, 3 on an axis of 4."""
        return self.make("prepare", self.queue, self.i64(1, 2, 3), 4, 0)

    @cached_property
    def stateful(self):
        return self.make("functor_create", b"void f(int64_t *x, const int64_t *s) { *x += *s; }", b"f", int64s(1), 8, 0)

    @cached_property
    def fused(self):
        """It has a statement, which gives it a device, and is not yet planned."""
        fused = self.make("fused_create")
        check(lib.ixv_fused_update(fused, self.vector, IXV.ADD, self.index, 0))
        return fused

    @cached_property
    def column(self):
        return self.column_of(self.vector)

    @cached_property
    def struct(self):
        names = c_list(ctypes.c_char_p, [b"a"])
        return self.make("table_from_columns", 4, 1, names, c_list(ctypes.c_void_p, [self.column]))

    @cached_property
    def chunked(self):
        return self.make("table_from_chunks", 2, c_list(ctypes.c_void_p, [self.host_column(), self.host_column()]))

    @cached_property
    def encoded(self):
        """A column of positions in a dictionary, which only Arrow's structures can describe."""
        schema, array = self.exported(self.column_of(self.index))
        words = self.exported(self.column)
        ctypes.c_void_p.from_buffer(schema, 48).value = ctypes.addressof(words[0])
        ctypes.c_void_p.from_buffer(array, 56).value = ctypes.addressof(words[1])
        self.blocks.append(words)
        return self.make("table_from_arrow", self.queue, schema, array, IXV.ARROW_DEVICE)

    @cached_property
    def fault(self):
        """Of column 7, then 9, of a matrix with 2 rows and 3 columns; one later operation is dropped."""
        view = self.make("view", self.matrix, 1, self.i64(0, 1, 7, 9), 0)
        other = self.vector
        check(lib.ixv_queue_set_label(self.queue, b"here"))
        check(lib.ixv_assign(self.queue, view, self.scalar, 0))
        check(lib.ixv_assign(self.queue, other, self.scalar, 0))
        self.uploads.clear()
        return self.keep(lib.ixv_sync(self.queue))

    @cached_property
    def one_of_each(self):
        """A handle of each kind, by its type in the header."""
        return {
            "ixv_queue": self.queue,
            "ixv_array": self.scalar,
            "ixv_functor": self.stateful,
            "ixv_fused": self.make("fused_create"),
            "ixv_table": self.make("table_wrap", b"n", 0, 4, None, None, None),
            "ixv_scope": self.keep(lib.ixv_scope_begin(self.queue)),
            "ixv_error": self.keep(lib.ixv_sync(None)),
        }
