/* The two ends of a compaction: packing its mask, and writing its count. */
#include "cuda/kernels/fault.cuh"
#include "cuda/kernels/row_jobs.h"

/* A warp has a tile. Aligned bytes are read as vectors, all in flight together. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_pack_mask(const Packing packing) {
    u64 tile = (u64)blockIdx.x * BLOCK_WARPS + threadIdx.x / 32, first = tile * TILE_CHUNKS + warp_lane();
    if (tile * SPAN_TILE >= packing.count)
        return;
    u32 words[LANE_CHUNKS], count = 0;
    if (packing.truths && (u64)packing.truths % 16 == 0 && !packing.validity.data &&
        (tile + 1) * SPAN_TILE <= packing.count) {
        ulonglong2 vectors[LANE_CHUNKS];
#pragma unroll
        for (int k = 0; k < LANE_CHUNKS; k++)
            vectors[k] = __ldcs((const ulonglong2 *)packing.truths + first + 32 * k);
#pragma unroll
        for (int k = 0; k < LANE_CHUNKS; k++)
            words[k] = pack_eight(vectors[k].x) | pack_eight(vectors[k].y) << 8;
    } else {
#pragma unroll
        for (int k = 0; k < LANE_CHUNKS; k++)
            words[k] = pack_chunk(&packing, first + 32 * k);
    }
#pragma unroll
    for (int k = 0; k < LANE_CHUNKS; k++) {
        packing.chunks[first + 32 * k] = (u16)words[k];
        count += __popc(words[k]);
    }
    count = warp_sum(count);
    if (warp_lane() == 0)
        packing.counts[tile] = count;
}

/* One warp. */
extern "C" __global__ void ixview_count_rows(const CountJob job) {
    Launch launch = job.launch;
    Culprit culprit = {};
    bool open = gate_is_open(launch);
    launch.weight = 0;
    if (!open)
        count_as_dropped(launch);
    if (threadIdx.x == 0 && !open)
        *job.count.out = 0;
    if (threadIdx.x == 0 && open)
        launch.weight = row_count_write(&job.count, &culprit);
    record_faults(launch, culprit, launch.weight != 0);
}
