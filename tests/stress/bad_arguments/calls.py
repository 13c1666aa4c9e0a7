"""One valid call of each function of the header, with the role of each argument.

A call is a function of the world `w`. It leaves out `queue`, `scope`, results such as `out`, and `flags` if it takes
none. `gives` is what a function that cannot fail returns; `refused` is the error of one that cannot succeed here.
"""

# Keywords read as the header's parameters do.
# ruff: noqa: C408

import ctypes
import os

from .arguments import (
    INT64_MAX,
    INT64_MIN,
    AnyArray,
    ArrowOut,
    Choice,
    Destination,
    DeviceId,
    Elements,
    Flags,
    Foreign,
    Free,
    Handle,
    List,
    OptionalOut,
    OrNull,
    Pointer,
    Prepared,
    Size,
    Step,
    Stream,
    Text,
    Used,
    UsedIndex,
    Variable,
    Within,
    managed_tensor,
    one_number,
)
from .library import IXV, int64s, lib
from .world import host_function

MODES = IXV.STRICT | IXV.INBOUNDS | IXV.SKIP | IXV.CLIP | IXV.WRAP
VIEW = MODES | IXV.ONE_BASED | IXV.NEGATIVE | IXV.UNIQUE
ORDER = IXV.ORDERED | IXV.REPRODUCIBLE
STORE = ORDER | IXV.OVERWRITE | IXV.NEVER_DROP
DLPACK = IXV.DLPACK_LEGACY | IXV.READ_ONLY
UPDATES = range(IXV.ADD, IXV.SHIFT_RIGHT + 1)
BINARY = range(IXV.ADD, IXV.COMPLEX + 1)
UNARY = range(IXV.NEGATE, IXV.CONJUGATE + 1)
COMPARISONS = range(IXV.EQUAL, IXV.GREATER_EQUAL + 1)
REDUCTIONS = IXV.ADD, IXV.MULTIPLY, IXV.MINIMUM, IXV.MAXIMUM, IXV.LOGICAL_OR, IXV.LOGICAL_AND
EXTREME = Choice(IXV.MINIMUM, (IXV.MINIMUM, IXV.MAXIMUM))
I64 = Choice(IXV.I64, range(IXV.BOOL, IXV.COMPLEX128 + 1))
BLOCK_SIZE = Size(0, also_wrong=(-32, 1, 33, 1056))
FORMAT = Text(b"l", not_these=(b"", b"?", b"ll", b"+s", b"+l", b"w:", b"w:-1", b"w:99999999999999999999", b"d:1"))
ROWS = Size(4, also_wrong=(2**40 + 1,))
ADDITION = "int64_t f(int64_t a, int64_t b) { return a + b; }"
LESS = "bool f(int64_t a, int64_t b) { return a < b; }"


def axes(count, *also_wrong):
    return Size(count, also_wrong=(IXV.MAX_AXES + 1, *also_wrong))


def shape(*sizes):
    return dict(ndim=axes(len(sizes)), shape=List(*map(Size, sizes)))


def device_type(w):
    return Choice(w.device, (IXV.CPU, IXV.CUDA))


def address(array):
    return lib.ixv_array_data(array)


def memory(w):
    huge = INT64_MIN, -(2**56), 2**56, INT64_MAX
    return dict(
        device_type=device_type(w),
        device_id=DeviceId(0, must_exist=False),
        data=Elements(address(w.matrix)),
        dtype=I64,
        **shape(2, 3),
        strides=OrNull(List(Within(3, huge), Within(1, huge))),
        flags=Flags(0, IXV.READ_ONLY),
    )


def sorting(w, flags):
    return dict(keys=Used(w.vector), less=OrNull(Used(w.functor(LESS))), flags=Flags(0, IXV.DESCENDING | flags))


def reducing(w):
    return dict(src=Used(w.matrix), count=Size(1, (IXV.MAX_AXES + 1,), also_right=(-1,)), axes=List(Within(1)))


def adding(w, dst):
    return dict(fused=Handle(w.fused), dst=Destination(dst))


def each(w, source):
    return dict(functor=Used(w.functor(source)), block_size=BLOCK_SIZE)


def retained(handle):
    lib.ixv_retain(handle)
    return handle


