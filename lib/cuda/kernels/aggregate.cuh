/* Aggregates a warp's updates that have one target. The cache applies atomics on one line one after another,
 * a few nanoseconds each, so a hot element or a long run would otherwise set the pace of the whole kernel. */
#ifndef CUDA_KERNELS_AGGREGATE_CUH
#define CUDA_KERNELS_AGGREGATE_CUH

#include "cuda/kernels/combining.cuh"
#include "cuda/kernels/program.cuh"

template <class T, int N> DEVICE void rotate(T (&items)[N]) {
    T first = items[0];
#pragma unroll
    for (int k = 1; k < N; k++)
        items[k - 1] = items[k];
    items[N - 1] = first;
}

/* A thread's updates. Whole warps call these functions, and `write(offset, value)` applies an update. */
template <int N> struct Updates {
    i64 offsets[N];
    Rule::T values[N];
    bool live[N]; /* still to be written */

    /* Looks for a repeated offset among a few of this thread's and those of the lane four away, which finds
     * hot elements and runs of eight for a few instructions. */
    DEVICE bool find_twin(i64 &twin) const {
        constexpr int SAMPLED = N < 4 ? N : 4;
        bool found = false;
#pragma unroll
        for (int g = 0; g < SAMPLED; g++) {
            bool same = __shfl_xor_sync(WHOLE_WARP, (u32)offsets[g], 4) == (u32)offsets[g];
#pragma unroll
            for (int other = g + 1; other < SAMPLED; other++)
                same |= (u32)offsets[other] == (u32)offsets[g];
            twin = same & live[g] ? offsets[g] : twin;
            found |= same & live[g];
        }
        return found;
    }

    /* Takes all the warp's updates of one element. */
    template <class Write> DEVICE void aggregate_one(i64 hot, Rule::T sum, Write write) {
#pragma unroll
        for (int g = 0; g < N; g++)
            if (live[g] && offsets[g] == hot) {
                sum = Rule::aggregate(sum, values[g]);
                live[g] = false;
            }
#pragma unroll 1
        for (int distance = 16; distance; distance /= 2)
            sum = Rule::aggregate(sum, warp_read(WHOLE_WARP, sum, warp_lane() ^ distance));
        if (warp_lane() == 0)
            write(hot, sum);
    }

    /* Takes one element that repeats, if `evidence` lanes or more see a twin. */
    template <class Write> DEVICE bool aggregate_twin(int evidence, Write write) {
        i64 twin = 0;
        u32 finders = __ballot_sync(WHOLE_WARP, find_twin(twin));
        if (__popc(finders) < evidence)
            return false;
        aggregate_one(warp_read(WHOLE_WARP, twin, __ffs(finders) - 1), Rule::identity(), write);
        return true;
    }

    /* Writes what it aggregates, on that evidence, and leaves the rest as it was. */
    template <class Write> DEVICE void aggregate(int evidence, Write write) {
        i64 twin = 0;
        if (!aggregate_twin(evidence, write) || __popc(__ballot_sync(WHOLE_WARP, find_twin(twin))) < evidence)
            return;
            /* Each vector takes its turn in the first place. Few are quick to rotate, and compile sooner so.
             */
#pragma unroll(N <= 4 ? 1 : N)
        for (int g = 0; g < N; g++) {
            aggregate_peers<Rule>(offsets[0], values[0], live[0], write);
            rotate(offsets);
            rotate(values);
            rotate(live);
        }
    }

    template <class Write> DEVICE void flush(Write write) const {
#pragma unroll
        for (int g = 0; g < N; g++)
            if (live[g])
                write(offsets[g], values[g]);
    }
};

/* `shift` is added to each offset. */
template <class May, class Offset>
DEVICE Updates<VECTORS> updates_of(const Lanes<Rule::T> &values, May may, i64 shift, Offset offset) {
    Updates<VECTORS> updates;
    EACH_VECTOR (g) {
        updates.offsets[g] = (i64)((u64)offset(g, 0) + shift);
        updates.values[g] = values.at[g][0];
        updates.live[g] = may(g, 0);
    }
    return updates;
}

/* The target's lowest element, which the binned and partitioned skeletons count offsets from. */
DEVICE Rule::Element *lowest_element(const Arguments &arguments) {
    return global<Rule::Element>(JOB_WORD(JOB_TARGET));
}

#endif
