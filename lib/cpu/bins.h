/* A thread's own copies of a plan's small targets, in which it aggregates its updates. */
#ifndef CPU_BINS_H
#define CPU_BINS_H

#include "cpu/loops.h"
#include "ir/plan.h"

/* The updates that the plan makes, on average, for each bin. */
int64_t bins_count_updates(const Plan *plan);

/* Of the room for the bins, and for a plan that updates them: a multiple of 64. */
size_t bins_size(const Plan *plan);

/* Makes that plan in the room. */
const Plan *bins_redirect(const Plan *plan, char *room);

void bins_empty(const Plan *redirected, const Loops *loops);

/* Applies them to the targets. One thread at a time. */
void bins_apply(const Plan *plan, const Plan *redirected, const Loops *loops);

#endif
