# Generated from ixview.h by bindings/generate.py. Do not edit.

module Raw

using Libdl: dlsym

const IXV_VERSION = Int32(200)
const IXV_MAX_AXES = Int32(8)
const IXV_MAX_NODES = Int32(4096)
const IXV_MAX_ROW = Int32(32)
const IXV_MAX_STATEMENTS = Int32(1024)
const IXV_CPU = Int32(1)
const IXV_CUDA = Int32(2)
const IXV_BOOL = Int32(1)
const IXV_I8 = Int32(2)
const IXV_I16 = Int32(3)
const IXV_I32 = Int32(4)
const IXV_I64 = Int32(5)
const IXV_U8 = Int32(6)
const IXV_U16 = Int32(7)
const IXV_U32 = Int32(8)
const IXV_U64 = Int32(9)
const IXV_F16 = Int32(10)
const IXV_BF16 = Int32(11)
const IXV_F32 = Int32(12)
const IXV_F64 = Int32(13)
const IXV_COMPLEX64 = Int32(14)
const IXV_COMPLEX128 = Int32(15)
const IXV_ADD = Int32(1)
const IXV_SUBTRACT = Int32(2)
const IXV_MULTIPLY = Int32(3)
const IXV_DIVIDE = Int32(4)
const IXV_FLOOR_DIVIDE = Int32(5)
const IXV_FLOOR_REMAINDER = Int32(6)
const IXV_TRUNC_DIVIDE = Int32(7)
const IXV_TRUNC_REMAINDER = Int32(8)
const IXV_POWER = Int32(9)
const IXV_MINIMUM = Int32(10)
const IXV_MAXIMUM = Int32(11)
const IXV_AND = Int32(12)
const IXV_OR = Int32(13)
const IXV_XOR = Int32(14)
const IXV_SHIFT_LEFT = Int32(15)
const IXV_SHIFT_RIGHT = Int32(16)
const IXV_EQUAL = Int32(17)
const IXV_NOT_EQUAL = Int32(18)
const IXV_LESS = Int32(19)
const IXV_LESS_EQUAL = Int32(20)
const IXV_GREATER = Int32(21)
const IXV_GREATER_EQUAL = Int32(22)
const IXV_LOGICAL_AND = Int32(23)
const IXV_LOGICAL_OR = Int32(24)
const IXV_LOGICAL_XOR = Int32(25)
const IXV_ATAN2 = Int32(26)
const IXV_HYPOT = Int32(27)
const IXV_COPYSIGN = Int32(28)
const IXV_COMPLEX = Int32(29)
const IXV_NEGATE = Int32(64)
const IXV_ABS = Int32(65)
const IXV_SIGN = Int32(66)
const IXV_NOT = Int32(67)
const IXV_LOGICAL_NOT = Int32(68)
const IXV_FLOOR = Int32(69)
const IXV_CEIL = Int32(70)
const IXV_TRUNC = Int32(71)
const IXV_ROUND = Int32(72)
const IXV_SQRT = Int32(73)
const IXV_CBRT = Int32(74)
const IXV_EXP = Int32(75)
const IXV_EXP2 = Int32(76)
const IXV_EXPM1 = Int32(77)
const IXV_LOG = Int32(78)
const IXV_LOG2 = Int32(79)
const IXV_LOG10 = Int32(80)
const IXV_LOG1P = Int32(81)
const IXV_SIN = Int32(82)
const IXV_COS = Int32(83)
const IXV_TAN = Int32(84)
const IXV_ASIN = Int32(85)
const IXV_ACOS = Int32(86)
const IXV_ATAN = Int32(87)
const IXV_SINH = Int32(88)
const IXV_COSH = Int32(89)
const IXV_TANH = Int32(90)
const IXV_ASINH = Int32(91)
const IXV_ACOSH = Int32(92)
const IXV_ATANH = Int32(93)
const IXV_ERF = Int32(94)
const IXV_ERFC = Int32(95)
const IXV_IS_NAN = Int32(96)
const IXV_IS_INF = Int32(97)
const IXV_IS_FINITE = Int32(98)
const IXV_REAL = Int32(99)
const IXV_IMAG = Int32(100)
const IXV_CONJUGATE = Int32(101)
const IXV_CHECKED = UInt32(0x0)
const IXV_STRICT = UInt32(0x1)
const IXV_INBOUNDS = UInt32(0x2)
const IXV_SKIP = UInt32(0x4)
const IXV_CLIP = UInt32(0x8)
const IXV_WRAP = UInt32(0x10)
const IXV_MODE_MASK = UInt32(0xff)
const IXV_ONE_BASED = UInt32(0x100)
const IXV_NEGATIVE = UInt32(0x200)
const IXV_UNIQUE = UInt32(0x400)
const IXV_ORDERED = UInt32(0x800)
const IXV_HOST_INDEX = UInt32(0x1000)
const IXV_READ_ONLY = UInt32(0x2000)
const IXV_DLPACK_LEGACY = UInt32(0x4000)
const IXV_DESCENDING = UInt32(0x8000)
const IXV_STATE_BY_VALUE = UInt32(0x10000)
const IXV_STATE_BY_REFERENCE = UInt32(0x20000)
const IXV_ARROW_DEVICE = UInt32(0x40000)
const IXV_NEVER_DROP = UInt32(0x80000)
const IXV_REPRODUCIBLE = UInt32(0x100000)
const IXV_OVERWRITE = UInt32(0x200000)
const IXV_EXCLUSIVE = UInt32(0x400000)
const IXV_RIGHT = UInt32(0x800000)
const IXV_ROW_POSITIONS = UInt32(0x1000000)
const IXV_ROW_ELEMENTS = UInt32(0x2000000)
const IXV_KIND_MEMORY = Int32(1)
const IXV_KIND_VIEW = Int32(2)
const IXV_KIND_SCALAR = Int32(3)
const IXV_KIND_EXPRESSION = Int32(4)
const IXV_KIND_PREPARED = Int32(5)
const IXV_ERROR_ARGUMENT = Int32(1)
const IXV_ERROR_TYPE = Int32(2)
const IXV_ERROR_SHAPE = Int32(3)
const IXV_ERROR_RANGE = Int32(4)
const IXV_ERROR_OVERFLOW = Int32(5)
const IXV_ERROR_LIMIT = Int32(6)
const IXV_ERROR_DEVICE = Int32(7)
const IXV_ERROR_MEMORY = Int32(8)
const IXV_ERROR_DRIVER = Int32(9)
const IXV_ERROR_COMPILE = Int32(10)
const IXV_ERROR_CAPTURE = Int32(11)
const IXV_ERROR_INTERRUPTED = Int32(12)
const IXV_FAULT_BOUNDS = Int32(100)
const IXV_FAULT_DIVISION = Int32(101)
const IXV_FAULT_CAST = Int32(102)
const IXV_FAULT_POWER = Int32(103)
const IXV_FAULT_FUNCTOR = Int32(104)
const IXV_FAULT_CAPACITY = Int32(105)
const IXV_FAULT_ASSERTION = Int32(106)
const IXV_FAULT_NULL = Int32(107)

