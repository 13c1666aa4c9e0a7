/* An exclusive prefix sum. A block has one span: the first kernel sums it, and the second scans it, starting
 * from the sums of the spans before. No block waits for another. */
#include "cuda/kernels/warp.cuh"
#include "device/keys.h"

DEVICE u64 block_sum(const u64 *values, u64 count) {
    u64 sum = 0, total;
    for (u64 k = threadIdx.x; k < count; k += BLOCK_THREADS)
        sum += values[k];
    block_sum_before(sum, total);
    return total;
}

/* It is not launched for the last span, which alone may be short. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_sum_spans(const Scan scan) {
    u64 total = block_sum(scan.values + blockIdx.x * scan.span, scan.span);
    if (threadIdx.x == 0)
        scan.span_sums[blockIdx.x] = total;
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_scan_spans(const Scan scan) {
    constexpr int ITEMS = SPAN_TILE / BLOCK_THREADS;
    u64 carry = block_sum(scan.span_sums, blockIdx.x), end = min((blockIdx.x + 1) * scan.span, scan.count);
    for (u64 tile = blockIdx.x * scan.span; tile < end; tile += SPAN_TILE) {
        u64 first = tile + threadIdx.x * ITEMS, items[ITEMS], sum = 0, total;
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            sum += items[k] = first + k < end ? scan.values[first + k] : 0;
        sum = carry + block_sum_before(sum, total);
#pragma unroll
        for (int k = 0; k < ITEMS; sum += items[k++])
            if (first + k < end)
                scan.values[first + k] = sum;
        carry += total;
    }
    if (end == scan.count && threadIdx.x == 0)
        scan.values[end] = carry;
}
