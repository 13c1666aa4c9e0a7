/* Stores with IXV_OVERWRITE, which make no use of their target's old values. */
#ifndef OPS_OVERWRITE_H
#define OPS_OVERWRITE_H

#include "queue/queue.h"

/* Refuses a plan that cannot overwrite. */
Error *overwrite_check(const Plan *plan);

/* Makes an assignment store zero where it skips, or refuses it. */
Error *overwrite_skipped(Plan *plan, const Array *dst);

/* Gives every element the result of no values. */
Error *overwrite_fill(Queue *queue, const Plan *plan, Pass *pass);

/* Unless the segmented kernel can overwrite the target, fills it with what the values start from, and makes
 * the plan an ordinary update. The plan's axes are as they were lowered. */
Error *overwrite_begin(Queue *queue, Plan *plan, Pass *pass);

#endif
