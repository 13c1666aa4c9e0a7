/* Makes a fused plan list a team's updates in scratch memory, in place of making them. One ordinary statement
 * then applies the list, and so can sort it or sum it in a wider type. */
#ifndef PASSES_SPILL_H
#define PASSES_SPILL_H

#include "ir/plan.h"

/* The keys count the target's elements from 1, and are 0 for what is skipped. The list is in the order "for
 * each iteration, for each statement". */
typedef struct Spill {
    int op;
    uint32_t flags;
    Array target, keys, values; /* each has one axis */
} Spill;

/* Whether a team must be spilled on that kind of device. The plan is as it was lowered. */
bool spill_is_needed(const Plan *plan, const Store *lead, bool on_gpu);

/* Refuses a plan that would pass a limit on any device, once it has that many more addresses. */
Error *spill_check_room(const Plan *plan, int more_addresses);

/* Describes all but the data of the keys and values. */
Error *spill_describe(const Plan *plan, const Store *lead, Device device, Spill *spill);

/* Once they have data, replaces the team's stores. */
Error *spill_team(Plan *plan, int lead, const Spill *spill);

#endif
