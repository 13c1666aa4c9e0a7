/* The second kernel of the segmented update. A crew has the run that crosses into one share, if it ends
 * there, and joins what the shares before have of it. The whole block helps with a hub's. All that follows
 * from the keys is worked out while the first kernel still runs. */
#ifndef CUDA_KERNELS_JOIN_SHARES_CUH
#define CUDA_KERNELS_JOIN_SHARES_CUH

#include "cuda/kernels/runs.cuh"

constexpr u32 JOINING_CREWS = BLOCK_THREADS / LANES, TAILS_AT_ONCE = 8;

/* How many of the shares before this one end in that key. */
DEVICE u32 count_tails(const Columns &columns, KEY key, u32 share) {
    auto reaches = [&](u32 back) {
        return back <= share && columns.key(columns.start_of(share - back + 1) - 1) == key;
    };
    u32 count = 0, step = 1;
    for (; reaches(count + step); step *= 2)
        count += step;
    while (step /= 2)
        count += reaches(count + step) ? step : 0;
    return count;
}

/* Joins the tails of every `step`-th share from `first` up to `end`. */
DEVICE void join_tails(const Columns &columns, u32 first, u32 end, u32 step, Partial &run) {
    for (; first < end; first += TAILS_AT_ONCE * step) {
        Partial tails[TAILS_AT_ONCE];
#pragma unroll
        for (u32 k = 0; k < TAILS_AT_ONCE; k++)
            tails[k] = first + k * step < end ? columns.tail_of(first + k * step) : Partial::empty();
#pragma unroll
        for (u32 k = 0; k < TAILS_AT_ONCE; k++)
            run.join(tails[k]);
    }
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_join_shares(ARGUMENTS arguments) {
    __shared__ Partial partials[BLOCK_THREADS];
    __shared__ u32 hub_count, hub_owners[JOINING_CREWS], hub_tails[JOINING_CREWS];
    u32 shares = (u32)JOB_WORD(SEGMENT_SHARES);
    Columns columns(arguments, JOINING_CREWS, (shares - 2) / JOINING_CREWS + 1);
    u32 first = columns.part * JOINING_CREWS + 1, share = first + columns.crew, tails = 0;
    KEY key = 0;
    if (gate_is_open(arguments.launch) & columns.inside & (share < shares)) {
        key = columns.key(columns.start_of(share));
        bool ends = share + 1 == shares || columns.key(columns.start_of(share + 1)) != key;
        tails = key && ends ? count_tails(columns, key, share) : 0;
    }
    Elements old = tails ? columns.read(key) : Elements{};
    bool is_hub = tails > 2 * TAILS_AT_ONCE;
    if (threadIdx.x == 0)
        hub_count = 0;
    __syncthreads();
    if (is_hub && threadIdx.x % LANES == 0) {
        hub_owners[atomicAdd(&hub_count, 1)] = columns.crew;
        hub_tails[columns.crew] = tails;
    }
    __syncthreads();

    wait_for_kernel_before();
    Partial run = tails ? columns.head_of(share) : Partial::empty();
    if (!is_hub)
        join_tails(columns, share - tails, share, 1, run);
    for (u32 hub = 0; hub < hub_count; hub++) {
        u32 owner = hub_owners[hub], helpers = min(JOINING_CREWS, (hub_tails[owner] - 1) / TAILS_AT_ONCE + 1);
        Partial own = Partial::empty();
        if (columns.inside && columns.crew < helpers)
            join_tails(columns, first + owner - hub_tails[owner] + columns.crew, first + owner, helpers, own);
        partials[threadIdx.x] = own;
        __syncthreads();
        for (u32 k = 0; columns.crew == owner && k < helpers; k++)
            run.join(partials[k * LANES + threadIdx.x % LANES]);
        __syncthreads();
    }
    if (tails)
        columns.write(key, old, run);
}

#endif
