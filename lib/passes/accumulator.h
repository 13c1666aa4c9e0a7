/* Moves an update of narrow elements to accumulators of a wider type, in scratch memory. One plan fills them
 * from the target, the update runs on them, and a third plan rounds them back.
 *
 * They mirror a target that is not much larger than the loop. Otherwise there is a row of them for each key
 * (see group.h), and the updates of one target all use the row of its leader (see device/keys.h). */
#ifndef PASSES_ACCUMULATOR_H
#define PASSES_ACCUMULATOR_H

#include "passes/group.h"

typedef struct Accumulators {
    Address target; /* the store's, as it was */
    Array memory;   /* of the accumulators */
    Groups groups;  /* `keys` is NULL for a mirror; else it has the leaders' keys, and 0 for the others */
    char *leaders;
    size_t saved; /* how many bytes after them lies a copy of their first values */
} Accumulators;

/* Their type, for a plan that updates. */
int accumulator_dtype(const Plan *plan);

/* Makes the plan that copies the target to the accumulators, or `back`. The update is not yet redirected. */
void accumulators_derive_copy(const Plan *plan, const Accumulators *accumulators, bool back, Plan *copy);

/* Makes the plan update the accumulators. It keeps its tests. groups_fit is true of it. */
void accumulators_redirect(const Accumulators *accumulators, Plan *plan);

#endif
