"""Runs a program in the library and compares all that it did with the model."""

import numpy as np

from . import dtypes as dt
from . import nodes
from .abi import Handle, check, constant, fault_of, handles, int32s, int64s, lib, raw, shape_of
from .arena import Arena, Buffer, Placed
from .statement import Evaluation

LABEL = b"model.py:1"


class Program:
    """The memory of one statement. The witness shows whether the operation after it is dropped."""

    def __init__(self):
        self.device, self.host = Arena(on_host=False), Arena(on_host=True)
        self.witness = nodes.dense(self.device, np.zeros(1, dt.U8))

    def array(self, values):
        return nodes.dense(self.device, values)


class Session:
    """A program's memory and arrays in the library."""

    def __init__(self, program, queue):
        self.program, self.queue = program, queue
        self.placed = {arena: Placed(arena, queue) for arena in (program.device, program.host)}
        self.built = {}

    def build(self, node):
        if node not in self.built:
            array = self.built[node] = self.call(*node.call)
            assert (lib.ixv_array_dtype(array), shape_of(array)) == (dt.code(node.dtype), node.shape), node.call[0]
        return self.built[node]

    def index(self, node, extent, flags):
        """An index that can raise no fault means the same when it is prepared, so the model need not know."""
        is_good = flags & raw.IXV_SKIP or not nodes.decode(node.values, extent, flags)[1].any()
        if self.queue.prepares and is_good and not node.checks:
            return Handle("prepare", self.queue, self.build(node), extent, flags)
        return self.build(node)

    def call(self, function, *arguments):
        match function, *arguments:
            case "wrap", buffer, offset, dtype, shape, strides:
                placed = self.placed[buffer.arena]
                layout = (dt.code(dtype), len(shape), int64s(shape), int64s(strides))
                return Handle("wrap", placed.device, 0, placed.address + buffer.offset + offset, *layout, 0)
            case "scalar" | "literal", value:
                return Handle(function, dt.code(value.dtype), value.ctypes.data)
            case "view", parent, [axis], [index], flags:
                return Handle("view", self.build(parent), axis, self.index(index, parent.shape[axis], flags), flags)
            case "view", parent, axes, indices, flags:
                arrays = [self.index(x, parent.shape[axis], flags) for x, axis in zip(indices, axes, strict=True)]
                return Handle("view_paired", self.build(parent), len(axes), int32s(axes), handles(arrays), flags)
            case "permute", parent, axes:
                return Handle(function, self.build(parent), len(axes), int32s(axes))
            case "reshape" | "broadcast", parent, shape:
                return Handle(function, self.build(parent), len(shape), int64s(shape))
            case "unary" | "binary", op, *operands:
                return Handle(function, constant(op), *map(self.build, operands))
            case "stack", parts, axis:
                return Handle(function, len(parts), handles([self.build(part) for part in parts]), axis)
            case "reduce_lazy", src, op, axes:
                return Handle(function, self.build(src), constant(op), len(axes), int32s(axes))
            case "cast", operand, dtype:
                return Handle(function, self.build(operand), dt.code(dtype))
        return Handle(function, *(self.build(x) if isinstance(x, nodes.Node) else x for x in arguments))

    def store(self, dst, op, src):
        queue, dst, src = self.queue, self.build(dst), self.build(src)
        flags = queue.flags
        check(lib.ixv_update(queue, dst, constant(op), src, flags) if op else lib.ixv_assign(queue, dst, src, flags))

    def read(self, array, like):
        """The fault, and the bytes in the host's memory afterwards, which has guards of its own."""
        room = np.full(like.nbytes + 32, 0x5A, np.uint8)
        fault = fault_of(lib.ixv_read(self.queue, array, room.ctypes.data + 16, like.nbytes))
        written = np.flatnonzero(room != 0x5A)
        assert not (fault and written.size), "a read that faulted wrote to the host"
        assert ((written >= 16) & (written < 16 + like.nbytes)).all(), "a read wrote outside its buffer"
        return fault, room[16:-16].view(like.dtype).reshape(like.shape)

    def finish(self):
        """Queues one more operation, which a fault must drop, and waits."""
        self.store(self.program.witness, None, nodes.scalar(np.uint8(1)))
        fault = fault_of(lib.ixv_sync(self.queue))
        self.program.witness.buffer.elements[0] = fault is None
        return fault


def _require_fault(actual, statement, dropped):
    expected = statement.fault
    if expected and actual:
        expected = expected | {"operation": statement.verb.encode(), "label": LABEL, "dropped": dropped}
        actual = {name: actual[name] for name in expected}
        expected["value"], actual["value"] = repr(float(expected["value"])), repr(actual["value"])  # NaN is not NaN
    assert actual == expected, f"the fault is {actual}"


