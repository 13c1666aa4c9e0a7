/* The jobs of the back ends' primitives, and the parts of them that are the same on host and device.
 *
 * A key says where an element of a loop is stored: it is one more than the target's number, or 0 if the
 * element is skipped. Sorting keys brings the elements with one target together, as a run. */
#ifndef DEVICE_KEYS_H
#define DEVICE_KEYS_H

#include "scalar/types.h"

/* Work is cut into at most this many spans, each of whole tiles. */
enum { MAX_SPANS = 1024, SPAN_TILE = 4096, MAX_DIGIT_BITS = 8 };

/* Unsigned integers of 4 or 8 bytes. A sort also takes 1 and 2. */
typedef struct Keys {
    char *data;
    u64 count;
    int size;
} Keys;

/* How the bits of a key become an unsigned rank, which is what is sorted. All zero leaves them as they are.
 */
typedef struct KeyOrder {
    u64 flip;     /* the bits that are inverted last */
    u64 infinity; /* the bits of a float's; 0 for an integer */
} KeyOrder;

/* A stable sort by one digit: counting, a scan of the counts, then moving. */
typedef struct RadixPass {
    Keys keys;
    KeyOrder order;
    const char *values; /* NULL stands for 0, 1, 2, ... */
    char *keys_out, *values_out;
    int value_size; /* 4 or 8, or 0 if there are none */
    int shift, bits;
    u64 span;
    u64 *counts;      /* for each digit, one for each span */
    u32 *tile_counts; /* scratch: one for each tile and each of 2^MAX_DIGIT_BITS digits */
} RadixPass;

/* What is true of some keys. */
typedef struct KeyStats {
    u64 first, second; /* keys; the second is first + 1 if there is only one */
    u64 skips;         /* not 0 if some key is 0 */
    u64 descends;      /* not 0 if some key is below the one before */
    u64 uneven;        /* not 0 if some step from key to key differs from the first */
    u64 longest;       /* of the runs of a key other than 0, if the keys are sorted */
    u64 last,
        widest; /* the last key, and the greatest rise from 0 or from a key to the next; only on a GPU */
} KeyStats;

typedef struct KeyStatsJob {
    Keys keys;
    KeyStats *stats;
} KeyStatsJob;

/* Chooses one of the places that have the same key as their leader, by a hash table. Each place learns its
 * leader, and its key becomes 0 unless it is one. A key of 0 is its own leader. */
typedef struct Leaders {
    Keys keys;
    char *leaders; /* of the keys' size, which holds any place plus one */
    char *table;   /* SLOTS_FOR_EACH_KEY times as many zeros of that size; a slot takes a leader plus one */
} Leaders;

enum { SLOTS_FOR_EACH_KEY = 2 };

/* Where the search for a key starts. It goes on through the next slots. */
SHARED u64 first_slot(u64 key, u64 slots) {
    key *= 0x9e3779b97f4a7c15ULL;
    key = (key ^ key >> 32) * 0xd6e8feb86659fd93ULL;
    return slots > 0xffffffffULL ? key % slots : (key >> 32) * slots >> 32;
}

SHARED u64 spans_of(u64 count, u64 span) {
    return (count + span - 1) / span;
}

/* The length of at most `spans` spans that cover `count`, which is not 0. */
SHARED u64 span_for(u64 count, u64 spans) {
    return spans_of(spans_of(count, SPAN_TILE), spans) * SPAN_TILE;
}

SHARED u64 key_at(Keys keys, u64 at) {
    if (keys.size < 4)
        return keys.size == 1 ? ((const u8 *)keys.data)[at] : ((const u16 *)keys.data)[at];
    return keys.size == 4 ? ((const u32 *)keys.data)[at] : ((const u64 *)keys.data)[at];
}

/* The rank of a float, in the low bits of an unsigned type T. Both zeros have one, and every NaN the
 * greatest. */
#define FLOAT_RANK(T, key, size, order)                             \
    (((key) & (((T)1 << (8 * (size)-1)) - 1)) > (T)(order).infinity \
         ? ~(T)0                                                    \
         : ((key) >> (8 * (size)-1) ? (T)0 - (key) : (key) | (T)1 << (8 * (size)-1)) ^ (T)(order).flip)

/* The end of the run that has the key at `at`, in time logarithmic in its length. */
SHARED u64 run_end(Keys keys, u64 at) {
    u64 key = key_at(keys, at), reach = 1;
    for (; reach < keys.count - at && key_at(keys, at + reach) == key; reach *= 2)
        at += reach;
    for (reach /= 2; reach; reach /= 2)
        if (reach < keys.count - at && key_at(keys, at + reach) == key)
            at += reach;
    return at + 1;
}

SHARED KeyStats key_stats_start(Keys keys) {
    u64 first = key_at(keys, 0);
    KeyStats stats = {
        first, keys.count > 1 ? key_at(keys, 1) : first + 1, 0, 0, 0, 0, key_at(keys, keys.count - 1), 0};
    return stats;
}

/* Adds what one key shows. */
SHARED void key_stats_add(KeyStats *stats, Keys keys, u64 at) {
    u64 key = key_at(keys, at), before = at ? key_at(keys, at - 1) : 0;
    stats->skips |= key == 0;
    stats->descends |= key < before;
    stats->uneven |= at && key - before != stats->second - stats->first;
    if (key > before && key - before > stats->widest)
        stats->widest = key - before;
    /* Only a run that reaches past the longest so far needs measuring. */
    u64 beyond = at + stats->longest;
    if (key != before && key != 0 && beyond < keys.count && key_at(keys, beyond) == key)
        stats->longest = run_end(keys, beyond) - at;
}

#endif
