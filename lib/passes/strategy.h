/* Chooses how a scatter runs, from what the host knows: sizes, and what a prepared index found. What only the
 * index can show, the chosen code finds out for itself. A strategy that is `asked` for is taken at any size,
 * wherever the device has it and it is valid. */
#ifndef PASSES_STRATEGY_H
#define PASSES_STRATEGY_H

#include "passes/group.h"
#include "passes/machine.h"

enum {
    LONG_PROGRAM =
        48, /* steps; past this, more elements for each thread only cost registers and compile time */
    MAX_OWNERS = 64,

    /* A GPU's kernel may have 48 KiB of shared memory, and needs a little beside its bins. */
    MAX_SHARED_BYTES = 47 << 10,
    FAILURE_BYTES = sizeof(ixv_failure) * 512, /* which functors take */
};

typedef struct Request {
    Device device;
    const Machine *machine;
    Strategy asked;
    unsigned ruled_out; /* a bit for each strategy whose scratch memory could not be had */
} Request;

/* The plan's axes are ordered, and it has a store. If the choice is to group a plan that has no keys yet,
 * `groups` says how, and the grouped plan needs a choice of its own. `groups->count` is 1 if nothing can
 * repeat after all.
 */
Choice strategy_choose(const Plan *plan, const Request *request, Groups *groups);

/* For a fused plan whose axes are ordered: sets each team's strategy, and the plan's choice to the first's.
 * On the CPU either all are binned or none, whatever the number of threads, since that decides how floats are
 * rounded.
 */
void strategy_choose_for_teams(Plan *plan, const Request *request);

/* Whether a lone update is to take the segmented kernel, whatever else is asked for. It then needs no
 * accumulators, and can overwrite its target. */
bool strategy_segments(const Plan *plan, Device device, const Machine *machine);

/* Whether only groups can do what the operation counts on. */
static inline bool strategy_must_group(const Plan *plan, const Machine *machine) {
    return (plan->order || plan->segmented) && plan->stores[0].repeats && machine_is_gpu(machine);
}

/* Fewer updates of a hot line take no longer than finding it, and the code for that takes 0.1 s to compile.
 */
static inline bool strategy_seeks_hot_lines(const Plan *plan, Strategy asked) {
    return asked == STRATEGY_AGGREGATED || shape_count(&plan->loop) >= 1 << 17;
}

/* How many of the CPU's threads the plan has work for. */
int strategy_threads(const Plan *plan, Strategy asked);

/* Whether the CPU may run the parts of a loop that repeats in another order than their own. */
bool strategy_may_reorder(const Plan *plan);

/* How many are kept busy if they take turns to make the stores that repeat. */
int strategy_threads_in_order(const Plan *plan, Strategy asked);

/* What an element of the plan costs, against one of the lightest. */
static inline int strategy_weight(const Plan *plan) {
    return plan->fused ? (int)lesser(1 + plan->step_count / 8, 16) : 1;
}

/* Whether every update has the same value, of at most one word. A float factor may depend on its element. */
bool strategy_has_one_value(const Plan *plan);

/* The shared memory that a binned update, or team, needs on a GPU. */
int64_t strategy_bin_bytes(const Plan *plan, const Store *lead);

#endif
