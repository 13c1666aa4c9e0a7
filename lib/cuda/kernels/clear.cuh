/* Zeroes memory if the pass is dropped. The grid is small, since that is rare. */
#include "cuda/kernels/fault.cuh"

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_clear(const ClearJob job) {
    if (gate_is_open(job.launch))
        return;
    count_as_dropped(job.launch);
    for (u64 k = (u64)blockIdx.x * BLOCK_THREADS + threadIdx.x; k < job.size;
         k += (u64)gridDim.x * BLOCK_THREADS)
        job.data[k] = 0;
}
