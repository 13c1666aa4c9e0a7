/* The rows that a block's tile gives. KEY_SIZE is that of the keys, or 0 for a mask. */
#ifndef CUDA_KERNELS_SELECTED_CUH
#define CUDA_KERNELS_SELECTED_CUH

#include "cuda/kernels/fault.cuh"
#include "cuda/kernels/row_jobs.h"

static_assert((int)TILE_CHUNKS == (int)BLOCK_THREADS, "a thread has a chunk");

/* Tells the compiler which kind it is. */
DEVICE Selection selection_of(const PartJob &job) {
    Selection selection = job.selection;
    selection.keys.size = KEY_SIZE;
    if (KEY_SIZE)
        selection.chunks = nullptr;
    else
        __builtin_assume(selection.chunks != nullptr);
    return selection;
}

__shared__ u16 kept_places[KEY_SIZE ? 1 : SPAN_TILE];

/* A mask's rows are listed in shared memory first, so that every thread then has work, however few are kept,
 * and a warp writes whole lines. */
struct SelectedRows {
    Keys keys;
    u64 first, start; /* the tile's first row, and where that of the selected rows goes */
    u32 count;

    DEVICE SelectedRows(const Selection &selection, u32 tile) : keys(selection.keys) {
        first = start = (u64)tile * SPAN_TILE;
        if (KEY_SIZE) {
            count = (u32)min(selection.count - first, (u64)SPAN_TILE);
            return;
        }
        u32 word = selection.chunks[first / CHUNK_ROWS + threadIdx.x];
        start = selection.starts[tile];
        for (u32 at = block_sum_before((u32)__popc(word), count); word; word &= word - 1)
            kept_places[at++] = (u16)(threadIdx.x * CHUNK_ROWS + LOWEST_ONE(word));
        __syncthreads();
        count = (u32)min((u64)count, selection.room - min(start, selection.room));
    }

    DEVICE u64 row(u32 number) const {
        return KEY_SIZE ? row_of_key(keys, first + number) : first + kept_places[number];
    }
};

#endif
