"""Generated from ixview.h by bindings/generate.py. Do not edit."""

# fmt: off
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_uint32,
    c_void_p,
)

VERSION = "0.2.0"

IXV_VERSION = 200
IXV_MAX_AXES = 8
IXV_MAX_NODES = 4096
IXV_MAX_ROW = 32
IXV_MAX_STATEMENTS = 1024
IXV_CPU = 1
IXV_CUDA = 2
IXV_BOOL = 1
IXV_I8 = 2
IXV_I16 = 3
IXV_I32 = 4
IXV_I64 = 5
IXV_U8 = 6
IXV_U16 = 7
IXV_U32 = 8
IXV_U64 = 9
IXV_F16 = 10
IXV_BF16 = 11
IXV_F32 = 12
IXV_F64 = 13
IXV_COMPLEX64 = 14
IXV_COMPLEX128 = 15
IXV_ADD = 1
IXV_SUBTRACT = 2
IXV_MULTIPLY = 3
IXV_DIVIDE = 4
IXV_FLOOR_DIVIDE = 5
IXV_FLOOR_REMAINDER = 6
IXV_TRUNC_DIVIDE = 7
IXV_TRUNC_REMAINDER = 8
IXV_POWER = 9
IXV_MINIMUM = 10
IXV_MAXIMUM = 11
IXV_AND = 12
IXV_OR = 13
IXV_XOR = 14
IXV_SHIFT_LEFT = 15
IXV_SHIFT_RIGHT = 16
IXV_EQUAL = 17
IXV_NOT_EQUAL = 18
IXV_LESS = 19
IXV_LESS_EQUAL = 20
IXV_GREATER = 21
IXV_GREATER_EQUAL = 22
IXV_LOGICAL_AND = 23
IXV_LOGICAL_OR = 24
IXV_LOGICAL_XOR = 25
IXV_ATAN2 = 26
IXV_HYPOT = 27
IXV_COPYSIGN = 28
IXV_COMPLEX = 29
IXV_NEGATE = 64
IXV_ABS = 65
IXV_SIGN = 66
IXV_NOT = 67
IXV_LOGICAL_NOT = 68
IXV_FLOOR = 69
IXV_CEIL = 70
IXV_TRUNC = 71
IXV_ROUND = 72
IXV_SQRT = 73
IXV_CBRT = 74
IXV_EXP = 75
IXV_EXP2 = 76
IXV_EXPM1 = 77
IXV_LOG = 78
IXV_LOG2 = 79
IXV_LOG10 = 80
IXV_LOG1P = 81
IXV_SIN = 82
IXV_COS = 83
IXV_TAN = 84
IXV_ASIN = 85
IXV_ACOS = 86
IXV_ATAN = 87
IXV_SINH = 88
IXV_COSH = 89
IXV_TANH = 90
IXV_ASINH = 91
IXV_ACOSH = 92
IXV_ATANH = 93
IXV_ERF = 94
IXV_ERFC = 95
IXV_IS_NAN = 96
IXV_IS_INF = 97
IXV_IS_FINITE = 98
IXV_REAL = 99
IXV_IMAG = 100
IXV_CONJUGATE = 101
IXV_CHECKED = 0x0
IXV_STRICT = 0x1
IXV_INBOUNDS = 0x2
IXV_SKIP = 0x4
IXV_CLIP = 0x8
IXV_WRAP = 0x10
IXV_MODE_MASK = 0xff
IXV_ONE_BASED = 0x100
IXV_NEGATIVE = 0x200
IXV_UNIQUE = 0x400
IXV_ORDERED = 0x800
IXV_HOST_INDEX = 0x1000
IXV_READ_ONLY = 0x2000
IXV_DLPACK_LEGACY = 0x4000
IXV_DESCENDING = 0x8000
IXV_STATE_BY_VALUE = 0x10000
IXV_STATE_BY_REFERENCE = 0x20000
IXV_ARROW_DEVICE = 0x40000
IXV_NEVER_DROP = 0x80000
IXV_REPRODUCIBLE = 0x100000
IXV_OVERWRITE = 0x200000
IXV_EXCLUSIVE = 0x400000
IXV_RIGHT = 0x800000
IXV_ROW_POSITIONS = 0x1000000
IXV_ROW_ELEMENTS = 0x2000000
IXV_KIND_MEMORY = 1
IXV_KIND_VIEW = 2
IXV_KIND_SCALAR = 3
IXV_KIND_EXPRESSION = 4
IXV_KIND_PREPARED = 5
IXV_ERROR_ARGUMENT = 1
IXV_ERROR_TYPE = 2
IXV_ERROR_SHAPE = 3
IXV_ERROR_RANGE = 4
IXV_ERROR_OVERFLOW = 5
IXV_ERROR_LIMIT = 6
IXV_ERROR_DEVICE = 7
IXV_ERROR_MEMORY = 8
IXV_ERROR_DRIVER = 9
IXV_ERROR_COMPILE = 10
IXV_ERROR_CAPTURE = 11
IXV_ERROR_INTERRUPTED = 12
IXV_FAULT_BOUNDS = 100
IXV_FAULT_DIVISION = 101
IXV_FAULT_CAST = 102
IXV_FAULT_POWER = 103
IXV_FAULT_FUNCTOR = 104
IXV_FAULT_CAPACITY = 105
IXV_FAULT_ASSERTION = 106
IXV_FAULT_NULL = 107

