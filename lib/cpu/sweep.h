/* Cuts a plan's loop into blocks, and runs them on threads as sharing.h chooses. */
#ifndef CPU_SWEEP_H
#define CPU_SWEEP_H

#include "cpu/loops.h"
#include "plan/backend.h"

/* Counts the elements that faulted in `*faults`, and if there are any describes the first. */
Error *sweep_plan(const Stream *stream, const Plan *plan, const Loops *loops, u64 *faults, Culprit *culprit);

#endif
