#include "cpu/sharing.h"

#include <stdlib.h>

#include "base/pool.h"

enum {
    THREAD_ELEMENTS = 1 << 16, /* less than this is done sooner than a thread is woken */
    CACHED_BYTES = 2 << 20,    /* a target that one core's cache holds, so that order does not slow it */
    NEAR_BYTES = 4096,         /* the processor foresees a store this close to the one before */
    MAX_BIN_BYTES = 256 << 10,
    MIN_FOR_EACH_BIN = 16, /* updates for each thread; with fewer, adding up the bins costs what they save */
    MIN_SORTED_ROW = 32,   /* elements; sorting a row's key then costs less than a second thread saves */
};

int sharing_threads(const Plan *plan, Preference preference) {
    if (plan_calls_host(plan) || plan->store.by_step)
        return 1;
    int64_t wanted = preference > PREFER_PLAIN ? MAX_OWNERS : shape_count(&plan->loop) / THREAD_ELEMENTS;
    return wanted < 2 ? 1 : wanted < pool_size() ? (int)wanted : pool_size();
}

static bool can_bin(const Plan *plan) {
    return dtype_is_integer(plan->store.dtype) && plan_pooling(plan) &&
           plan_target_bytes(plan) <= MAX_BIN_BYTES;
}

Sharing sharing_choose(const Plan *plan, Preference preference, int *threads) {
    if (*threads == 1 || !plan->store.repeats)
        return SHARING_BLOCKS;
    if (plan->keys != NO_ADDRESS)
        return SHARING_RUNS;
    if (plan_scatters(plan)) {
        bool bins_pay =
            shape_count(&plan->loop) / *threads >= MIN_FOR_EACH_BIN * plan_target_span(plan).length;
        if (can_bin(plan) && (preference ? preference == PREFER_BINNED : bins_pay))
            return SHARING_BINS;
        if (preference ? preference == PREFER_OWNED : plan_target_bytes(plan) > CACHED_BYTES) {
            *threads = *threads < MAX_OWNERS ? *threads : MAX_OWNERS;
            return SHARING_OWNERS;
        }
    }
    *threads = 1;
    return SHARING_BLOCKS;
}

static int compare_offsets(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

bool sharing_divide(const Plan *plan, Preference preference, int64_t *sample, int count, int owners,
                    int64_t *bounds) {
    if (!count)
        return false;
    int64_t size = dtype_size(plan->store.dtype);
    int jumps = 0;
    for (int k = 1; k < count; k++)
        jumps += magnitude(sample[k] - sample[k - 1]) * size > NEAR_BYTES;
    qsort(sample, (size_t)count, sizeof *sample, compare_offsets);
    for (int k = 1; k < owners; k++)
        bounds[k] = sample[count * k / owners];
    bounds[0] = -MAX_ELEMENTS;
    bounds[owners] = MAX_ELEMENTS;
    int64_t spread = (sample[count * 7 / 8] - sample[count / 8]) * size;
    return preference || (jumps > count / 2 && spread > CACHED_BYTES);
}

bool sharing_wants_groups(const Plan *plan, const Groups *groups) {
    bool gains_threads = plan->store.repeats && sharing_threads(plan, PREFER_FASTEST) > 1;
    bool cached = plan_target_bytes(plan) <= CACHED_BYTES;
    if (groups->row_is_strewn)
        return false;
    if (groups->row >= (cached && groups->gathers ? 4 * MIN_SORTED_ROW : MIN_SORTED_ROW))
        return gains_threads;
    if (!groups->keys)
        return false;
    if (!groups->order)
        return gains_threads;
    return cached ? gains_threads && !groups->gathers : groups_gather_less(plan, groups);
}
