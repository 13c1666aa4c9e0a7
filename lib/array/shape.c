#include "array/shape.h"

#include <inttypes.h>
#include <stdio.h>

Phrase phrase_of_numbers(int count, const int64_t *numbers) {
    Phrase phrase = {"("};
    size_t length = 1;
    for (int k = 0; k < count; k++)
        length += (size_t)snprintf(phrase.text + length, sizeof phrase.text - length, "%s%" PRId64,
                                   k ? ", " : "", numbers[k]);
    phrase.text[length] = ')';
    return phrase;
}

Phrase phrase_of_device(Device device) {
    Phrase phrase = {"the CPU"};
    if (device.type != IXV_CPU)
        (void)snprintf(phrase.text, sizeof phrase.text, "CUDA device %d", device.id);
    return phrase;
}

bool shape_same(const Shape *a, const Shape *b) {
    if (a->ndim != b->ndim)
        return false;
    for (int axis = 0; axis < a->ndim; axis++)
        if (a->sizes[axis] != b->sizes[axis])
            return false;
    return true;
}

Error *shape_check_named(const Shape *shape, const char *name) {
    int64_t count = 1;
    for (int axis = 0; axis < shape->ndim; axis++) {
        int64_t size = shape->sizes[axis];
        if (size < 0)
            return error_new(IXV_ERROR_SHAPE, "%s %s has a negative size", name, SHAPE_TEXT(shape));
        if (size && (__builtin_mul_overflow(count, size, &count) || count > MAX_ELEMENTS))
            return error_new(IXV_ERROR_LIMIT, "%s %s is too large: an array has at most 2^56 elements", name,
                             SHAPE_TEXT(shape));
    }
    return NULL;
}

Error *shape_check(const Shape *shape) {
    return shape_check_named(shape, "shape");
}

bool shape_stretches(const Shape *from, const Shape *to) {
    int added = to->ndim - from->ndim;
    if (added < 0)
        return false;
    for (int axis = 0; axis < from->ndim; axis++)
        if (from->sizes[axis] != 1 && from->sizes[axis] != to->sizes[added + axis])
            return false;
    return true;
}

Error *shape_join(Shape *shape, const Shape *other, const char *what) {
    const Shape *shorter = shape->ndim < other->ndim ? shape : other;
    Shape joined = shorter == shape ? *other : *shape;
    int64_t *tail = joined.sizes + joined.ndim - shorter->ndim;
    for (int axis = 0; axis < shorter->ndim; axis++)
        if (tail[axis] == 1)
            tail[axis] = shorter->sizes[axis];
    if (!shape_stretches(shorter, &joined))
        return error_new(IXV_ERROR_SHAPE, "cannot broadcast %s of shapes %s and %s together", what,
                         SHAPE_TEXT(shape), SHAPE_TEXT(other));
    *shape = joined;
    return shape_check(shape);
}

void shape_dense_strides(const Shape *shape, int64_t *strides) {
    int64_t stride = 1;
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= shape->sizes[axis] ? shape->sizes[axis] : 1;
    }
}

void shape_strides_along(const Shape *shape, unsigned axes, int64_t *strides) {
    int64_t stride = 1;
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        strides[axis] = axes >> axis & 1 ? stride : 0;
        stride *= axes >> axis & 1 ? shape->sizes[axis] : 1;
    }
}