const NAMES = [
    :ixv_version,
    :ixv_version_string,
    :ixv_device_count,
    :ixv_device_name,
    :ixv_cuda_device_of,
    :ixv_set_nvrtc,
    :ixv_collect,
    :ixv_set_threads,
    :ixv_threads,
    :ixv_set_interrupt_check,
    :ixv_dtype_size,
    :ixv_dtype_name,
    :ixv_op_name,
    :ixv_retain,
    :ixv_release,
    :ixv_clear,
    :ixv_abandon,
    :ixv_error_code,
    :ixv_error_message,
    :ixv_error_operation,
    :ixv_error_label,
    :ixv_error_index,
    :ixv_error_index_dtype,
    :ixv_error_value,
    :ixv_error_functor_code,
    :ixv_error_functor_array,
    :ixv_error_position,
    :ixv_error_axis,
    :ixv_error_ndim,
    :ixv_error_operand,
    :ixv_error_statement,
    :ixv_error_extent,
    :ixv_error_count,
    :ixv_error_dropped,
    :ixv_error_later_count,
    :ixv_queue_create,
    :ixv_queue_set_label,
    :ixv_queue_set_trap,
    :ixv_explain_begin,
    :ixv_explain_end,
    :ixv_queue_follow,
    :ixv_queue_precede,
    :ixv_poll,
    :ixv_poll_flag,
    :ixv_sync,
    :ixv_sync_ended,
    :ixv_set_exit_status,
    :ixv_fault_flag,
    :ixv_wrap,
    :ixv_wrap_owned,
    :ixv_set_owner_stream,
    :ixv_lend,
    :ixv_empty,
    :ixv_scalar,
    :ixv_literal,
    :ixv_from_dlpack,
    :ixv_to_dlpack,
    :ixv_view,
    :ixv_view_paired,
    :ixv_view_masked,
    :ixv_slice,
    :ixv_select,
    :ixv_permute,
    :ixv_reshape,
    :ixv_broadcast,
    :ixv_reinterpret,
    :ixv_prepare,
    :ixv_prepare_offsets,
    :ixv_prepared_extent,
    :ixv_prepared_is_range,
    :ixv_prepared_is_sorted,
    :ixv_prepared_is_unique,
    :ixv_prepared_most_repeats,
    :ixv_prepared_bytes,
    :ixv_unary,
    :ixv_binary,
    :ixv_where,
    :ixv_cast,
    :ixv_assert,
    :ixv_stack,
    :ixv_reduce_lazy,
    :ixv_range,
    :ixv_bits,
    :ixv_nullable,
    :ixv_is_null,
    :ixv_fill_null,
    :ixv_as_time,
    :ixv_array_kind,
    :ixv_array_dtype,
    :ixv_array_ndim,
    :ixv_array_shape,
    :ixv_array_strides,
    :ixv_array_data,
    :ixv_array_device_type,
    :ixv_array_device_id,
    :ixv_array_is_nullable,
    :ixv_array_time_format,
    :ixv_array_same,
    :ixv_assign,
    :ixv_update,
    :ixv_add_scalar_at,
    :ixv_copy,
    :ixv_read,
    :ixv_read_at,
    :ixv_scope_begin,
    :ixv_scope_end,
    :ixv_scope_end_async,
    :ixv_scope_vector,
    :ixv_scope_wrap,
    :ixv_scope_integer,
    :ixv_scope_real,
    :ixv_scope_view,
    :ixv_scope_unary,
    :ixv_scope_binary,
    :ixv_scope_assign,
    :ixv_scope_update,
    :ixv_scope_queue,
    :ixv_scope_keep,
    :ixv_fused_create,
    :ixv_fused_set_label,
    :ixv_fused_assign,
    :ixv_fused_update,
    :ixv_fused_reduce,
    :ixv_fused_run,
    :ixv_fused_kernels,
    :ixv_fused_describe,
    :ixv_functor_create,
    :ixv_functor_from_host,
    :ixv_functor_bind,
    :ixv_functor_set_state,
    :ixv_functor_state_passing,
    :ixv_apply,
    :ixv_for_each,
    :ixv_for_each_n,
    :ixv_for_each_copy,
    :ixv_bulk,
    :ixv_reduce,
    :ixv_reduce_with,
    :ixv_sort,
    :ixv_argsort,
    :ixv_sort_by_key,
    :ixv_scan,
    :ixv_argreduce,
    :ixv_argreduce_groups,
    :ixv_searchsorted,
    :ixv_isin,
    :ixv_unique,
    :ixv_view_masked_axes,
    :ixv_masked_aligns,
    :ixv_nonzero,
    :ixv_compact,
    :ixv_filter,
    :ixv_table_from_arrow,
    :ixv_table_from_arrow_stream,
    :ixv_table_to_arrow,
    :ixv_table_to_arrow_stream,
    :ixv_table_wrap,
    :ixv_table_from_columns,
    :ixv_table_from_chunks,
    :ixv_table_concatenate,
    :ixv_table_row_count,
    :ixv_table_column_count,
    :ixv_table_child_count,
    :ixv_table_chunk_count,
    :ixv_table_name,
    :ixv_table_format,
    :ixv_table_dtype,
    :ixv_table_width,
    :ixv_table_null_count,
    :ixv_table_device_type,
    :ixv_table_device_id,
    :ixv_table_buffer,
    :ixv_table_offset,
    :ixv_table_has_dictionary,
    :ixv_table_column,
    :ixv_table_child,
    :ixv_table_chunk,
    :ixv_table_dictionary,
    :ixv_table_span,
    :ixv_table_values,
    :ixv_table_compare,
    :ixv_table_isin,
    :ixv_table_is_null,
    :ixv_table_to_device,
    :ixv_table_to_host,
    :ixv_table_from_array,
    :ixv_table_read_row,
    :ixv_table_filter,
    :ixv_table_take,
    :ixv_table_fill,
]
const POINTERS = fill(C_NULL, length(NAMES))