def from_arrow(w):
    schema, array = w.exported(w.struct)
    return dict(schema=Foreign(schema), array=Foreign(array), flags=Flags(IXV.ARROW_DEVICE, IXV.ARROW_DEVICE))


def spanning(w):
    """Row 2 of four strings on the host."""
    offsets = w.make("wrap", IXV.CPU, 0, w.held(int64s(0, 1, 1, 2, 3)), IXV.I64, 1, int64s(5), None, 0)
    text = w.make("table_wrap", b"U", 0, 4, None, offsets, w.declared_on(IXV.CPU, 0, w.vector))
    return dict(table=Handle(text), row=Size(2, also_wrong=(4,)), span=Pointer(w.block()))


def joining(w):
    return dict(count=Size(2, also_wrong=(0, 2**20)), tables=List(Used(w.host_column()), Used(w.host_column())))


def version_text():
    return f"{IXV.VERSION // 10000}.{IXV.VERSION // 100 % 100}.{IXV.VERSION % 100}".encode()


def asking(parameter, role, handle, **answers):
    """The calls of accessors. An answer may be a function of the world."""

    def call(answer):
        return lambda w: {parameter: role(handle(w)), "gives": answer(w) if callable(answer) else answer}

    return {name: call(answer) for name, answer in answers.items()}


class Points:
    """Equals the address of these 64-bit numbers on the host."""

    def __init__(self, *numbers):
        self.expected = int64s(*numbers)

    def __eq__(self, address):
        return bool(address) and bytes(type(self.expected).from_address(address)) == bytes(self.expected)


LIBRARY = dict(
    version=lambda w: dict(gives=IXV.VERSION),
    version_string=lambda w: dict(gives=version_text()),
    device_count=lambda w: dict(device_type=device_type(w)),
    device_name=lambda w: dict(device_type=device_type(w), device_id=DeviceId(0)),
    cuda_device_of=lambda w: dict(data=Pointer(address(w.vector)), refused=0 if w.on_gpu else IXV.ERROR_DEVICE),
    set_nvrtc=lambda w: dict(path=Free(None)),
    set_exit_status=lambda w: dict(status=Size(0, also_wrong=(256,))),
    collect=lambda w: dict(gives=None),
    sync_ended=lambda w: dict(),
    set_threads=lambda w: dict(count=Size(0)),
    threads=lambda w: dict(gives=int(os.environ["IXVIEW_THREADS"])),
    set_interrupt_check=lambda w: dict(check=Free(None), main_thread_only=Free(0), gives=None),
    dtype_size=lambda w: dict(dtype=I64, gives=8),
    dtype_name=lambda w: dict(dtype=I64, gives=b"i64"),
    op_name=lambda w: dict(op=Choice(IXV.ADD, [*BINARY, *UNARY]), gives=b"add"),
    retain=lambda w: dict(handle=Pointer(w.keep(w.vector)), gives=None),
    release=lambda w: dict(handle=Pointer(retained(w.vector)), gives=None),
    clear=lambda w: dict(handle=Pointer(ctypes.pointer(ctypes.c_void_p(retained(w.vector)))), gives=None),
    abandon=lambda w: dict(error=Pointer(ctypes.pointer(ctypes.c_void_p(lib.ixv_sync(None)))), gives=None),
)

ERRORS = asking(
    "error",
    Handle,
    lambda w: w.fault,
    error_code=IXV.FAULT_BOUNDS,
    error_operation=b"assign",
    error_label=b"here",
    error_index=7,
    error_index_dtype=IXV.I64,
    error_value=0.0,
    error_functor_code=0,
    error_functor_array=-1,
    error_position=2,
    error_axis=1,
    error_ndim=2,
    error_extent=3,
    error_count=4,
    error_dropped=1,
    error_later_count=0,
    error_operand=0,
    error_statement=0,
) | asking("error", Handle, lambda w: w.keep(lib.ixv_sync(None)), error_message=b"`queue` must be a queue, but is NULL")

