#include "cuda/sink.h"

enum {
    MIN_POOLED = 1 << 12, /* fewer updates of one element take no longer than a launch */
    FEW_REPEATS = 32,
    MAX_BIN_BYTES =
        47 << 10, /* any kernel may have 48 KiB of shared memory, and this one has a little more than bins */
    MIN_FOR_EACH_BIN = 64, /* updates; with fewer, adding up the blocks' bins costs what they save */
    TROUBLE_BYTES = 2 * BLOCK_THREADS * sizeof(ixv_trouble), /* of shared memory, which functors take */
    MIN_PARTITIONED = 1 << 24,
    MIN_CACHES = 4,     /* the target's size, in L2 caches, from which partitioning pays */
    MAX_SPARSENESS = 8, /* elements of the target for each update; past that, few share a sector */
    LINE_BYTES = 128,
    CACHED_REGIONS =
        6, /* L2 must hold this many for prefetching to pay: two are in use, and each half has copies */
    MIN_FOLDED_ROW = 8,
    MIN_SORTED_ROW_BYTES = 256,    /* rows of 128 took as long sorted as not, and of 256 a quarter less */
    MIN_SORTED_REPEATS = 2,        /* on average, */
    MIN_BYTES_FOR_EACH_KEY = 1024, /* and this much between them */
    MIN_SORTED_BYTES = 1 << 28,    /* a little less took as long sorted as not */
    TILES_ON_REQUEST = 5,          /* so that small tests cross from one round to the next */
};

static int value_size(const Plan *plan) {
    return dtype_size(plan->steps[plan->store.value].code.dtype);
}

int64_t sink_bin_bytes(const Plan *plan) {
    bool narrow = sink_has_one_value(plan) || value_size(plan) < 4;
    return plan_target_span(plan).length * (narrow ? 4 : value_size(plan));
}

static bool can_pool(const Plan *plan) {
    return plan->store.repeats && plan_scatters(plan) && plan_pooling(plan);
}

static bool can_bin(const Plan *plan) {
    return can_pool(plan) && sink_bin_bytes(plan) <= MAX_BIN_BYTES - (plan->call_count ? TROUBLE_BYTES : 0);
}

/* A region's offsets must fit in 32 bits. */
static bool can_partition(const Plan *plan) {
    return plan_scatters(plan) && plan_pooling(plan) && !plan->ordered && plan->keys == NO_ADDRESS &&
           value_size(plan) <= 8 && plan->step_count <= LONG_PROGRAM && !plan->call_count &&
           plan_target_span(plan).length <= (int64_t)REGIONS << 32;
}

/* A mesh in its natural order shows a few repeats in every warp, which take longer to pool than to apply. */
static bool pools_pay(const Plan *plan) {
    const Array *index = plan->prepared;
    return !index || plan->keys != NO_ADDRESS || index->prepared.sorted ||
           index->prepared.most_repeats > FEW_REPEATS;
}

static bool bins_pay(const Plan *plan) {
    return shape_count(&plan->loop) >= MIN_FOR_EACH_BIN * plan_target_span(plan).length;
}

static bool partitions_pay(const Plan *plan, const Machine *machine) {
    return plan_target_bytes(plan) >= MIN_CACHES * machine->cache_bytes &&
           plan_target_span(plan).length <= MAX_SPARSENESS * shape_count(&plan->loop) &&
           !(plan->prepared && plan->prepared->prepared.sorted);
}

Sink sink_choose(const Plan *plan, Preference preference) {
    if (sink_is_ordered(plan))
        return SINK_ORDERED;
    if (plan->scratch)
        return SINK_PARTITIONED;
    if (preference ? preference == PREFER_PLAIN : shape_count(&plan->loop) < MIN_POOLED)
        return SINK_DIRECT;
    if (plan->keys != NO_ADDRESS && plan->store.repeats && !plan_scatters(plan) && plan_pooling(plan))
        return SINK_FOLDED;
    if (can_bin(plan) && (preference ? preference == PREFER_BINNED : bins_pay(plan)))
        return SINK_BINNED;
    return can_pool(plan) && (preference || pools_pay(plan)) ? SINK_POOLED : SINK_DIRECT;
}

/* A sort costs more than the atomics that it saves, unless long rows would go to memory and back many times.
 */
static bool sorting_pays(const Plan *plan, const Groups *groups, const Machine *machine) {
    int64_t row_bytes = groups->row * dtype_size(plan->store.dtype), bytes = groups->count * row_bytes;
    return row_bytes >= MIN_SORTED_ROW_BYTES && bytes >= MIN_SORTED_BYTES &&
           groups->count / MIN_SORTED_REPEATS >= groups->limit &&
           bytes / MIN_BYTES_FOR_EACH_KEY >= groups->limit && plan_target_bytes(plan) > machine->cache_bytes;
}

bool sink_wants_groups(const Plan *plan, const Groups *groups, const Machine *machine) {
    if (groups->row_is_strewn || !(groups->keys || sorting_pays(plan, groups, machine)))
        return false;
    if (groups->row >= MIN_FOLDED_ROW)
        return plan->store.repeats && plan_pooling(plan);
    /* Gathering the values instead of scattering them is a loss if the cache holds the target. */
    return groups->order && groups_gather_less(plan, groups) &&
           (!groups->gathers || plan_target_bytes(plan) > machine->cache_bytes);
}

static int64_t tile_bytes(const Plan *plan) {
    int each = 4 + (sink_has_one_value(plan) ? 0 : value_size(plan));
    return (int64_t)PARTITION_TILE * each + (int64_t)REGIONS * 4;
}

int64_t sink_partition_tiles(const Plan *plan, const Machine *machine, Preference preference) {
    int64_t tiles = (shape_count(&plan->loop) - 1) / PARTITION_TILE + 1;
    int64_t most = preference ? TILES_ON_REQUEST : machine->pool_bytes * 9 / 10 / tile_bytes(plan) + 1;
    int64_t rounds = (tiles - 1) / most + 1;
    return (tiles - 1) / rounds + 1;
}

/* It pays from one update for each line on. */
int64_t sink_tiles_to_prefetch(const Plan *plan, const Machine *machine, int shift) {
    int64_t region_bytes = (int64_t)dtype_size(plan->store.dtype) << shift;
    if (CACHED_REGIONS * region_bytes > machine->cache_bytes)
        return INT64_MAX;
    return plan_target_bytes(plan) / LINE_BYTES / PARTITION_TILE;
}

size_t sink_wants_scratch(const Plan *plan, const Machine *machine, Preference preference) {
    if (preference ? preference != PREFER_PARTITIONED : shape_count(&plan->loop) < MIN_PARTITIONED)
        return 0;
    if (!can_partition(plan) || !(preference || partitions_pay(plan, machine)))
        return 0;
    return sizeof(Partitions) + (size_t)(sink_partition_tiles(plan, machine, preference) * tile_bytes(plan));
}
