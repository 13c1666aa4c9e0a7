/* Aggregates a block's updates of the lines that are hot, as the first few are under Zipf's law. A warp alone
 * has too few of each to relieve the cache, which applies the atomics on one line one after another. */
#ifndef CUDA_KERNELS_HOT_LINES_CUH
#define CUDA_KERNELS_HOT_LINES_CUH

#include "cuda/kernels/aggregate.cuh"

typedef BinOf<sizeof(Rule::T)>::Word Bin;
constexpr u32 LINE_BINS = 128 / sizeof(Bin), CACHED_LINES = 64;
constexpr int SAMPLED = 4, HOTTEST = 3; /* of a thread's vectors, and of the elements */

/* Whether lines recur in a warp's vectors, which lie far apart in the loop, and not merely in a run. */
DEVICE bool has_hot_lines(const Updates<VECTORS> &updates) {
    constexpr int EVIDENCE = 4; /* lanes: uniform updates of 1,000 lines give that once in 20,000 warps */
    u32 nearest = ~0U;
    bool ascends = true;
#pragma unroll
    for (int g = 0; g < (VECTORS < SAMPLED ? VECTORS : SAMPLED); g++) {
        ascends &= !g || updates.offsets[g ? g - 1 : 0] <= updates.offsets[g];
#pragma unroll
        for (int other = 0; other < g; other++)
            nearest = updates.live[g] ? min(nearest, (u32)updates.offsets[g] ^ (u32)updates.offsets[other])
                                      : nearest;
    }
    u32 finders = __ballot_sync(WHOLE_WARP, nearest < LINE_BINS);
    return finders && (__popc(finders) >= EVIDENCE || __any_sync(WHOLE_WARP, nearest == 0)) &&
           !__all_sync(WHOLE_WARP, ascends);
}

/* The whole block calls this. It writes the updates of some lines for the warps that are hot, and leaves the
 * rest. Of the lines that want a slot any one gets it, so most likely a hot one. */
template <class Write> DEVICE void take_hot_lines(Updates<VECTORS> &updates, bool is_hot, Write write) {
    constexpr u32 BINS = CACHED_LINES * LINE_BINS;
    __shared__ i32 tags[CACHED_LINES]; /* a line's offset, in units of all the bins */
    __shared__ Bin bins[BINS];
    auto slot_of = [](i64 at) { return (u32)at / LINE_BINS % CACHED_LINES; };
    auto tag_of = [](i64 at) { return (i32)((u64)at / BINS); };
    if (threadIdx.x < CACHED_LINES)
        tags[threadIdx.x] = 0;
    if (!__syncthreads_or(is_hot))
        return;
    Bin empty = same_bits<Bin>(Rule::identity());
    for (u32 k = threadIdx.x; k < BINS; k += BLOCK_THREADS)
        bins[k] = empty;
    if (is_hot && updates.live[0])
        atomicExch(&tags[slot_of(updates.offsets[0])], tag_of(updates.offsets[0]));
    __syncthreads();
    auto is_cached = [&](i64 at) { return tags[slot_of(at)] == tag_of(at); };
    auto route = [&](i64 at, Rule::T value) {
        if (is_cached(at))
            aggregate_in_bin<Rule>(bins + (u32)at % BINS, value);
        else
            write(at, value);
    };
    if (is_hot) {
        /* A bin takes its updates one at a time, so the hottest elements are aggregated first. */
#pragma unroll 1
        for (int round = 0; round < HOTTEST && updates.aggregate_twin(1, route); round++)
            continue;
        updates.aggregate(EVIDENCE_FOR_BINS, route);
        EACH_VECTOR (g)
            if (updates.live[g] && is_cached(updates.offsets[g])) {
                route(updates.offsets[g], updates.values[g]);
                updates.live[g] = false;
            }
    }
    __syncthreads();
    for (u32 k = threadIdx.x; k < BINS; k += BLOCK_THREADS)
        if (!has_same_bits(bins[k], empty))
            write((i64)tags[k / LINE_BINS] * BINS + k, same_bits<Rule::T>(bins[k]));
}

#endif