QUEUES = dict(
    queue_create=lambda w: dict(device_type=device_type(w), device_id=DeviceId(0), stream=Stream(None)),
    queue_set_label=lambda w: dict(label=Free(b"label")),
    queue_set_trap=lambda w: dict(trap=Free(0)),
    explain_begin=lambda w: {},
    explain_end=lambda w: {},
    queue_follow=lambda w: dict(stream=Stream(None)),
    queue_precede=lambda w: dict(stream=Stream(None)),
    poll=lambda w: {},
    poll_flag=lambda w: {},
    sync=lambda w: {},
    fault_flag=lambda w: {},
)

ARRAYS = dict(
    wrap=memory,
    wrap_owned=lambda w: dict(**memory(w), release=Pointer(w.release), context=Free(None)),
    empty=lambda w: dict(dtype=I64, **shape(2, 3)),
    scalar=lambda w: dict(dtype=I64, value=one_number()),
    literal=lambda w: dict(dtype=Choice(IXV.I64, (IXV.I64, IXV.U64, IXV.F64, IXV.COMPLEX128)), value=one_number()),
    from_dlpack=lambda w: dict(managed=managed_tensor(w.vector), flags=Flags(0, DLPACK)),
    set_owner_stream=lambda w: dict(array=Handle(w.declared_on(w.device, 0, w.vector)), stream=Stream(None)),
    lend=lambda w: dict(array=Handle(w.vector), stream=Stream(None)),
    to_dlpack=lambda w: dict(array=Handle(w.vector), flags=Flags(0, DLPACK)),
    array_is_nullable=lambda w: dict(array=AnyArray(w.make("nullable", w.vector, w.mask)), gives=1),
    array_time_format=lambda w: dict(array=AnyArray(w.make("as_time", w.vector, b"tDs")), gives=b"tDs"),
    array_same=lambda w: dict(a=AnyArray(w.vector), b=AnyArray(w.vector), gives=1),
) | asking(
    "array",
    AnyArray,
    lambda w: w.make("wrap", IXV.CUDA, 5, 0x1000, IXV.I64, 2, int64s(2, 3), None, 0),
    array_kind=IXV.KIND_MEMORY,
    array_dtype=IXV.I64,
    array_ndim=2,
    array_shape=Points(2, 3),
    array_strides=Points(3, 1),
    array_data=0x1000,
    array_device_type=IXV.CUDA,
    array_device_id=5,
)

VIEWS = dict(
    view=lambda w: dict(parent=Handle(w.matrix), axis=Within(1), index=AnyArray(w.index), flags=Flags(0, VIEW)),
    view_paired=lambda w: dict(
        parent=Handle(w.matrix),
        count=axes(2, 0),
        axes=List(Within(0), Within(1)),
        indices=List(AnyArray(w.index), AnyArray(w.index)),
        flags=Flags(0, VIEW | IXV.ROW_POSITIONS | IXV.ROW_ELEMENTS),
    ),
    view_masked=lambda w: dict(parent=Handle(w.vector), mask=Handle(w.mask)),
    view_masked_axes=lambda w: dict(parent=Handle(w.vector), axis=Within(0), mask=Handle(w.mask)),
    masked_aligns=lambda w: dict(
        dst=AnyArray(w.make("view_masked_axes", w.vector, 0, w.mask)), src=AnyArray(w.scalar), gives=1
    ),
    slice=lambda w: dict(
        parent=Handle(w.vector),
        axis=Within(0),
        start=Within(0),
        count=Size(3),
        step=Step(1),
    ),
    select=lambda w: dict(parent=Handle(w.matrix), axis=Within(1), position=Within(2)),
    permute=lambda w: dict(parent=Handle(w.matrix), ndim=axes(2), axes=List(Within(1), Within(0))),
    reshape=lambda w: dict(parent=Handle(w.matrix), **shape(3, 2)),
    broadcast=lambda w: dict(parent=Handle(w.vector), **shape(2, 4)),
    prepare=lambda w: dict(index=Used(w.index), extent=Size(2), flags=Flags(0, VIEW)),
    prepare_offsets=lambda w: dict(
        offsets=Used(w.i64(0, 1, 1, 4)), count=Size(4, (3, 5)), flags=Flags(0, IXV.ONE_BASED | IXV.SKIP)
    ),
) | asking(
    "prepared",
    Prepared,
    lambda w: w.prepared,
    prepared_extent=4,
    prepared_is_range=1,
    prepared_is_sorted=1,
    prepared_is_unique=1,
    prepared_most_repeats=1,
    prepared_bytes=0,
)

