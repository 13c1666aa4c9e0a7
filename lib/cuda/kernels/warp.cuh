/* What the threads of a warp or block do together. */
#ifndef CUDA_KERNELS_WARP_CUH
#define CUDA_KERNELS_WARP_CUH

#include "codegen/launch.h"

#define DEVICE __device__ __forceinline__

constexpr u32 WHOLE_WARP = 0xffffffffU;

DEVICE int warp_lane() {
    return threadIdx.x % 32;
}

template <class To, class From> DEVICE To same_bits(const From &from) {
    To to = {};
    memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return to;
}

template <class T> DEVICE bool has_same_bits(const T &a, const T &b) {
    ulonglong2 left = same_bits<ulonglong2>(a), right = same_bits<ulonglong2>(b);
    return left.x == right.x && left.y == right.y;
}

/* Tells the compiler that an address is not in shared or local memory, which gives plainer instructions.
 * Told of a pointer to a struct of bytes, NVRTC 13.0 stops with a broken function. */
template <class T> DEVICE T *global(u64 address) {
    void *pointer = (void *)address;
    __builtin_assume(__isGlobal(pointer));
    return (T *)pointer;
}

/* Asks L2 for the whole lines from `begin` up to `end`, on the GPUs that have an instruction for that. One
 * thread of the block does it. */
DEVICE void prefetch_bytes(u64 begin, u64 end) {
#if __CUDA_ARCH__ >= 900
    constexpr u64 LINE = 128;
    begin = (begin + LINE - 1) / LINE * LINE;
    end = end / LINE * LINE;
    if (threadIdx.x == 0 && begin < end)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(begin), "r"((u32)(end - begin)));
#endif
}

template <class T> DEVICE T warp_read(u32 lanes, T value, int from) {
    struct Words {
        u32 at[(sizeof(T) + 3) / 4];
    } words = same_bits<Words>(value);
    for (u32 &word : words.at)
        word = __shfl_sync(lanes, word, from);
    return same_bits<T>(words);
}

DEVICE u32 lanes_below() {
    return (1U << warp_lane()) - 1;
}

/* The sum of the values of this lane and those before it. */
template <class T> DEVICE T warp_sum_through(T sum) {
    for (int distance = 1; distance < 32; distance *= 2) {
        T earlier = __shfl_up_sync(WHOLE_WARP, sum, distance);
        sum += warp_lane() >= distance ? earlier : 0;
    }
    return sum;
}

/* The sum of the values of the threads before this one in the block, and in `total` of them all. It has two
 * barriers. */
template <class T> DEVICE T block_sum_before(T value, T &total) {
    __shared__ T warp_sums[BLOCK_THREADS / 32];
    T sum = warp_sum_through(value);
    __syncthreads();
    if (warp_lane() == 31)
        warp_sums[threadIdx.x / 32] = sum;
    __syncthreads();
    total = 0;
    for (u32 warp = 0; warp < BLOCK_THREADS / 32; warp++) {
        sum += warp < threadIdx.x / 32 ? warp_sums[warp] : 0;
        total += warp_sums[warp];
    }
    return sum - value;
}

DEVICE u32 warp_sum(u32 value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(WHOLE_WARP, value);
#else
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, distance);
    return value;
#endif
}

DEVICE u32 warp_min(u32 value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(WHOLE_WARP, value);
#else
    for (int distance = 16; distance; distance /= 2)
        value = min(value, __shfl_xor_sync(WHOLE_WARP, value, distance));
    return value;
#endif
}

DEVICE u64 warp_min(u64 value) {
    u32 high = warp_min((u32)(value >> 32));
    return (u64)high << 32 | warp_min(value >> 32 == high ? (u32)value : ~0U);
}

#endif
