/* Reduces a source into new memory. */
#ifndef OPS_REDUCE_H
#define OPS_REDUCE_H

#include "passes/reduction.h"
#include "queue/queue.h"

/* `axes` has a bit for each that is reduced. */
Error *ops_reduce(Queue *queue, Array *src, const Combiner *combiner, unsigned axes, Array **out);

/* Runs a reduction that has just been lowered, into dense memory of its own type. The queue has been begun.
 */
Error *ops_run_reduction(Queue *queue, Plan *plan, const Array *result, Pass *pass);

/* The same, and assigns its result to any destination. */
Error *ops_reduce_into(Queue *queue, Plan *plan, const Statement *statement, Pass *pass);

#endif