EXPRESSIONS = dict(
    unary=lambda w: dict(op=Choice(IXV.ABS, UNARY), a=Handle(w.vector)),
    binary=lambda w: dict(op=Choice(IXV.ADD, BINARY), a=Handle(w.vector), b=Handle(w.scalar)),
    where=lambda w: dict(condition=Handle(w.mask), a=Handle(w.vector), b=Handle(w.scalar)),
    cast=lambda w: dict(a=Handle(w.vector), dtype=I64),
    reinterpret=lambda w: dict(a=Handle(w.vector), dtype=I64),
    **{"assert": lambda w: dict(a=Handle(w.vector), code=Handle(w.index))},
    stack=lambda w: dict(
        count=Size(2, also_wrong=(0, IXV.MAX_ROW + 1)), parts=List(Handle(w.vector), Handle(w.scalar)), axis=Within(1)
    ),
    reduce_lazy=lambda w: dict(reducing(w), src=Handle(w.matrix), op=Choice(IXV.ADD, REDUCTIONS)),
    range=lambda w: dict(first=Within(0, (INT64_MAX - 2, INT64_MAX)), count=Size(4)),
    bits=lambda w: dict(bytes=Handle(w.u8(5, 6)), offset=Size(1), count=Size(9)),
    nullable=lambda w: dict(values=Handle(w.vector), validity=Handle(w.mask)),
    is_null=lambda w: dict(a=Handle(w.vector)),
    fill_null=lambda w: dict(a=Handle(w.vector), value=Handle(w.scalar)),
    as_time=lambda w: dict(a=Handle(w.vector), format=Text(b"tsu:UTC", (b"", b"l", b"tsu", b"tsx:", b"tDss", b"tin"))),
)

OPERATIONS = dict(
    assign=lambda w: dict(dst=Destination(w.vector), src=Used(w.index), flags=Flags(0, STORE)),
    update=lambda w: dict(
        dst=Destination(w.vector), op=Choice(IXV.ADD, UPDATES), src=Used(w.index), flags=Flags(0, STORE)
    ),
    add_scalar_at=lambda w: dict(
        dtype=I64,
        data=Elements(address(w.vector)),
        length=Size(4),
        index_dtype=Choice(IXV.I64, range(IXV.I8, IXV.U64 + 1)),
        index=Elements(address(w.index)),
        count=Size(4),
        scalar=one_number(),
        flags=Flags(0, VIEW | ORDER | IXV.HOST_INDEX),
    ),
    copy=lambda w: dict(src=Used(w.vector)),
    read=lambda w: dict(src=Used(w.vector), host=Pointer(w.block()), size=Size(32, also_wrong=(0, 31, 33))),
    read_at=lambda w: dict(
        src=Used(w.matrix), count=axes(1), positions=List(Within(1)), host=Pointer(w.block()), size=Size(24)
    ),
    reduce=lambda w: dict(**reducing(w), op=Choice(IXV.ADD, REDUCTIONS)),
    reduce_with=lambda w: dict(**reducing(w), functor=Used(w.functor(ADDITION)), initial=Handle(w.scalar)),
    sort=lambda w: sorting(w, 0),
    argsort=lambda w: sorting(w, IXV.ONE_BASED),
    sort_by_key=lambda w: dict(**sorting(w, 0), values=Used(w.index)),
    scan=lambda w: dict(
        src=Used(w.matrix), op=Choice(IXV.ADD, REDUCTIONS[:4]), axis=Within(1), flags=Flags(0, IXV.EXCLUSIVE)
    ),
    argreduce=lambda w: dict(**reducing(w), op=EXTREME, flags=Flags(0, IXV.ONE_BASED)),
    argreduce_groups=lambda w: dict(
        src=Used(w.vector), index=UsedIndex(w.index), extent=Size(4), op=EXTREME, flags=Flags(0, VIEW)
    ),
    searchsorted=lambda w: dict(
        sorted=Used(w.vector), values=Used(w.matrix), flags=Flags(0, IXV.RIGHT | IXV.ONE_BASED)
    ),
    isin=lambda w: dict(a=Used(w.matrix), set=Used(w.vector)),
    unique=lambda w: dict(
        src=Used(w.matrix),
        flags=Flags(0, IXV.ONE_BASED),
        first_out=OptionalOut(),
        inverse_out=OptionalOut(),
        counts_out=OptionalOut(),
    ),
    compact=lambda w: dict(dst=Destination(w.index), src=Used(w.vector), mask=Used(w.mask)),
    filter=lambda w: dict(src=Used(w.vector), mask=Used(w.mask)),
    nonzero=lambda w: dict(mask=Used(w.mask), count=axes(1, 0), flags=Flags(0, IXV.ONE_BASED)),
)

