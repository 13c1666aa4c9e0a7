/* Runs one statement, dst = src or dst = op(dst, src), as one or more passes. */
#ifndef OPS_STATEMENT_H
#define OPS_STATEMENT_H

#include "queue/queue.h"

/* `op` is 0 to assign. The flags are those of ixv_update. */
Error *ops_store(Queue *queue, const Array *dst, int op, const Array *src, uint32_t flags);

/* The queue has been begun. */
Error *ops_assign(Queue *queue, const Array *dst, const Array *src, Pass *pass);

/* Assigns to fresh dense memory, which is zero wherever nothing is stored. The queue has been begun. */
Error *ops_evaluate(Queue *queue, const Array *dst, const Array *src, Pass *pass);

/* Runs a plan that has just been lowered, with all its passes. The queue has been begun. */
Error *ops_run_plan(Queue *queue, Plan *plan, Pass *pass);

/* The same, but a null is a fault where that makes it zero. */
Error *ops_evaluate_plain(Queue *queue, const Array *dst, const Array *src, Pass *pass);

#endif
