/* The primitives that work on bytes and keys. */
#include "cpu/primitives.h"

#include "base/pool.h"
#include "cpu/spans.h"

enum { DIGITS = 1 << MAX_DIGIT_BITS, STRETCH = 256, LOOK_AHEAD = 16 };

/* Between two polls for an interrupt: some 50 ms in new pages, and enough for libc to bypass the caches. */
enum { STRETCH_BYTES = 128 << 20 };

Error *cpu_zero(Stream *stream, void *data, size_t size) {
    (void)stream;
    for (size_t done = 0, part; done < size && !(done && interrupt_poll()); done += part) {
        part = size - done < STRETCH_BYTES ? size - done : STRETCH_BYTES;
        memset((char *)data + done, 0, part);
    }
    return interrupt_error();
}

Error *cpu_move_bytes(char *to, const char *from, size_t size) {
    bool backwards = (uintptr_t)to - (uintptr_t)from < size;
    for (size_t done = 0, part; done < size && !(done && interrupt_poll()); done += part) {
        part = size - done < STRETCH_BYTES ? size - done : STRETCH_BYTES;
        size_t at = backwards ? size - done - part : done;
        memmove(to + at, from + at, part);
    }
    return interrupt_error();
}

int cpu_count_spans(Stream *stream) {
    (void)stream;
    return 4 * pool_size() < MAX_SPANS ? 4 * pool_size() : MAX_SPANS;
}

static inline u64 rank_of(const RadixPass *pass, u64 key) {
    return pass->order.infinity ? FLOAT_RANK(u64, key, pass->keys.size, pass->order) : key ^ pass->order.flip;
}

/* Calls `loop` with a copy of the pass in which the commonest kinds of key and value are constants. */
#define SPECIALISED(loop, job, ...)                                             \
    do {                                                                        \
        RadixPass pass = *(const RadixPass *)(job);                             \
        if (pass.keys.size != 4 || pass.order.infinity || pass.value_size == 8) \
            loop(pass, __VA_ARGS__);                                            \
        else if (pass.value_size == 4)                                          \
            loop(with_sizes(pass, 4), __VA_ARGS__);                             \
        else                                                                    \
            loop(with_sizes(pass, 0), __VA_ARGS__);                             \
    } while (0)

ALWAYS_INLINE RadixPass with_sizes(RadixPass pass, int value_size) {
    pass.keys.size = 4;
    pass.order.infinity = 0;
    pass.value_size = value_size;
    return pass;
}

ALWAYS_INLINE void count_keys(const RadixPass pass, u64 span, u64 begin, u64 end) {
    u64 counts[DIGITS] = {0}, mask = ((u64)1 << pass.bits) - 1;
    for (u64 k = begin, stop; (stop = span_stretch_end(begin, k, end)) > k;)
        for (; k < stop; k++)
            counts[rank_of(&pass, key_at(pass.keys, k)) >> pass.shift & mask]++;
    for (u64 digit = 0; digit <= mask; digit++)
        pass.counts[digit * spans_of(pass.keys.count, pass.span) + span] = counts[digit];
}

static void count_span(const void *job, u64 span, u64 begin, u64 end) {
    SPECIALISED(count_keys, job, span, begin, end);
}

Error *cpu_count_digits(Stream *stream, const RadixPass *pass) {
    (void)stream;
    return for_each_span(count_span, pass, pass->keys.count, pass->span);
}

static inline void put(char *items, int size, u64 at, u64 item) {
    if (size == 4)
        ((u32 *)items)[at] = (u32)item;
    else if (size == 8)
        ((u64 *)items)[at] = item;
    else if (size == 2)
        ((u16 *)items)[at] = (u16)item;
    else
        ((u8 *)items)[at] = (u8)item;
}

/* The processor follows only a few streams of writes by itself, so each digit's next line is prefetched. */
static inline void put_ahead(char *items, int size, u64 at, u64 item) {
    put(items, size, at, item);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((void *)((uintptr_t)items + at * (u64)size + 64), 1);
}

