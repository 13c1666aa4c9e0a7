/* Whole plans as one loop, for the few where passing a block through stages is measurably slower. */
#ifndef CPU_FUSED_H
#define CPU_FUSED_H

#include "cpu/loops.h"
#include "ir/plan.h"

typedef struct Fused Fused;

/* Does the elements from `begin` on, up to `end` or to the first whose index is not plainly in range, and
 * returns where it stopped. The general path then takes over for a block. */
typedef int64_t (*FusedLoop)(const Fused *fused, int64_t begin, int64_t end);

struct Fused {
    FusedLoop run, run_owned;
    char *indexed; /* the array that the index selects from */
    const char *index;
    char *dense; /* the other array, if there is one */
    Value scalar;
    u64 base, extent;
    Span owned; /* the positions that run_owned stores to */
};

/* False if no loop in the list fits the plan. */
bool fused_find(const Plan *plan, const Loops *loops, Fused *fused);

/* These change an update's loop, if there is one, as Block's `owned` and `target` change the general path. */
void fused_restrict(Fused *fused, const Plan *plan, Span owned);
void fused_redirect(Fused *fused, const Plan *plan, char *target);

#endif
