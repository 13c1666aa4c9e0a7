/* Runs a plan's stores by the strategy that suits them, with any passes and memory that it needs. */
#ifndef OPS_SCATTER_H
#define OPS_SCATTER_H

#include "queue/queue.h"

/* The plan has elements, and its operands have been gathered. */
Error *ops_scatter(Queue *queue, Plan *plan, Pass *pass);

#endif
