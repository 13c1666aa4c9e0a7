/* Studies keys of KEY_SIZE bytes, a tile to a block. The result starts as zeros. */
#include "cuda/kernels/warp.cuh"
#include "scalar/keys.h"

/* Most threads have nothing to add, and a read is cheaper than an atomic. */
DEVICE void raise_to(u64 *known, u64 found) {
    found = ~warp_min(~found);
    if (warp_lane() == 0 && found > *known)
        atomicMax(known, found);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_study(const StudyJob job) {
    Keys keys = {job.keys.data, job.keys.count, KEY_SIZE};
    Study study = study_start(keys);
#pragma unroll 4
    for (u32 k = threadIdx.x; k < SPAN_TILE; k += BLOCK_THREADS)
        if ((u64)blockIdx.x * SPAN_TILE + k < keys.count)
            study_key(&study, keys, (u64)blockIdx.x * SPAN_TILE + k);
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        job.study->first = study.first;
        job.study->second = study.second;
    }
    raise_to(&job.study->skips, study.skips);
    raise_to(&job.study->descends, study.descends);
    raise_to(&job.study->uneven, study.uneven);
    raise_to(&job.study->longest, study.longest);
}
