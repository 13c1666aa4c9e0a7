/* Makes a GPU run a fused plan's iterations in the sorted order of a destination's prepared index. That
 * target is then written in order, and its repeats are neighbours, but what the loop read in order is
 * gathered. */
#ifndef PASSES_FOLLOW_H
#define PASSES_FOLLOW_H

#include "passes/strategy.h"

/* Does so where it pays, unless a team is spilled. Then orders the axes, and chooses each team's strategy. */
Error *follow_and_choose(Plan *plan, const Request *request, bool spills);

#endif
