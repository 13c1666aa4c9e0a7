//! The raw C interface, as `ixview.h` documents it.
//!
//! Generated from ixview.h by bindings/generate.py. Do not edit.
#![allow(missing_docs, non_camel_case_types)]

use std::ffi::{c_char, c_void};

#[repr(C)]
pub struct ixv_queue {
    _opaque: [u8; 0],
}

#[repr(C)]
pub struct ixv_array {
    _opaque: [u8; 0],
}

#[repr(C)]
pub struct ixv_functor {
    _opaque: [u8; 0],
}

#[repr(C)]
pub struct ixv_fused {
    _opaque: [u8; 0],
}

#[repr(C)]
pub struct ixv_table {
    _opaque: [u8; 0],
}

#[repr(C)]
pub struct ixv_scope {
    _opaque: [u8; 0],
}

#[repr(C)]
pub struct ixv_error {
    _opaque: [u8; 0],
}

pub type ixv_release_callback = Option<unsafe extern "C" fn(context: *mut c_void)>;

pub type ixv_interrupt_check = Option<unsafe extern "C" fn() -> i32>;

#[rustfmt::skip]
pub type ixv_host_function = Option<unsafe extern "C" fn(*mut c_void, i64, i32, *const i32, *const *mut c_void) -> i32>;

