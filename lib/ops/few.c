#include "ops/few.h"

#include <float.h>
#include <math.h>

#include "array/layout.h"
#include "base/float_mode.h"

enum { MOST_ELEMENTS = 1024, EXACT_IN_F32 = 1 << 24 };

typedef union Term {
    f32 as_f32;
    f64 as_f64;
    i32 as_i32;
    i64 as_i64;
    Value value;
} Term;

static bool is_host_vector(const Array *array) {
    return array->kind == NODE_MEMORY && array->device.type == IXV_CPU && array->shape.ndim == 1 &&
           !array->unit;
}

static bool is_plain_view(const Array *dst) {
    if (dst->kind != NODE_INDEXED || dst->shape.ndim != 1 || dst->shape.sizes[0] > MOST_ELEMENTS)
        return false;
    const Array *parent = dst->inputs[0], *index = dst->inputs[1];
    return is_host_vector(parent) && is_host_vector(index) && !parent->memory.read_only &&
           (parent->memory.strides[0] || parent->shape.sizes[0] == 1) &&
           (index->dtype == IXV_I64 || index->dtype == IXV_I32) && !layout_may_overlap(parent, index);
}

/* False unless the scalar has that type, or is a literal that surely can take it. */
static bool find_term(const Array *src, int dtype, Term *term) {
    term->value = src->scalar.value;
    if (src->unit || (src->dtype != dtype && !src->scalar.literal))
        return false;
    if (src->dtype == dtype)
        return true;
    if (src->dtype == IXV_F64 && dtype == IXV_F32 && fabs(term->as_f64) <= FLT_MAX) {
        term->as_f32 = (f32)term->as_f64;
        return true;
    }
    i64 number = term->as_i64;
    if (src->dtype != IXV_I64 || number < -EXACT_IN_F32 || number > EXACT_IN_F32)
        return false;
    *term = dtype == IXV_F64   ? (Term){.as_f64 = (f64)number}
            : dtype == IXV_F32 ? (Term){.as_f32 = (f32)number}
                               : (Term){.as_i32 = (i32)number};
    return true;
}

/* False if an index is negative or bad. */
static bool find_offsets(const Array *dst, int64_t count, int64_t *offsets) {
    const Array *parent = dst->inputs[0], *index = dst->inputs[1];
    u64 base = dst->indexed.flags & IXV_ONE_BASED ? 1 : 0, extent = (u64)parent->shape.sizes[0];
    int64_t step = index->memory.strides[0], stride = parent->memory.strides[0];
    const void *data = index->memory.data;
    for (int64_t k = 0; k < count; k++) {
        u64 position =
            (u64)(index->dtype == IXV_I64 ? ((const i64 *)data)[k * step] : ((const i32 *)data)[k * step]) -
            base;
        if (position >= extent)
            return false;
        offsets[k] = (int64_t)position * stride;
    }
    return true;
}

static bool add(const Array *dst, const Array *src) {
    const Array *parent = dst->inputs[0];
    int64_t count = dst->shape.sizes[0], offsets[MOST_ELEMENTS];
    bool is_scalar = src->kind == NODE_SCALAR && src->shape.ndim == 0;
    Term term;
    bool suits = is_scalar ? find_term(src, dst->dtype, &term)
                           : is_host_vector(src) && src->dtype == dst->dtype &&
                                 src->shape.sizes[0] == count && !layout_may_overlap(parent, src);
    if (!suits || !find_offsets(dst, count, offsets))
        return false;
    const void *terms = is_scalar ? (const void *)&term : src->memory.data;
    int64_t step = is_scalar ? 0 : src->memory.strides[0];
#define ADD_AS(T)                                                               \
    for (int64_t k = 0; k < count; k++)                                         \
        ((T *)parent->memory.data)[offsets[k]] += ((const T *)terms)[k * step]; \
    return true
    switch (dst->dtype) {
    case IXV_F32:
        ADD_AS(f32);
    case IXV_F64:
        ADD_AS(f64);
    case IXV_I32:
        ADD_AS(u32);
    case IXV_I64:
        ADD_AS(u64);
    default:
        return false;
    }
}

Error *ops_add_few(Queue *queue, const Array *dst, const Array *src, bool *done) {
    *done = false;
    const Stream *stream = queue->stream;
    if (stream->device.type != IXV_CPU || !is_plain_view(dst))
        return NULL;
    TRY(queue_begin(queue));
    FloatMode mode = float_mode_reset();
    *done = !stream->explains && !stream_faulted(stream) && add(dst, src);
    float_mode_restore(mode);
    return queue_end(queue, NULL);
}
