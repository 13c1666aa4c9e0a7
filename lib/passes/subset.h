/* Copies some of a plan's steps to a new plan. A subset is an array with a bool for each step. */
#ifndef PASSES_SUBSET_H
#define PASSES_SUBSET_H

#include "ir/plan.h"

static inline bool *subset_clear(const Plan *plan, bool *kept) {
    return memset(kept, 0, (size_t)plan->step_count);
}

/* Adds the steps that the kept ones read, and the tests that they need. */
void subset_keep_inputs(const Plan *plan, bool *kept);

/* The bits of the kept tests. */
uint32_t subset_tests(const Plan *plan, const bool *kept);

/* Where each step and address is in the copy. */
typedef struct Renumbering {
    uint16_t steps[MAX_STEPS];
    uint8_t addresses[MAX_ADDRESSES]; /* NO_ADDRESS for one that is not there yet */
} Renumbering;

/* Makes `derived` a plan with the same loop, and no steps, stores or tests. */
void subset_start(const Plan *plan, Plan *derived, Renumbering *renumbering);

/* Appends the kept steps, which keep their bits. Of their tests, those in `faulting` fault. There must be
 * room.
 */
void subset_append(const Plan *plan, const bool *kept, uint32_t faulting, Plan *derived,
                   Renumbering *renumbering);

/* Both in one. `renumbering` may be NULL. */
void subset_copy(const Plan *plan, const bool *kept, uint32_t faulting, Plan *derived,
                 Renumbering *renumbering);

#endif
