/* A thread's own copy of a small target, in which it aggregates its updates. */
#ifndef CPU_BINS_H
#define CPU_BINS_H

#include "cpu/loops.h"
#include "ir/plan.h"

/* A multiple of 64. */
size_t bins_size(const Plan *plan);

/* Empties the bins in `room`, and returns what stands for the store's `data`. */
char *bins_start(const Plan *plan, const Loops *loops, char *room);

/* Applies them to the target. One thread at a time. */
void bins_finish(const Plan *plan, const char *room);

#endif
