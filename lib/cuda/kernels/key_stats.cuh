/* Finds the KeyStats of keys of KEY_SIZE bytes, a tile to a block. The result starts as zeros. */
#include "cuda/kernels/warp.cuh"
#include "device/keys.h"

/* Most threads have nothing to add, and a read is cheaper than an atomic. */
DEVICE void raise_to(u64 *known, u64 found) {
    found = ~warp_min(~found);
    if (warp_lane() == 0 && found > *known)
        atomicMax(known, found);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_key_stats(const KeyStatsJob job) {
    Keys keys = {job.keys.data, job.keys.count, KEY_SIZE};
    KeyStats stats = key_stats_start(keys);
#pragma unroll 4
    for (u32 k = threadIdx.x; k < SPAN_TILE; k += BLOCK_THREADS)
        if ((u64)blockIdx.x * SPAN_TILE + k < keys.count)
            key_stats_add(&stats, keys, (u64)blockIdx.x * SPAN_TILE + k);
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        job.stats->first = stats.first;
        job.stats->second = stats.second;
        job.stats->last = stats.last;
    }
    raise_to(&job.stats->skips, stats.skips);
    raise_to(&job.stats->descends, stats.descends);
    raise_to(&job.stats->uneven, stats.uneven);
    raise_to(&job.stats->longest, stats.longest);
    raise_to(&job.stats->widest, stats.widest);
}