ixv_release_callback = CFUNCTYPE(None, c_void_p)
ixv_interrupt_check = CFUNCTYPE(c_int32)
ixv_host_function = CFUNCTYPE(c_int32, c_void_p, c_int64, c_int32, POINTER(c_int32), POINTER(c_void_p))


def declare(library: CDLL, error: type = c_void_p) -> CDLL:
    """Give each function of the library its C types. `error` is that of a returned error."""
    library.ixv_version.restype = c_int32
    library.ixv_version.argtypes = [
    ]
    library.ixv_version_string.restype = c_char_p
    library.ixv_version_string.argtypes = [
    ]
    library.ixv_device_count.restype = error
    library.ixv_device_count.argtypes = [
        c_int32,  # device_type
        POINTER(c_int32),  # out
    ]
    library.ixv_device_name.restype = error
    library.ixv_device_name.argtypes = [
        c_int32,  # device_type
        c_int32,  # device_id
        POINTER(c_char_p),  # out
    ]
    library.ixv_cuda_device_of.restype = error
    library.ixv_cuda_device_of.argtypes = [
        c_void_p,  # data
        POINTER(c_int32),  # out
    ]
    library.ixv_set_nvrtc.restype = error
    library.ixv_set_nvrtc.argtypes = [
        c_char_p,  # path
    ]
    library.ixv_collect.restype = None
    library.ixv_collect.argtypes = [
    ]
    library.ixv_set_threads.restype = error
    library.ixv_set_threads.argtypes = [
        c_int32,  # count
    ]
    library.ixv_threads.restype = c_int32
    library.ixv_threads.argtypes = [
    ]
    library.ixv_set_interrupt_check.restype = None
    library.ixv_set_interrupt_check.argtypes = [
        ixv_interrupt_check,  # check
        c_int32,  # main_thread_only
    ]
    library.ixv_dtype_size.restype = c_int32
    library.ixv_dtype_size.argtypes = [
        c_int32,  # dtype
    ]
    library.ixv_dtype_name.restype = c_char_p
    library.ixv_dtype_name.argtypes = [
        c_int32,  # dtype
    ]
    library.ixv_op_name.restype = c_char_p
    library.ixv_op_name.argtypes = [
        c_int32,  # op
    ]
    library.ixv_retain.restype = None
    library.ixv_retain.argtypes = [
        c_void_p,  # handle
    ]
    library.ixv_release.restype = None
    library.ixv_release.argtypes = [
        c_void_p,  # handle
    ]
    library.ixv_clear.restype = None
    library.ixv_clear.argtypes = [
        POINTER(c_void_p),  # handle
    ]
    library.ixv_abandon.restype = None
    library.ixv_abandon.argtypes = [
        POINTER(c_void_p),  # error
    ]
    library.ixv_error_code.restype = c_int32
    library.ixv_error_code.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_message.restype = c_char_p
    library.ixv_error_message.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_operation.restype = c_char_p
    library.ixv_error_operation.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_label.restype = c_char_p
    library.ixv_error_label.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_index.restype = c_int64
    library.ixv_error_index.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_index_dtype.restype = c_int32
    library.ixv_error_index_dtype.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_value.restype = c_double
    library.ixv_error_value.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_functor_code.restype = c_int32
    library.ixv_error_functor_code.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_functor_array.restype = c_int32
    library.ixv_error_functor_array.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_position.restype = c_int64
    library.ixv_error_position.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_axis.restype = c_int32
    library.ixv_error_axis.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_ndim.restype = c_int32
    library.ixv_error_ndim.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_operand.restype = c_int32
    library.ixv_error_operand.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_statement.restype = c_int32
    library.ixv_error_statement.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_extent.restype = c_int64
    library.ixv_error_extent.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_count.restype = c_int64
    library.ixv_error_count.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_dropped.restype = c_int64
    library.ixv_error_dropped.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_error_later_count.restype = c_int64
    library.ixv_error_later_count.argtypes = [
        c_void_p,  # error
    ]
    library.ixv_queue_create.restype = error
    library.ixv_queue_create.argtypes = [
        c_int32,  # device_type
        c_int32,  # device_id
        c_void_p,  # stream
        POINTER(c_void_p),  # out
    ]
    library.ixv_queue_set_label.restype = error
    library.ixv_queue_set_label.argtypes = [
        c_void_p,  # queue
        c_char_p,  # label
    ]
    library.ixv_queue_set_trap.restype = error
    library.ixv_queue_set_trap.argtypes = [
        c_void_p,  # queue
        c_int32,  # trap
    ]
    library.ixv_explain_begin.restype = error
    library.ixv_explain_begin.argtypes = [
        c_void_p,  # queue
    ]
    library.ixv_explain_end.restype = error
    library.ixv_explain_end.argtypes = [
        c_void_p,  # queue
        POINTER(c_char_p),  # out
    ]
    library.ixv_queue_follow.restype = error
    library.ixv_queue_follow.argtypes = [
        c_void_p,  # queue
        c_void_p,  # stream
    ]
    library.ixv_queue_precede.restype = error
    library.ixv_queue_precede.argtypes = [
        c_void_p,  # queue
        c_void_p,  # stream
    ]
    library.ixv_poll.restype = error
    library.ixv_poll.argtypes = [
        c_void_p,  # queue
    ]
    library.ixv_poll_flag.restype = error
    library.ixv_poll_flag.argtypes = [
        c_void_p,  # queue
        POINTER(POINTER(c_uint32)),  # out
    ]
    library.ixv_sync.restype = error
    library.ixv_sync.argtypes = [
        c_void_p,  # queue
    ]
    library.ixv_sync_ended.restype = error
    library.ixv_sync_ended.argtypes = [
    ]
    library.ixv_set_exit_status.restype = error
    library.ixv_set_exit_status.argtypes = [
        c_int32,  # status
    ]
    library.ixv_fault_flag.restype = error
    library.ixv_fault_flag.argtypes = [
        c_void_p,  # queue
        POINTER(POINTER(c_uint32)),  # out
    ]
    library.ixv_wrap.restype = error
    library.ixv_wrap.argtypes = [
        c_int32,  # device_type
        c_int32,  # device_id
        c_void_p,  # data
        c_int32,  # dtype
        c_int32,  # ndim
        POINTER(c_int64),  # shape
        POINTER(c_int64),  # strides
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_wrap_owned.restype = error
    library.ixv_wrap_owned.argtypes = [
        c_int32,  # device_type
        c_int32,  # device_id
        c_void_p,  # data
        c_int32,  # dtype
        c_int32,  # ndim
        POINTER(c_int64),  # shape
        POINTER(c_int64),  # strides
        c_uint32,  # flags
        ixv_release_callback,  # release
        c_void_p,  # context
        POINTER(c_void_p),  # out
    ]
    library.ixv_set_owner_stream.restype = error
    library.ixv_set_owner_stream.argtypes = [
        c_void_p,  # array
        c_void_p,  # stream
    ]
    library.ixv_lend.restype = error
    library.ixv_lend.argtypes = [
        c_void_p,  # array
        c_void_p,  # stream
        POINTER(c_void_p),  # out
    ]
    library.ixv_empty.restype = error
    library.ixv_empty.argtypes = [
        c_void_p,  # queue
        c_int32,  # dtype
        c_int32,  # ndim
        POINTER(c_int64),  # shape
        POINTER(c_void_p),  # out
    ]
    library.ixv_scalar.restype = error
    library.ixv_scalar.argtypes = [
        c_int32,  # dtype
        c_void_p,  # value
        POINTER(c_void_p),  # out
    ]
    library.ixv_literal.restype = error
    library.ixv_literal.argtypes = [
        c_int32,  # dtype
        c_void_p,  # value
        POINTER(c_void_p),  # out
    ]
    library.ixv_from_dlpack.restype = error
    library.ixv_from_dlpack.argtypes = [
        c_void_p,  # managed
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_to_dlpack.restype = error
    library.ixv_to_dlpack.argtypes = [
        c_void_p,  # array
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_view.restype = error
    library.ixv_view.argtypes = [
        c_void_p,  # parent
        c_int32,  # axis
        c_void_p,  # index
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_view_paired.restype = error
    library.ixv_view_paired.argtypes = [
        c_void_p,  # parent
        c_int32,  # count
        POINTER(c_int32),  # axes
        POINTER(c_void_p),  # indices
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_view_masked.restype = error
    library.ixv_view_masked.argtypes = [
        c_void_p,  # parent
        c_void_p,  # mask
        POINTER(c_void_p),  # out
    ]
    library.ixv_slice.restype = error
    library.ixv_slice.argtypes = [
        c_void_p,  # parent
        c_int32,  # axis
        c_int64,  # start
        c_int64,  # count
        c_int64,  # step
        POINTER(c_void_p),  # out
    ]
    library.ixv_select.restype = error
    library.ixv_select.argtypes = [
        c_void_p,  # parent
        c_int32,  # axis
        c_int64,  # position
        POINTER(c_void_p),  # out
    ]
    library.ixv_permute.restype = error
    library.ixv_permute.argtypes = [
        c_void_p,  # parent
        c_int32,  # ndim
        POINTER(c_int32),  # axes
        POINTER(c_void_p),  # out
    ]
    library.ixv_reshape.restype = error
    library.ixv_reshape.argtypes = [
        c_void_p,  # parent
        c_int32,  # ndim
        POINTER(c_int64),  # shape
        POINTER(c_void_p),  # out
    ]
    library.ixv_broadcast.restype = error
    library.ixv_broadcast.argtypes = [
        c_void_p,  # parent
        c_int32,  # ndim
        POINTER(c_int64),  # shape
        POINTER(c_void_p),  # out
    ]
    library.ixv_reinterpret.restype = error
    library.ixv_reinterpret.argtypes = [
        c_void_p,  # a
        c_int32,  # dtype
        POINTER(c_void_p),  # out
    ]
    library.ixv_prepare.restype = error
    library.ixv_prepare.argtypes = [
        c_void_p,  # queue
        c_void_p,  # index
        c_int64,  # extent
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_prepare_offsets.restype = error
    library.ixv_prepare_offsets.argtypes = [
        c_void_p,  # queue
        c_void_p,  # offsets
        c_int64,  # count
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_prepared_extent.restype = c_int64
    library.ixv_prepared_extent.argtypes = [
        c_void_p,  # prepared
    ]
    library.ixv_prepared_is_range.restype = c_int32
    library.ixv_prepared_is_range.argtypes = [
        c_void_p,  # prepared
    ]
    library.ixv_prepared_is_sorted.restype = c_int32
    library.ixv_prepared_is_sorted.argtypes = [
        c_void_p,  # prepared
    ]
    library.ixv_prepared_is_unique.restype = c_int32
    library.ixv_prepared_is_unique.argtypes = [
        c_void_p,  # prepared
    ]
    library.ixv_prepared_most_repeats.restype = c_int64
    library.ixv_prepared_most_repeats.argtypes = [
        c_void_p,  # prepared
    ]
    library.ixv_prepared_bytes.restype = c_int64
    library.ixv_prepared_bytes.argtypes = [
        c_void_p,  # prepared
    ]
    library.ixv_unary.restype = error
    library.ixv_unary.argtypes = [
        c_int32,  # op
        c_void_p,  # a
        POINTER(c_void_p),  # out
    ]
    library.ixv_binary.restype = error
    library.ixv_binary.argtypes = [
        c_int32,  # op
        c_void_p,  # a
        c_void_p,  # b
        POINTER(c_void_p),  # out
    ]
    library.ixv_where.restype = error
    library.ixv_where.argtypes = [
        c_void_p,  # condition
        c_void_p,  # a
        c_void_p,  # b
        POINTER(c_void_p),  # out
    ]
    library.ixv_cast.restype = error
    library.ixv_cast.argtypes = [
        c_void_p,  # a
        c_int32,  # dtype
        POINTER(c_void_p),  # out
    ]
    library.ixv_assert.restype = error
    library.ixv_assert.argtypes = [
        c_void_p,  # a
        c_void_p,  # code
        POINTER(c_void_p),  # out
    ]
    library.ixv_stack.restype = error
    library.ixv_stack.argtypes = [
        c_int32,  # count
        POINTER(c_void_p),  # parts
        c_int32,  # axis
        POINTER(c_void_p),  # out
    ]
    library.ixv_reduce_lazy.restype = error
    library.ixv_reduce_lazy.argtypes = [
        c_void_p,  # src
        c_int32,  # op
        c_int32,  # count
        POINTER(c_int32),  # axes
        POINTER(c_void_p),  # out
    ]
    library.ixv_range.restype = error
    library.ixv_range.argtypes = [
        c_int64,  # first
        c_int64,  # count
        POINTER(c_void_p),  # out
    ]
    library.ixv_bits.restype = error
    library.ixv_bits.argtypes = [
        c_void_p,  # bytes
        c_int64,  # offset
        c_int64,  # count
        POINTER(c_void_p),  # out
    ]
    library.ixv_nullable.restype = error
    library.ixv_nullable.argtypes = [
        c_void_p,  # values
        c_void_p,  # validity
        POINTER(c_void_p),  # out
    ]
    library.ixv_is_null.restype = error
    library.ixv_is_null.argtypes = [
        c_void_p,  # a
        POINTER(c_void_p),  # out
    ]
    library.ixv_fill_null.restype = error
    library.ixv_fill_null.argtypes = [
        c_void_p,  # a
        c_void_p,  # value
        POINTER(c_void_p),  # out
    ]
    library.ixv_as_time.restype = error
    library.ixv_as_time.argtypes = [
        c_void_p,  # a
        c_char_p,  # format
        POINTER(c_void_p),  # out
    ]
    library.ixv_array_kind.restype = c_int32
    library.ixv_array_kind.argtypes = [
        c_void_p,  # array
    ]
    library.ixv_array_dtype.restype = c_int32
    library.ixv_array_dtype.argtypes = [
        c_void_p,  # array
    ]
    library.ixv_array_ndim.restype = c_int32
    library.ixv_array_ndim.argtypes = [
        c_void_p,  # array
    ]
    library.ixv_array_shape.restype = POINTER(c_int64)
    library.ixv_array_shape.argtypes = [
        c_void_p,  # array
    ]
    library.ixv_array_strides.restype = POINTER(c_int64)
    library.ixv_array_strides.argtypes = [
        c_void_p,  # array
    ]
    library.ixv_array_data.restype = c_void_p
    library.ixv_array_data.argtypes = [
        c_void_p,  # array
    ]
    library.ixv_array_device_type.restype = c_int32
    library.ixv_array_device_type.argtypes = [
        c_void_p,  # array
    ]
    library.ixv_array_device_id.restype = c_int32
    library.ixv_array_device_id.argtypes = [
        c_void_p,  # array
    ]
    library.ixv_array_is_nullable.restype = c_int32
    library.ixv_array_is_nullable.argtypes = [
        c_void_p,  # array
    ]
    library.ixv_array_time_format.restype = c_char_p
    library.ixv_array_time_format.argtypes = [
        c_void_p,  # array
    ]
    library.ixv_array_same.restype = c_int32
    library.ixv_array_same.argtypes = [
        c_void_p,  # a
        c_void_p,  # b
    ]
    library.ixv_assign.restype = error
    library.ixv_assign.argtypes = [
        c_void_p,  # queue
        c_void_p,  # dst
        c_void_p,  # src
        c_uint32,  # flags
    ]
    library.ixv_update.restype = error
    library.ixv_update.argtypes = [
        c_void_p,  # queue
        c_void_p,  # dst
        c_int32,  # op
        c_void_p,  # src
        c_uint32,  # flags
    ]
    library.ixv_add_scalar_at.restype = error
    library.ixv_add_scalar_at.argtypes = [
        c_void_p,  # queue
        c_int32,  # dtype
        c_void_p,  # data
        c_int64,  # length
        c_int32,  # index_dtype
        c_void_p,  # index
        c_int64,  # count
        c_void_p,  # scalar
        c_uint32,  # flags
    ]
    library.ixv_copy.restype = error
    library.ixv_copy.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        POINTER(c_void_p),  # out
    ]
    library.ixv_read.restype = error
    library.ixv_read.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        c_void_p,  # host
        c_int64,  # size
    ]
    library.ixv_read_at.restype = error
    library.ixv_read_at.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        c_int32,  # count
        POINTER(c_int64),  # positions
        c_void_p,  # host
        c_int64,  # size
    ]
    library.ixv_scope_begin.restype = c_void_p
    library.ixv_scope_begin.argtypes = [
        c_void_p,  # queue
    ]
    library.ixv_scope_end.restype = error
    library.ixv_scope_end.argtypes = [
        c_void_p,  # scope
    ]
    library.ixv_scope_end_async.restype = error
    library.ixv_scope_end_async.argtypes = [
        c_void_p,  # scope
    ]
    library.ixv_scope_vector.restype = c_void_p
    library.ixv_scope_vector.argtypes = [
        c_void_p,  # scope
        c_void_p,  # data
        c_int32,  # dtype
        c_int64,  # length
    ]
    library.ixv_scope_wrap.restype = c_void_p
    library.ixv_scope_wrap.argtypes = [
        c_void_p,  # scope
        c_int32,  # device_type
        c_int32,  # device_id
        c_void_p,  # data
        c_int32,  # dtype
        c_int32,  # ndim
        POINTER(c_int64),  # shape
        POINTER(c_int64),  # strides
        c_uint32,  # flags
    ]
    library.ixv_scope_integer.restype = c_void_p
    library.ixv_scope_integer.argtypes = [
        c_void_p,  # scope
        c_int64,  # value
    ]
    library.ixv_scope_real.restype = c_void_p
    library.ixv_scope_real.argtypes = [
        c_void_p,  # scope
        c_double,  # value
    ]
    library.ixv_scope_view.restype = c_void_p
    library.ixv_scope_view.argtypes = [
        c_void_p,  # scope
        c_void_p,  # parent
        c_int32,  # axis
        c_void_p,  # index
        c_uint32,  # flags
    ]
    library.ixv_scope_unary.restype = c_void_p
    library.ixv_scope_unary.argtypes = [
        c_void_p,  # scope
        c_int32,  # op
        c_void_p,  # a
    ]
    library.ixv_scope_binary.restype = c_void_p
    library.ixv_scope_binary.argtypes = [
        c_void_p,  # scope
        c_int32,  # op
        c_void_p,  # a
        c_void_p,  # b
    ]
    library.ixv_scope_assign.restype = None
    library.ixv_scope_assign.argtypes = [
        c_void_p,  # scope
        c_void_p,  # dst
        c_void_p,  # src
        c_uint32,  # flags
    ]
    library.ixv_scope_update.restype = None
    library.ixv_scope_update.argtypes = [
        c_void_p,  # scope
        c_void_p,  # dst
        c_int32,  # op
        c_void_p,  # src
        c_uint32,  # flags
    ]
    library.ixv_scope_queue.restype = c_void_p
    library.ixv_scope_queue.argtypes = [
        c_void_p,  # scope
    ]
    library.ixv_scope_keep.restype = None
    library.ixv_scope_keep.argtypes = [
        c_void_p,  # scope
        c_void_p,  # error
        c_void_p,  # address
    ]
    library.ixv_fused_create.restype = error
    library.ixv_fused_create.argtypes = [
        POINTER(c_void_p),  # out
    ]
    library.ixv_fused_set_label.restype = error
    library.ixv_fused_set_label.argtypes = [
        c_void_p,  # fused
        c_char_p,  # label
    ]
    library.ixv_fused_assign.restype = error
    library.ixv_fused_assign.argtypes = [
        c_void_p,  # fused
        c_void_p,  # dst
        c_void_p,  # src
        c_uint32,  # flags
    ]
    library.ixv_fused_update.restype = error
    library.ixv_fused_update.argtypes = [
        c_void_p,  # fused
        c_void_p,  # dst
        c_int32,  # op
        c_void_p,  # src
        c_uint32,  # flags
    ]
    library.ixv_fused_reduce.restype = error
    library.ixv_fused_reduce.argtypes = [
        c_void_p,  # fused
        c_void_p,  # dst
        c_void_p,  # src
        c_int32,  # op
        c_int32,  # count
        POINTER(c_int32),  # axes
        c_uint32,  # flags
    ]
    library.ixv_fused_run.restype = error
    library.ixv_fused_run.argtypes = [
        c_void_p,  # queue
        c_void_p,  # fused
    ]
    library.ixv_fused_kernels.restype = error
    library.ixv_fused_kernels.argtypes = [
        c_void_p,  # fused
        POINTER(c_int32),  # out
    ]
    library.ixv_fused_describe.restype = error
    library.ixv_fused_describe.argtypes = [
        c_void_p,  # queue
        c_void_p,  # fused
        POINTER(c_char_p),  # out
    ]
    library.ixv_functor_create.restype = error
    library.ixv_functor_create.argtypes = [
        c_char_p,  # source
        c_char_p,  # name
        c_void_p,  # state
        c_int64,  # state_size
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_functor_from_host.restype = error
    library.ixv_functor_from_host.argtypes = [
        ixv_host_function,  # callback
        ixv_release_callback,  # release
        c_void_p,  # context
        POINTER(c_void_p),  # out
    ]
    library.ixv_functor_bind.restype = error
    library.ixv_functor_bind.argtypes = [
        c_void_p,  # functor
        c_int32,  # count
        POINTER(c_void_p),  # arrays
        POINTER(c_void_p),  # out
    ]
    library.ixv_functor_set_state.restype = error
    library.ixv_functor_set_state.argtypes = [
        c_void_p,  # functor
        c_void_p,  # state
        c_int64,  # state_size
    ]
    library.ixv_functor_state_passing.restype = c_uint32
    library.ixv_functor_state_passing.argtypes = [
        c_void_p,  # functor
    ]
    library.ixv_apply.restype = error
    library.ixv_apply.argtypes = [
        c_void_p,  # functor
        c_int32,  # dtype
        c_int32,  # count
        POINTER(c_void_p),  # operands
        POINTER(c_void_p),  # out
    ]
    library.ixv_for_each.restype = error
    library.ixv_for_each.argtypes = [
        c_void_p,  # queue
        c_void_p,  # dst
        c_void_p,  # functor
        c_int32,  # block_size
        c_uint32,  # flags
    ]
    library.ixv_for_each_n.restype = error
    library.ixv_for_each_n.argtypes = [
        c_void_p,  # queue
        c_void_p,  # dst
        c_int64,  # count
        c_void_p,  # functor
        c_int32,  # block_size
        c_uint32,  # flags
    ]
    library.ixv_for_each_copy.restype = error
    library.ixv_for_each_copy.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        c_void_p,  # functor
        c_int32,  # block_size
        c_uint32,  # flags
    ]
    library.ixv_bulk.restype = error
    library.ixv_bulk.argtypes = [
        c_void_p,  # queue
        c_int32,  # ndim
        POINTER(c_int64),  # shape
        POINTER(c_int64),  # first
        c_void_p,  # functor
        c_int32,  # block_size
        c_uint32,  # flags
    ]
    library.ixv_reduce.restype = error
    library.ixv_reduce.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        c_int32,  # op
        c_int32,  # count
        POINTER(c_int32),  # axes
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_reduce_with.restype = error
    library.ixv_reduce_with.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        c_void_p,  # functor
        c_void_p,  # initial
        c_int32,  # count
        POINTER(c_int32),  # axes
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_sort.restype = error
    library.ixv_sort.argtypes = [
        c_void_p,  # queue
        c_void_p,  # keys
        c_void_p,  # less
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_argsort.restype = error
    library.ixv_argsort.argtypes = [
        c_void_p,  # queue
        c_void_p,  # keys
        c_void_p,  # less
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_sort_by_key.restype = error
    library.ixv_sort_by_key.argtypes = [
        c_void_p,  # queue
        c_void_p,  # keys
        c_void_p,  # values
        c_void_p,  # less
        c_uint32,  # flags
        POINTER(c_void_p),  # keys_out
        POINTER(c_void_p),  # values_out
    ]
    library.ixv_scan.restype = error
    library.ixv_scan.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        c_int32,  # op
        c_int32,  # axis
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_argreduce.restype = error
    library.ixv_argreduce.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        c_int32,  # op
        c_int32,  # count
        POINTER(c_int32),  # axes
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_argreduce_groups.restype = error
    library.ixv_argreduce_groups.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        c_void_p,  # index
        c_int64,  # extent
        c_int32,  # op
        c_uint32,  # flags
        POINTER(c_void_p),  # values_out
        POINTER(c_void_p),  # positions_out
    ]
    library.ixv_searchsorted.restype = error
    library.ixv_searchsorted.argtypes = [
        c_void_p,  # queue
        c_void_p,  # sorted
        c_void_p,  # values
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_isin.restype = error
    library.ixv_isin.argtypes = [
        c_void_p,  # queue
        c_void_p,  # a
        c_void_p,  # set
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_unique.restype = error
    library.ixv_unique.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        c_uint32,  # flags
        POINTER(c_void_p),  # values_out
        POINTER(c_void_p),  # first_out
        POINTER(c_void_p),  # inverse_out
        POINTER(c_void_p),  # counts_out
    ]
    library.ixv_view_masked_axes.restype = error
    library.ixv_view_masked_axes.argtypes = [
        c_void_p,  # parent
        c_int32,  # axis
        c_void_p,  # mask
        POINTER(c_void_p),  # out
    ]
    library.ixv_masked_aligns.restype = c_int32
    library.ixv_masked_aligns.argtypes = [
        c_void_p,  # dst
        c_void_p,  # src
    ]
    library.ixv_nonzero.restype = error
    library.ixv_nonzero.argtypes = [
        c_void_p,  # queue
        c_void_p,  # mask
        c_int32,  # count
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_compact.restype = error
    library.ixv_compact.argtypes = [
        c_void_p,  # queue
        c_void_p,  # dst
        c_void_p,  # src
        c_void_p,  # mask
        c_uint32,  # flags
        POINTER(c_void_p),  # count_out
    ]
    library.ixv_filter.restype = error
    library.ixv_filter.argtypes = [
        c_void_p,  # queue
        c_void_p,  # src
        c_void_p,  # mask
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_from_arrow.restype = error
    library.ixv_table_from_arrow.argtypes = [
        c_void_p,  # queue
        c_void_p,  # schema
        c_void_p,  # array
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_from_arrow_stream.restype = error
    library.ixv_table_from_arrow_stream.argtypes = [
        c_void_p,  # stream
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_to_arrow.restype = error
    library.ixv_table_to_arrow.argtypes = [
        c_void_p,  # queue
        c_void_p,  # table
        c_uint32,  # flags
        c_void_p,  # schema
        c_void_p,  # array
    ]
    library.ixv_table_to_arrow_stream.restype = error
    library.ixv_table_to_arrow_stream.argtypes = [
        c_void_p,  # table
        c_void_p,  # stream
    ]
    library.ixv_table_wrap.restype = error
    library.ixv_table_wrap.argtypes = [
        c_char_p,  # format
        c_int64,  # offset
        c_int64,  # rows
        c_void_p,  # validity
        c_void_p,  # values
        c_void_p,  # bytes
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_from_columns.restype = error
    library.ixv_table_from_columns.argtypes = [
        c_int64,  # rows
        c_int32,  # count
        POINTER(c_char_p),  # names
        POINTER(c_void_p),  # columns
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_from_chunks.restype = error
    library.ixv_table_from_chunks.argtypes = [
        c_int32,  # count
        POINTER(c_void_p),  # tables
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_concatenate.restype = error
    library.ixv_table_concatenate.argtypes = [
        c_int32,  # count
        POINTER(c_void_p),  # tables
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_row_count.restype = c_int64
    library.ixv_table_row_count.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_column_count.restype = c_int32
    library.ixv_table_column_count.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_child_count.restype = c_int32
    library.ixv_table_child_count.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_chunk_count.restype = c_int64
    library.ixv_table_chunk_count.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_name.restype = c_char_p
    library.ixv_table_name.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_format.restype = c_char_p
    library.ixv_table_format.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_dtype.restype = c_int32
    library.ixv_table_dtype.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_width.restype = c_int64
    library.ixv_table_width.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_null_count.restype = c_int64
    library.ixv_table_null_count.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_device_type.restype = c_int32
    library.ixv_table_device_type.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_device_id.restype = c_int32
    library.ixv_table_device_id.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_buffer.restype = c_void_p
    library.ixv_table_buffer.argtypes = [
        c_void_p,  # table
        c_int32,  # buffer
    ]
    library.ixv_table_offset.restype = c_int64
    library.ixv_table_offset.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_has_dictionary.restype = c_int32
    library.ixv_table_has_dictionary.argtypes = [
        c_void_p,  # table
    ]
    library.ixv_table_column.restype = error
    library.ixv_table_column.argtypes = [
        c_void_p,  # table
        c_int32,  # column
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_child.restype = error
    library.ixv_table_child.argtypes = [
        c_void_p,  # table
        c_int32,  # child
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_chunk.restype = error
    library.ixv_table_chunk.argtypes = [
        c_void_p,  # table
        c_int64,  # chunk
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_dictionary.restype = error
    library.ixv_table_dictionary.argtypes = [
        c_void_p,  # table
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_span.restype = error
    library.ixv_table_span.argtypes = [
        c_void_p,  # table
        c_int64,  # row
        POINTER(c_int64),  # span
    ]
    library.ixv_table_values.restype = error
    library.ixv_table_values.argtypes = [
        c_void_p,  # table
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_compare.restype = error
    library.ixv_table_compare.argtypes = [
        c_void_p,  # queue
        c_int32,  # op
        c_void_p,  # a
        c_void_p,  # b
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_isin.restype = error
    library.ixv_table_isin.argtypes = [
        c_void_p,  # queue
        c_void_p,  # table
        c_void_p,  # set
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_is_null.restype = error
    library.ixv_table_is_null.argtypes = [
        c_void_p,  # queue
        c_void_p,  # table
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_to_device.restype = error
    library.ixv_table_to_device.argtypes = [
        c_void_p,  # queue
        c_void_p,  # table
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_to_host.restype = error
    library.ixv_table_to_host.argtypes = [
        c_void_p,  # queue
        c_void_p,  # table
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_from_array.restype = error
    library.ixv_table_from_array.argtypes = [
        c_void_p,  # queue
        c_void_p,  # array
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_read_row.restype = error
    library.ixv_table_read_row.argtypes = [
        c_void_p,  # queue
        c_void_p,  # table
        c_int64,  # row
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_filter.restype = error
    library.ixv_table_filter.argtypes = [
        c_void_p,  # queue
        c_void_p,  # table
        c_void_p,  # mask
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_take.restype = error
    library.ixv_table_take.argtypes = [
        c_void_p,  # queue
        c_void_p,  # table
        c_void_p,  # index
        c_uint32,  # flags
        POINTER(c_void_p),  # out
    ]
    library.ixv_table_fill.restype = error
    library.ixv_table_fill.argtypes = [
        c_void_p,  # queue
        c_char_p,  # format
        c_void_p,  # value
        c_int64,  # size
        c_int64,  # rows
        POINTER(c_void_p),  # out
    ]
    return library
