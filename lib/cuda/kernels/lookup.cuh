/* Writes one row's values straight to host memory. A warp has a lookup. */
#include "cuda/kernels/row_jobs.h"
#include "cuda/kernels/warp.cuh"

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_look_up(const LookupJob job) {
    u32 lookup = blockIdx.x * BLOCK_WARPS + threadIdx.x / 32;
    if (lookup >= job.count || job.record->gate) /* after a fault, offsets may never have been written */
        return;
    Found found = lookup_find(job.lookups, lookup, job.row);
    Found *slot = (Found *)(job.slots + lookup * job.slot_size);
    found.on_host = found.data && found.size <= job.slot_size - sizeof found;
    for (u64 k = warp_lane(); found.on_host && k < found.size; k += 32)
        ((char *)(slot + 1))[k] = found.data[k];
    if (warp_lane() == 0)
        *slot = found;
}
