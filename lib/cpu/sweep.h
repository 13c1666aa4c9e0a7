/* Cuts a plan's loop into blocks, and runs them on threads as its strategy says. */
#ifndef CPU_SWEEP_H
#define CPU_SWEEP_H

#include "cpu/faults.h"
#include "cpu/loops.h"
#include "device/backend.h"

Error *sweep_plan(Stream *stream, const Plan *plan, const Loops *loops, Faults *faults);

#endif
