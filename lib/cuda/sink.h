/* Chooses where an indexed update goes on a GPU, from what the host knows: sizes, and what a prepared index
 * found. What only the index can show, each warp or block of the chosen kernel finds out for itself. */
#ifndef CUDA_SINK_H
#define CUDA_SINK_H

#include "cuda/kernels/launch.h"
#include "cuda/machine.h"
#include "plan/backend.h"

enum {
    LONG_PROGRAM =
        48, /* steps; past this, more elements for each thread only cost registers and compile time */
    PARTITION_GROUPS = 16,
    PARTITION_TILE = PARTITION_GROUPS * BLOCK_THREADS,
};

static inline bool sink_is_ordered(const Plan *plan) {
    return plan->ordered && plan->store.repeats && plan->keys != NO_ADDRESS;
}

/* The plan is arranged, and its store is not a plain assignment. */
Sink sink_choose(const Plan *plan, Preference preference);

/* The back end's wants_groups and wants_scratch. */
bool sink_wants_groups(const Plan *plan, const Groups *groups, const Machine *machine);
size_t sink_wants_scratch(const Plan *plan, const Machine *machine, Preference preference);

/* How many tiles a partitioned update takes at a time. */
int64_t sink_partition_tiles(const Plan *plan, const Machine *machine, Preference preference);

/* From how many tiles in scratch on it pays to prefetch each region of 2 to the power `shift` elements. */
int64_t sink_tiles_to_prefetch(const Plan *plan, const Machine *machine, int shift);

/* Whether every update has the same value, of at most one word. A float factor may depend on its element. */
static inline bool sink_has_one_value(const Plan *plan) {
    const Step *value = &plan->steps[plan->store.value];
    return !value->varies && dtype_size(value->code.dtype) <= 8 &&
           (dtype_is_integer(value->code.dtype) || plan_pooling(plan) != IXV_MULTIPLY);
}

/* The shared memory that a binned update needs. */
int64_t sink_bin_bytes(const Plan *plan);

#endif
