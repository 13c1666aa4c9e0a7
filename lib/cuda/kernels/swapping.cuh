/* Applies an update that has no instruction, where values may be regrouped, as factors may.
 *
 * A thread swaps the element for the identity, combines what it got, and swaps the result back. If that
 * brings up what another thread left there meanwhile, it merges the two and goes on. Unlike a loop of
 * compare-and-swap no step is wasted, so a hot element takes a few swaps for each update, however many
 * threads want it. */
#ifndef CUDA_KERNELS_SWAPPING_CUH
#define CUDA_KERNELS_SWAPPING_CUH

#include "cuda/kernels/warp.cuh"

#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
constexpr int MAX_SWAPPED_BYTES = 16;
#else
constexpr int MAX_SWAPPED_BYTES = 8;
#endif

/* For these two, the element is aligned to its whole size. */
template <class T> DEVICE T load_whole(const T *from) {
    if constexpr (sizeof(T) == alignof(T))
        return *from;
    else if constexpr (sizeof(T) == 8)
        return same_bits<T>(__ldca((const u64 *)from));
    else
        return same_bits<T>(__ldca((const uint4 *)from));
}

template <class T> DEVICE T atomic_swap(T *target, T value) {
    if constexpr (sizeof(T) == 4) {
        return same_bits<T>(atomicExch((u32 *)target, same_bits<u32>(value)));
    } else if constexpr (sizeof(T) == 8) {
        return same_bits<T>(atomicExch((u64 *)target, same_bits<u64>(value)));
    } else {
        ulonglong2 words = same_bits<ulonglong2>(value);
        asm volatile("{ .reg .b128 both; mov.b128 both, {%0, %1}; atom.global.exch.b128 both, [%2], both; "
                     "mov.b128 {%0, %1}, both; }"
                     : "+l"(words.x), "+l"(words.y)
                     : "l"(__cvta_generic_to_global(target))
                     : "memory");
        return same_bits<T>(words);
    }
}

/* `aggregate` joins two values, `apply` an element and a value, and `merge` two elements. */
template <class T, class V, class Pool, class Apply, class Merge>
DEVICE void update_by_swapping(T *target, V value, T identity, Pool aggregate, Apply apply, Merge merge) {
    u32 peers = __match_any_sync(__activemask(), (u64)target);
    V all = value;
    for (u32 rest = peers & (peers - 1); rest; rest &= rest - 1)
        all = aggregate(all, warp_read(peers, value, __ffs(rest) - 1));
    if (peers & lanes_below())
        return;
    T held = apply(atomic_swap(target, identity), all);
    while (!has_same_bits(held = atomic_swap(target, held), identity)) {
        /* Threads that take and put in step would only pass values around, so some take twice. */
        for (int takes = 1 + (clock() >> 3 & 1); takes; takes--) {
            T taken = atomic_swap(target, identity);
            held = has_same_bits(taken, identity) ? held : merge(held, taken);
        }
    }
}

#endif
