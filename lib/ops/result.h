/* Operations that give new memory, or bring values to the host. */
#ifndef OPS_RESULT_H
#define OPS_RESULT_H

#include "queue/queue.h"

/* The pass of an operation that computes new memory from `src`. Another library may read that before anyone
 * polls, so an earlier fault does not drop it, unless it trusts an index that a dropped write was to set. */
static inline Pass ops_result_pass(Verb verb, const Array *src) {
    return (Pass){.verb = (u8)verb, .counts = true, .survives = !src->has_inbounds};
}

/* Gives the caller a result, or releases it if there is an error. */
static inline Error *ops_hand_over(Error *error, Array *result, Array **out) {
    if (error)
        handle_release(result);
    else
        *out = result;
    return error;
}

/* Dense memory for the passes of this call, on the queue's device. The queue has been begun. */
Error *scratch_describe(Array *node, Queue *queue, int dtype, const Shape *shape);

/* Zeroes dense memory, which may be NULL, if the pass is dropped. The queue has been begun. */
Error *ops_clear_if_dropped(Queue *queue, const Array *result, Pass *pass);

Error *ops_empty(Queue *queue, int dtype, const Shape *shape, Array **out);
Error *ops_copy(Queue *queue, Array *src, Array **out);
Error *ops_read(Queue *queue, const Array *src, void *host, int64_t size);

#endif
