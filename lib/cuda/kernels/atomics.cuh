/* Updates that are right when threads race for one element. */
#ifndef CUDA_KERNELS_ATOMICS_CUH
#define CUDA_KERNELS_ATOMICS_CUH

#include "cuda/kernels/warp.cuh"

/* Threads of one warp make progress on their own, so they may compete for a lock. */
DEVICE void lock_take(u32 *lock) {
    while (atomicCAS(lock, 0U, 1U))
        __nanosleep(64);
    __threadfence();
}

DEVICE void lock_drop(u32 *lock) {
    __threadfence();
    atomicExch(lock, 0U);
}

/* ---- One instruction. A Rule gives the types and the arithmetic: see RULE in steps.cuh. ---- */

template <class T> DEVICE T negated(T value) {
    return (T)0 - value;
}
DEVICE i32 negated(i32 value) {
    return (i32)(0 - (u32)value);
}
DEVICE i64 negated(i64 value) {
    return (i64)(0 - (u64)value);
}
DEVICE f32 negated(f32 value) {
    return -value;
}
DEVICE f64 negated(f64 value) {
    return -value;
}
DEVICE c64 negated(c64 value) {
    return {-value.re, -value.im};
}
DEVICE c128 negated(c128 value) {
    return {-value.re, -value.im};
}

/* Written as PTX's `red`, which returns nothing. In a kernel that has a fence, as the recording of a fault
 * does, atomicAdd compiles to the slower instruction that sends the old value back. */
#define REDUCTION(name, Type, operation, constraint)                                               \
    DEVICE void name(Type *target, Type value) {                                                   \
        asm volatile("red.global." operation " [%0], %1;" ::"l"(__cvta_generic_to_global(target)), \
                     constraint(value)                                                             \
                     : "memory");                                                                  \
    }
#define INTEGER_REDUCTIONS(Type, sign, bits, constraint)      \
    REDUCTION(atomic_add, Type, "add.u" bits, constraint)     \
    REDUCTION(atomic_min, Type, "min." sign bits, constraint) \
    REDUCTION(atomic_max, Type, "max." sign bits, constraint) \
    REDUCTION(atomic_and, Type, "and.b" bits, constraint)     \
    REDUCTION(atomic_or, Type, "or.b" bits, constraint)       \
    REDUCTION(atomic_xor, Type, "xor.b" bits, constraint)
INTEGER_REDUCTIONS(i32, "s", "32", "r")
INTEGER_REDUCTIONS(u32, "u", "32", "r")
INTEGER_REDUCTIONS(i64, "s", "64", "l")
INTEGER_REDUCTIONS(u64, "u", "64", "l")
REDUCTION(atomic_add, f32, "add.f32", "f")
REDUCTION(atomic_add, f64, "add.f64", "d")
REDUCTION(atomic_add_f16, f16, "add.noftz.f16", "h")
REDUCTION(atomic_add_bf16, bf16, "add.noftz.bf16", "h") /* needs sm_90 */

template <class Complex> DEVICE void atomic_add(Complex *target, Complex value) {
    atomic_add(&target->re, value.re);
    atomic_add(&target->im, value.im);
}

/* These need sm_90. Each element is atomic, not the vector. */
template <int N> DEVICE void atomic_add_vector(f32 *target, const f32 (&v)[N]) {
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0 /* the instructions came with NVRTC 12.1 */
    for (int k = 0; k < N; k++)
        atomic_add(target + k, v[k]);
#else
    size_t address = __cvta_generic_to_global(target);
    if constexpr (N == 4)
        asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(address), "f"(v[0]), "f"(v[1]),
                     "f"(v[2]), "f"(v[3])
                     : "memory");
    else
        asm volatile("red.global.add.v2.f32 [%0], {%1, %2};" ::"l"(address), "f"(v[0]), "f"(v[1]) : "memory");
#endif
}

/* ---- Any operation. Lanes with one target pool their values, and one of them writes: without that, a hot
 *      element would cost time in the square of the threads that want it. ---- */

template <class Rule, class T, class V> DEVICE T combine_peers(u32 peers, T old, V value) {
    for (u32 rest = peers; rest; rest &= rest - 1)
        old = Rule::combine(old, warp_read(peers, value, __ffs(rest) - 1));
    return old;
}

