/* The reductions of a fused plan. Each block is folded by halves, a share's blocks in order, and the shares
 * in order, so the grouping follows from the plan alone. */
#ifndef CPU_TOTALS_H
#define CPU_TOTALS_H

#include "cpu/block.h"

/* With a value for each store, of which only those that reduce count. */
typedef struct Totals {
    Value of[MAX_FUSED_STORES];
} Totals;

void totals_start(const Plan *plan, Totals *totals);

/* Of a block that has just been run. */
void totals_add_block(const Block *block, Totals *totals);

void totals_add(const Plan *plan, const Loops *loops, Totals *totals, const Totals *more);

/* Assigns them to their destinations. */
void totals_store(const Plan *plan, const Loops *loops, const Totals *totals);

#endif
