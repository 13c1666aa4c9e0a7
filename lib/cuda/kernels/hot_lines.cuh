/* Aggregates a block's updates of the lines that are hot, as the first few are under Zipf's law. A warp alone
 * has too few of each to relieve the cache, which applies the atomics on one line one after another. */
#ifndef CUDA_KERNELS_HOT_LINES_CUH
#define CUDA_KERNELS_HOT_LINES_CUH

#include "cuda/kernels/aggregate.cuh"

typedef BinOf<sizeof(Rule::T)>::Word Bin;
constexpr u32 LINE_BINS = 128 / sizeof(Bin), CACHED_LINES = 64;
constexpr int SAMPLED = VECTORS < 4 ? VECTORS : 4; /* of a thread's vectors */
constexpr int HOTTEST = 3,
              MOST_HOTTEST = 24; /* elements that a warp aggregates: on any evidence, and on much */

/* Finds two of a thread's updates in one line, and gives the bits in which their offsets differ, or else
 * more. */
DEVICE u32 find_neighbours(const Updates<VECTORS> &updates, i64 &found) {
    u32 nearest = LINE_BINS;
#pragma unroll
    for (int g = 1; g < SAMPLED; g++)
#pragma unroll
        for (int other = 0; other < g; other++) {
            u32 apart = updates.live[g] ? (u32)updates.offsets[g] ^ (u32)updates.offsets[other] : LINE_BINS;
            found = apart < nearest ? updates.offsets[g] : found;
            nearest = min(nearest, apart);
        }
    return nearest;
}

/* Whether lines recur in a warp's vectors, which lie far apart in the loop, and not merely in a run. */
DEVICE bool has_hot_lines(const Updates<VECTORS> &updates) {
    constexpr int EVIDENCE = 4; /* lanes: uniform updates of 1,000 lines give that once in 20,000 warps */
    i64 found = 0;
    u32 apart = find_neighbours(updates, found), finders = __ballot_sync(WHOLE_WARP, apart < LINE_BINS);
    if (!finders)
        return false;
    bool ascends = true;
#pragma unroll
    for (int g = 1; g < SAMPLED; g++)
        ascends &= updates.offsets[g - 1] <= updates.offsets[g];
    return (__popc(finders) >= EVIDENCE || __any_sync(WHOLE_WARP, apart == 0)) &&
           !__all_sync(WHOLE_WARP, ascends);
}

/* The whole block calls this. It writes the updates of the hottest lines, and leaves the rest. */
template <class Write> DEVICE void take_hot_lines(Updates<VECTORS> &updates, Write write) {
    constexpr u32 BINS = CACHED_LINES * LINE_BINS;
    __shared__ i32 tags[CACHED_LINES]; /* a line's offset, in units of all the bins */
    __shared__ Bin bins[BINS];
    auto slot_of = [](i64 at) { return (u32)at / LINE_BINS % CACHED_LINES; };
    auto tag_of = [](i64 at) { return (i32)((u64)at / BINS); };
    Bin empty = same_bits<Bin>(Rule::identity());
    for (u32 k = threadIdx.x; k < BINS; k += BLOCK_THREADS)
        bins[k] = empty;

    /* Of the lines that want a slot any one gets it, and those that a thread has seen twice come last. */
    if (threadIdx.x < CACHED_LINES)
        tags[threadIdx.x] = 0;
    __syncthreads();
    if (updates.live[0])
        atomicExch(&tags[slot_of(updates.offsets[0])], tag_of(updates.offsets[0]));
    __syncthreads();
    if (i64 found = 0; find_neighbours(updates, found) < LINE_BINS)
        atomicExch(&tags[slot_of(found)], tag_of(found));
    __syncthreads();

    auto is_cached = [&](i64 at) { return tags[slot_of(at)] == tag_of(at); };
    auto route = [&](i64 at, Rule::T value) {
        if (is_cached(at))
            aggregate_in_bin<Rule>(bins + (u32)at % BINS, value);
        else
            write(at, value);
    };
    /* A bin takes its updates one at a time, so the hottest elements are aggregated first. */
#pragma unroll 1
    for (int round = 0; round < MOST_HOTTEST && updates.aggregate_twin(round < HOTTEST ? 1 : 4, route);
         round++)
        continue;
    EACH_VECTOR (g)
        if (updates.live[g] && is_cached(updates.offsets[g])) {
            aggregate_in_bin<Rule>(bins + (u32)updates.offsets[g] % BINS, updates.values[g]);
            updates.live[g] = false;
        }
    __syncthreads();
    for (u32 k = threadIdx.x; k < BINS; k += BLOCK_THREADS)
        if (!has_same_bits(bins[k], empty))
            write((i64)tags[k / LINE_BINS] * BINS + k, same_bits<Rule::T>(bins[k]));
}

#endif
