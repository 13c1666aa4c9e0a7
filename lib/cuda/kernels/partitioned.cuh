/* The partitioned update, for a target far larger than the cache, where each scattered atomic would cost a
 * read and a write of device memory.
 *
 * The first kernel computes a tile of updates. If they lie close together it applies them. If they are
 * scattered it sorts them by region of the target, in shared memory, and writes the tile to scratch. The
 * second kernel applies every tile's run for one region, which the cache holds, then those for the next.
 * Where even a region would be too large for the cache, the first kernel sorts by coarse regions, and the
 * third sorts each of those again before it is applied. launch.h has the layout of the scratch. */
#include "cuda/kernels/hot_lines.cuh"

constexpr u32 TILE = VECTORS * BLOCK_THREADS;

struct Scratch {
    Partitions *head;
    u32 *runs, *offsets;
    Rule::T *values;
    u32 capacity; /* in tiles */

    DEVICE explicit Scratch(const Arguments &arguments)
        : Scratch(JOB_WORD(JOB_SCRATCH), JOB_WORD(JOB_BLOCKS)) {}

    DEVICE Scratch(u64 address, u64 tiles) {
        capacity = (u32)tiles;
        head = global<Partitions>(address);
        runs = (u32 *)(head + 1);
        offsets = runs + (u64)REGIONS * capacity;
        values = (Rule::T *)(offsets + (u64)TILE * capacity);
    }
};

/* Writes a tile's items to `out` in the order of their places, through shared memory so as to fill whole
 * lines. */
template <class T, class Item>
DEVICE void write_tile(T *out, u32 count, const u32 (&places)[VECTORS], const bool (&live)[VECTORS],
                       void *staging, Item item) {
    __syncthreads();
    EACH_VECTOR (g)
        if (live[g])
            ((T *)staging)[places[g]] = item(g);
    __syncthreads();
    for (u32 k = threadIdx.x; k < count; k += BLOCK_THREADS)
        out[k] = ((T *)staging)[k];
}

/* `starts` is zeros in shared memory. False if there is no room, which only refining can lack. */
template <bool MAY_BE_FULL>
DEVICE bool set_aside(const Arguments &arguments, const Updates<VECTORS> &updates, u32 *starts) {
    __shared__ u64 staging[ONE_VALUE || sizeof(Rule::T) <= 4 ? TILE / 2 : TILE];
    __shared__ u32 tile;
    Scratch scratch(arguments);
    int shift = (int)JOB_WORD(JOB_SHIFT);
    if (threadIdx.x == 0)
        tile = atomicAdd(&scratch.head->tiles, 1);
    u32 places[VECTORS], count;
    EACH_VECTOR (g)
        places[g] = updates.live[g] ? atomicAdd(starts + (updates.offsets[g] >> shift), 1) : 0;
    __syncthreads();
    if (MAY_BE_FULL && tile >= scratch.capacity)
        return false;
    u32 length = starts[threadIdx.x], start = block_sum_before(length, count);
    starts[threadIdx.x] = start;
    scratch.runs[(u64)threadIdx.x * scratch.capacity + tile] = length << 16 | start;
    __syncthreads();
    EACH_VECTOR (g) {
        places[g] += updates.live[g] ? starts[updates.offsets[g] >> shift] : 0;
        if (ONE_VALUE && updates.live[g] && places[g] == 0)
            scratch.head->value = same_bits<u64>(updates.values[g]);
    }
    write_tile(scratch.offsets + (u64)tile * TILE, count, places, updates.live, staging,
               [&](int g) { return (u32)updates.offsets[g] & (u32)((1ULL << shift) - 1); });
    if (!ONE_VALUE)
        write_tile(scratch.values + (u64)tile * TILE, count, places, updates.live, staging,
                   [&](int g) { return updates.values[g]; });
    return true;
}

/* Partitioning is chosen only for operations that can be aggregated, but without repeats none need be. */
DEVICE void apply(Rule::Element *target, Rule::T value) {
    if constexpr ((int)Rule::COMBINING == COMBINE_ALONE)
        *target = Rule::combine(*target, value);
    else
        update_element<Rule>(target, value);
}

