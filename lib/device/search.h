/* Binary search among sorted keys, for host and device. */
#ifndef DEVICE_SEARCH_H
#define DEVICE_SEARCH_H

#include "device/keys.h"

/* A thread makes this many searches in step, so that their loads overlap. */
enum { SEARCH_LANES = 4 };

typedef struct Search {
    Keys keys, values; /* of one size. There are some values. */
    KeyOrder order;
    bool right;
    bool signs_differ; /* one is i64 and the other u64; the order is the keys' */
    i64 first;         /* position */
    i64 *out;
} Search;

SHARED u64 search_rank(Keys keys, KeyOrder order, u64 at) {
    u64 key = key_at(keys, at);
    return order.infinity ? FLOAT_RANK(u64, key, keys.size, order) & ~0ULL >> (64 - 8 * keys.size)
                          : key ^ order.flip;
}

SHARED bool search_passes(const Search *job, u64 at, u64 rank) {
    u64 key = search_rank(job->keys, job->order, at);
    return (key < rank) | (job->right & (key == rank));
}

/* Places those of `lanes` values, `apart` from each other from `at` on, that come before `end`. The first
 * does. `low` and `ranks` have room for each. It reads only keys that exist, whatever their order. */
SHARED __attribute__((always_inline)) void search_values(const Search *job, u64 at, u64 apart, u64 end,
                                                         int lanes, u64 *low, u64 *ranks) {
    for (int k = 0; k < lanes; k++) {
        u64 own = at + (u64)k * apart;
        ranks[k] = search_rank(job->values, job->order, own < end ? own : at);
        low[k] = 0;
    }
    /* Each answer lies from `low` to `low` + `left`. */
    for (u64 left = job->keys.count; left; left /= 2)
        for (int k = 0; k < lanes; k++) {
            u64 step = left - left / 2;
            low[k] += step & (0 - (u64)search_passes(job, low[k] + step - 1, ranks[k]));
        }
    for (int k = 0; k < lanes; k++) {
        u64 own = at + (u64)k * apart;
        if (job->signs_differ && (ranks[k] ^ job->order.flip) >> 63)
            low[k] = job->order.flip ? job->keys.count : 0;
        if (own < end)
            job->out[own] = job->first + (i64)low[k];
    }
}

#endif
