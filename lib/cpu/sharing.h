/* Chooses how threads share a plan's loop, such that the result is still that of one thread. */
#ifndef CPU_SHARING_H
#define CPU_SHARING_H

#include "cpu/block.h"
#include "plan/backend.h"

enum { MAX_OWNERS = 64 };

typedef enum Sharing {
    SHARING_BLOCKS, /* no element is stored to twice, or there is one thread: any thread takes any block */
    SHARING_RUNS,   /* a grouped plan: a thread takes whole runs of keys */
    SHARING_OWNERS, /* each thread goes through the whole loop, and makes the stores to its own part of the
                       target */
    SHARING_BINS, /* integers, whose order does not matter: each thread pools its blocks in bins of its own */
} Sharing;

/* How many threads the plan has work for. */
int sharing_threads(const Plan *plan, Preference preference);

/* The plan is arranged. Lowers `*threads` to those that the choice can use. SHARING_OWNERS is subject to
 * sharing_divide. */
Sharing sharing_choose(const Plan *plan, Preference preference, int *threads);

/* Divides the target evenly, going by a sample of the store's offsets, which it reorders. Owner k gets the
 * offsets from bounds[k] up to bounds[k + 1]. False if the stores lie so close together that one thread is
 * faster. */
bool sharing_divide(const Plan *plan, Preference preference, int64_t *sample, int count, int owners,
                    int64_t *bounds);

/* The back end's wants_groups. */
bool sharing_wants_groups(const Plan *plan, const Groups *groups);

#endif
