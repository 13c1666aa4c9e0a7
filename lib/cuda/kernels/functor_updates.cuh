/* A functor's ixv_add, ixv_min and ixv_max on a GPU: the ixv_combine that scalar/prelude.h declares. */
#ifndef CUDA_KERNELS_FUNCTOR_UPDATES_CUH
#define CUDA_KERNELS_FUNCTOR_UPDATES_CUH

#include "cuda/kernels/atomics.cuh"
#include "cuda/kernels/peers.cuh"
#include "scalar/functions.h"

/* No instruction adds fewer than 4 bytes, and a loop of compare-and-swap on a hot element takes time in the
 * square of the threads. An exclusive or is a sum but for its carries, which the old bits reveal. So this
 * takes at most a step for each bit, whatever other threads add meanwhile. */
template <class T> DEVICE void add_by_carrying(T *target, T value) {
    Subword<T, u32> subword(target);
    u32 own_bits = ((1U << 8 * sizeof(T)) - 1) << subword.shift;
    for (u32 rest = (u32)value << subword.shift & own_bits; rest;)
        rest = (atomicXor(subword.word, rest) & rest) << 1 & own_bits;
}

template <int OP, class T> struct FunctorRule {
    static constexpr bool IS_FLOAT = (T)0.5 != 0;

    static DEVICE T combine(T a, T b) {
        if constexpr (IS_FLOAT)
            return OP == ixv_add_op ? a + b : OP == ixv_min_op ? least(a, b) : -least(-a, -b);
        else
            return OP == ixv_add_op ? (T)((u64)a + (u64)b) : (a < b) == (OP == ixv_min_op) ? a : b;
    }

    static DEVICE void apply(T *target, T value) {
        if constexpr (OP == ixv_add_op && sizeof(T) < 4)
            add_by_carrying(target, value);
        else if constexpr (OP == ixv_add_op)
            atomic_add(target, value);
        else if constexpr (IS_FLOAT || sizeof(T) < 4)
            update_by_exchange<FunctorRule>(target, value);
        else if constexpr (OP == ixv_min_op)
            atomic_min(target, value);
        else
            atomic_max(target, value);
    }
};

/* Out of line, since a kernel would have a copy for each update and lane. */
template <class Rule, class T>
__device__ __noinline__ void update_with_peers(u32 active, T *target, T value) {
    u32 peers = __match_any_sync(active, (u64)target);
    value = fold_peers(active, peers, value, [](T a, T b) { return Rule::combine(a, b); });
    if (leads_peers(peers))
        Rule::apply(global<T>((u64)target), value);
}

/* C's 64-bit integers are `long`, and the kernels' `long long`. */
template <class T> T kernel_type(T);
i64 kernel_type(int64_t);
u64 kernel_type(uint64_t);

template <int OP, class Stored, class T> __forceinline__ void ixv_combine(Stored *target, T value) {
    if constexpr (ixv_kind<T> == IXV_PAIR) {
        ixv_combine<OP>(&target->re, value.re);
        ixv_combine<OP>(&target->im, value.im);
    } else {
        typedef decltype(kernel_type(*target)) Element;
        typedef FunctorRule<ixv_kind<T> == IXV_TRUTH && OP == ixv_add_op ? ixv_max_op : OP, Element> Rule;
        Element *element = global<Element>((u64)target);
        u32 active = __activemask();
        if (seem_to_have_peers(active, element))
            update_with_peers<Rule>(active, element, (Element)value);
        else
            Rule::apply(element, (Element)value);
    }
}

#endif
