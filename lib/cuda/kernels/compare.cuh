/* Compares columns of text or decimals. A thread has a row. */
#include "cuda/kernels/row_jobs.h"
#include "cuda/kernels/warp.cuh"

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_compare(const CompareJob job) {
    if (job.record->gate) /* after a fault, offsets may never have been written */
        return;
    for (u64 row = (u64)blockIdx.x * BLOCK_THREADS + threadIdx.x; row < job.comparison.count;
         row += (u64)gridDim.x * BLOCK_THREADS)
        job.comparison.out[row] = comparison_at(&job.comparison, row);
}