SCOPES = dict(
    scope_begin=lambda w: {},
    scope_end=lambda w: {},
    scope_end_async=lambda w: {},
    scope_vector=lambda w: dict(data=Elements(address(w.vector)), dtype=I64, length=Size(4)),
    scope_wrap=memory,
    scope_integer=lambda w: dict(value=Free(1)),
    scope_real=lambda w: dict(value=Free(0.5)),
    scope_view=VIEWS["view"],
    scope_unary=EXPRESSIONS["unary"],
    scope_binary=EXPRESSIONS["binary"],
    scope_assign=OPERATIONS["assign"],
    scope_update=OPERATIONS["update"],
    scope_queue=lambda w: {},
    scope_keep=lambda w: dict(error=OrNull(Handle(None)), address=Variable(w.held(ctypes.c_void_p()))),
)

BLOCKS = dict(
    fused_create=lambda w: {},
    fused_set_label=lambda w: dict(fused=Handle(w.fused), label=Free(b"label")),
    fused_assign=lambda w: dict(adding(w, w.vector), src=Used(w.index), flags=Flags(0, ORDER | IXV.NEVER_DROP)),
    fused_update=lambda w: dict(
        adding(w, w.vector), op=Choice(IXV.ADD, UPDATES), src=Used(w.index), flags=Flags(0, ORDER)
    ),
    fused_reduce=lambda w: dict(adding(w, w.i64(0, 0)), **reducing(w), op=Choice(IXV.ADD, REDUCTIONS)),
    fused_run=lambda w: dict(fused=Handle(w.fused)),
    fused_kernels=lambda w: dict(fused=Handle(w.fused)),
    fused_describe=lambda w: dict(fused=Handle(w.fused)),
)

FUNCTORS = dict(
    functor_create=lambda w: dict(
        source=Pointer(ADDITION.encode()),
        name=Text(b"f", not_these=(b"", b"1f", b"f(", b"absent")),
        state=one_number(),
        state_size=Size(8, also_wrong=(2**31,)),
        flags=Flags(0, IXV.STATE_BY_VALUE | IXV.STATE_BY_REFERENCE),
    ),
    functor_from_host=lambda w: dict(callback=Pointer(host_function), context=Free(None), release=Free(w.release)),
    functor_bind=lambda w: dict(
        functor=Handle(w.stateful), count=Size(2, also_wrong=(9,)), arrays=List(Handle(w.vector), Handle(w.matrix))
    ),
    functor_set_state=lambda w: dict(functor=Handle(w.stateful), state=one_number(), state_size=Size(8, (0, 7, 9))),
    functor_state_passing=lambda w: dict(functor=Handle(w.stateful), gives=IXV.STATE_BY_VALUE),
    apply=lambda w: dict(
        functor=Handle(w.functor(ADDITION)),
        dtype=I64,
        count=Size(2, also_wrong=(0, 9)),
        operands=List(Handle(w.vector), Handle(w.index)),
    ),
    for_each=lambda w: dict(dst=Destination(w.vector), **each(w, "void f(int64_t *x) { ++*x; }")),
    for_each_n=lambda w: dict(
        dst=Destination(w.vector), count=Size(4, (5,)), **each(w, "void f(int64_t *x) { ++*x; }")
    ),
    for_each_copy=lambda w: dict(src=Used(w.vector), **each(w, "void f(int64_t x) {}")),
    bulk=lambda w: dict(
        shape(2, 3),
        ndim=axes(2, 0),
        first=OrNull(List(Within(0, (INT64_MAX,)), Within(0, (INT64_MAX - 1,)))),
        **each(w, "void f(int64_t i, int64_t j) {}"),
    ),
)

