/* What the GPU's peers share. All are unchecked and run on the default stream, which is PyTorch's. */
#ifndef PERF_KERNELS_CUH
#define PERF_KERNELS_CUH

#include "problems.h"

/* A peer queues one step, in blocks of `threads`. `own` is what it may prepare or keep: problems.py's
 * for_gpu. It returns a cudaError_t, or UNSUITED if it cannot take this problem. */
#define PEER(name, Problem, Own) extern "C" int name(const Problem &m, const Own &own, int threads)
#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < (count); k++)

enum { UNSUITED = -1, WARP = 32, MOST_THREADS = 1024 };
constexpr unsigned ALL_LANES = ~0U;

struct Nothing {};

INLINE int thread_number() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

INLINE int thread_count() {
    return gridDim.x * blockDim.x;
}

inline int blocks_for(int64_t count, int threads) {
    return (count + threads - 1) / threads;
}

/* For a grid-stride loop: no more blocks than the device runs at once. */
template <auto kernel> int resident_blocks(int64_t count, int threads, size_t shared = 0) {
    static int known[MOST_THREADS + 1];
    if (!known[threads]) {
        int multiprocessors = 0, each = 0;
        cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared);
        known[threads] = multiprocessors * each;
    }
    return min(known[threads], blocks_for(count, threads));
}

/* A kernel may need too many registers for the largest blocks. */
inline int launched() {
    cudaError_t error = cudaGetLastError();
    return error == cudaErrorLaunchOutOfResources || error == cudaErrorInvalidConfiguration ? UNSUITED
                                                                                            : int(error);
}

template <int WIDTH> INLINE void load_row(const double *rows, int row, double values[WIDTH]) {
    const double *start = rows + WIDTH * int64_t(row);
    if constexpr (WIDTH % 2) {
        EACH(k, WIDTH) values[k] = __ldg(start + k);
    } else {
        EACH(k, WIDTH / 2) {
            double2 two = __ldg(reinterpret_cast<const double2 *>(start) + k);
            values[2 * k] = two.x;
            values[2 * k + 1] = two.y;
        }
    }
}

/* Among four neighbouring lanes, lane j's element k becomes lane k's element j. */
INLINE void transpose(double values[4]) {
    EACH(bit, 2) {
        const int distance = 1 << bit;
        const bool high = threadIdx.x & distance;
        EACH(k, 4) {
            if (k & distance)
                continue;
            double low_value = values[k], high_value = values[k | distance];
            double got = __shfl_xor_sync(ALL_LANES, high ? low_value : high_value, distance);
            values[k] = high ? got : low_value;
            values[k | distance] = high ? high_value : got;
        }
    }
}

/* What lane j of this one's group of four has. */
INLINE int from_lane(int value, int j) {
    return __shfl_sync(ALL_LANES, value, j, 4);
}

/* The first of each LANES neighbouring lanes gets their sum. */
template <int LANES = WARP> INLINE double sum_lanes(double value) {
#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(ALL_LANES, value, distance);
    return value;
}

/* One atomic addition for the whole block. */
INLINE void add_block_sum(double *total, double value) {
    __shared__ double warps[MOST_THREADS / WARP];
    value = sum_lanes(value);
    if (threadIdx.x % WARP == 0)
        warps[threadIdx.x / WARP] = value;
    __syncthreads();
    if (threadIdx.x >= WARP)
        return;
    value = sum_lanes(threadIdx.x < blockDim.x / WARP ? warps[threadIdx.x] : 0);
    if (threadIdx.x == 0)
        atomicAdd(total, value);
}

#endif
