/* Updates that are right when threads race for one element. A Rule gives the types and the arithmetic: see
 * RULE in steps.cuh. */
#ifndef CUDA_KERNELS_ATOMICS_CUH
#define CUDA_KERNELS_ATOMICS_CUH

#include "cuda/kernels/instructions.cuh"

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

/* ---- Any operation. Lanes with one target aggregate their values, and one of them writes: without that, a
 * hot element would cost time in the square of the threads that want it. ---- */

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
        if constexpr ((int)Rule::COMBINING == COMBINE_MULTIPLY) { /* others read it with no lock */
            __stcg((uint4 *)target, same_bits<uint4>(result));
        } else {
            shared->re = result.re;
            shared->im = result.im;
        }
        lock_drop(lock);
    }
}

/* ---- Products and quotients. A zero or an infinity takes only the signs of its factors, however many there
 *      are. Regrouped they could overflow, and make it NaN, so such an element is never swapped out. ---- */

template <class T> DEVICE bool absorbs(T element, T product) {
    if constexpr (sizeof(T) == alignof(T))
        return (element == 0 || isinf(element)) && fabs(product) == fabs(element);
    else
        return element.re == 0 && element.im == 0 && product.re == 0 && product.im == 0;
}

/* A factor that gives such an element the same signs, and cannot overflow. */
template <class T> DEVICE T signs_of(T factor) {
    if constexpr (sizeof(T) == alignof(T))
        return copysign((T)1, factor);
    else
        return {factor.re * 0, factor.im * 0};
}

template <class Rule, class T, class V> DEVICE void multiply_element(T *target, V value) {
    if constexpr (Rule::SCALES) {
        struct Words {
            u32 at[sizeof(T) / 4];
        };
        T seen = load_whole(target),
          product = Rule::combine(seen, value); /* a zero stays zero, so it may be stale */
        if (absorbs(seen, product)) {
            for (u32 k = 0; k < sizeof(T) / 4; k++)
                if (u32 sign = same_bits<Words>(seen).at[k] ^ same_bits<Words>(product).at[k])
                    atomic_xor((u32 *)target + k, sign);
            return;
        }
    }
    auto aggregate = [](V a, V b) { return Rule::aggregate(a, b); };
    update_by_swapping(
        target, value, T{1}, aggregate, [](T old, V factor) { return Rule::combine(old, factor); },
        [&](T a, T b) { return Rule::narrow(aggregate(Rule::widen(a), Rule::widen(b))); });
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
    } else if constexpr (HOW == COMBINE_MULTIPLY && sizeof(T) <= MAX_SWAPPED_BYTES) {
        multiply_element<Rule>(target, value);
    } else if constexpr (HOW == COMBINE_EXCHANGE) {
        update_by_exchange<Rule>(target, value);
    } else {
        update_under_lock<Rule>(target, value);
    }
}

#endif
