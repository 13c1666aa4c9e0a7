/* Runs a plan's stores, through accumulators if its elements are too narrow to be updated in place. */
#ifndef OPS_ACCUMULATE_H
#define OPS_ACCUMULATE_H

#include "queue/queue.h"

/* As ops_scatter. */
Error *ops_accumulate(Queue *queue, Plan *plan, Pass *pass);

#endif
