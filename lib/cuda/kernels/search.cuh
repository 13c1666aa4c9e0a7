/* Binary search. It reads KEY_SIZE and FLOATS. */
#include "codegen/launch.h"
#include "device/search.h"

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_search(Search job) {
    job.keys.size = job.values.size = KEY_SIZE;
    if (!FLOATS)
        job.order.infinity = 0;
    u64 at = (u64)blockIdx.x * SEARCH_LANES * BLOCK_THREADS + threadIdx.x;
    u64 low[SEARCH_LANES], ranks[SEARCH_LANES];
    if (at < job.values.count)
        search_values(&job, at, BLOCK_THREADS, job.values.count, SEARCH_LANES, low, ranks);
}
