! Generated from ixview.h by bindings/generate.py. Do not edit.
!
! The C interface in Fortran 2018, as ixview.h documents it. Names have no case here,
! so a constant that is spelt like a function ends in an underscore.
module ixview
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int32_t), parameter :: IXV_VERSION_ = 200
  integer(c_int32_t), parameter :: IXV_MAX_AXES = 8
  integer(c_int32_t), parameter :: IXV_MAX_NODES = 4096
  integer(c_int32_t), parameter :: IXV_MAX_ROW = 32
  integer(c_int32_t), parameter :: IXV_MAX_STATEMENTS = 1024
  integer(c_int32_t), parameter :: IXV_CPU = 1
  integer(c_int32_t), parameter :: IXV_CUDA = 2
  integer(c_int32_t), parameter :: IXV_BOOL = 1
  integer(c_int32_t), parameter :: IXV_I8 = 2
  integer(c_int32_t), parameter :: IXV_I16 = 3
  integer(c_int32_t), parameter :: IXV_I32 = 4
  integer(c_int32_t), parameter :: IXV_I64 = 5
  integer(c_int32_t), parameter :: IXV_U8 = 6
  integer(c_int32_t), parameter :: IXV_U16 = 7
  integer(c_int32_t), parameter :: IXV_U32 = 8
  integer(c_int32_t), parameter :: IXV_U64 = 9
  integer(c_int32_t), parameter :: IXV_F16 = 10
  integer(c_int32_t), parameter :: IXV_BF16 = 11
  integer(c_int32_t), parameter :: IXV_F32 = 12
  integer(c_int32_t), parameter :: IXV_F64 = 13
  integer(c_int32_t), parameter :: IXV_COMPLEX64 = 14
  integer(c_int32_t), parameter :: IXV_COMPLEX128 = 15
  integer(c_int32_t), parameter :: IXV_ADD = 1
  integer(c_int32_t), parameter :: IXV_SUBTRACT = 2
  integer(c_int32_t), parameter :: IXV_MULTIPLY = 3
  integer(c_int32_t), parameter :: IXV_DIVIDE = 4
  integer(c_int32_t), parameter :: IXV_FLOOR_DIVIDE = 5
  integer(c_int32_t), parameter :: IXV_FLOOR_REMAINDER = 6
  integer(c_int32_t), parameter :: IXV_TRUNC_DIVIDE = 7
  integer(c_int32_t), parameter :: IXV_TRUNC_REMAINDER = 8
  integer(c_int32_t), parameter :: IXV_POWER = 9
  integer(c_int32_t), parameter :: IXV_MINIMUM = 10
  integer(c_int32_t), parameter :: IXV_MAXIMUM = 11
  integer(c_int32_t), parameter :: IXV_AND = 12
  integer(c_int32_t), parameter :: IXV_OR = 13
  integer(c_int32_t), parameter :: IXV_XOR = 14
  integer(c_int32_t), parameter :: IXV_SHIFT_LEFT = 15
  integer(c_int32_t), parameter :: IXV_SHIFT_RIGHT = 16
  integer(c_int32_t), parameter :: IXV_EQUAL = 17
  integer(c_int32_t), parameter :: IXV_NOT_EQUAL = 18
  integer(c_int32_t), parameter :: IXV_LESS = 19
  integer(c_int32_t), parameter :: IXV_LESS_EQUAL = 20
  integer(c_int32_t), parameter :: IXV_GREATER = 21
  integer(c_int32_t), parameter :: IXV_GREATER_EQUAL = 22
  integer(c_int32_t), parameter :: IXV_LOGICAL_AND = 23
  integer(c_int32_t), parameter :: IXV_LOGICAL_OR = 24
  integer(c_int32_t), parameter :: IXV_LOGICAL_XOR = 25
  integer(c_int32_t), parameter :: IXV_ATAN2 = 26
  integer(c_int32_t), parameter :: IXV_HYPOT = 27
  integer(c_int32_t), parameter :: IXV_COPYSIGN = 28
  integer(c_int32_t), parameter :: IXV_COMPLEX = 29
  integer(c_int32_t), parameter :: IXV_NEGATE = 64
  integer(c_int32_t), parameter :: IXV_ABS = 65
  integer(c_int32_t), parameter :: IXV_SIGN = 66
  integer(c_int32_t), parameter :: IXV_NOT = 67
  integer(c_int32_t), parameter :: IXV_LOGICAL_NOT = 68
  integer(c_int32_t), parameter :: IXV_FLOOR = 69
  integer(c_int32_t), parameter :: IXV_CEIL = 70
  integer(c_int32_t), parameter :: IXV_TRUNC = 71
  integer(c_int32_t), parameter :: IXV_ROUND = 72
  integer(c_int32_t), parameter :: IXV_SQRT = 73
  integer(c_int32_t), parameter :: IXV_CBRT = 74
  integer(c_int32_t), parameter :: IXV_EXP = 75
  integer(c_int32_t), parameter :: IXV_EXP2 = 76
  integer(c_int32_t), parameter :: IXV_EXPM1 = 77
  integer(c_int32_t), parameter :: IXV_LOG = 78
  integer(c_int32_t), parameter :: IXV_LOG2 = 79
  integer(c_int32_t), parameter :: IXV_LOG10 = 80
  integer(c_int32_t), parameter :: IXV_LOG1P = 81
  integer(c_int32_t), parameter :: IXV_SIN = 82
  integer(c_int32_t), parameter :: IXV_COS = 83
  integer(c_int32_t), parameter :: IXV_TAN = 84
  integer(c_int32_t), parameter :: IXV_ASIN = 85
  integer(c_int32_t), parameter :: IXV_ACOS = 86
  integer(c_int32_t), parameter :: IXV_ATAN = 87
  integer(c_int32_t), parameter :: IXV_SINH = 88
  integer(c_int32_t), parameter :: IXV_COSH = 89
  integer(c_int32_t), parameter :: IXV_TANH = 90
  integer(c_int32_t), parameter :: IXV_ASINH = 91
  integer(c_int32_t), parameter :: IXV_ACOSH = 92
  integer(c_int32_t), parameter :: IXV_ATANH = 93
  integer(c_int32_t), parameter :: IXV_ERF = 94
  integer(c_int32_t), parameter :: IXV_ERFC = 95
  integer(c_int32_t), parameter :: IXV_IS_NAN = 96
  integer(c_int32_t), parameter :: IXV_IS_INF = 97
  integer(c_int32_t), parameter :: IXV_IS_FINITE = 98
  integer(c_int32_t), parameter :: IXV_REAL = 99
  integer(c_int32_t), parameter :: IXV_IMAG = 100
  integer(c_int32_t), parameter :: IXV_CONJUGATE = 101
  integer(c_int32_t), parameter :: IXV_CHECKED = 0
  integer(c_int32_t), parameter :: IXV_STRICT = 1
  integer(c_int32_t), parameter :: IXV_INBOUNDS = 2
  integer(c_int32_t), parameter :: IXV_SKIP = 4
  integer(c_int32_t), parameter :: IXV_CLIP = 8
  integer(c_int32_t), parameter :: IXV_WRAP_ = 16
  integer(c_int32_t), parameter :: IXV_MODE_MASK = 255
  integer(c_int32_t), parameter :: IXV_ONE_BASED = 256
  integer(c_int32_t), parameter :: IXV_NEGATIVE = 512
  integer(c_int32_t), parameter :: IXV_UNIQUE_ = 1024
  integer(c_int32_t), parameter :: IXV_ORDERED = 2048
  integer(c_int32_t), parameter :: IXV_HOST_INDEX = 4096
  integer(c_int32_t), parameter :: IXV_READ_ONLY = 8192
  integer(c_int32_t), parameter :: IXV_DLPACK_LEGACY = 16384
  integer(c_int32_t), parameter :: IXV_DESCENDING = 32768
  integer(c_int32_t), parameter :: IXV_STATE_BY_VALUE = 65536
  integer(c_int32_t), parameter :: IXV_STATE_BY_REFERENCE = 131072
  integer(c_int32_t), parameter :: IXV_ARROW_DEVICE = 262144
  integer(c_int32_t), parameter :: IXV_NEVER_DROP = 524288
  integer(c_int32_t), parameter :: IXV_REPRODUCIBLE = 1048576
  integer(c_int32_t), parameter :: IXV_OVERWRITE = 2097152
  integer(c_int32_t), parameter :: IXV_EXCLUSIVE = 4194304
  integer(c_int32_t), parameter :: IXV_RIGHT = 8388608
  integer(c_int32_t), parameter :: IXV_ROW_POSITIONS = 16777216
  integer(c_int32_t), parameter :: IXV_ROW_ELEMENTS = 33554432
  integer(c_int32_t), parameter :: IXV_KIND_MEMORY = 1
  integer(c_int32_t), parameter :: IXV_KIND_VIEW = 2
  integer(c_int32_t), parameter :: IXV_KIND_SCALAR = 3
  integer(c_int32_t), parameter :: IXV_KIND_EXPRESSION = 4
  integer(c_int32_t), parameter :: IXV_KIND_PREPARED = 5
  integer(c_int32_t), parameter :: IXV_ERROR_ARGUMENT = 1
  integer(c_int32_t), parameter :: IXV_ERROR_TYPE = 2
  integer(c_int32_t), parameter :: IXV_ERROR_SHAPE = 3
  integer(c_int32_t), parameter :: IXV_ERROR_RANGE = 4
  integer(c_int32_t), parameter :: IXV_ERROR_OVERFLOW = 5
  integer(c_int32_t), parameter :: IXV_ERROR_LIMIT = 6
  integer(c_int32_t), parameter :: IXV_ERROR_DEVICE = 7
  integer(c_int32_t), parameter :: IXV_ERROR_MEMORY = 8
  integer(c_int32_t), parameter :: IXV_ERROR_DRIVER = 9
  integer(c_int32_t), parameter :: IXV_ERROR_COMPILE = 10
  integer(c_int32_t), parameter :: IXV_ERROR_CAPTURE = 11
  integer(c_int32_t), parameter :: IXV_ERROR_INTERRUPTED = 12
  integer(c_int32_t), parameter :: IXV_FAULT_BOUNDS = 100
  integer(c_int32_t), parameter :: IXV_FAULT_DIVISION = 101
  integer(c_int32_t), parameter :: IXV_FAULT_CAST = 102
  integer(c_int32_t), parameter :: IXV_FAULT_POWER = 103
  integer(c_int32_t), parameter :: IXV_FAULT_FUNCTOR = 104
  integer(c_int32_t), parameter :: IXV_FAULT_CAPACITY = 105
  integer(c_int32_t), parameter :: IXV_FAULT_ASSERTION = 106
  integer(c_int32_t), parameter :: IXV_FAULT_NULL = 107

  interface
    function ixv_version() bind(c)
      import
      integer(c_int32_t) :: ixv_version
    end function

    function ixv_version_string() bind(c)
      import
      type(c_ptr) :: ixv_version_string
    end function

    function ixv_device_count(device_type, out) bind(c)
      import
      integer(c_int32_t), value :: device_type
      integer(c_int32_t), intent(out) :: out
      type(c_ptr) :: ixv_device_count
    end function

    function ixv_device_name(device_type, device_id, out) bind(c)
      import
      integer(c_int32_t), value :: device_type
      integer(c_int32_t), value :: device_id
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_device_name
    end function

    function ixv_cuda_device_of(data, out) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_int32_t), intent(out) :: out
      type(c_ptr) :: ixv_cuda_device_of
    end function

    function ixv_set_nvrtc(path) bind(c)
      import
      character(kind=c_char), intent(in), optional :: path(*)
      type(c_ptr) :: ixv_set_nvrtc
    end function

    subroutine ixv_collect() bind(c)
      import
    end subroutine

    function ixv_set_threads(count) bind(c)
      import
      integer(c_int32_t), value :: count
      type(c_ptr) :: ixv_set_threads
    end function

    function ixv_threads() bind(c)
      import
      integer(c_int32_t) :: ixv_threads
    end function

    subroutine ixv_set_interrupt_check(check, main_thread_only) bind(c)
      import
      type(c_funptr), value :: check
      integer(c_int32_t), value :: main_thread_only
    end subroutine

    function ixv_dtype_size(dtype) bind(c)
      import
      integer(c_int32_t), value :: dtype
      integer(c_int32_t) :: ixv_dtype_size
    end function

    function ixv_dtype_name(dtype) bind(c)
      import
      integer(c_int32_t), value :: dtype
      type(c_ptr) :: ixv_dtype_name
    end function

    function ixv_op_name(op) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr) :: ixv_op_name
    end function

    subroutine ixv_retain(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine ixv_release(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine ixv_clear(handle) bind(c)
      import
      type(c_ptr), intent(inout) :: handle
    end subroutine

    subroutine ixv_abandon(error) bind(c)
      import
      type(c_ptr), intent(inout) :: error
    end subroutine

    function ixv_error_code(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int32_t) :: ixv_error_code
    end function

    function ixv_error_message(error) bind(c)
      import
      type(c_ptr), value :: error
      type(c_ptr) :: ixv_error_message
    end function

    function ixv_error_operation(error) bind(c)
      import
      type(c_ptr), value :: error
      type(c_ptr) :: ixv_error_operation
    end function

    function ixv_error_label(error) bind(c)
      import
      type(c_ptr), value :: error
      type(c_ptr) :: ixv_error_label
    end function

    function ixv_error_index(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int64_t) :: ixv_error_index
    end function

    function ixv_error_index_dtype(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int32_t) :: ixv_error_index_dtype
    end function

    function ixv_error_value(error) bind(c)
      import
      type(c_ptr), value :: error
      real(c_double) :: ixv_error_value
    end function

    function ixv_error_functor_code(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int32_t) :: ixv_error_functor_code
    end function

    function ixv_error_functor_array(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int32_t) :: ixv_error_functor_array
    end function

    function ixv_error_position(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int64_t) :: ixv_error_position
    end function

    function ixv_error_axis(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int32_t) :: ixv_error_axis
    end function

    function ixv_error_ndim(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int32_t) :: ixv_error_ndim
    end function

    function ixv_error_operand(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int32_t) :: ixv_error_operand
    end function

    function ixv_error_statement(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int32_t) :: ixv_error_statement
    end function

    function ixv_error_extent(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int64_t) :: ixv_error_extent
    end function

    function ixv_error_count(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int64_t) :: ixv_error_count
    end function

    function ixv_error_dropped(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int64_t) :: ixv_error_dropped
    end function

    function ixv_error_later_count(error) bind(c)
      import
      type(c_ptr), value :: error
      integer(c_int64_t) :: ixv_error_later_count
    end function

    function ixv_queue_create(device_type, device_id, stream, out) bind(c)
      import
      integer(c_int32_t), value :: device_type
      integer(c_int32_t), value :: device_id
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_queue_create
    end function

    function ixv_queue_set_label(queue, label) bind(c)
      import
      type(c_ptr), value :: queue
      character(kind=c_char), intent(in), optional :: label(*)
      type(c_ptr) :: ixv_queue_set_label
    end function

    function ixv_queue_set_trap(queue, trap) bind(c)
      import
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: trap
      type(c_ptr) :: ixv_queue_set_trap
    end function

    function ixv_explain_begin(queue) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr) :: ixv_explain_begin
    end function

    function ixv_explain_end(queue, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_explain_end
    end function

    function ixv_queue_follow(queue, stream) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: stream
      type(c_ptr) :: ixv_queue_follow
    end function

    function ixv_queue_precede(queue, stream) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: stream
      type(c_ptr) :: ixv_queue_precede
    end function

    function ixv_poll(queue) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr) :: ixv_poll
    end function

    function ixv_poll_flag(queue, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_poll_flag
    end function

    function ixv_sync(queue) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr) :: ixv_sync
    end function

    function ixv_sync_ended() bind(c)
      import
      type(c_ptr) :: ixv_sync_ended
    end function

    function ixv_set_exit_status(status) bind(c)
      import
      integer(c_int32_t), value :: status
      type(c_ptr) :: ixv_set_exit_status
    end function

    function ixv_fault_flag(queue, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_fault_flag
    end function

    function ixv_wrap(device_type, device_id, data, dtype, ndim, shape, strides, flags, out) bind(c)
      import
      integer(c_int32_t), value :: device_type
      integer(c_int32_t), value :: device_id
      type(c_ptr), value :: data
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: ndim
      integer(c_int64_t), intent(in), optional :: shape(*)
      integer(c_int64_t), intent(in), optional :: strides(*)
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_wrap
    end function

    function ixv_wrap_owned(device_type, device_id, data, dtype, ndim, shape, strides, flags, release, context, &
        out) bind(c)
      import
      integer(c_int32_t), value :: device_type
      integer(c_int32_t), value :: device_id
      type(c_ptr), value :: data
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: ndim
      integer(c_int64_t), intent(in), optional :: shape(*)
      integer(c_int64_t), intent(in), optional :: strides(*)
      integer(c_int32_t), value :: flags
      type(c_funptr), value :: release
      type(c_ptr), value :: context
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_wrap_owned
    end function

    function ixv_set_owner_stream(array, stream) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr), value :: stream
      type(c_ptr) :: ixv_set_owner_stream
    end function

    function ixv_lend(array, stream, out) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_lend
    end function

    function ixv_empty(queue, dtype, ndim, shape, out) bind(c)
      import
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: ndim
      integer(c_int64_t), intent(in), optional :: shape(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_empty
    end function

    function ixv_scalar(dtype, value, out) bind(c)
      import
      integer(c_int32_t), value :: dtype
      type(c_ptr), value :: value
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_scalar
    end function

    function ixv_literal(dtype, value, out) bind(c)
      import
      integer(c_int32_t), value :: dtype
      type(c_ptr), value :: value
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_literal
    end function

    function ixv_from_dlpack(managed, flags, out) bind(c)
      import
      type(c_ptr), value :: managed
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_from_dlpack
    end function

    function ixv_to_dlpack(array, flags, out) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_to_dlpack
    end function

    function ixv_view(parent, axis, index, flags, out) bind(c)
      import
      type(c_ptr), value :: parent
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: index
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_view
    end function

    function ixv_view_paired(parent, count, axes, indices, flags, out) bind(c)
      import
      type(c_ptr), value :: parent
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in), optional :: axes(*)
      type(c_ptr), intent(in), optional :: indices(*)
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_view_paired
    end function

    function ixv_view_masked(parent, mask, out) bind(c)
      import
      type(c_ptr), value :: parent
      type(c_ptr), value :: mask
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_view_masked
    end function

    function ixv_slice(parent, axis, start, count, step, out) bind(c)
      import
      type(c_ptr), value :: parent
      integer(c_int32_t), value :: axis
      integer(c_int64_t), value :: start
      integer(c_int64_t), value :: count
      integer(c_int64_t), value :: step
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_slice
    end function

    function ixv_select(parent, axis, position, out) bind(c)
      import
      type(c_ptr), value :: parent
      integer(c_int32_t), value :: axis
      integer(c_int64_t), value :: position
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_select
    end function

    function ixv_permute(parent, ndim, axes, out) bind(c)
      import
      type(c_ptr), value :: parent
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), intent(in), optional :: axes(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_permute
    end function

    function ixv_reshape(parent, ndim, shape, out) bind(c)
      import
      type(c_ptr), value :: parent
      integer(c_int32_t), value :: ndim
      integer(c_int64_t), intent(in), optional :: shape(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_reshape
    end function

    function ixv_broadcast(parent, ndim, shape, out) bind(c)
      import
      type(c_ptr), value :: parent
      integer(c_int32_t), value :: ndim
      integer(c_int64_t), intent(in), optional :: shape(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_broadcast
    end function

    function ixv_reinterpret(a, dtype, out) bind(c)
      import
      type(c_ptr), value :: a
      integer(c_int32_t), value :: dtype
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_reinterpret
    end function

    function ixv_prepare(queue, index, extent, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: index
      integer(c_int64_t), value :: extent
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_prepare
    end function

    function ixv_prepare_offsets(queue, offsets, count, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: offsets
      integer(c_int64_t), value :: count
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_prepare_offsets
    end function

    function ixv_prepared_extent(prepared) bind(c)
      import
      type(c_ptr), value :: prepared
      integer(c_int64_t) :: ixv_prepared_extent
    end function

    function ixv_prepared_is_range(prepared) bind(c)
      import
      type(c_ptr), value :: prepared
      integer(c_int32_t) :: ixv_prepared_is_range
    end function

    function ixv_prepared_is_sorted(prepared) bind(c)
      import
      type(c_ptr), value :: prepared
      integer(c_int32_t) :: ixv_prepared_is_sorted
    end function

    function ixv_prepared_is_unique(prepared) bind(c)
      import
      type(c_ptr), value :: prepared
      integer(c_int32_t) :: ixv_prepared_is_unique
    end function

    function ixv_prepared_most_repeats(prepared) bind(c)
      import
      type(c_ptr), value :: prepared
      integer(c_int64_t) :: ixv_prepared_most_repeats
    end function

    function ixv_prepared_bytes(prepared) bind(c)
      import
      type(c_ptr), value :: prepared
      integer(c_int64_t) :: ixv_prepared_bytes
    end function

    function ixv_unary(op, a, out) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr), value :: a
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_unary
    end function

    function ixv_binary(op, a, b, out) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_binary
    end function

    function ixv_where(condition, a, b, out) bind(c)
      import
      type(c_ptr), value :: condition
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_where
    end function

    function ixv_cast(a, dtype, out) bind(c)
      import
      type(c_ptr), value :: a
      integer(c_int32_t), value :: dtype
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_cast
    end function

    function ixv_assert(a, code, out) bind(c)
      import
      type(c_ptr), value :: a
      type(c_ptr), value :: code
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_assert
    end function

    function ixv_stack(count, parts, axis, out) bind(c)
      import
      integer(c_int32_t), value :: count
      type(c_ptr), intent(in), optional :: parts(*)
      integer(c_int32_t), value :: axis
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_stack
    end function

    function ixv_reduce_lazy(src, op, count, axes, out) bind(c)
      import
      type(c_ptr), value :: src
      integer(c_int32_t), value :: op
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in), optional :: axes(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_reduce_lazy
    end function

    function ixv_range(first, count, out) bind(c)
      import
      integer(c_int64_t), value :: first
      integer(c_int64_t), value :: count
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_range
    end function

    function ixv_bits(bytes, offset, count, out) bind(c)
      import
      type(c_ptr), value :: bytes
      integer(c_int64_t), value :: offset
      integer(c_int64_t), value :: count
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_bits
    end function

    function ixv_nullable(values, validity, out) bind(c)
      import
      type(c_ptr), value :: values
      type(c_ptr), value :: validity
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_nullable
    end function

    function ixv_is_null(a, out) bind(c)
      import
      type(c_ptr), value :: a
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_is_null
    end function

    function ixv_fill_null(a, value, out) bind(c)
      import
      type(c_ptr), value :: a
      type(c_ptr), value :: value
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_fill_null
    end function

    function ixv_as_time(a, format, out) bind(c)
      import
      type(c_ptr), value :: a
      character(kind=c_char), intent(in), optional :: format(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_as_time
    end function

    function ixv_array_kind(array) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t) :: ixv_array_kind
    end function

    function ixv_array_dtype(array) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t) :: ixv_array_dtype
    end function

    function ixv_array_ndim(array) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t) :: ixv_array_ndim
    end function

    function ixv_array_shape(array) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr) :: ixv_array_shape
    end function

    function ixv_array_strides(array) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr) :: ixv_array_strides
    end function

    function ixv_array_data(array) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr) :: ixv_array_data
    end function

    function ixv_array_device_type(array) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t) :: ixv_array_device_type
    end function

    function ixv_array_device_id(array) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t) :: ixv_array_device_id
    end function

    function ixv_array_is_nullable(array) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t) :: ixv_array_is_nullable
    end function

    function ixv_array_time_format(array) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr) :: ixv_array_time_format
    end function

    function ixv_array_same(a, b) bind(c)
      import
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      integer(c_int32_t) :: ixv_array_same
    end function

    function ixv_assign(queue, dst, src, flags) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: dst
      type(c_ptr), value :: src
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_assign
    end function

    function ixv_update(queue, dst, op, src, flags) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: dst
      integer(c_int32_t), value :: op
      type(c_ptr), value :: src
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_update
    end function

    function ixv_add_scalar_at(queue, dtype, data, length, index_dtype, index, count, scalar, flags) bind(c)
      import
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: dtype
      type(c_ptr), value :: data
      integer(c_int64_t), value :: length
      integer(c_int32_t), value :: index_dtype
      type(c_ptr), value :: index
      integer(c_int64_t), value :: count
      type(c_ptr), value :: scalar
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_add_scalar_at
    end function

    function ixv_copy(queue, src, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_copy
    end function

    function ixv_read(queue, src, host, size) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      type(c_ptr), value :: host
      integer(c_int64_t), value :: size
      type(c_ptr) :: ixv_read
    end function

    function ixv_read_at(queue, src, count, positions, host, size) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      integer(c_int32_t), value :: count
      integer(c_int64_t), intent(in), optional :: positions(*)
      type(c_ptr), value :: host
      integer(c_int64_t), value :: size
      type(c_ptr) :: ixv_read_at
    end function

    function ixv_scope_begin(queue) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr) :: ixv_scope_begin
    end function

    function ixv_scope_end(scope) bind(c)
      import
      type(c_ptr), value :: scope
      type(c_ptr) :: ixv_scope_end
    end function

    function ixv_scope_end_async(scope) bind(c)
      import
      type(c_ptr), value :: scope
      type(c_ptr) :: ixv_scope_end_async
    end function

    function ixv_scope_vector(scope, data, dtype, length) bind(c)
      import
      type(c_ptr), value :: scope
      type(c_ptr), value :: data
      integer(c_int32_t), value :: dtype
      integer(c_int64_t), value :: length
      type(c_ptr) :: ixv_scope_vector
    end function

    function ixv_scope_wrap(scope, device_type, device_id, data, dtype, ndim, shape, strides, flags) bind(c)
      import
      type(c_ptr), value :: scope
      integer(c_int32_t), value :: device_type
      integer(c_int32_t), value :: device_id
      type(c_ptr), value :: data
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: ndim
      integer(c_int64_t), intent(in), optional :: shape(*)
      integer(c_int64_t), intent(in), optional :: strides(*)
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_scope_wrap
    end function

    function ixv_scope_integer(scope, value) bind(c)
      import
      type(c_ptr), value :: scope
      integer(c_int64_t), value :: value
      type(c_ptr) :: ixv_scope_integer
    end function

    function ixv_scope_real(scope, value) bind(c)
      import
      type(c_ptr), value :: scope
      real(c_double), value :: value
      type(c_ptr) :: ixv_scope_real
    end function

    function ixv_scope_view(scope, parent, axis, index, flags) bind(c)
      import
      type(c_ptr), value :: scope
      type(c_ptr), value :: parent
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: index
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_scope_view
    end function

    function ixv_scope_unary(scope, op, a) bind(c)
      import
      type(c_ptr), value :: scope
      integer(c_int32_t), value :: op
      type(c_ptr), value :: a
      type(c_ptr) :: ixv_scope_unary
    end function

    function ixv_scope_binary(scope, op, a, b) bind(c)
      import
      type(c_ptr), value :: scope
      integer(c_int32_t), value :: op
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr) :: ixv_scope_binary
    end function

    subroutine ixv_scope_assign(scope, dst, src, flags) bind(c)
      import
      type(c_ptr), value :: scope
      type(c_ptr), value :: dst
      type(c_ptr), value :: src
      integer(c_int32_t), value :: flags
    end subroutine

    subroutine ixv_scope_update(scope, dst, op, src, flags) bind(c)
      import
      type(c_ptr), value :: scope
      type(c_ptr), value :: dst
      integer(c_int32_t), value :: op
      type(c_ptr), value :: src
      integer(c_int32_t), value :: flags
    end subroutine

    function ixv_scope_queue(scope) bind(c)
      import
      type(c_ptr), value :: scope
      type(c_ptr) :: ixv_scope_queue
    end function

    subroutine ixv_scope_keep(scope, error, address) bind(c)
      import
      type(c_ptr), value :: scope
      type(c_ptr), value :: error
      type(c_ptr), value :: address
    end subroutine

    function ixv_fused_create(out) bind(c)
      import
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_fused_create
    end function

    function ixv_fused_set_label(fused, label) bind(c)
      import
      type(c_ptr), value :: fused
      character(kind=c_char), intent(in), optional :: label(*)
      type(c_ptr) :: ixv_fused_set_label
    end function

    function ixv_fused_assign(fused, dst, src, flags) bind(c)
      import
      type(c_ptr), value :: fused
      type(c_ptr), value :: dst
      type(c_ptr), value :: src
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_fused_assign
    end function

    function ixv_fused_update(fused, dst, op, src, flags) bind(c)
      import
      type(c_ptr), value :: fused
      type(c_ptr), value :: dst
      integer(c_int32_t), value :: op
      type(c_ptr), value :: src
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_fused_update
    end function

    function ixv_fused_reduce(fused, dst, src, op, count, axes, flags) bind(c)
      import
      type(c_ptr), value :: fused
      type(c_ptr), value :: dst
      type(c_ptr), value :: src
      integer(c_int32_t), value :: op
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in), optional :: axes(*)
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_fused_reduce
    end function

    function ixv_fused_run(queue, fused) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: fused
      type(c_ptr) :: ixv_fused_run
    end function

    function ixv_fused_kernels(fused, out) bind(c)
      import
      type(c_ptr), value :: fused
      integer(c_int32_t), intent(out) :: out
      type(c_ptr) :: ixv_fused_kernels
    end function

    function ixv_fused_describe(queue, fused, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: fused
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_fused_describe
    end function

    function ixv_functor_create(source, name, state, state_size, flags, out) bind(c)
      import
      character(kind=c_char), intent(in), optional :: source(*)
      character(kind=c_char), intent(in), optional :: name(*)
      type(c_ptr), value :: state
      integer(c_int64_t), value :: state_size
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_functor_create
    end function

    function ixv_functor_from_host(callback, release, context, out) bind(c)
      import
      type(c_funptr), value :: callback
      type(c_funptr), value :: release
      type(c_ptr), value :: context
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_functor_from_host
    end function

    function ixv_functor_bind(functor, count, arrays, out) bind(c)
      import
      type(c_ptr), value :: functor
      integer(c_int32_t), value :: count
      type(c_ptr), intent(in), optional :: arrays(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_functor_bind
    end function

    function ixv_functor_set_state(functor, state, state_size) bind(c)
      import
      type(c_ptr), value :: functor
      type(c_ptr), value :: state
      integer(c_int64_t), value :: state_size
      type(c_ptr) :: ixv_functor_set_state
    end function

    function ixv_functor_state_passing(functor) bind(c)
      import
      type(c_ptr), value :: functor
      integer(c_int32_t) :: ixv_functor_state_passing
    end function

    function ixv_apply(functor, dtype, count, operands, out) bind(c)
      import
      type(c_ptr), value :: functor
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: count
      type(c_ptr), intent(in), optional :: operands(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_apply
    end function

    function ixv_for_each(queue, dst, functor, block_size, flags) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: dst
      type(c_ptr), value :: functor
      integer(c_int32_t), value :: block_size
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_for_each
    end function

    function ixv_for_each_n(queue, dst, count, functor, block_size, flags) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: dst
      integer(c_int64_t), value :: count
      type(c_ptr), value :: functor
      integer(c_int32_t), value :: block_size
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_for_each_n
    end function

    function ixv_for_each_copy(queue, src, functor, block_size, flags) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      type(c_ptr), value :: functor
      integer(c_int32_t), value :: block_size
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_for_each_copy
    end function

    function ixv_bulk(queue, ndim, shape, first, functor, block_size, flags) bind(c)
      import
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: ndim
      integer(c_int64_t), intent(in), optional :: shape(*)
      integer(c_int64_t), intent(in), optional :: first(*)
      type(c_ptr), value :: functor
      integer(c_int32_t), value :: block_size
      integer(c_int32_t), value :: flags
      type(c_ptr) :: ixv_bulk
    end function

    function ixv_reduce(queue, src, op, count, axes, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      integer(c_int32_t), value :: op
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in), optional :: axes(*)
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_reduce
    end function

    function ixv_reduce_with(queue, src, functor, initial, count, axes, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      type(c_ptr), value :: functor
      type(c_ptr), value :: initial
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in), optional :: axes(*)
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_reduce_with
    end function

    function ixv_sort(queue, keys, less, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: keys
      type(c_ptr), value :: less
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_sort
    end function

    function ixv_argsort(queue, keys, less, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: keys
      type(c_ptr), value :: less
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_argsort
    end function

    function ixv_sort_by_key(queue, keys, values, less, flags, keys_out, values_out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: keys
      type(c_ptr), value :: values
      type(c_ptr), value :: less
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out), optional :: keys_out
      type(c_ptr), intent(out), optional :: values_out
      type(c_ptr) :: ixv_sort_by_key
    end function

    function ixv_scan(queue, src, op, axis, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      integer(c_int32_t), value :: op
      integer(c_int32_t), value :: axis
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_scan
    end function

    function ixv_argreduce(queue, src, op, count, axes, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      integer(c_int32_t), value :: op
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in), optional :: axes(*)
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_argreduce
    end function

    function ixv_argreduce_groups(queue, src, index, extent, op, flags, values_out, positions_out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      type(c_ptr), value :: index
      integer(c_int64_t), value :: extent
      integer(c_int32_t), value :: op
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out), optional :: values_out
      type(c_ptr), intent(out), optional :: positions_out
      type(c_ptr) :: ixv_argreduce_groups
    end function

    function ixv_searchsorted(queue, sorted, values, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: sorted
      type(c_ptr), value :: values
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_searchsorted
    end function

    function ixv_isin(queue, a, set, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: a
      type(c_ptr), value :: set
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_isin
    end function

    function ixv_unique(queue, src, flags, values_out, first_out, inverse_out, counts_out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out), optional :: values_out
      type(c_ptr), intent(out), optional :: first_out
      type(c_ptr), intent(out), optional :: inverse_out
      type(c_ptr), intent(out), optional :: counts_out
      type(c_ptr) :: ixv_unique
    end function

    function ixv_view_masked_axes(parent, axis, mask, out) bind(c)
      import
      type(c_ptr), value :: parent
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: mask
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_view_masked_axes
    end function

    function ixv_masked_aligns(dst, src) bind(c)
      import
      type(c_ptr), value :: dst
      type(c_ptr), value :: src
      integer(c_int32_t) :: ixv_masked_aligns
    end function

    function ixv_nonzero(queue, mask, count, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: mask
      integer(c_int32_t), value :: count
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out(*)
      type(c_ptr) :: ixv_nonzero
    end function

    function ixv_compact(queue, dst, src, mask, flags, count_out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: dst
      type(c_ptr), value :: src
      type(c_ptr), value :: mask
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out), optional :: count_out
      type(c_ptr) :: ixv_compact
    end function

    function ixv_filter(queue, src, mask, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: src
      type(c_ptr), value :: mask
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_filter
    end function

    function ixv_table_from_arrow(queue, schema, array, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: schema
      type(c_ptr), value :: array
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_from_arrow
    end function

    function ixv_table_from_arrow_stream(stream, out) bind(c)
      import
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_from_arrow_stream
    end function

    function ixv_table_to_arrow(queue, table, flags, schema, array) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: table
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: schema
      type(c_ptr), value :: array
      type(c_ptr) :: ixv_table_to_arrow
    end function

    function ixv_table_to_arrow_stream(table, stream) bind(c)
      import
      type(c_ptr), value :: table
      type(c_ptr), value :: stream
      type(c_ptr) :: ixv_table_to_arrow_stream
    end function

    function ixv_table_wrap(format, offset, rows, validity, values, bytes, out) bind(c)
      import
      character(kind=c_char), intent(in), optional :: format(*)
      integer(c_int64_t), value :: offset
      integer(c_int64_t), value :: rows
      type(c_ptr), value :: validity
      type(c_ptr), value :: values
      type(c_ptr), value :: bytes
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_wrap
    end function

    function ixv_table_from_columns(rows, count, names, columns, out) bind(c)
      import
      integer(c_int64_t), value :: rows
      integer(c_int32_t), value :: count
      type(c_ptr), intent(in), optional :: names(*)
      type(c_ptr), intent(in), optional :: columns(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_from_columns
    end function

    function ixv_table_from_chunks(count, tables, out) bind(c)
      import
      integer(c_int32_t), value :: count
      type(c_ptr), intent(in), optional :: tables(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_from_chunks
    end function

    function ixv_table_concatenate(count, tables, out) bind(c)
      import
      integer(c_int32_t), value :: count
      type(c_ptr), intent(in), optional :: tables(*)
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_concatenate
    end function

    function ixv_table_row_count(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int64_t) :: ixv_table_row_count
    end function

    function ixv_table_column_count(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int32_t) :: ixv_table_column_count
    end function

    function ixv_table_child_count(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int32_t) :: ixv_table_child_count
    end function

    function ixv_table_chunk_count(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int64_t) :: ixv_table_chunk_count
    end function

    function ixv_table_name(table) bind(c)
      import
      type(c_ptr), value :: table
      type(c_ptr) :: ixv_table_name
    end function

    function ixv_table_format(table) bind(c)
      import
      type(c_ptr), value :: table
      type(c_ptr) :: ixv_table_format
    end function

    function ixv_table_dtype(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int32_t) :: ixv_table_dtype
    end function

    function ixv_table_width(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int64_t) :: ixv_table_width
    end function

    function ixv_table_null_count(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int64_t) :: ixv_table_null_count
    end function

    function ixv_table_device_type(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int32_t) :: ixv_table_device_type
    end function

    function ixv_table_device_id(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int32_t) :: ixv_table_device_id
    end function

    function ixv_table_buffer(table, buffer) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int32_t), value :: buffer
      type(c_ptr) :: ixv_table_buffer
    end function

    function ixv_table_offset(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int64_t) :: ixv_table_offset
    end function

    function ixv_table_has_dictionary(table) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int32_t) :: ixv_table_has_dictionary
    end function

    function ixv_table_column(table, column, out) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int32_t), value :: column
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_column
    end function

    function ixv_table_child(table, child, out) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int32_t), value :: child
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_child
    end function

    function ixv_table_chunk(table, chunk, out) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int64_t), value :: chunk
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_chunk
    end function

    function ixv_table_dictionary(table, out) bind(c)
      import
      type(c_ptr), value :: table
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_dictionary
    end function

    function ixv_table_span(table, row, span) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int64_t), value :: row
      integer(c_int64_t), intent(out) :: span(*)
      type(c_ptr) :: ixv_table_span
    end function

    function ixv_table_values(table, out) bind(c)
      import
      type(c_ptr), value :: table
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_values
    end function

    function ixv_table_compare(queue, op, a, b, out) bind(c)
      import
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: op
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_compare
    end function

    function ixv_table_isin(queue, table, set, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: table
      type(c_ptr), value :: set
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_isin
    end function

    function ixv_table_is_null(queue, table, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: table
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_is_null
    end function

    function ixv_table_to_device(queue, table, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: table
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_to_device
    end function

    function ixv_table_to_host(queue, table, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: table
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_to_host
    end function

    function ixv_table_from_array(queue, array, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: array
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_from_array
    end function

    function ixv_table_read_row(queue, table, row, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: table
      integer(c_int64_t), value :: row
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_read_row
    end function

    function ixv_table_filter(queue, table, mask, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: table
      type(c_ptr), value :: mask
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_filter
    end function

    function ixv_table_take(queue, table, index, flags, out) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: table
      type(c_ptr), value :: index
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_take
    end function

    function ixv_table_fill(queue, format, value, size, rows, out) bind(c)
      import
      type(c_ptr), value :: queue
      character(kind=c_char), intent(in), optional :: format(*)
      type(c_ptr), value :: value
      integer(c_int64_t), value :: size
      integer(c_int64_t), value :: rows
      type(c_ptr), intent(out) :: out
      type(c_ptr) :: ixv_table_fill
    end function
  end interface

contains

  ! Copies text that the library gave, such as an error's message. NULL gives "".
  function ixv_text(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:, kind=c_char), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      function strlen(string) bind(c)
        import
        type(c_ptr), value :: string
        integer(c_size_t) :: strlen
      end function
    end interface

    text = ""
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function
end module
