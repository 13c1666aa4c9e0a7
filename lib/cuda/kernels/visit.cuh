/* The map skeleton for a functor that is called once for each element. Its blocks may have any size, and so
 * be more than a grid holds. */
#define THREADS blockDim.x
#include "cuda/kernels/program.cuh"

struct Nowhere {};

extern "C" __global__ void __launch_bounds__(IXV_MOST_THREADS) ixview_visit(ARGUMENTS arguments) {
    Count block = blockIdx.x;
    do
        run_block(arguments, block, Nowhere{});
    while (WIDE && (block += gridDim.x) < JOB_WORD(JOB_BLOCKS));
}
