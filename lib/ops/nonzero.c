/* Turns a mask into integer indices. */
#include "array/expression.h"
#include "array/view.h"
#include "ops/compact.h"

/* Replaces the handle `*array` by one of op(*array, number). */
static Error *apply(Array **array, int op, int64_t number) {
    Array node, operand, *old = *array;
    scalar_describe(&operand, IXV_I64, &number, true);
    TRY(operator_describe(&node, op, old, &operand));
    TRY(array_publish_tree(&node, array));
    handle_release(old);
    return NULL;
}

/* Splits the row-major positions in out[0], which count from 0, into a coordinate for each axis. */
static Error *unravel(const Shape *shape, int64_t first, Array **out) {
    for (int axis = shape->ndim - 1; axis > 0; axis--) {
        int64_t size = shape->sizes[axis] ? shape->sizes[axis] : 1;
        handle_retain(out[axis] = out[0]);
        TRY(apply(&out[axis], IXV_TRUNC_REMAINDER, size));
        TRY(apply(&out[0], IXV_TRUNC_DIVIDE, size));
    }
    for (int axis = 0; first && axis < shape->ndim; axis++)
        TRY(apply(&out[axis], IXV_ADD, first));
    return NULL;
}

Error *ops_nonzero(Queue *queue, Array *mask, int count, int64_t first, Array **out) {
    Shape line = {1, {shape_count(&mask->shape)}};
    Array numbers, flat;
    TRY(counter_describe(&numbers, &line, 0, count == 1 ? first : 0));
    TRY(reshape_describe(&flat, mask, &line));
    TRY(ops_filter(queue, &numbers, mask->shape.ndim == 1 ? mask : &flat, out));
    Error *error = count == 1 ? NULL : unravel(&mask->shape, first, out);
    for (int k = 0; error && k < count; k++) {
        handle_release(out[k]);
        out[k] = NULL;
    }
    return error;
}
