/* Arrays of kind NODE_MEMORY: where their elements lie. */
#ifndef ARRAY_LAYOUT_H
#define ARRAY_LAYOUT_H

#include "array/array.h"

/* `name` is the argument that gave the address. */
Error *layout_check_alignment(const void *data, int dtype, const char *name);

/* Checks a caller's pointer and strides (NULL for row-major). The memory is borrowed and writable. */
Error *layout_describe(Array *node, Device device, void *data, int dtype, const Shape *shape,
                       const int64_t *strides);

/* The bytes that the elements would take in row-major order, unless that is too many. */
Error *layout_dense_size(int dtype, const Shape *shape, size_t *size);

/* The bytes from its lowest element to the end of its highest. */
size_t layout_span_size(const Array *memory);

bool layout_is_dense(const Array *memory);

/* Whether an array of any kind is such memory, on that device. */
static inline bool layout_is_dense_on(const Array *array, Device device) {
    return array->kind == NODE_MEMORY && device_same(array->device, device) && layout_is_dense(array);
}

/* Whether each stride, by size, exceeds the span of the smaller ones, so that no two elements coincide. */
bool layout_is_distinct(const Array *memory);

/* False only if the two surely share no byte. */
bool layout_may_overlap(const Array *a, const Array *b);

/* The strides of the same elements in another shape, if strides can say it. */
bool layout_reshape(const Array *memory, const Shape *shape, int64_t *strides);

#endif
