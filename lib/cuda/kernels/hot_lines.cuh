/* Aggregates a block's updates of the lines that are hot, as the first few are under Zipf's law. A warp alone
 * has too few of each to relieve the cache, which applies the atomics on one line one after another. */
#ifndef CUDA_KERNELS_HOT_LINES_CUH
#define CUDA_KERNELS_HOT_LINES_CUH

#include "cuda/kernels/aggregate.cuh"

typedef BinOf<sizeof(Rule::T)>::Word Bin;
constexpr u32 LINE_BINS = 128 / sizeof(Bin), CACHED_LINES = 64;

/* Whether lines recur in a warp's vectors, which lie far apart in the loop, and not merely in a run. */
DEVICE bool has_hot_lines(const Updates<VECTORS> &updates) {
    constexpr int EVIDENCE = 4; /* lanes: uniform updates of 1,000 lines give that once in 20,000 warps */
    u32 nearest = ~0U;
    bool ascends = true;
    EACH_VECTOR (g) {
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

/* The whole block calls this. Of the lines that want a slot any one gets it, so most likely a hot one. */
template <class Write> DEVICE void write_through_bins(Updates<VECTORS> &updates, Write write) {
    __shared__ u64 lines[CACHED_LINES];
    __shared__ Bin bins[CACHED_LINES * LINE_BINS];
    Bin empty = same_bits<Bin>(Rule::identity());
    for (u32 k = threadIdx.x; k < CACHED_LINES * LINE_BINS; k += BLOCK_THREADS)
        bins[k] = empty;
    EACH_VECTOR (g)
        if (updates.live[g])
            atomicExch(&lines[(u64)updates.offsets[g] / LINE_BINS % CACHED_LINES],
                       (u64)updates.offsets[g] / LINE_BINS);
    __syncthreads();
    auto route = [&](i64 at, Rule::T value) {
        if (lines[(u64)at / LINE_BINS % CACHED_LINES] == (u64)at / LINE_BINS)
            aggregate_in_bin<Rule>(bins + (u64)at % (CACHED_LINES * LINE_BINS), value);
        else
            write(at, value);
    };
    updates.aggregate(1, route);
    updates.flush(route);
    __syncthreads();
    for (u32 k = threadIdx.x; k < CACHED_LINES * LINE_BINS; k += BLOCK_THREADS)
        if (!has_same_bits(bins[k], empty))
            write((i64)(lines[k / LINE_BINS] * LINE_BINS + k % LINE_BINS), same_bits<Rule::T>(bins[k]));
}

#endif
