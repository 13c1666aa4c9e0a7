/* Finds where the elements of a plan's loop depend on each other through memory. */
#ifndef PASSES_OVERLAP_H
#define PASSES_OVERLAP_H

#include "ir/plan.h"

/* Whether the step is a load that could see a store which its own element does not make after it. */
bool plan_load_overlaps(const Plan *plan, int step);

typedef enum Hazard {
    HAZARD_NONE,
    HAZARD_READ,  /* one statement reads what the other writes in another iteration */
    HAZARD_WRITE, /* both write one element, and are not of one team */
    HAZARD_TOTAL, /* one reads or writes the other's total */
} Hazard;

typedef struct Dependence {
    Hazard hazard;
    int one, other; /* statements of the plan, which may be the same */
} Dependence;

/* Of a fused plan. `readers` has, for each address, a bit for each statement that loads from it. */
Dependence plan_find_dependence(const Plan *plan, const uint32_t *readers);

#endif