pub const IXV_VERSION: i32 = 200;
pub const IXV_MAX_AXES: i32 = 8;
pub const IXV_MAX_NODES: i32 = 4096;
pub const IXV_MAX_ROW: i32 = 32;
pub const IXV_MAX_STATEMENTS: i32 = 1024;
pub const IXV_CPU: i32 = 1;
pub const IXV_CUDA: i32 = 2;
pub const IXV_BOOL: i32 = 1;
pub const IXV_I8: i32 = 2;
pub const IXV_I16: i32 = 3;
pub const IXV_I32: i32 = 4;
pub const IXV_I64: i32 = 5;
pub const IXV_U8: i32 = 6;
pub const IXV_U16: i32 = 7;
pub const IXV_U32: i32 = 8;
pub const IXV_U64: i32 = 9;
pub const IXV_F16: i32 = 10;
pub const IXV_BF16: i32 = 11;
pub const IXV_F32: i32 = 12;
pub const IXV_F64: i32 = 13;
pub const IXV_COMPLEX64: i32 = 14;
pub const IXV_COMPLEX128: i32 = 15;
pub const IXV_ADD: i32 = 1;
pub const IXV_SUBTRACT: i32 = 2;
pub const IXV_MULTIPLY: i32 = 3;
pub const IXV_DIVIDE: i32 = 4;
pub const IXV_FLOOR_DIVIDE: i32 = 5;
pub const IXV_FLOOR_REMAINDER: i32 = 6;
pub const IXV_TRUNC_DIVIDE: i32 = 7;
pub const IXV_TRUNC_REMAINDER: i32 = 8;
pub const IXV_POWER: i32 = 9;
pub const IXV_MINIMUM: i32 = 10;
pub const IXV_MAXIMUM: i32 = 11;
pub const IXV_AND: i32 = 12;
pub const IXV_OR: i32 = 13;
pub const IXV_XOR: i32 = 14;
pub const IXV_SHIFT_LEFT: i32 = 15;
pub const IXV_SHIFT_RIGHT: i32 = 16;
pub const IXV_EQUAL: i32 = 17;
pub const IXV_NOT_EQUAL: i32 = 18;
pub const IXV_LESS: i32 = 19;
pub const IXV_LESS_EQUAL: i32 = 20;
pub const IXV_GREATER: i32 = 21;
pub const IXV_GREATER_EQUAL: i32 = 22;
pub const IXV_LOGICAL_AND: i32 = 23;
pub const IXV_LOGICAL_OR: i32 = 24;
pub const IXV_LOGICAL_XOR: i32 = 25;
pub const IXV_ATAN2: i32 = 26;
pub const IXV_HYPOT: i32 = 27;
pub const IXV_COPYSIGN: i32 = 28;
pub const IXV_COMPLEX: i32 = 29;
pub const IXV_NEGATE: i32 = 64;
pub const IXV_ABS: i32 = 65;
pub const IXV_SIGN: i32 = 66;
pub const IXV_NOT: i32 = 67;
pub const IXV_LOGICAL_NOT: i32 = 68;
pub const IXV_FLOOR: i32 = 69;
pub const IXV_CEIL: i32 = 70;
pub const IXV_TRUNC: i32 = 71;
pub const IXV_ROUND: i32 = 72;
pub const IXV_SQRT: i32 = 73;
pub const IXV_CBRT: i32 = 74;
pub const IXV_EXP: i32 = 75;
pub const IXV_EXP2: i32 = 76;
pub const IXV_EXPM1: i32 = 77;
pub const IXV_LOG: i32 = 78;
pub const IXV_LOG2: i32 = 79;
pub const IXV_LOG10: i32 = 80;
pub const IXV_LOG1P: i32 = 81;
pub const IXV_SIN: i32 = 82;
pub const IXV_COS: i32 = 83;
pub const IXV_TAN: i32 = 84;
pub const IXV_ASIN: i32 = 85;
pub const IXV_ACOS: i32 = 86;
pub const IXV_ATAN: i32 = 87;
pub const IXV_SINH: i32 = 88;
pub const IXV_COSH: i32 = 89;
pub const IXV_TANH: i32 = 90;
pub const IXV_ASINH: i32 = 91;
pub const IXV_ACOSH: i32 = 92;
pub const IXV_ATANH: i32 = 93;
pub const IXV_ERF: i32 = 94;
pub const IXV_ERFC: i32 = 95;
pub const IXV_IS_NAN: i32 = 96;
pub const IXV_IS_INF: i32 = 97;
pub const IXV_IS_FINITE: i32 = 98;
pub const IXV_REAL: i32 = 99;
pub const IXV_IMAG: i32 = 100;
pub const IXV_CONJUGATE: i32 = 101;
pub const IXV_CHECKED: u32 = 0x0;
pub const IXV_STRICT: u32 = 0x1;
pub const IXV_INBOUNDS: u32 = 0x2;
pub const IXV_SKIP: u32 = 0x4;
pub const IXV_CLIP: u32 = 0x8;
pub const IXV_WRAP: u32 = 0x10;
pub const IXV_MODE_MASK: u32 = 0xff;
pub const IXV_ONE_BASED: u32 = 0x100;
pub const IXV_NEGATIVE: u32 = 0x200;
pub const IXV_UNIQUE: u32 = 0x400;
pub const IXV_ORDERED: u32 = 0x800;
pub const IXV_HOST_INDEX: u32 = 0x1000;
pub const IXV_READ_ONLY: u32 = 0x2000;
pub const IXV_DLPACK_LEGACY: u32 = 0x4000;
pub const IXV_DESCENDING: u32 = 0x8000;
pub const IXV_STATE_BY_VALUE: u32 = 0x10000;
pub const IXV_STATE_BY_REFERENCE: u32 = 0x20000;
pub const IXV_ARROW_DEVICE: u32 = 0x40000;
pub const IXV_NEVER_DROP: u32 = 0x80000;
pub const IXV_REPRODUCIBLE: u32 = 0x100000;
pub const IXV_OVERWRITE: u32 = 0x200000;
pub const IXV_EXCLUSIVE: u32 = 0x400000;
pub const IXV_RIGHT: u32 = 0x800000;
pub const IXV_ROW_POSITIONS: u32 = 0x1000000;
pub const IXV_ROW_ELEMENTS: u32 = 0x2000000;
pub const IXV_KIND_MEMORY: i32 = 1;
pub const IXV_KIND_VIEW: i32 = 2;
pub const IXV_KIND_SCALAR: i32 = 3;
pub const IXV_KIND_EXPRESSION: i32 = 4;
pub const IXV_KIND_PREPARED: i32 = 5;
pub const IXV_ERROR_ARGUMENT: i32 = 1;
pub const IXV_ERROR_TYPE: i32 = 2;
pub const IXV_ERROR_SHAPE: i32 = 3;
pub const IXV_ERROR_RANGE: i32 = 4;
pub const IXV_ERROR_OVERFLOW: i32 = 5;
pub const IXV_ERROR_LIMIT: i32 = 6;
pub const IXV_ERROR_DEVICE: i32 = 7;
pub const IXV_ERROR_MEMORY: i32 = 8;
pub const IXV_ERROR_DRIVER: i32 = 9;
pub const IXV_ERROR_COMPILE: i32 = 10;
pub const IXV_ERROR_CAPTURE: i32 = 11;
pub const IXV_ERROR_INTERRUPTED: i32 = 12;
pub const IXV_FAULT_BOUNDS: i32 = 100;
pub const IXV_FAULT_DIVISION: i32 = 101;
pub const IXV_FAULT_CAST: i32 = 102;
pub const IXV_FAULT_POWER: i32 = 103;
pub const IXV_FAULT_FUNCTOR: i32 = 104;
pub const IXV_FAULT_CAPACITY: i32 = 105;
pub const IXV_FAULT_ASSERTION: i32 = 106;
pub const IXV_FAULT_NULL: i32 = 107;