/* An element of under 4 bytes is exchanged as part of the word around it. */
template <class T, class Word> struct Subword {
    Word *word;
    int shift;

    DEVICE explicit Subword(T *target) {
        size_t within = (size_t)target % sizeof(Word);
        word = (Word *)((char *)target - within);
        shift = sizeof(T) < sizeof(Word) ? 8 * (int)within : 0;
    }
    DEVICE T get(Word seen) const {
        return same_bits<T>((Word)(seen >> shift));
    }
    /* Returns what was there. The element is set if that is `seen`. */
    DEVICE Word exchange(Word seen, T value) const {
        Word change = (same_bits<Word>(get(seen)) ^ same_bits<Word>(value)) << shift;
        return change ? atomicCAS(word, seen, seen ^ change) : seen;
    }
};

template <class Rule, class Word, class T, class V> DEVICE void update_word(T *target, V value) {
    Subword<T, Word> subword(target);
    Word seen = *(volatile Word *)subword.word;
    Word found = subword.exchange(seen, Rule::combine(subword.get(seen), value));
    if (found == seen)
        return;
    u32 peers = __match_any_sync(__activemask(), (u64)target);
    int leader = __ffs(peers) - 1;
    found = warp_read(peers, found, leader);
    do {
        seen = found;
        T result = combine_peers<Rule>(peers, subword.get(seen), value);
        if (warp_lane() == leader)
            found = subword.exchange(seen, result);
        found = warp_read(peers, found, leader);
    } while (found != seen);
}

template <class Rule, class T, class V> DEVICE void update_by_exchange(T *target, V value) {
    if constexpr (sizeof(T) == 8)
        update_word<Rule, u64>(target, value);
    else
        update_word<Rule, u32>(target, value);
}

/* Elements share some locks. */
template <class T> DEVICE u32 *lock_of(const T *element) {
    constexpr int LOCKS = 4096;
    static u32 locks[LOCKS];
    return locks + (size_t)element / sizeof(T) % LOCKS;
}

/* For complex numbers, which no compare-and-swap covers at their alignment. */
template <class Rule, class T, class V> DEVICE void update_under_lock(T *target, V value) {
    u32 *lock = lock_of(target);
    u32 peers = __match_any_sync(__activemask(), (u64)target);
    int leader = __ffs(peers) - 1;
    volatile T *shared = target;
    T old = {};
    if (warp_lane() == leader) {
        lock_take(lock);
        old = {shared->re, shared->im};
    }
    T result = combine_peers<Rule>(peers, warp_read(peers, old, leader), value);
    if (warp_lane() == leader) {
        shared->re = result.re;
        shared->im = result.im;
        lock_drop(lock);
    }
}

template <class Rule, class T, class V> DEVICE void update_element(T *target, V value) {
    constexpr int HOW = Rule::COMBINING;
    if constexpr (HOW == COMBINE_ADD) {
        atomic_add(target, Rule::SUBTRACTS ? negated(value) : value);
    } else if constexpr (HOW == COMBINE_MIN) {
        atomic_min(target, value);
    } else if constexpr (HOW == COMBINE_MAX) {
        atomic_max(target, value);
    } else if constexpr (HOW == COMBINE_AND) {
        atomic_and(target, value);
    } else if constexpr (HOW == COMBINE_OR) {
        atomic_or(target, value);
    } else if constexpr (HOW == COMBINE_XOR) {
        atomic_xor(target, value);
    } else if constexpr (HOW == COMBINE_ADD_IF_EXACT) {
        V term = Rule::SUBTRACTS ? negated(value) : value;
        T narrow = Rule::narrow(term);
        if (Rule::widen(narrow) != term)
            update_by_exchange<Rule>(target, value);
        else if constexpr (Rule::IS_BRAIN)
            atomic_add_bf16(target, narrow);
        else if constexpr (sizeof(T) == 2)
            atomic_add_f16(target, narrow);
        else
            atomic_add(target, narrow);
    } else if constexpr (HOW == COMBINE_EXCHANGE) {
        update_by_exchange<Rule>(target, value);
    } else {
        update_under_lock<Rule>(target, value);
    }
}

#endif