TABLES = dict(
    table_from_arrow=from_arrow,
    table_from_arrow_stream=lambda w: dict(stream=Foreign(w.stream_of(w.host_column()))),
    table_to_arrow=lambda w: dict(
        table=Used(w.struct),
        flags=Flags(IXV.ARROW_DEVICE, IXV.ARROW_DEVICE),
        schema=ArrowOut("ArrowSchema"),
        array=ArrowOut("ArrowArray"),
    ),
    table_to_arrow_stream=lambda w: dict(
        table=Used(w.host_column()), stream=ArrowOut("ArrowArrayStream", takes_null=False)
    ),
    table_wrap=lambda w: dict(
        format=Text(b"U", FORMAT.not_these),
        offset=Size(0),
        rows=ROWS,
        validity=OrNull(Used(w.u8(0b1101))),
        values=Used(w.i64(0, 1, 1, 2, 3)),
        bytes=Used(w.u8(*b"abc")),
    ),
    table_from_columns=lambda w: dict(
        rows=ROWS,
        count=Size(2, also_wrong=(2**20,)),
        names=List(Pointer(b"a"), Pointer(b"b")),
        columns=List(Used(w.column), Used(w.column)),
    ),
    table_from_chunks=joining,
    table_concatenate=joining,
    table_from_array=lambda w: dict(array=Used(w.vector)),
    table_buffer=lambda w: dict(table=Handle(w.column), buffer=Choice(1, range(3)), gives=address(w.vector)),
    table_column=lambda w: dict(table=Handle(w.struct), column=Size(0, also_wrong=(1,))),
    table_child=lambda w: dict(table=Handle(w.struct), child=Size(0, also_wrong=(1,))),
    table_chunk=lambda w: dict(table=Handle(w.chunked), chunk=Size(1, also_wrong=(2,))),
    table_span=spanning,
    table_dictionary=lambda w: dict(table=Handle(w.encoded)),
    table_values=lambda w: dict(table=Handle(w.column)),
    table_compare=lambda w: dict(op=Choice(IXV.LESS, COMPARISONS), a=Used(w.column), b=Used(w.column)),
    table_isin=lambda w: dict(table=Used(w.column), set=Used(w.column)),
    table_is_null=lambda w: dict(table=Used(w.column)),
    table_to_device=lambda w: dict(table=Used(w.host_column())),
    table_to_host=lambda w: dict(table=Used(w.struct)),
    table_read_row=lambda w: dict(table=Used(w.struct), row=Within(3)),
    table_filter=lambda w: dict(table=Used(w.struct), mask=Used(w.mask)),
    table_take=lambda w: dict(table=Used(w.struct), index=UsedIndex(w.index), flags=Flags(0, VIEW)),
    table_fill=lambda w: dict(format=FORMAT, value=Free(int64s(1)), size=Size(8, also_wrong=(0, 7, 9)), rows=ROWS),
    **asking("table", Handle, lambda w: w.struct, table_row_count=4, table_column_count=1, table_format=b"+s"),
    **asking("table", Handle, lambda w: w.make("table_column", w.struct, 0), table_name=b"a"),
    **asking("table", Handle, lambda w: w.one_of_each["ixv_table"], table_null_count=4),
    **asking("table", Handle, lambda w: w.struct, table_child_count=1),
    **asking("table", Handle, lambda w: w.chunked, table_chunk_count=2),
    **asking("table", Handle, lambda w: w.encoded, table_has_dictionary=1),
    **asking("table", Handle, lambda w: w.column, table_dtype=IXV.I64, table_width=8),
    **asking(
        "table",
        Handle,
        lambda w: w.make("table_wrap", b"l", 3, 1, None, w.declared_on(IXV.CUDA, 5, w.vector), None),
        table_device_type=IXV.CUDA,
        table_device_id=5,
        table_offset=3,
    ),
)

_GROUPS = LIBRARY, ERRORS, QUEUES, ARRAYS, VIEWS, EXPRESSIONS, OPERATIONS, SCOPES, BLOCKS, FUNCTORS, TABLES
CALLS = {f"ixv_{name}": call for group in _GROUPS for name, call in group.items()}
