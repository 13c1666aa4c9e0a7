"""A few statements over one index, each with what NumPy expects of it when some of the index is bad."""

import ctypes

import numpy as np
from model.abi import FIELDS, Handle, Queue, check, handles, int64s, lib, raw

COUNT, EXTENT, ROWS = 5000, 300, 3  # several blocks on a GPU
VALUES = np.arange(1, COUNT + 1)
TABLE = np.arange(EXTENT) * 7 + 1
HUGE = 1e30
LOOK_UP = b"int64_t f(int64_t k, ixv_i64_1d table) { if (k < 0) fail(-5); return k < 0 ? 0 : ixv_get(table, k); }"
REPORT = (*FIELDS, "functor_code", "functor_array")


def scalar(number):
    if isinstance(number, float):
        return Handle("scalar", raw.IXV_F64, ctypes.byref(ctypes.c_double(number)))
    return Handle("scalar", raw.IXV_I64, ctypes.byref(ctypes.c_int64(number)))


class Machine:
    """The arrays of one device. `put` copies a NumPy array there, and gives the copy and its address."""

    def __init__(self, device, put):
        self.queue = Queue(device)
        self.memory = {}
        contents = {"index": 0 * VALUES, "values": VALUES, "table": TABLE, "out": 0 * VALUES, "later": np.array([0])}
        for name, array in contents.items():
            self.memory[name], address = put(array)
            setattr(self, name, Handle("wrap", device, 0, address, raw.IXV_I64, 1, int64s(array.shape), None, 0))
        self.bins = Handle("slice", self.out, 0, 0, EXTENT, 1)
        self.zero, self.one = scalar(0), scalar(1)
        self.statements = [statement(self) for statement in STATEMENTS]

    def view(self, parent, flags=0, axis=0):
        return Handle("view", parent, axis, self.index, flags)

    def is_good(self):
        unsigned = Handle("cast", self.index, raw.IXV_U64)
        return Handle("binary", raw.IXV_LESS, unsigned, scalar(EXTENT))

    def assign(self, dst, src, flags=0):
        return lambda: check(lib.ixv_assign(self.queue, dst, src, flags))

    def add(self, dst, src):
        return lambda: check(lib.ixv_update(self.queue, dst, raw.IXV_ADD, src, 0))

    def start(self, statement, label, dropped):
        """Queues the statement on a zeroed `out`, and then some operations that its fault must drop."""
        self.assign(self.out, self.zero)()
        check(lib.ixv_queue_set_label(self.queue, label))
        self.statements[statement].run()
        check(lib.ixv_queue_set_label(self.queue, None))
        for _ in range(dropped):
            self.add(self.later, self.one)()

    def recover(self):
        """Gives the fault's fields and message, and then adds one to `later`."""
        fault = lib.ixv_sync(self.queue)
        report = {name: getattr(lib, f"ixv_error_{name}")(fault) for name in (*REPORT, "message")}
        lib.ixv_release(fault)
        self.add(self.later, self.one)()
        return report

    def read(self, array, count):
        host = np.empty(count, np.int64)
        check(lib.ixv_read(self.queue, array, host.ctypes.data, host.nbytes))
        return host


# `expect` changes `out` as the statement does, and gives the fields of the report that are its own. `good` says
# which of the index is in range, and `first` is the first that is not.


def out_of_bounds(index, **more):
    return {
        "code": raw.IXV_FAULT_BOUNDS,
        "index": index,
        "index_dtype": raw.IXV_I64,
        "extent": EXTENT,
        "ndim": 1,
    } | more


class Gather:
    def __init__(self, on):
        self.run = on.assign(on.out, on.view(on.table))

    def expect(self, out, index, good, first):
        out[good] = TABLE[index[good]]
        return out_of_bounds(index[first])


class ScatterAdd:
    def __init__(self, on):
        self.run = on.add(on.view(on.bins), on.values)

    def expect(self, out, index, good, first):
        np.add.at(out, index[good], VALUES[good])
        return out_of_bounds(index[first], operation=b"update(add)")


class StrictScatterAdd:
    def __init__(self, on):
        self.run = on.add(on.view(on.bins, raw.IXV_STRICT), on.values)

    def expect(self, out, index, good, first):
        return out_of_bounds(index[first], operation=b"update(add)")


class OrderedScatter:
    def __init__(self, on):
        self.run = on.assign(on.view(on.bins), on.values, raw.IXV_ORDERED)

    def expect(self, out, index, good, first):
        np.maximum.at(out, index[good], VALUES[good])  # the values rise, so the last is the greatest
        return out_of_bounds(index[first])


class CountInColumns:
    def __init__(self, on):
        matrix = Handle("reshape", Handle("slice", on.out, 0, 0, ROWS * EXTENT, 1), 2, int64s((ROWS, EXTENT)))
        self.run = on.add(on.view(matrix, axis=1), on.one)

    def expect(self, out, index, good, first):
        out[: ROWS * EXTENT] = np.tile(np.bincount(index[good], minlength=EXTENT), ROWS)
        return out_of_bounds(index[first], operation=b"update(add)", axis=1, ndim=2, count=ROWS * np.sum(~good))


class Divide:
    def __init__(self, on):
        divisor = Handle("where", on.is_good(), scalar(2), on.zero)
        self.run = on.assign(on.out, Handle("binary", raw.IXV_FLOOR_DIVIDE, on.values, divisor))

    def expect(self, out, index, good, first):
        out[good] = VALUES[good] // 2
        return {"code": raw.IXV_FAULT_DIVISION}


class Cast:
    def __init__(self, on):
        huge = Handle("binary", raw.IXV_MULTIPLY, on.index, scalar(HUGE))
        self.run = on.assign(on.out, Handle("cast", Handle("where", on.is_good(), on.values, huge), raw.IXV_I64))

    def expect(self, out, index, good, first):
        out[good] = VALUES[good]
        return {"code": raw.IXV_FAULT_CAST, "value": index[first] * HUGE}


class LookUpInFunctor:
    def __init__(self, on):
        functor = Handle("functor_bind", Handle("functor_create", LOOK_UP, b"f", None, 0, 0), 1, handles([on.table]))
        self.run = on.assign(on.out, Handle("apply", functor, raw.IXV_I64, 1, handles([on.index])))

    def expect(self, out, index, good, first):
        out[good] = TABLE[index[good]]
        if index[first] < 0:
            return {"code": raw.IXV_FAULT_FUNCTOR, "functor_code": -5}
        return out_of_bounds(index[first], functor_array=0)


STATEMENTS = (Gather, ScatterAdd, StrictScatterAdd, OrderedScatter, CountInColumns, Divide, Cast, LookUpInFunctor)
