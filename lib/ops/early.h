/* The passes that come before a plan's own. */
#ifndef OPS_EARLY_H
#define OPS_EARLY_H

#include "queue/queue.h"

/* Copies what the stores would overwrite, and tests a strict operation's indices. On the CPU it also computes
 * what recurs, and lists the rows that a mask keeps. The plan has elements, and its operands are in place. */
Error *ops_run_early(Queue *queue, Plan *plan, Pass *pass);

/* In place of a plan with no elements: tests those of its indices that there are. */
Error *ops_run_empty(Queue *queue, const Plan *plan, Pass *pass);

#endif
