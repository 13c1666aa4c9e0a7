/* Runs a plan that reduces. How elements are grouped depends on the plan alone, not on the threads. */
#ifndef CPU_REDUCE_H
#define CPU_REDUCE_H

#include "cpu/block.h"
#include "device/backend.h"

Error *reduce_plan(Stream *stream, const Plan *plan, const Loops *loops, Faults *faults);

#endif
