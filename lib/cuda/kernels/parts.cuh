/* Tallies and moves the selected rows of bits and of text. */
#include "cuda/kernels/selected.cuh"

DEVICE u64 tile_of_warp() {
    return (u64)blockIdx.x * BLOCK_WARPS + threadIdx.x / 32;
}

/* A warp has a tile. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_tally(const PartJob job) {
    Selection selection = selection_of(job);
    u64 tile = tile_of_warp(), sum = 0, total;
    bool inside = tile * SPAN_TILE < selection.count;
    if (inside && job.part.kind == PART_BITS) {
#pragma unroll(KEY_SIZE ? 1 : LANE_CHUNKS)
        for (int k = 0; k < LANE_CHUNKS; k++)
            sum += tally_chunk(&selection, &job.part, tile * TILE_CHUNKS + 32 * k + warp_lane());
    } else if (inside) {
#pragma unroll 1
        for (int k = 0; k < LANE_CHUNKS; k++)
            sum += tally_chunk(&selection, &job.part, tile * TILE_CHUNKS + 32 * k + warp_lane());
        u64 bytes = warp_sum_through(sum);
        if (warp_lane() == 31)
            job.part.tallies[tile] = bytes;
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

/* A block has a tile, and takes a row for each thread at a time. Then each thread takes a byte at a time, and
 * searches for its row, so that long and short strings are written alike. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_move_text(const PartJob job) {
    __shared__ u64 starts[BLOCK_THREADS], begins[BLOCK_THREADS];
    SelectedRows selected(selection_of(job));
    if (!gate_is_open(job.launch))
        return;
    u64 at = job.part.tallies[blockIdx.x], bytes, length;
    for (u32 first = 0; first < selected.count; first += BLOCK_THREADS, at += bytes) {
        u32 number = first + threadIdx.x;
        u64 begin = text_at(&job.part, number < selected.count ? selected.row(number) : NO_ROW, &length);
        u64 start = block_sum_before(length, bytes);
        starts[threadIdx.x] = start;
        begins[threadIdx.x] = begin - start;
        if (number < selected.count)
            put_offset(&job.part, selected.start + number + 1, at + start + length);
        __syncthreads();
#pragma unroll 4
        for (u64 byte = threadIdx.x; byte < bytes; byte += BLOCK_THREADS) {
            u32 owner = 0;
#pragma unroll
            for (u32 step = BLOCK_THREADS / 2; step; step /= 2)
                owner += starts[owner + step] <= byte ? step : 0;
            job.part.bytes_out[at + byte] = __ldg(job.part.bytes + (begins[owner] + byte));
        }
    }
}