"Look each function up in an open library."
bind(library::Ptr{Cvoid}) = map!(name -> dlsym(library, name), POINTERS, NAMES)

ixv_version() =
    @ccall $(POINTERS[1])()::Int32
ixv_version_string() =
    @ccall $(POINTERS[2])()::Cstring
ixv_device_count(device_type, out) =
    @ccall $(POINTERS[3])(device_type::Int32, out::Ptr{Int32})::Ptr{Cvoid}
ixv_device_name(device_type, device_id, out) =
    @ccall $(POINTERS[4])(device_type::Int32, device_id::Int32, out::Ptr{Ptr{UInt8}})::Ptr{Cvoid}
ixv_cuda_device_of(data, out) =
    @ccall $(POINTERS[5])(data::Ptr{Cvoid}, out::Ptr{Int32})::Ptr{Cvoid}
ixv_set_nvrtc(path) =
    @ccall $(POINTERS[6])(path::Cstring)::Ptr{Cvoid}
ixv_collect() =
    @ccall $(POINTERS[7])()::Cvoid
ixv_set_threads(count) =
    @ccall $(POINTERS[8])(count::Int32)::Ptr{Cvoid}
ixv_threads() =
    @ccall $(POINTERS[9])()::Int32
ixv_set_interrupt_check(check, main_thread_only) =
    @ccall $(POINTERS[10])(check::Ptr{Cvoid}, main_thread_only::Int32)::Cvoid
ixv_dtype_size(dtype) =
    @ccall $(POINTERS[11])(dtype::Int32)::Int32
ixv_dtype_name(dtype) =
    @ccall $(POINTERS[12])(dtype::Int32)::Cstring
ixv_op_name(op) =
    @ccall $(POINTERS[13])(op::Int32)::Cstring
ixv_retain(handle) =
    @ccall $(POINTERS[14])(handle::Ptr{Cvoid})::Cvoid
ixv_release(handle) =
    @ccall $(POINTERS[15])(handle::Ptr{Cvoid})::Cvoid
ixv_clear(handle) =
    @ccall $(POINTERS[16])(handle::Ptr{Ptr{Cvoid}})::Cvoid
ixv_abandon(error) =
    @ccall $(POINTERS[17])(error::Ptr{Ptr{Cvoid}})::Cvoid
ixv_error_code(error) =
    @ccall $(POINTERS[18])(error::Ptr{Cvoid})::Int32
ixv_error_message(error) =
    @ccall $(POINTERS[19])(error::Ptr{Cvoid})::Cstring
ixv_error_operation(error) =
    @ccall $(POINTERS[20])(error::Ptr{Cvoid})::Cstring
ixv_error_label(error) =
    @ccall $(POINTERS[21])(error::Ptr{Cvoid})::Cstring
ixv_error_index(error) =
    @ccall $(POINTERS[22])(error::Ptr{Cvoid})::Int64
ixv_error_index_dtype(error) =
    @ccall $(POINTERS[23])(error::Ptr{Cvoid})::Int32
ixv_error_value(error) =
    @ccall $(POINTERS[24])(error::Ptr{Cvoid})::Float64
ixv_error_functor_code(error) =
    @ccall $(POINTERS[25])(error::Ptr{Cvoid})::Int32
ixv_error_functor_array(error) =
    @ccall $(POINTERS[26])(error::Ptr{Cvoid})::Int32
ixv_error_position(error) =
    @ccall $(POINTERS[27])(error::Ptr{Cvoid})::Int64
ixv_error_axis(error) =
    @ccall $(POINTERS[28])(error::Ptr{Cvoid})::Int32
