/* Runs a statement's stores: as they are, or target by target where that is needed or faster. */
#ifndef OPS_GROUPED_H
#define OPS_GROUPED_H

#include "queue/queue.h"

/* The plan has elements, and its operands have been gathered. */
Error *ops_run_stores(Queue *queue, Plan *plan, Pass *pass);

#endif