#[rustfmt::skip]
extern "C" {
    pub fn ixv_version() -> i32;
    pub fn ixv_version_string() -> *const c_char;
    pub fn ixv_device_count(device_type: i32, out: *mut i32) -> *mut ixv_error;
    pub fn ixv_device_name(device_type: i32, device_id: i32, out: *mut *const c_char) -> *mut ixv_error;
    pub fn ixv_cuda_device_of(data: *const c_void, out: *mut i32) -> *mut ixv_error;
    pub fn ixv_set_nvrtc(path: *const c_char) -> *mut ixv_error;
    pub fn ixv_collect();
    pub fn ixv_set_threads(count: i32) -> *mut ixv_error;
    pub fn ixv_threads() -> i32;
    pub fn ixv_set_interrupt_check(check: ixv_interrupt_check, main_thread_only: i32);
    pub fn ixv_dtype_size(dtype: i32) -> i32;
    pub fn ixv_dtype_name(dtype: i32) -> *const c_char;
    pub fn ixv_op_name(op: i32) -> *const c_char;
    pub fn ixv_retain(handle: *mut c_void);
    pub fn ixv_release(handle: *mut c_void);
    pub fn ixv_clear(handle: *mut *mut c_void);
    pub fn ixv_abandon(error: *mut *mut ixv_error);
    pub fn ixv_error_code(error: *const ixv_error) -> i32;
    pub fn ixv_error_message(error: *const ixv_error) -> *const c_char;
    pub fn ixv_error_operation(error: *const ixv_error) -> *const c_char;
    pub fn ixv_error_label(error: *const ixv_error) -> *const c_char;
    pub fn ixv_error_index(error: *const ixv_error) -> i64;
    pub fn ixv_error_index_dtype(error: *const ixv_error) -> i32;
    pub fn ixv_error_value(error: *const ixv_error) -> f64;
    pub fn ixv_error_functor_code(error: *const ixv_error) -> i32;
    pub fn ixv_error_functor_array(error: *const ixv_error) -> i32;
    pub fn ixv_error_position(error: *const ixv_error) -> i64;
    pub fn ixv_error_axis(error: *const ixv_error) -> i32;
    pub fn ixv_error_ndim(error: *const ixv_error) -> i32;
    pub fn ixv_error_operand(error: *const ixv_error) -> i32;
    pub fn ixv_error_statement(error: *const ixv_error) -> i32;
    pub fn ixv_error_extent(error: *const ixv_error) -> i64;
    pub fn ixv_error_count(error: *const ixv_error) -> i64;
    pub fn ixv_error_dropped(error: *const ixv_error) -> i64;
    pub fn ixv_error_later_count(error: *const ixv_error) -> i64;
    pub fn ixv_queue_create(device_type: i32, device_id: i32, stream: *mut c_void, out: *mut *mut ixv_queue) -> *mut ixv_error;
    pub fn ixv_queue_set_label(queue: *mut ixv_queue, label: *const c_char) -> *mut ixv_error;
    pub fn ixv_queue_set_trap(queue: *mut ixv_queue, trap: i32) -> *mut ixv_error;
    pub fn ixv_explain_begin(queue: *mut ixv_queue) -> *mut ixv_error;
    pub fn ixv_explain_end(queue: *mut ixv_queue, out: *mut *const c_char) -> *mut ixv_error;
    pub fn ixv_queue_follow(queue: *mut ixv_queue, stream: *mut c_void) -> *mut ixv_error;
    pub fn ixv_queue_precede(queue: *mut ixv_queue, stream: *mut c_void) -> *mut ixv_error;
    pub fn ixv_poll(queue: *mut ixv_queue) -> *mut ixv_error;
    pub fn ixv_poll_flag(queue: *mut ixv_queue, out: *mut *const u32) -> *mut ixv_error;
    pub fn ixv_sync(queue: *mut ixv_queue) -> *mut ixv_error;
    pub fn ixv_sync_ended() -> *mut ixv_error;
    pub fn ixv_set_exit_status(status: i32) -> *mut ixv_error;
    pub fn ixv_fault_flag(queue: *mut ixv_queue, out: *mut *const u32) -> *mut ixv_error;
    pub fn ixv_wrap(device_type: i32, device_id: i32, data: *mut c_void, dtype: i32, ndim: i32, shape: *const i64, strides: *const i64, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_wrap_owned(device_type: i32, device_id: i32, data: *mut c_void, dtype: i32, ndim: i32, shape: *const i64, strides: *const i64, flags: u32, release: ixv_release_callback, context: *mut c_void, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_set_owner_stream(array: *mut ixv_array, stream: *mut c_void) -> *mut ixv_error;
    pub fn ixv_lend(array: *mut ixv_array, stream: *mut c_void, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_empty(queue: *mut ixv_queue, dtype: i32, ndim: i32, shape: *const i64, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_scalar(dtype: i32, value: *const c_void, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_literal(dtype: i32, value: *const c_void, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_from_dlpack(managed: *mut c_void, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_to_dlpack(array: *mut ixv_array, flags: u32, out: *mut *mut c_void) -> *mut ixv_error;
    pub fn ixv_view(parent: *mut ixv_array, axis: i32, index: *mut ixv_array, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_view_paired(parent: *mut ixv_array, count: i32, axes: *const i32, indices: *const *mut ixv_array, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_view_masked(parent: *mut ixv_array, mask: *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_slice(parent: *mut ixv_array, axis: i32, start: i64, count: i64, step: i64, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_select(parent: *mut ixv_array, axis: i32, position: i64, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_permute(parent: *mut ixv_array, ndim: i32, axes: *const i32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_reshape(parent: *mut ixv_array, ndim: i32, shape: *const i64, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_broadcast(parent: *mut ixv_array, ndim: i32, shape: *const i64, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_reinterpret(a: *mut ixv_array, dtype: i32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_prepare(queue: *mut ixv_queue, index: *mut ixv_array, extent: i64, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_prepare_offsets(queue: *mut ixv_queue, offsets: *mut ixv_array, count: i64, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_prepared_extent(prepared: *const ixv_array) -> i64;
    pub fn ixv_prepared_is_range(prepared: *const ixv_array) -> i32;
    pub fn ixv_prepared_is_sorted(prepared: *const ixv_array) -> i32;
    pub fn ixv_prepared_is_unique(prepared: *const ixv_array) -> i32;
    pub fn ixv_prepared_most_repeats(prepared: *const ixv_array) -> i64;
    pub fn ixv_prepared_bytes(prepared: *const ixv_array) -> i64;
    pub fn ixv_unary(op: i32, a: *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_binary(op: i32, a: *mut ixv_array, b: *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_where(condition: *mut ixv_array, a: *mut ixv_array, b: *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_cast(a: *mut ixv_array, dtype: i32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_assert(a: *mut ixv_array, code: *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_stack(count: i32, parts: *const *mut ixv_array, axis: i32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_reduce_lazy(src: *mut ixv_array, op: i32, count: i32, axes: *const i32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_range(first: i64, count: i64, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_bits(bytes: *mut ixv_array, offset: i64, count: i64, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_nullable(values: *mut ixv_array, validity: *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_is_null(a: *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_fill_null(a: *mut ixv_array, value: *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_as_time(a: *mut ixv_array, format: *const c_char, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_array_kind(array: *const ixv_array) -> i32;
    pub fn ixv_array_dtype(array: *const ixv_array) -> i32;
    pub fn ixv_array_ndim(array: *const ixv_array) -> i32;
    pub fn ixv_array_shape(array: *const ixv_array) -> *const i64;
    pub fn ixv_array_strides(array: *const ixv_array) -> *const i64;
    pub fn ixv_array_data(array: *const ixv_array) -> *mut c_void;
    pub fn ixv_array_device_type(array: *const ixv_array) -> i32;
    pub fn ixv_array_device_id(array: *const ixv_array) -> i32;
    pub fn ixv_array_is_nullable(array: *const ixv_array) -> i32;
    pub fn ixv_array_time_format(array: *const ixv_array) -> *const c_char;
    pub fn ixv_array_same(a: *const ixv_array, b: *const ixv_array) -> i32;
    pub fn ixv_assign(queue: *mut ixv_queue, dst: *mut ixv_array, src: *mut ixv_array, flags: u32) -> *mut ixv_error;
    pub fn ixv_update(queue: *mut ixv_queue, dst: *mut ixv_array, op: i32, src: *mut ixv_array, flags: u32) -> *mut ixv_error;
    pub fn ixv_add_scalar_at(queue: *mut ixv_queue, dtype: i32, data: *mut c_void, length: i64, index_dtype: i32, index: *const c_void, count: i64, scalar: *const c_void, flags: u32) -> *mut ixv_error;
    pub fn ixv_copy(queue: *mut ixv_queue, src: *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_read(queue: *mut ixv_queue, src: *mut ixv_array, host: *mut c_void, size: i64) -> *mut ixv_error;
    pub fn ixv_read_at(queue: *mut ixv_queue, src: *mut ixv_array, count: i32, positions: *const i64, host: *mut c_void, size: i64) -> *mut ixv_error;
    pub fn ixv_scope_begin(queue: *mut ixv_queue) -> *mut ixv_scope;
    pub fn ixv_scope_end(scope: *mut ixv_scope) -> *mut ixv_error;
    pub fn ixv_scope_end_async(scope: *mut ixv_scope) -> *mut ixv_error;
    pub fn ixv_scope_vector(scope: *mut ixv_scope, data: *const c_void, dtype: i32, length: i64) -> *mut ixv_array;
    pub fn ixv_scope_wrap(scope: *mut ixv_scope, device_type: i32, device_id: i32, data: *const c_void, dtype: i32, ndim: i32, shape: *const i64, strides: *const i64, flags: u32) -> *mut ixv_array;
    pub fn ixv_scope_integer(scope: *mut ixv_scope, value: i64) -> *mut ixv_array;
    pub fn ixv_scope_real(scope: *mut ixv_scope, value: f64) -> *mut ixv_array;
    pub fn ixv_scope_view(scope: *mut ixv_scope, parent: *mut ixv_array, axis: i32, index: *mut ixv_array, flags: u32) -> *mut ixv_array;
    pub fn ixv_scope_unary(scope: *mut ixv_scope, op: i32, a: *mut ixv_array) -> *mut ixv_array;
    pub fn ixv_scope_binary(scope: *mut ixv_scope, op: i32, a: *mut ixv_array, b: *mut ixv_array) -> *mut ixv_array;
    pub fn ixv_scope_assign(scope: *mut ixv_scope, dst: *mut ixv_array, src: *mut ixv_array, flags: u32);
    pub fn ixv_scope_update(scope: *mut ixv_scope, dst: *mut ixv_array, op: i32, src: *mut ixv_array, flags: u32);
    pub fn ixv_scope_queue(scope: *const ixv_scope) -> *mut ixv_queue;
    pub fn ixv_scope_keep(scope: *mut ixv_scope, error: *mut ixv_error, address: *mut c_void);
    pub fn ixv_fused_create(out: *mut *mut ixv_fused) -> *mut ixv_error;
    pub fn ixv_fused_set_label(fused: *mut ixv_fused, label: *const c_char) -> *mut ixv_error;
    pub fn ixv_fused_assign(fused: *mut ixv_fused, dst: *mut ixv_array, src: *mut ixv_array, flags: u32) -> *mut ixv_error;
    pub fn ixv_fused_update(fused: *mut ixv_fused, dst: *mut ixv_array, op: i32, src: *mut ixv_array, flags: u32) -> *mut ixv_error;
    pub fn ixv_fused_reduce(fused: *mut ixv_fused, dst: *mut ixv_array, src: *mut ixv_array, op: i32, count: i32, axes: *const i32, flags: u32) -> *mut ixv_error;
    pub fn ixv_fused_run(queue: *mut ixv_queue, fused: *mut ixv_fused) -> *mut ixv_error;
    pub fn ixv_fused_kernels(fused: *mut ixv_fused, out: *mut i32) -> *mut ixv_error;
    pub fn ixv_fused_describe(queue: *mut ixv_queue, fused: *mut ixv_fused, out: *mut *const c_char) -> *mut ixv_error;
    pub fn ixv_functor_create(source: *const c_char, name: *const c_char, state: *const c_void, state_size: i64, flags: u32, out: *mut *mut ixv_functor) -> *mut ixv_error;
    pub fn ixv_functor_from_host(callback: ixv_host_function, release: ixv_release_callback, context: *mut c_void, out: *mut *mut ixv_functor) -> *mut ixv_error;
    pub fn ixv_functor_bind(functor: *mut ixv_functor, count: i32, arrays: *const *mut ixv_array, out: *mut *mut ixv_functor) -> *mut ixv_error;
    pub fn ixv_functor_set_state(functor: *mut ixv_functor, state: *const c_void, state_size: i64) -> *mut ixv_error;
    pub fn ixv_functor_state_passing(functor: *const ixv_functor) -> u32;
    pub fn ixv_apply(functor: *mut ixv_functor, dtype: i32, count: i32, operands: *const *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_for_each(queue: *mut ixv_queue, dst: *mut ixv_array, functor: *mut ixv_functor, block_size: i32, flags: u32) -> *mut ixv_error;
    pub fn ixv_for_each_n(queue: *mut ixv_queue, dst: *mut ixv_array, count: i64, functor: *mut ixv_functor, block_size: i32, flags: u32) -> *mut ixv_error;
    pub fn ixv_for_each_copy(queue: *mut ixv_queue, src: *mut ixv_array, functor: *mut ixv_functor, block_size: i32, flags: u32) -> *mut ixv_error;
    pub fn ixv_bulk(queue: *mut ixv_queue, ndim: i32, shape: *const i64, first: *const i64, functor: *mut ixv_functor, block_size: i32, flags: u32) -> *mut ixv_error;
    pub fn ixv_reduce(queue: *mut ixv_queue, src: *mut ixv_array, op: i32, count: i32, axes: *const i32, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_reduce_with(queue: *mut ixv_queue, src: *mut ixv_array, functor: *mut ixv_functor, initial: *mut ixv_array, count: i32, axes: *const i32, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_sort(queue: *mut ixv_queue, keys: *mut ixv_array, less: *mut ixv_functor, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_argsort(queue: *mut ixv_queue, keys: *mut ixv_array, less: *mut ixv_functor, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_sort_by_key(queue: *mut ixv_queue, keys: *mut ixv_array, values: *mut ixv_array, less: *mut ixv_functor, flags: u32, keys_out: *mut *mut ixv_array, values_out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_scan(queue: *mut ixv_queue, src: *mut ixv_array, op: i32, axis: i32, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_argreduce(queue: *mut ixv_queue, src: *mut ixv_array, op: i32, count: i32, axes: *const i32, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_argreduce_groups(queue: *mut ixv_queue, src: *mut ixv_array, index: *mut ixv_array, extent: i64, op: i32, flags: u32, values_out: *mut *mut ixv_array, positions_out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_searchsorted(queue: *mut ixv_queue, sorted: *mut ixv_array, values: *mut ixv_array, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_isin(queue: *mut ixv_queue, a: *mut ixv_array, set: *mut ixv_array, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_unique(queue: *mut ixv_queue, src: *mut ixv_array, flags: u32, values_out: *mut *mut ixv_array, first_out: *mut *mut ixv_array, inverse_out: *mut *mut ixv_array, counts_out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_view_masked_axes(parent: *mut ixv_array, axis: i32, mask: *mut ixv_array, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_masked_aligns(dst: *const ixv_array, src: *const ixv_array) -> i32;
    pub fn ixv_nonzero(queue: *mut ixv_queue, mask: *mut ixv_array, count: i32, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_compact(queue: *mut ixv_queue, dst: *mut ixv_array, src: *mut ixv_array, mask: *mut ixv_array, flags: u32, count_out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_filter(queue: *mut ixv_queue, src: *mut ixv_array, mask: *mut ixv_array, flags: u32, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_table_from_arrow(queue: *mut ixv_queue, schema: *const c_void, array: *mut c_void, flags: u32, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_from_arrow_stream(stream: *mut c_void, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_to_arrow(queue: *mut ixv_queue, table: *mut ixv_table, flags: u32, schema: *mut c_void, array: *mut c_void) -> *mut ixv_error;
    pub fn ixv_table_to_arrow_stream(table: *mut ixv_table, stream: *mut c_void) -> *mut ixv_error;
    pub fn ixv_table_wrap(format: *const c_char, offset: i64, rows: i64, validity: *mut ixv_array, values: *mut ixv_array, bytes: *mut ixv_array, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_from_columns(rows: i64, count: i32, names: *const *const c_char, columns: *const *mut ixv_table, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_from_chunks(count: i32, tables: *const *mut ixv_table, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_concatenate(count: i32, tables: *const *mut ixv_table, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_row_count(table: *const ixv_table) -> i64;
    pub fn ixv_table_column_count(table: *const ixv_table) -> i32;
    pub fn ixv_table_child_count(table: *const ixv_table) -> i32;
    pub fn ixv_table_chunk_count(table: *const ixv_table) -> i64;
    pub fn ixv_table_name(table: *const ixv_table) -> *const c_char;
    pub fn ixv_table_format(table: *const ixv_table) -> *const c_char;
    pub fn ixv_table_dtype(table: *const ixv_table) -> i32;
    pub fn ixv_table_width(table: *const ixv_table) -> i64;
    pub fn ixv_table_null_count(table: *const ixv_table) -> i64;
    pub fn ixv_table_device_type(table: *const ixv_table) -> i32;
    pub fn ixv_table_device_id(table: *const ixv_table) -> i32;
    pub fn ixv_table_buffer(table: *const ixv_table, buffer: i32) -> *const c_void;
    pub fn ixv_table_offset(table: *const ixv_table) -> i64;
    pub fn ixv_table_has_dictionary(table: *const ixv_table) -> i32;
    pub fn ixv_table_column(table: *mut ixv_table, column: i32, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_child(table: *mut ixv_table, child: i32, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_chunk(table: *mut ixv_table, chunk: i64, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_dictionary(table: *mut ixv_table, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_span(table: *mut ixv_table, row: i64, span: *mut i64) -> *mut ixv_error;
    pub fn ixv_table_values(table: *mut ixv_table, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_table_compare(queue: *mut ixv_queue, op: i32, a: *mut ixv_table, b: *mut ixv_table, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_table_isin(queue: *mut ixv_queue, table: *mut ixv_table, set: *mut ixv_table, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_table_is_null(queue: *mut ixv_queue, table: *mut ixv_table, out: *mut *mut ixv_array) -> *mut ixv_error;
    pub fn ixv_table_to_device(queue: *mut ixv_queue, table: *mut ixv_table, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_to_host(queue: *mut ixv_queue, table: *mut ixv_table, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_from_array(queue: *mut ixv_queue, array: *mut ixv_array, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_read_row(queue: *mut ixv_queue, table: *mut ixv_table, row: i64, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_filter(queue: *mut ixv_queue, table: *mut ixv_table, mask: *mut ixv_array, flags: u32, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_take(queue: *mut ixv_queue, table: *mut ixv_table, index: *mut ixv_array, flags: u32, out: *mut *mut ixv_table) -> *mut ixv_error;
    pub fn ixv_table_fill(queue: *mut ixv_queue, format: *const c_char, value: *const c_void, size: i64, rows: i64, out: *mut *mut ixv_table) -> *mut ixv_error;
}