ixv_error_ndim(error) =
    @ccall $(POINTERS[29])(error::Ptr{Cvoid})::Int32
ixv_error_operand(error) =
    @ccall $(POINTERS[30])(error::Ptr{Cvoid})::Int32
ixv_error_statement(error) =
    @ccall $(POINTERS[31])(error::Ptr{Cvoid})::Int32
ixv_error_extent(error) =
    @ccall $(POINTERS[32])(error::Ptr{Cvoid})::Int64
ixv_error_count(error) =
    @ccall $(POINTERS[33])(error::Ptr{Cvoid})::Int64
ixv_error_dropped(error) =
    @ccall $(POINTERS[34])(error::Ptr{Cvoid})::Int64
ixv_error_later_count(error) =
    @ccall $(POINTERS[35])(error::Ptr{Cvoid})::Int64
ixv_queue_create(device_type, device_id, stream, out) =
    @ccall $(POINTERS[36])(device_type::Int32, device_id::Int32, stream::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_queue_set_label(queue, label) =
    @ccall $(POINTERS[37])(queue::Ptr{Cvoid}, label::Cstring)::Ptr{Cvoid}
ixv_queue_set_trap(queue, trap) =
    @ccall $(POINTERS[38])(queue::Ptr{Cvoid}, trap::Int32)::Ptr{Cvoid}
ixv_explain_begin(queue) =
    @ccall $(POINTERS[39])(queue::Ptr{Cvoid})::Ptr{Cvoid}
ixv_explain_end(queue, out) =
    @ccall $(POINTERS[40])(queue::Ptr{Cvoid}, out::Ptr{Ptr{UInt8}})::Ptr{Cvoid}
ixv_queue_follow(queue, stream) =
    @ccall $(POINTERS[41])(queue::Ptr{Cvoid}, stream::Ptr{Cvoid})::Ptr{Cvoid}
ixv_queue_precede(queue, stream) =
    @ccall $(POINTERS[42])(queue::Ptr{Cvoid}, stream::Ptr{Cvoid})::Ptr{Cvoid}
ixv_poll(queue) =
    @ccall $(POINTERS[43])(queue::Ptr{Cvoid})::Ptr{Cvoid}
ixv_poll_flag(queue, out) =
    @ccall $(POINTERS[44])(queue::Ptr{Cvoid}, out::Ptr{Ptr{UInt32}})::Ptr{Cvoid}
ixv_sync(queue) =
    @ccall $(POINTERS[45])(queue::Ptr{Cvoid})::Ptr{Cvoid}
ixv_sync_ended() =
    @ccall $(POINTERS[46])()::Ptr{Cvoid}
ixv_set_exit_status(status) =
    @ccall $(POINTERS[47])(status::Int32)::Ptr{Cvoid}
ixv_fault_flag(queue, out) =
    @ccall $(POINTERS[48])(queue::Ptr{Cvoid}, out::Ptr{Ptr{UInt32}})::Ptr{Cvoid}
ixv_wrap(device_type, device_id, data, dtype, ndim, shape, strides, flags, out) =
    @ccall $(POINTERS[49])(device_type::Int32, device_id::Int32, data::Ptr{Cvoid}, dtype::Int32, ndim::Int32, shape::Ptr{Int64}, strides::Ptr{Int64}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_wrap_owned(device_type, device_id, data, dtype, ndim, shape, strides, flags, release, context, out) =
    @ccall $(POINTERS[50])(device_type::Int32, device_id::Int32, data::Ptr{Cvoid}, dtype::Int32, ndim::Int32, shape::Ptr{Int64}, strides::Ptr{Int64}, flags::UInt32, release::Ptr{Cvoid}, context::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_set_owner_stream(array, stream) =
    @ccall $(POINTERS[51])(array::Ptr{Cvoid}, stream::Ptr{Cvoid})::Ptr{Cvoid}
ixv_lend(array, stream, out) =
    @ccall $(POINTERS[52])(array::Ptr{Cvoid}, stream::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_empty(queue, dtype, ndim, shape, out) =
    @ccall $(POINTERS[53])(queue::Ptr{Cvoid}, dtype::Int32, ndim::Int32, shape::Ptr{Int64}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_scalar(dtype, value, out) =
    @ccall $(POINTERS[54])(dtype::Int32, value::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_literal(dtype, value, out) =
    @ccall $(POINTERS[55])(dtype::Int32, value::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_from_dlpack(managed, flags, out) =
    @ccall $(POINTERS[56])(managed::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_to_dlpack(array, flags, out) =
    @ccall $(POINTERS[57])(array::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_view(parent, axis, index, flags, out) =
    @ccall $(POINTERS[58])(parent::Ptr{Cvoid}, axis::Int32, index::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_view_paired(parent, count, axes, indices, flags, out) =
    @ccall $(POINTERS[59])(parent::Ptr{Cvoid}, count::Int32, axes::Ptr{Int32}, indices::Ptr{Ptr{Cvoid}}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_view_masked(parent, mask, out) =
    @ccall $(POINTERS[60])(parent::Ptr{Cvoid}, mask::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_slice(parent, axis, start, count, step, out) =
    @ccall $(POINTERS[61])(parent::Ptr{Cvoid}, axis::Int32, start::Int64, count::Int64, step::Int64, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_select(parent, axis, position, out) =
    @ccall $(POINTERS[62])(parent::Ptr{Cvoid}, axis::Int32, position::Int64, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_permute(parent, ndim, axes, out) =
    @ccall $(POINTERS[63])(parent::Ptr{Cvoid}, ndim::Int32, axes::Ptr{Int32}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_reshape(parent, ndim, shape, out) =
    @ccall $(POINTERS[64])(parent::Ptr{Cvoid}, ndim::Int32, shape::Ptr{Int64}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_broadcast(parent, ndim, shape, out) =
    @ccall $(POINTERS[65])(parent::Ptr{Cvoid}, ndim::Int32, shape::Ptr{Int64}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_reinterpret(a, dtype, out) =
    @ccall $(POINTERS[66])(a::Ptr{Cvoid}, dtype::Int32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_prepare(queue, index, extent, flags, out) =
    @ccall $(POINTERS[67])(queue::Ptr{Cvoid}, index::Ptr{Cvoid}, extent::Int64, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_prepare_offsets(queue, offsets, count, flags, out) =
    @ccall $(POINTERS[68])(queue::Ptr{Cvoid}, offsets::Ptr{Cvoid}, count::Int64, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_prepared_extent(prepared) =
    @ccall $(POINTERS[69])(prepared::Ptr{Cvoid})::Int64
ixv_prepared_is_range(prepared) =
    @ccall $(POINTERS[70])(prepared::Ptr{Cvoid})::Int32
ixv_prepared_is_sorted(prepared) =
    @ccall $(POINTERS[71])(prepared::Ptr{Cvoid})::Int32
ixv_prepared_is_unique(prepared) =
    @ccall $(POINTERS[72])(prepared::Ptr{Cvoid})::Int32
ixv_prepared_most_repeats(prepared) =
    @ccall $(POINTERS[73])(prepared::Ptr{Cvoid})::Int64
ixv_prepared_bytes(prepared) =
    @ccall $(POINTERS[74])(prepared::Ptr{Cvoid})::Int64
ixv_unary(op, a, out) =
    @ccall $(POINTERS[75])(op::Int32, a::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_binary(op, a, b, out) =
    @ccall $(POINTERS[76])(op::Int32, a::Ptr{Cvoid}, b::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_where(condition, a, b, out) =
    @ccall $(POINTERS[77])(condition::Ptr{Cvoid}, a::Ptr{Cvoid}, b::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_cast(a, dtype, out) =
    @ccall $(POINTERS[78])(a::Ptr{Cvoid}, dtype::Int32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_assert(a, code, out) =
    @ccall $(POINTERS[79])(a::Ptr{Cvoid}, code::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_stack(count, parts, axis, out) =
    @ccall $(POINTERS[80])(count::Int32, parts::Ptr{Ptr{Cvoid}}, axis::Int32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_reduce_lazy(src, op, count, axes, out) =
    @ccall $(POINTERS[81])(src::Ptr{Cvoid}, op::Int32, count::Int32, axes::Ptr{Int32}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_range(first, count, out) =
    @ccall $(POINTERS[82])(first::Int64, count::Int64, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_bits(bytes, offset, count, out) =
    @ccall $(POINTERS[83])(bytes::Ptr{Cvoid}, offset::Int64, count::Int64, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_nullable(values, validity, out) =
    @ccall $(POINTERS[84])(values::Ptr{Cvoid}, validity::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_is_null(a, out) =
    @ccall $(POINTERS[85])(a::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_fill_null(a, value, out) =
    @ccall $(POINTERS[86])(a::Ptr{Cvoid}, value::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_as_time(a, format, out) =
    @ccall $(POINTERS[87])(a::Ptr{Cvoid}, format::Cstring, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_array_kind(array) =
    @ccall $(POINTERS[88])(array::Ptr{Cvoid})::Int32
ixv_array_dtype(array) =
    @ccall $(POINTERS[89])(array::Ptr{Cvoid})::Int32
ixv_array_ndim(array) =
    @ccall $(POINTERS[90])(array::Ptr{Cvoid})::Int32
ixv_array_shape(array) =
    @ccall $(POINTERS[91])(array::Ptr{Cvoid})::Ptr{Int64}
ixv_array_strides(array) =
    @ccall $(POINTERS[92])(array::Ptr{Cvoid})::Ptr{Int64}
ixv_array_data(array) =
    @ccall $(POINTERS[93])(array::Ptr{Cvoid})::Ptr{Cvoid}
ixv_array_device_type(array) =
    @ccall $(POINTERS[94])(array::Ptr{Cvoid})::Int32
ixv_array_device_id(array) =
    @ccall $(POINTERS[95])(array::Ptr{Cvoid})::Int32
ixv_array_is_nullable(array) =
    @ccall $(POINTERS[96])(array::Ptr{Cvoid})::Int32
ixv_array_time_format(array) =
    @ccall $(POINTERS[97])(array::Ptr{Cvoid})::Cstring
ixv_array_same(a, b) =
    @ccall $(POINTERS[98])(a::Ptr{Cvoid}, b::Ptr{Cvoid})::Int32
ixv_assign(queue, dst, src, flags) =
    @ccall $(POINTERS[99])(queue::Ptr{Cvoid}, dst::Ptr{Cvoid}, src::Ptr{Cvoid}, flags::UInt32)::Ptr{Cvoid}
ixv_update(queue, dst, op, src, flags) =
    @ccall $(POINTERS[100])(queue::Ptr{Cvoid}, dst::Ptr{Cvoid}, op::Int32, src::Ptr{Cvoid}, flags::UInt32)::Ptr{Cvoid}
ixv_add_scalar_at(queue, dtype, data, length, index_dtype, index, count, scalar, flags) =
    @ccall $(POINTERS[101])(queue::Ptr{Cvoid}, dtype::Int32, data::Ptr{Cvoid}, length::Int64, index_dtype::Int32, index::Ptr{Cvoid}, count::Int64, scalar::Ptr{Cvoid}, flags::UInt32)::Ptr{Cvoid}
ixv_copy(queue, src, out) =
    @ccall $(POINTERS[102])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_read(queue, src, host, size) =
    @ccall $(POINTERS[103])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, host::Ptr{Cvoid}, size::Int64)::Ptr{Cvoid}
ixv_read_at(queue, src, count, positions, host, size) =
    @ccall $(POINTERS[104])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, count::Int32, positions::Ptr{Int64}, host::Ptr{Cvoid}, size::Int64)::Ptr{Cvoid}
ixv_scope_begin(queue) =
    @ccall $(POINTERS[105])(queue::Ptr{Cvoid})::Ptr{Cvoid}
ixv_scope_end(scope) =
    @ccall $(POINTERS[106])(scope::Ptr{Cvoid})::Ptr{Cvoid}
ixv_scope_end_async(scope) =
    @ccall $(POINTERS[107])(scope::Ptr{Cvoid})::Ptr{Cvoid}
ixv_scope_vector(scope, data, dtype, length) =
    @ccall $(POINTERS[108])(scope::Ptr{Cvoid}, data::Ptr{Cvoid}, dtype::Int32, length::Int64)::Ptr{Cvoid}
ixv_scope_wrap(scope, device_type, device_id, data, dtype, ndim, shape, strides, flags) =
    @ccall $(POINTERS[109])(scope::Ptr{Cvoid}, device_type::Int32, device_id::Int32, data::Ptr{Cvoid}, dtype::Int32, ndim::Int32, shape::Ptr{Int64}, strides::Ptr{Int64}, flags::UInt32)::Ptr{Cvoid}
ixv_scope_integer(scope, value) =
    @ccall $(POINTERS[110])(scope::Ptr{Cvoid}, value::Int64)::Ptr{Cvoid}
ixv_scope_real(scope, value) =
    @ccall $(POINTERS[111])(scope::Ptr{Cvoid}, value::Float64)::Ptr{Cvoid}
ixv_scope_view(scope, parent, axis, index, flags) =
    @ccall $(POINTERS[112])(scope::Ptr{Cvoid}, parent::Ptr{Cvoid}, axis::Int32, index::Ptr{Cvoid}, flags::UInt32)::Ptr{Cvoid}
ixv_scope_unary(scope, op, a) =
    @ccall $(POINTERS[113])(scope::Ptr{Cvoid}, op::Int32, a::Ptr{Cvoid})::Ptr{Cvoid}
ixv_scope_binary(scope, op, a, b) =
    @ccall $(POINTERS[114])(scope::Ptr{Cvoid}, op::Int32, a::Ptr{Cvoid}, b::Ptr{Cvoid})::Ptr{Cvoid}
ixv_scope_assign(scope, dst, src, flags) =
    @ccall $(POINTERS[115])(scope::Ptr{Cvoid}, dst::Ptr{Cvoid}, src::Ptr{Cvoid}, flags::UInt32)::Cvoid
ixv_scope_update(scope, dst, op, src, flags) =
    @ccall $(POINTERS[116])(scope::Ptr{Cvoid}, dst::Ptr{Cvoid}, op::Int32, src::Ptr{Cvoid}, flags::UInt32)::Cvoid
ixv_scope_queue(scope) =
    @ccall $(POINTERS[117])(scope::Ptr{Cvoid})::Ptr{Cvoid}
ixv_scope_keep(scope, error, address) =
    @ccall $(POINTERS[118])(scope::Ptr{Cvoid}, error::Ptr{Cvoid}, address::Ptr{Cvoid})::Cvoid
ixv_fused_create(out) =
    @ccall $(POINTERS[119])(out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_fused_set_label(fused, label) =
    @ccall $(POINTERS[120])(fused::Ptr{Cvoid}, label::Cstring)::Ptr{Cvoid}
ixv_fused_assign(fused, dst, src, flags) =
    @ccall $(POINTERS[121])(fused::Ptr{Cvoid}, dst::Ptr{Cvoid}, src::Ptr{Cvoid}, flags::UInt32)::Ptr{Cvoid}
ixv_fused_update(fused, dst, op, src, flags) =
    @ccall $(POINTERS[122])(fused::Ptr{Cvoid}, dst::Ptr{Cvoid}, op::Int32, src::Ptr{Cvoid}, flags::UInt32)::Ptr{Cvoid}
ixv_fused_reduce(fused, dst, src, op, count, axes, flags) =
    @ccall $(POINTERS[123])(fused::Ptr{Cvoid}, dst::Ptr{Cvoid}, src::Ptr{Cvoid}, op::Int32, count::Int32, axes::Ptr{Int32}, flags::UInt32)::Ptr{Cvoid}
ixv_fused_run(queue, fused) =
    @ccall $(POINTERS[124])(queue::Ptr{Cvoid}, fused::Ptr{Cvoid})::Ptr{Cvoid}
ixv_fused_kernels(fused, out) =
    @ccall $(POINTERS[125])(fused::Ptr{Cvoid}, out::Ptr{Int32})::Ptr{Cvoid}
ixv_fused_describe(queue, fused, out) =
    @ccall $(POINTERS[126])(queue::Ptr{Cvoid}, fused::Ptr{Cvoid}, out::Ptr{Ptr{UInt8}})::Ptr{Cvoid}
ixv_functor_create(source, name, state, state_size, flags, out) =
    @ccall $(POINTERS[127])(source::Cstring, name::Cstring, state::Ptr{Cvoid}, state_size::Int64, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_functor_from_host(callback, release, context, out) =
    @ccall $(POINTERS[128])(callback::Ptr{Cvoid}, release::Ptr{Cvoid}, context::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_functor_bind(functor, count, arrays, out) =
    @ccall $(POINTERS[129])(functor::Ptr{Cvoid}, count::Int32, arrays::Ptr{Ptr{Cvoid}}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_functor_set_state(functor, state, state_size) =
    @ccall $(POINTERS[130])(functor::Ptr{Cvoid}, state::Ptr{Cvoid}, state_size::Int64)::Ptr{Cvoid}
ixv_functor_state_passing(functor) =
    @ccall $(POINTERS[131])(functor::Ptr{Cvoid})::UInt32
ixv_apply(functor, dtype, count, operands, out) =
    @ccall $(POINTERS[132])(functor::Ptr{Cvoid}, dtype::Int32, count::Int32, operands::Ptr{Ptr{Cvoid}}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_for_each(queue, dst, functor, block_size, flags) =
    @ccall $(POINTERS[133])(queue::Ptr{Cvoid}, dst::Ptr{Cvoid}, functor::Ptr{Cvoid}, block_size::Int32, flags::UInt32)::Ptr{Cvoid}
ixv_for_each_n(queue, dst, count, functor, block_size, flags) =
    @ccall $(POINTERS[134])(queue::Ptr{Cvoid}, dst::Ptr{Cvoid}, count::Int64, functor::Ptr{Cvoid}, block_size::Int32, flags::UInt32)::Ptr{Cvoid}
ixv_for_each_copy(queue, src, functor, block_size, flags) =
    @ccall $(POINTERS[135])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, functor::Ptr{Cvoid}, block_size::Int32, flags::UInt32)::Ptr{Cvoid}
ixv_bulk(queue, ndim, shape, first, functor, block_size, flags) =
    @ccall $(POINTERS[136])(queue::Ptr{Cvoid}, ndim::Int32, shape::Ptr{Int64}, first::Ptr{Int64}, functor::Ptr{Cvoid}, block_size::Int32, flags::UInt32)::Ptr{Cvoid}
ixv_reduce(queue, src, op, count, axes, flags, out) =
    @ccall $(POINTERS[137])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, op::Int32, count::Int32, axes::Ptr{Int32}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_reduce_with(queue, src, functor, initial, count, axes, flags, out) =
    @ccall $(POINTERS[138])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, functor::Ptr{Cvoid}, initial::Ptr{Cvoid}, count::Int32, axes::Ptr{Int32}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_sort(queue, keys, less, flags, out) =
    @ccall $(POINTERS[139])(queue::Ptr{Cvoid}, keys::Ptr{Cvoid}, less::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_argsort(queue, keys, less, flags, out) =
    @ccall $(POINTERS[140])(queue::Ptr{Cvoid}, keys::Ptr{Cvoid}, less::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_sort_by_key(queue, keys, values, less, flags, keys_out, values_out) =
    @ccall $(POINTERS[141])(queue::Ptr{Cvoid}, keys::Ptr{Cvoid}, values::Ptr{Cvoid}, less::Ptr{Cvoid}, flags::UInt32, keys_out::Ptr{Ptr{Cvoid}}, values_out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_scan(queue, src, op, axis, flags, out) =
    @ccall $(POINTERS[142])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, op::Int32, axis::Int32, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_argreduce(queue, src, op, count, axes, flags, out) =
    @ccall $(POINTERS[143])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, op::Int32, count::Int32, axes::Ptr{Int32}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_argreduce_groups(queue, src, index, extent, op, flags, values_out, positions_out) =
    @ccall $(POINTERS[144])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, index::Ptr{Cvoid}, extent::Int64, op::Int32, flags::UInt32, values_out::Ptr{Ptr{Cvoid}}, positions_out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_searchsorted(queue, sorted, values, flags, out) =
    @ccall $(POINTERS[145])(queue::Ptr{Cvoid}, sorted::Ptr{Cvoid}, values::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_isin(queue, a, set, flags, out) =
    @ccall $(POINTERS[146])(queue::Ptr{Cvoid}, a::Ptr{Cvoid}, set::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_unique(queue, src, flags, values_out, first_out, inverse_out, counts_out) =
    @ccall $(POINTERS[147])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, flags::UInt32, values_out::Ptr{Ptr{Cvoid}}, first_out::Ptr{Ptr{Cvoid}}, inverse_out::Ptr{Ptr{Cvoid}}, counts_out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_view_masked_axes(parent, axis, mask, out) =
    @ccall $(POINTERS[148])(parent::Ptr{Cvoid}, axis::Int32, mask::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_masked_aligns(dst, src) =
    @ccall $(POINTERS[149])(dst::Ptr{Cvoid}, src::Ptr{Cvoid})::Int32
ixv_nonzero(queue, mask, count, flags, out) =
    @ccall $(POINTERS[150])(queue::Ptr{Cvoid}, mask::Ptr{Cvoid}, count::Int32, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_compact(queue, dst, src, mask, flags, count_out) =
    @ccall $(POINTERS[151])(queue::Ptr{Cvoid}, dst::Ptr{Cvoid}, src::Ptr{Cvoid}, mask::Ptr{Cvoid}, flags::UInt32, count_out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_filter(queue, src, mask, flags, out) =
    @ccall $(POINTERS[152])(queue::Ptr{Cvoid}, src::Ptr{Cvoid}, mask::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_from_arrow(queue, schema, array, flags, out) =
    @ccall $(POINTERS[153])(queue::Ptr{Cvoid}, schema::Ptr{Cvoid}, array::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_from_arrow_stream(stream, out) =
    @ccall $(POINTERS[154])(stream::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_to_arrow(queue, table, flags, schema, array) =
    @ccall $(POINTERS[155])(queue::Ptr{Cvoid}, table::Ptr{Cvoid}, flags::UInt32, schema::Ptr{Cvoid}, array::Ptr{Cvoid})::Ptr{Cvoid}
ixv_table_to_arrow_stream(table, stream) =
    @ccall $(POINTERS[156])(table::Ptr{Cvoid}, stream::Ptr{Cvoid})::Ptr{Cvoid}
ixv_table_wrap(format, offset, rows, validity, values, bytes, out) =
    @ccall $(POINTERS[157])(format::Cstring, offset::Int64, rows::Int64, validity::Ptr{Cvoid}, values::Ptr{Cvoid}, bytes::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_from_columns(rows, count, names, columns, out) =
    @ccall $(POINTERS[158])(rows::Int64, count::Int32, names::Ptr{Ptr{UInt8}}, columns::Ptr{Ptr{Cvoid}}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_from_chunks(count, tables, out) =
    @ccall $(POINTERS[159])(count::Int32, tables::Ptr{Ptr{Cvoid}}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_concatenate(count, tables, out) =
    @ccall $(POINTERS[160])(count::Int32, tables::Ptr{Ptr{Cvoid}}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_row_count(table) =
    @ccall $(POINTERS[161])(table::Ptr{Cvoid})::Int64
ixv_table_column_count(table) =
    @ccall $(POINTERS[162])(table::Ptr{Cvoid})::Int32
ixv_table_child_count(table) =
    @ccall $(POINTERS[163])(table::Ptr{Cvoid})::Int32
ixv_table_chunk_count(table) =
    @ccall $(POINTERS[164])(table::Ptr{Cvoid})::Int64
ixv_table_name(table) =
    @ccall $(POINTERS[165])(table::Ptr{Cvoid})::Cstring
ixv_table_format(table) =
    @ccall $(POINTERS[166])(table::Ptr{Cvoid})::Cstring
ixv_table_dtype(table) =
    @ccall $(POINTERS[167])(table::Ptr{Cvoid})::Int32
ixv_table_width(table) =
    @ccall $(POINTERS[168])(table::Ptr{Cvoid})::Int64
ixv_table_null_count(table) =
    @ccall $(POINTERS[169])(table::Ptr{Cvoid})::Int64
ixv_table_device_type(table) =
    @ccall $(POINTERS[170])(table::Ptr{Cvoid})::Int32
ixv_table_device_id(table) =
    @ccall $(POINTERS[171])(table::Ptr{Cvoid})::Int32
ixv_table_buffer(table, buffer) =
    @ccall $(POINTERS[172])(table::Ptr{Cvoid}, buffer::Int32)::Ptr{Cvoid}
ixv_table_offset(table) =
    @ccall $(POINTERS[173])(table::Ptr{Cvoid})::Int64
ixv_table_has_dictionary(table) =
    @ccall $(POINTERS[174])(table::Ptr{Cvoid})::Int32
ixv_table_column(table, column, out) =
    @ccall $(POINTERS[175])(table::Ptr{Cvoid}, column::Int32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_child(table, child, out) =
    @ccall $(POINTERS[176])(table::Ptr{Cvoid}, child::Int32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_chunk(table, chunk, out) =
    @ccall $(POINTERS[177])(table::Ptr{Cvoid}, chunk::Int64, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_dictionary(table, out) =
    @ccall $(POINTERS[178])(table::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_span(table, row, span) =
    @ccall $(POINTERS[179])(table::Ptr{Cvoid}, row::Int64, span::Ptr{Int64})::Ptr{Cvoid}
ixv_table_values(table, out) =
    @ccall $(POINTERS[180])(table::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_compare(queue, op, a, b, out) =
    @ccall $(POINTERS[181])(queue::Ptr{Cvoid}, op::Int32, a::Ptr{Cvoid}, b::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_isin(queue, table, set, out) =
    @ccall $(POINTERS[182])(queue::Ptr{Cvoid}, table::Ptr{Cvoid}, set::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_is_null(queue, table, out) =
    @ccall $(POINTERS[183])(queue::Ptr{Cvoid}, table::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_to_device(queue, table, out) =
    @ccall $(POINTERS[184])(queue::Ptr{Cvoid}, table::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_to_host(queue, table, out) =
    @ccall $(POINTERS[185])(queue::Ptr{Cvoid}, table::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_from_array(queue, array, out) =
    @ccall $(POINTERS[186])(queue::Ptr{Cvoid}, array::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_read_row(queue, table, row, out) =
    @ccall $(POINTERS[187])(queue::Ptr{Cvoid}, table::Ptr{Cvoid}, row::Int64, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_filter(queue, table, mask, flags, out) =
    @ccall $(POINTERS[188])(queue::Ptr{Cvoid}, table::Ptr{Cvoid}, mask::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_take(queue, table, index, flags, out) =
    @ccall $(POINTERS[189])(queue::Ptr{Cvoid}, table::Ptr{Cvoid}, index::Ptr{Cvoid}, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}
ixv_table_fill(queue, format, value, size, rows, out) =
    @ccall $(POINTERS[190])(queue::Ptr{Cvoid}, format::Cstring, value::Ptr{Cvoid}, size::Int64, rows::Int64, out::Ptr{Ptr{Cvoid}})::Ptr{Cvoid}

end
