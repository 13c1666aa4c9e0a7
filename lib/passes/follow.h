/* Makes a GPU run a fused plan's iterations in the sorted order of a destination's prepared index. That
 * target is then written in order, and its repeats are neighbours, but what the loop read in order is
 * gathered. */
#ifndef PASSES_FOLLOW_H
#define PASSES_FOLLOW_H

#include "passes/strategy.h"

/* Whether it can and should. The plan is as it was lowered, and spills nothing. */
bool follow_pays(const Plan *plan, const Request *request);

Error *follow_prepared(Plan *plan);

#endif
