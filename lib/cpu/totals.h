/* The reductions of a fused plan. Each block is folded by halves, a share's blocks in order, and the shares
 * in order, so the grouping follows from the plan alone. */
#ifndef CPU_TOTALS_H
#define CPU_TOTALS_H

#include "cpu/block.h"

/* The values that a share has: one for each store, of which only those that reduce count, in whole cache
 * lines. */
static inline int64_t totals_count(const Plan *plan) {
    enum { IN_A_LINE = CACHE_LINE / sizeof(Value) };
    return divide_up(plan->store_count, IN_A_LINE) * IN_A_LINE;
}

void totals_start(const Plan *plan, Value *totals, int64_t shares);

/* Of a block that has just been run. */
void totals_fold_block(const Block *block);

/* Adds what that gave to a share's. */
void totals_add_block(const Block *block, Value *totals);

/* Combines the shares', and assigns them to their destinations. */
void totals_store(const Plan *plan, const Loops *loops, Value *totals, int64_t shares);

#endif
