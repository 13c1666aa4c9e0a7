/* Making memory and scalars into arrays, and asking about any array. */
#include "api/require.h"
#include "array/layout.h"
#include "array/unit.h"
#include "ops/result.h"
#include "queue/loan.h"

ixv_error *ixv_wrap(int32_t device_type, int32_t device_id, void *data, int32_t dtype, int32_t ndim,
                    const int64_t *shape, const int64_t *strides, uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    Device device;
    Shape sizes;
    TRY(require_device(device_type, device_id, &device));
    TRY(require_dtype(dtype, "dtype"));
    TRY(require_shape(ndim, shape, &sizes));
    TRY(require_flags(flags, IXV_READ_ONLY));
    Array node;
    TRY(layout_describe(&node, device, data, dtype, &sizes, strides));
    node.memory.read_only = flags & IXV_READ_ONLY;
    return array_publish(&node, out);
}

ixv_error *ixv_wrap_owned(int32_t device_type, int32_t device_id, void *data, int32_t dtype, int32_t ndim,
                          const int64_t *shape, const int64_t *strides, uint32_t flags,
                          ixv_release_callback release, void *context, ixv_array **out) {
    REQUIRE_OUT(out);
    if (!release)
        return require_pointer(NULL, "release");
    Array *array;
    TRY(ixv_wrap(device_type, device_id, data, dtype, ndim, shape, strides, flags, &array));
    Error *error = buffer_new(data, release, context, &array->memory.buffer);
    if (error) {
        handle_release(array);
        return error;
    }
    if (device_type != IXV_CPU)
        array->memory.buffer->size = layout_span_size(array);
    *out = array;
    return NULL;
}

static Error *require_memory(const Array *array, const void *stream) {
    TRY(require_array(array, "array"));
    if (array->kind != NODE_MEMORY)
        return error_new(IXV_ERROR_ARGUMENT,
                         "`array` must be memory, not an indexed view, a scalar or an expression");
    if (stream && array->device.type == IXV_CPU)
        return error_new(IXV_ERROR_ARGUMENT, "`stream` is %p, but must be NULL for the CPU", stream);
    return NULL;
}

ixv_error *ixv_set_owner_stream(ixv_array *array, void *stream) {
    TRY(require_memory(array, stream));
    Buffer *buffer = array->memory.buffer;
    if (buffer && buffer->allocated)
        return error_new(IXV_ERROR_ARGUMENT,
                         "`array` was allocated by the library, so it has no other owner");
    if (buffer) {
        buffer->owner_stream = stream;
        buffer->has_owner_stream = true;
    }
    return NULL;
}

ixv_error *ixv_lend(ixv_array *array, void *stream, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_memory(array, stream));
    return loan_create(array, stream, out);
}

ixv_error *ixv_empty(ixv_queue *queue, int32_t dtype, int32_t ndim, const int64_t *shape, ixv_array **out) {
    REQUIRE_OUT(out);
    Shape sizes;
    TRY(require_queue(queue));
    TRY(require_dtype(dtype, "dtype"));
    TRY(require_shape(ndim, shape, &sizes));
    return ops_empty(queue, dtype, &sizes, out);
}

static Error *make_scalar(int32_t dtype, const void *value, bool literal, Array **out) {
    REQUIRE_OUT(out);
    TRY(require_dtype(dtype, "dtype"));
    TRY(require_pointer(value, "value"));
    if (literal && dtype != IXV_I64 && dtype != IXV_U64 && dtype != IXV_F64 && dtype != IXV_COMPLEX128)
        return error_new(IXV_ERROR_TYPE, "`dtype` is %s, but a literal is i64, u64, f64 or complex128",
                         dtype_name(dtype));
    Array node;
    scalar_describe(&node, dtype, value, literal);
    return array_publish(&node, out);
}

ixv_error *ixv_scalar(int32_t dtype, const void *value, ixv_array **out) {
    return make_scalar(dtype, value, false, out);
}

ixv_error *ixv_literal(int32_t dtype, const void *value, ixv_array **out) {
    return make_scalar(dtype, value, true, out);
}

static bool is_array(const Array *array) {
    return handle_is(array, HANDLE_ARRAY);
}

int32_t ixv_array_kind(const ixv_array *array) {
    if (!is_array(array))
        return 0;
    if (array->kind == NODE_MEMORY)
        return IXV_KIND_MEMORY;
    if (array->kind == NODE_SCALAR)
        return IXV_KIND_SCALAR;
    if (array->kind == NODE_PREPARED)
        return IXV_KIND_PREPARED;
    return array_is_view(array) ? IXV_KIND_VIEW : IXV_KIND_EXPRESSION;
}

int32_t ixv_array_dtype(const ixv_array *array) {
    return is_array(array) ? array->dtype : 0;
}

int32_t ixv_array_ndim(const ixv_array *array) {
    return is_array(array) ? array->shape.ndim : 0;
}

const int64_t *ixv_array_shape(const ixv_array *array) {
    return is_array(array) ? array->shape.sizes : NULL;
}

const int64_t *ixv_array_strides(const ixv_array *array) {
    return ixv_array_kind(array) == IXV_KIND_MEMORY ? array->memory.strides : NULL;
}

void *ixv_array_data(const ixv_array *array) {
    if (ixv_array_kind(array) != IXV_KIND_MEMORY)
        return NULL;
    if (array->memory.buffer && !array->memory.buffer->exposed) /* the store would be a barrier */
        array->memory.buffer->exposed = true;
    return array->memory.data;
}

int32_t ixv_array_device_type(const ixv_array *array) {
    return is_array(array) ? array->device.type : 0;
}

int32_t ixv_array_device_id(const ixv_array *array) {
    return is_array(array) ? array->device.id : 0;
}

int32_t ixv_array_is_nullable(const ixv_array *array) {
    return is_array(array) && array->has_nulls;
}

const char *ixv_array_time_format(const ixv_array *array) {
    return is_array(array) && array->unit ? array->unit->format : NULL;
}

int32_t ixv_array_same(const ixv_array *a, const ixv_array *b) {
    return is_array(a) && is_array(b) && array_same(a, b);
}
