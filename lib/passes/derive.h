/* Plans made from a part of another: they run before it, or in its place. */
#ifndef PASSES_DERIVE_H
#define PASSES_DERIVE_H

#include "ir/plan.h"

/* Makes a plan that only makes some of the faulting tests, such as those of the indices for the first pass of
 * a strict operation, or for all of one with no elements. False if there are none to make. */
bool plan_derive_tests(const Plan *plan, uint32_t bits, Plan *tests);

/* For an update by a minimum or maximum: makes a plan that assigns its identity wherever it would store. Axes
 * that no test depends on are cut down to one element, but for those in `whole`. */
void plan_derive_identities(const Plan *plan, unsigned whole, Plan *derived);

/* Whether a step calls the maths library with values that recur in many rows, so that the CPU should take a
 * snapshot of it. */
bool plan_step_recurs(const Plan *plan, int step);

/* Makes a plan that stores the values of a step, which is no test, in scratch memory, and turns the step into
 * a load of them. The scratch has the shape of the snapshot's loop; the caller then gives it to
 * plan_place_snapshot. */
Error *plan_derive_snapshot(Plan *plan, int step, Plan *snapshot);
void plan_place_snapshot(Plan *plan, int step, Plan *snapshot, char *data);

#endif
