/* The steps of a block that call a functor. */
#ifndef CPU_CALLS_H
#define CPU_CALLS_H

#include "cpu/block.h"

/* Runs a STEP_CALL or STEP_CHANGE. Calls cannot be taken back, so if one fails the block goes on with care
 * from there. `window`, if not NULL, takes the result. */
void calls_run_step(Block *block, int step, char *window);

#endif
