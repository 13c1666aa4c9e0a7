/* Writes one row's values straight to host memory. A warp has a cell. */
#include "cuda/kernels/row_jobs.h"
#include "cuda/kernels/warp.cuh"

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_find_cells(const CellJob job) {
    u32 cell = blockIdx.x * BLOCK_WARPS + threadIdx.x / 32;
    if (cell >= job.count || job.record->gate) /* after a fault, offsets may never have been written */
        return;
    Found found = cell_find(job.cells, cell, job.row);
    Found *slot = (Found *)(job.slots + cell * job.slot_size);
    found.on_host = found.data && found.size <= job.slot_size - sizeof found;
    for (u64 k = warp_lane(); found.on_host && k < found.size; k += 32)
        ((char *)(slot + 1))[k] = found.data[k];
    if (warp_lane() == 0)
        *slot = found;
}
