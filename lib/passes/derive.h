/* Plans made from a part of another: they run before it, or in its place. */
#ifndef PASSES_DERIVE_H
#define PASSES_DERIVE_H

#include "ir/plan.h"

/* Makes a plan that only makes some of the faulting tests, such as those of the indices for the first pass of
 * a strict operation, or for all of one with no elements. False if there are none to make. */
bool plan_derive_tests(const Plan *plan, uint32_t bits, Plan *tests);

/* Makes a plan that copies what a load reads to scratch memory, and turns the load into one of that copy.
 * The scratch has the shape of the snapshot's loop; the caller then gives it to plan_place_snapshot. */
Error *plan_derive_snapshot(Plan *plan, int step, Plan *snapshot);
void plan_place_snapshot(Plan *plan, int step, Plan *snapshot, char *data);

#endif