/* If a tile's first and last updates are this close, the others probably lie between them. Asking for those
 * lines in order saves 9% on a range and 15% on a sorted index. */
DEVICE void prefetch_between(const Arguments &arguments, i64 first, i64 last) {
    constexpr i64 MAX_SPAN = 4 * TILE;
    i64 low = min(first, last), high = max(first, last);
    if (low >= 0 && high - low < MAX_SPAN)
        prefetch_bytes((u64)(lowest_element(arguments) + low), (u64)(lowest_element(arguments) + high + 1));
}

struct Partitioned {
    const Arguments &arguments;

    template <int REACH, class May, class Offset>
    DEVICE void take(const Lanes<Rule::T> &values, May may, Rule::Element *base, Offset offset) {
        __shared__ u32 starts[REGIONS];
        __shared__ i64 ends[2];
        __shared__ alignas(8) bool hot_warps[BLOCK_THREADS / 32];
        starts[threadIdx.x] = 0;
        Updates<VECTORS> updates = updates_of(values, may, 0, offset); /* `base` is the lowest element */
        auto write = [&](i64 at, Rule::T value) { apply(lowest_element(arguments) + at, value); };
        bool is_hot = has_hot_lines(updates);
        if (warp_lane() == 0)
            hot_warps[threadIdx.x / 32] = is_hot;
        if (!is_hot)
            updates.aggregate(1, write);

        u32 region = updates.live[0] ? (u32)(updates.offsets[0] >> JOB_WORD(JOB_SHIFT)) : REGIONS;
        bool leads = !(__match_any_sync(WHOLE_WARP, region) & lanes_below());
        bool scattered = __popc(__ballot_sync(WHOLE_WARP, leads)) >= (int)JOB_WORD(JOB_SCATTER);
        if (threadIdx.x == 0)
            ends[0] = updates.live[0] ? updates.offsets[0] : -1;
        if (threadIdx.x == BLOCK_THREADS - 1)
            ends[1] = updates.live[VECTORS - 1] ? updates.offsets[VECTORS - 1] : -1;
        bool sets_aside = __syncthreads_count(scattered) >= BLOCK_THREADS / 2;
        if (*(u64 *)hot_warps)
            take_hot_lines(updates, write);
        if (sets_aside) {
            set_aside<false>(arguments, updates, starts);
        } else {
            prefetch_between(arguments, ends[0], ends[1]);
            updates.flush(write);
        }
    }
};

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, ONE_VALUE ? 3 : 2)
    ixview_partition(ARGUMENTS arguments) {
    run_block(arguments, (Count)JOB_WORD(JOB_FIRST) + blockIdx.x, Partitioned{arguments});
}

/* A block takes one coarse region's runs of some tiles, which about fill a tile between them. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, ONE_VALUE ? 3 : 2)
    ixview_refine_partition(ARGUMENTS arguments) {
    __shared__ u32 starts[REGIONS],
        before[COARSE_REGIONS];             /* the latter: the updates in the runs before each */
    __shared__ u64 origins[COARSE_REGIONS]; /* where each run lies, less that */
    Scratch coarse(JOB_WORD(JOB_COARSE), JOB_WORD(JOB_COARSE_TILES));
    u32 runs = (u32)JOB_WORD(JOB_RUNS), tile = blockIdx.x * runs + threadIdx.x, count;
    u32 run = threadIdx.x < runs && tile < coarse.head->tiles
                  ? coarse.runs[JOB_WORD(JOB_FIRST) * coarse.capacity + tile]
                  : 0;
    u32 sum = block_sum_before(run >> 16, count);
    if (threadIdx.x < COARSE_REGIONS) {
        before[threadIdx.x] = sum;
        origins[threadIdx.x] = (u64)tile * TILE + (run & 0xffff) - sum;
    }
    Rule::T one = ONE_VALUE && count ? same_bits<Rule::T>(coarse.head->value) : Rule::T{};
    for (u32 first = 0; first < count; first += TILE) {
        __syncthreads();
        starts[threadIdx.x] = 0;
        Updates<VECTORS> updates;
        EACH_VECTOR (g) {
            u32 at = first + g * BLOCK_THREADS + threadIdx.x, found = 0;
#pragma unroll
            for (u32 step = COARSE_REGIONS / 2; step; step /= 2)
                found += before[found + step] <= at ? step : 0;
            bool live = updates.live[g] = at < count;
            updates.offsets[g] = live ? fetch<FETCH_STREAMED>(coarse.offsets + (origins[found] + at)) : 0;
            updates.values[g] =
                ONE_VALUE || !live ? one : fetch<FETCH_STREAMED>(coarse.values + (origins[found] + at));
        }
        __syncthreads();
        if (!set_aside<true>(arguments, updates, starts))
            updates.flush([&](i64 at, Rule::T value) { apply(lowest_element(arguments) + at, value); });
    }
}

