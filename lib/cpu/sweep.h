/* Cuts a plan's loop into blocks, and shares them among threads where that keeps the result the same. */
#ifndef CPU_SWEEP_H
#define CPU_SWEEP_H

#include "cpu/loops.h"
#include "plan/plan.h"

/* Counts the elements that faulted in `*faults`, and if there are any describes the first. */
Error *sweep_plan(const Plan *plan, const Loops *loops, u64 *faults, Culprit *culprit);

#endif