def require_right(right, actual, expected, inputs=()):
    wrong = np.flatnonzero(~np.asarray(right))
    lines = [f"{wrong.size} of {np.size(right)} elements are wrong"]
    for k in wrong[:8]:
        operands = "".join(f", from {np.broadcast_to(x, actual.shape).flat[k]!r}" for x in inputs)
        lines.append(f"  element {k} is {actual.flat[k]!r}, not {expected.flat[k]!r}{operands}")
    if wrong.size:
        raise AssertionError("\n".join(lines))


def _require_plain_bools(computed):
    assert computed.dtype != dt.BOOL or (computed.view(dt.U8) <= 1).all(), "a computed bool is neither 0 nor 1"


def _run_evaluation(session, statement, agree):
    array, expected = session.build(statement.src), statement.result
    if statement.verb == "copy":
        array = Handle("copy", session.queue, array)
        _require_fault(session.finish(), statement, dropped=1)
        assert (lib.ixv_array_dtype(array), shape_of(array)) == (dt.code(expected.dtype), expected.shape)
    fault, actual = session.read(array, expected)
    if statement.verb == "read":
        _require_fault(fault, statement, dropped=0)
    else:
        assert fault is None
    if fault is None:
        if statement.src.call[0] == "binary":
            _require_plain_bools(actual)
        actual = dt.canonical(actual)
        operands = [x.values for x in statement.src.call if isinstance(x, nodes.Node)]
        is_elementwise = statement.src.call[0] in ("unary", "binary", "where", "cast")
        require_right(agree(actual, expected), actual, expected, operands if is_elementwise else ())


def _accept_stores(statement, image, queue):
    """Checks the elements that were stored to, and gives the model their very bytes."""
    buffer, stored = statement.dst.buffer, statement.repeats > 0
    elements = image[buffer.offset :][: buffer.elements.nbytes].copy().view(buffer.elements.dtype)
    if statement.op:
        _require_plain_bools(elements[stored])
    actual = dt.canonical(elements)
    expected, right = statement.accepts(actual, queue.any_order, queue.ordered)
    require_right(right | ~stored, actual, expected, [statement.before])
    as_bytes = f"V{elements.itemsize}"
    buffer.elements.view(as_bytes)[stored] = elements.view(as_bytes)[stored]


def run(queue, program, statement, agree=dt.same):
    """`agree` compares the result of a copy or read with the model's."""
    check(lib.ixv_queue_set_label(queue, LABEL))
    session = Session(program, queue)
    if isinstance(statement, Evaluation):
        _run_evaluation(session, statement, agree)
    else:
        session.store(statement.dst, statement.op, statement.src)
        _require_fault(session.finish(), statement, dropped=1)
    for arena, placed in session.placed.items():
        image = placed.read()
        if not isinstance(statement, Evaluation) and arena is program.device:
            _accept_stores(statement, image, queue)
        stray = np.flatnonzero(image != arena.image())
        assert stray.size == 0, f"bytes {stray[:8]} of the {'host' if arena.on_host else 'device'} arena are wrong"


def describe(*statements):
    """The program as text, one call to a line."""
    names, lines = {}, []

    def show(x):
        if isinstance(x, nodes.Node):
            if x not in names:
                arguments = [show(argument) for argument in x.call[1:]]
                if x.call[0] == "view":
                    arguments[-1] = _flag_names(x.call[-1])
                names[x] = f"a{len(names)}"
                first = " ".join(str(value) for value in x.values.flat[:12]) + " ..." * (x.values.size > 12)
                lines.append(f"{names[x]} = {x.call[0]}({', '.join(arguments)})  # {x.dtype}{list(x.shape)}: {first}")
            return names[x]
        if isinstance(x, Buffer):
            return f"{'host' if x.arena.on_host else 'device'} + {x.offset}"
        return f"[{', '.join(map(show, x))}]" if isinstance(x, tuple | list) else str(x)

    for statement in statements:
        operands = show([statement.src] if isinstance(statement, Evaluation) else [statement.dst, statement.src])
        lines.append(f"{statement.verb}{getattr(statement, 'axes', None) or ''}: {operands}")
    return "\n".join(lines)


def _flag_names(flags):
    names = ("STRICT", "INBOUNDS", "SKIP", "CLIP", "WRAP", "ONE_BASED", "NEGATIVE", "UNIQUE")
    return " | ".join(name for name in names if flags & getattr(raw, f"IXV_{name}")) or "CHECKED"