/* A run has some 20 updates, so 8 lanes take it, 4 updates each at a time. */
constexpr u32 RUN_LANES = 8, RUNS_AT_ONCE = BLOCK_THREADS / RUN_LANES;
constexpr int IN_FLIGHT = 4;

DEVICE void apply_run(const Arguments &arguments, const Scratch &scratch, Rule::Element *region, u64 first,
                      u32 length) {
    auto write = [&](i64 at, Rule::T value) { apply(region + at, value); };
    Rule::T one = ONE_VALUE ? same_bits<Rule::T>(scratch.head->value) : Rule::T{};
    for (u32 k = threadIdx.x % RUN_LANES; __any_sync(WHOLE_WARP, k < length); k += IN_FLIGHT * RUN_LANES) {
        Updates<IN_FLIGHT> updates;
#pragma unroll
        for (int g = 0; g < IN_FLIGHT; g++) {
            u32 at = k + g * RUN_LANES;
            updates.live[g] = at < length;
            updates.offsets[g] = at < length ? fetch<FETCH_STREAMED>(scratch.offsets + first + at) : ~at;
            updates.values[g] =
                ONE_VALUE || at >= length ? one : fetch<FETCH_STREAMED>(scratch.values + first + at);
        }
        updates.aggregate(1, write);
        updates.flush(write);
    }
}

/* Asks the cache for one of `parts` parts of a region. Whole lines in order arrive far sooner than the
 * scattered sectors that the updates would fetch. */
DEVICE void prefetch_region(const Arguments &arguments, u64 region, u32 part, u32 parts) {
    constexpr u64 SIZE = sizeof(Rule::Element);
    u64 lowest = JOB_WORD(JOB_TARGET), bytes = SIZE << JOB_WORD(JOB_SHIFT);
    u32 share = ((u32)(bytes / 128) + parts - 1) / parts * 128;
    u64 begin = (lowest + region * bytes + 127) / 128 * 128 + part * share;
    prefetch_bytes(begin, min(begin + share, lowest + JOB_WORD(JOB_LENGTH) * SIZE));
}

/* The grid is resident, so that it ends at once if no tile was set aside, as after a fault. Blocks draw
 * tickets, which keeps them all within a region or two of each other. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_apply_partitions(ARGUMENTS arguments) {
    __shared__ u32 drawn[2];
    Scratch scratch(arguments);
    int shift = (int)JOB_WORD(JOB_SHIFT);
    u32 tiles = min(scratch.head->tiles, scratch.capacity), each = (tiles + RUNS_AT_ONCE - 1) / RUNS_AT_ONCE;
    u32 tickets = each * ((u32)((JOB_WORD(JOB_LENGTH) - 1) >> shift) + 1);
    for (u32 ticket = blockIdx.x, turn = 0; ticket < tickets; ticket = drawn[turn], turn ^= 1) {
        if (threadIdx.x == 0)
            drawn[turn] = gridDim.x + atomicAdd(&scratch.head->tickets, 1);
        u32 region = ticket / each, tile = ticket % each * RUNS_AT_ONCE + threadIdx.x / RUN_LANES;
        if (tiles >= JOB_WORD(JOB_DENSE))
            prefetch_region(arguments, region + 1, ticket % each, each);
        u32 run = tile < tiles ? scratch.runs[(u64)region * scratch.capacity + tile] : 0;
        apply_run(arguments, scratch, lowest_element(arguments) + ((u64)region << shift),
                  (u64)tile * TILE + (run & 0xffff), run >> 16);
        __syncthreads();
    }
}
