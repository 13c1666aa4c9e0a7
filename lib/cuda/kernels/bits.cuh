/* Tallies and moves the selected rows of bits. */
#include "cuda/kernels/selected.cuh"

DEVICE u64 tile_of_warp() {
    return (u64)blockIdx.x * BLOCK_WARPS + threadIdx.x / 32;
}

/* A warp has a tile. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_tally_bits(const PartJob job) {
    Selection selection = selection_of(job);
    u64 tile = tile_of_warp(), sum = 0, total;
    if (tile * SPAN_TILE < selection.count) {
#pragma unroll(KEY_SIZE ? 1 : LANE_CHUNKS)
        for (int k = 0; k < LANE_CHUNKS; k++)
            sum += tally_bits(&selection, job.part.bits, tile * TILE_CHUNKS + 32 * k + warp_lane());
    }
    block_sum_before(sum, total);
    if (threadIdx.x == 0 && total)
        atomicAdd(job.total, total);
}

/* A warp has a tile, and each lane a run of its chunks. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_move_bits(const PartJob job) {
    Selection selection = selection_of(job);
    u64 tile = tile_of_warp(), chunk = tile * TILE_CHUNKS + warp_lane() * LANE_CHUNKS;
    if (tile * SPAN_TILE >= selection.count || !gate_is_open(job.launch))
        return;
    u32 count = 0;
    for (int k = 0; k < LANE_CHUNKS; k++)
        count += rows_from_chunk(&selection, chunk + k);
    u64 start = KEY_SIZE ? tile * SPAN_TILE : selection.starts[tile];
    move_bits(&selection, &job.part, chunk, LANE_CHUNKS, start + warp_sum_through(count) - count);
}
