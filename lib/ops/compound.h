/* An operation that makes new memory in several passes, of which only the first to read an operand reports
 * its faults. The passes are joined, so such a fault skips its element and drops none of them. The queue has
 * been begun, for all these functions. */
#ifndef OPS_COMPOUND_H
#define OPS_COMPOUND_H

#include "queue/queue.h"

typedef struct Compound {
    Queue *queue;
    Pass pass;
    bool strict; /* some index so far was, so its fault drops what follows */
    bool skips;  /* the last source that was evaluated or made dense may have skipped or bad elements */
} Compound;

/* Whether a plan reports its faults, or only skips their elements because an earlier one has. */
typedef enum Reading { READ_FIRST, READ_AGAIN } Reading;

/* dst = op(dst, src), or dst = src if `op` is 0. */
Error *compound_store(Compound *self, const Array *dst, int op, const Array *src, Reading reading);

/* An update with IXV_OVERWRITE. */
Error *compound_overwrite(Compound *self, const Array *dst, int op, const Array *src, Reading reading);

/* dst = src, for dense memory of our own. What is skipped becomes the scalar `filler`, or zero if that is
 * NULL.
 */
Error *compound_evaluate(Compound *self, const Array *dst, const Array *src, const Array *filler,
                         Reading reading);

/* Reduces along `axes`, as bits, into dense memory of our own. The scalar `none`, unless it is NULL, is the
 * result where every element is skipped. */
Error *compound_reduce(Compound *self, const Array *dst, int op, const Array *src, unsigned axes,
                       const Array *none, Reading reading);

/* Describes the source as dense memory of that type on the queue's device: itself, or else scratch memory
 * that it has been evaluated to. */
Error *compound_make_dense(Compound *self, const Array *src, int dtype, const Array *filler, Array *dense);

/* Zeroes a result that no plan has written in full, if the operation was dropped. */
Error *compound_finish(Compound *self, const Array *result);

/* A scalar of type i64. */
static inline Array *number_describe(Array *node, int64_t number) {
    scalar_describe(node, IXV_I64, &number, false);
    return node;
}

/* The scalar that ixv_reduce gives by `op` if every element of that type is skipped. */
Array *initial_describe(Array *node, int op, int dtype);

#endif
