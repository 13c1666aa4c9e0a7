/* Gives results their nulls. An operation leaves nulls out of its values as it does skipped elements, and one
 * more pass then finds which results are valid. The queue has been begun, for all these functions. */
#ifndef OPS_NULLS_H
#define OPS_NULLS_H

#include "queue/queue.h"

/* Replaces the handle `*result` by one that is null wherever `valid`, of its shape, is false. The
 * faults of `valid` have been reported by `pass`. */
Error *nulls_attach(Queue *queue, const Pass *pass, Array *valid, Array **result);

/* The same for a result that is null wherever `src` is, which it leaves as it is if that can have none. */
Error *nulls_follow(Queue *queue, const Pass *pass, Array *src, Array **result);

/* Writes to dense bools whether `src` has an element along `axes` that is neither null nor skipped. */
Error *nulls_find_any(Queue *queue, const Pass *pass, Array *src, unsigned axes, const Array *any);

/* As nulls_follow, for a reduction of `src` along `axes`. */
Error *nulls_follow_reduced(Queue *queue, const Pass *pass, Array *src, unsigned axes, Array **result);

#endif
