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

/* Whether only groups can give the order that was asked for. */
static inline bool strategy_must_group(const Plan *plan, const Machine *machine) {
    return plan->ordered && plan->stores[0].repeats && machine_is_gpu(machine);
}

/* How many of the CPU's threads the plan has work for. */
int strategy_threads(const Plan *plan, Strategy asked);

/* Whether every update has the same value, of at most one word. A float factor may depend on its element. */
bool strategy_has_one_value(const Plan *plan);

/* The shared memory that a binned update needs on a GPU. */
int64_t strategy_bin_bytes(const Plan *plan);

#endif
