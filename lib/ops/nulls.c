#include "ops/nulls.h"

#include "array/expression.h"
#include "array/layout.h"
#include "ops/compound.h"

/* Takes over `marks`, which are true at the nulls, or else `are_valid`. */
static Error *replace(Error *error, Array *marks, bool are_valid, Array **result) {
    Array inverse, node, *values = *result;
    error = error ? error : operator_describe(&inverse, IXV_LOGICAL_NOT, marks, NULL);
    error = error ? error : nullable_describe(&node, values, are_valid ? marks : &inverse);
    error = error ? error : array_publish_tree(&node, result);
    handle_release(marks);
    handle_release(error ? NULL : values);
    return error;
}

/* It stores where the nulls are, so that what is skipped or dropped is a plain zero, as in any other result.
 */
Error *nulls_attach(Queue *queue, const Pass *pass, Array *valid, Array **result) {
    Array is_null, *marks;
    TRY(operator_describe(&is_null, IXV_LOGICAL_NOT, valid, NULL));
    TRY(queue_new_array(queue, IXV_BOOL, &(*result)->shape, &marks));
    Compound self = {.queue = queue, .pass = *pass};
    return replace(compound_evaluate(&self, marks, &is_null, NULL, READ_AGAIN), marks, false, result);
}

Error *nulls_follow(Queue *queue, const Pass *pass, Array *src, Array **result) {
    Array valid;
    return src->has_nulls ? nulls_attach(queue, pass, validity_describe(&valid, src), result) : NULL;
}

Error *nulls_find_any(Queue *queue, const Pass *pass, Array *src, unsigned axes, const Array *any) {
    Array valid;
    Compound self = {.queue = queue, .pass = *pass};
    return compound_reduce(&self, any, IXV_LOGICAL_OR, validity_describe(&valid, src), axes, NULL,
                           READ_AGAIN);
}

/* Nearly every column on the host shows within its first few bits that it is not all nulls. */
static bool starts_valid(const Queue *queue, Array *src) {
    enum { LOOKED_AT = 4096 };
    Array node;
    const Array *valid = validity_describe(&node, src);
    if (queue->stream->device.type != IXV_CPU || valid->kind != NODE_BITS ||
        !layout_is_dense_on(valid->inputs[0], queue->stream->device))
        return false;
    Bits bits = {(const u8 *)valid->inputs[0]->memory.data, (u64)valid->packed.first_bit};
    for (int64_t k = 0; k < lesser(valid->shape.sizes[0], LOOKED_AT); k++)
        if (bit_at(bits, (u64)k))
            return true;
    return false;
}

Error *nulls_follow_reduced(Queue *queue, const Pass *pass, Array *src, unsigned axes, Array **result) {
    if (!src->has_nulls || (axes && starts_valid(queue, src)))
        return NULL;
    Array *validity;
    TRY(queue_new_array(queue, IXV_BOOL, &(*result)->shape, &validity));
    return replace(nulls_find_any(queue, pass, src, axes, validity), validity, true, result);
}
