#include "array/layout.h"

static Error *check_span(const Array *memory) {
    int64_t span = 0, size = dtype_size(memory->dtype);
    for (int axis = 0; axis < memory->shape.ndim; axis++) {
        int64_t steps = memory->shape.sizes[axis] - 1, stride = memory->memory.strides[axis], bytes;
        if (steps <= 0)
            continue;
        if (__builtin_mul_overflow(steps * size, stride, &bytes) || bytes < -MAX_ELEMENTS ||
            bytes > MAX_ELEMENTS || (span += magnitude(bytes)) > MAX_ELEMENTS)
            return error_new(IXV_ERROR_LIMIT, "shape %s with strides %s spans more than 2^56 bytes",
                             SHAPE_TEXT(&memory->shape),
                             phrase_of_numbers(memory->shape.ndim, memory->memory.strides).text);
    }
    return NULL;
}

Error *layout_check_alignment(const void *data, int dtype, const char *name) {
    if ((uintptr_t)data & (uintptr_t)(dtype_table[dtype].alignment - 1))
        return error_new(IXV_ERROR_ARGUMENT, "`%s` at %p is misaligned: %s needs a multiple of %d", name,
                         data, dtype_name(dtype), dtype_table[dtype].alignment);
    return NULL;
}

Error *layout_describe(Array *node, Device device, void *data, int dtype, const Shape *shape,
                       const int64_t *strides) {
    TRY(shape_check(shape));
    array_start(node, NODE_MEMORY, dtype, shape);
    node->device = device;
    node->memory.data = data;
    node->memory.buffer = NULL;
    node->memory.read_only = false;
    shape_dense_strides(shape, node->memory.strides);
    if (shape_count(shape) == 0)
        return NULL;
    /* The stride of an axis with one element means nothing, and callers leave anything in it. */
    for (int axis = 0; strides && axis < shape->ndim; axis++)
        if (shape->sizes[axis] > 1)
            node->memory.strides[axis] = strides[axis];
    if (!data)
        return error_new(IXV_ERROR_ARGUMENT, "`data` is NULL, but the shape is %s", SHAPE_TEXT(shape));
    TRY(layout_check_alignment(data, dtype, "data"));
    return check_span(node);
}

Error *layout_dense_size(int dtype, const Shape *shape, size_t *size) {
    TRY(shape_check(shape));
    int64_t bytes = shape_count(shape) * dtype_size(dtype);
    if (bytes > MAX_ELEMENTS)
        return error_new(IXV_ERROR_LIMIT, "shape %s of %s takes more than 2^56 bytes", SHAPE_TEXT(shape),
                         dtype_name(dtype));
    *size = (size_t)bytes;
    return NULL;
}

bool layout_is_dense(const Array *memory) {
    int64_t stride = 1;
    for (int axis = memory->shape.ndim - 1; axis >= 0; stride *= memory->shape.sizes[axis--])
        if (memory->shape.sizes[axis] > 1 && memory->memory.strides[axis] != stride)
            return false;
    return true;
}

bool layout_is_distinct(const Array *memory) {
    const Shape *shape = &memory->shape;
    const int64_t *strides = memory->memory.strides;
    if (shape_count(shape) == 0)
        return true;
    for (int axis = 0; axis < shape->ndim; axis++) {
        int64_t span = 0;
        for (int other = 0; other < shape->ndim; other++)
            if (other != axis && magnitude(strides[other]) <= magnitude(strides[axis]))
                span += magnitude(strides[other]) * (shape->sizes[other] - 1);
        if (shape->sizes[axis] > 1 && magnitude(strides[axis]) <= span)
            return false;
    }
    return true;
}

/* Bytes from `start` to `start + length`. */
typedef struct Span {
    int64_t start, length;
} Span;

/* What the array covers, leaving out the axes whose stride in bytes is a multiple of `period`, if not 0. */
static Span span_within(const Array *memory, int64_t period) {
    int64_t size = dtype_size(memory->dtype);
    Span span = {(int64_t)(uintptr_t)memory->memory.data, size};
    for (int axis = 0; axis < memory->shape.ndim; axis++) {
        int64_t stride = memory->memory.strides[axis] * size;
        if (period && stride % period == 0)
            continue;
        int64_t reach = stride * (memory->shape.sizes[axis] - 1);
        span.start += reach < 0 ? reach : 0;
        span.length += magnitude(reach);
    }
    return span;
}

/* Two interleaved arrays, such as x[0::2] and x[1::2] or two blocks of columns, keep to different parts of
 * each period of some stride. This tries the strides of `a`. */
static bool interleaved(const Array *a, const Array *b) {
    for (int axis = 0; axis < a->shape.ndim; axis++) {
        int64_t period = magnitude(a->memory.strides[axis]) * dtype_size(a->dtype);
        if (!period)
            continue;
        Span left = span_within(a, period), right = span_within(b, period);
        int64_t gap = ((right.start - left.start) % period + period) % period;
        if (gap >= left.length && gap + right.length <= period)
            return true;
    }
    return false;
}

bool layout_may_overlap(const Array *a, const Array *b) {
    if (!device_same(a->device, b->device) || shape_count(&a->shape) == 0 || shape_count(&b->shape) == 0)
        return false;
    Span left = span_within(a, 0), right = span_within(b, 0);
    if (left.start + left.length <= right.start || right.start + right.length <= left.start)
        return false;
    return !interleaved(a, b) && !interleaved(b, a);
}

bool layout_reshape(const Array *memory, const Shape *shape, int64_t *strides) {
    shape_dense_strides(shape, strides);
    if (shape_count(shape) == 0)
        return true;
    /* From the last axis on, take evenly spaced runs of elements and cut the new axes out of them. */
    int old = memory->shape.ndim;
    int64_t run = 1, stride = 1;
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        int64_t size = shape->sizes[axis];
        while (run % size != 0) {
            old--;
            if (memory->shape.sizes[old] == 1)
                continue;
            if (run == 1)
                stride = memory->memory.strides[old];
            else if (memory->memory.strides[old] != stride * run)
                return false;
            run *= memory->shape.sizes[old];
        }
        if (size > 1)
            strides[axis] = stride;
        stride *= size;
        run /= size;
    }
    return true;
}

size_t layout_span_size(const Array *memory) {
    return shape_count(&memory->shape) ? (size_t)span_within(memory, 0).length : 0;
}