ALWAYS_INLINE void move_keys(const RadixPass pass, u64 span, u64 begin, u64 end) {
    Keys values = {(char *)pass.values, pass.keys.count, pass.value_size};
    u64 next[DIGITS], mask = ((u64)1 << pass.bits) - 1;
    for (u64 digit = 0; digit <= mask; digit++)
        next[digit] = pass.counts[digit * spans_of(pass.keys.count, pass.span) + span];
    for (u64 k = begin, stop; (stop = span_stretch_end(begin, k, end)) > k;)
        for (; k < stop; k++) {
            u64 key = key_at(pass.keys, k), at = next[rank_of(&pass, key) >> pass.shift & mask]++;
            put_ahead(pass.keys_out, pass.keys.size, at, key);
            if (values.size)
                put_ahead(pass.values_out, values.size, at, values.data ? key_at(values, k) : k);
        }
}

static void move_span(const void *job, u64 span, u64 begin, u64 end) {
    SPECIALISED(move_keys, job, span, begin, end);
}

Error *cpu_move_digits(Stream *stream, const RadixPass *pass) {
    (void)stream;
    return for_each_span(move_span, pass, pass->keys.count, pass->span);
}

static void raise_to(u64 *known, u64 found) {
    u64 seen = __atomic_load_n(known, __ATOMIC_RELAXED);
    while (found > seen &&
           !__atomic_compare_exchange_n(known, &seen, found, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* Whether the stretch from `at` on can be passed over. Nearly all can, and this test is a vector loop. */
static bool shows_nothing_new(const KeyStats *stats, Keys keys, u64 at) {
    if (keys.size != 4 || !at || !stats->uneven || at + STRETCH + stats->longest > keys.count)
        return false;
    const u32 *key = (const u32 *)keys.data + at, *before = key - 1, *beyond = key + stats->longest;
    u32 skips = 0, descends = 0, longer = 0;
    for (int k = 0; k < STRETCH; k++) {
        skips |= key[k] == 0;
        descends |= key[k] < before[k];
        longer |= key[k] == beyond[k];
    }
    return !longer && skips <= stats->skips && descends <= stats->descends;
}

static void describe_span(const void *argument, u64 span, u64 begin, u64 end) {
    (void)span;
    const KeyStatsJob job = *(const KeyStatsJob *)argument;
    KeyStats stats = key_stats_start(job.keys);
    int64_t work = 0;
    for (u64 at = begin; at < end && !interrupt_before(&work, STRETCH); at += STRETCH) {
        if (shows_nothing_new(&stats, job.keys, at))
            continue;
        for (u64 k = at; k < end && k < at + STRETCH; k++)
            key_stats_add(&stats, job.keys, k);
    }
    raise_to(&job.stats->skips, stats.skips);
    raise_to(&job.stats->descends, stats.descends);
    raise_to(&job.stats->uneven, stats.uneven);
    raise_to(&job.stats->longest, stats.longest);
}

Error *cpu_describe_keys(Stream *stream, Keys keys, KeyStats *stats) {
    *stats = key_stats_start(keys);
    return for_each_span(describe_span, &(KeyStatsJob){keys, stats}, keys.count,
                         span_for(keys.count, (u64)cpu_count_spans(stream)));
}

static u64 find_leader(Keys keys, Keys table, u64 at) {
    u64 key = key_at(keys, at), slot = first_slot(key, table.count);
    for (u64 seen; (seen = key_at(table, slot)); slot = slot + 1 < table.count ? slot + 1 : 0)
        if (key_at(keys, seen - 1) == key)
            return seen - 1;
    put(table.data, table.size, slot, at + 1);
    return at;
}

Error *cpu_find_leaders(Stream *stream, const Leaders *job) {
    (void)stream;
    Keys keys = job->keys, table = {job->table, SLOTS_FOR_EACH_KEY * keys.count, keys.size};
    for (u64 at = 0; at < keys.count; at++) {
        if (at + LOOK_AHEAD < keys.count)
            __builtin_prefetch(table.data +
                               first_slot(key_at(keys, at + LOOK_AHEAD), table.count) * (u64)table.size);
        u64 leader = key_at(keys, at) ? find_leader(keys, table, at) : at;
        put(job->leaders, keys.size, at, leader);
        if (leader != at)
            put(keys.data, keys.size, at, 0);
    }
    return NULL;
}
