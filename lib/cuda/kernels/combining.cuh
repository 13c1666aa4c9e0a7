/* Combines updates on their way to memory: within a warp, or in a block's bins. */
#ifndef CUDA_KERNELS_COMBINING_CUH
#define CUDA_KERNELS_COMBINING_CUH

#include "cuda/kernels/peers.cuh"

/* Takes the updates of a whole warp that share their element with another lane's. */
template <class Rule, class Offset, class T, class Write>
DEVICE void aggregate_peers(Offset offset, T sum, bool &alive, Write write) {
    u32 peers = __match_any_sync(WHOLE_WARP, offset) & __ballot_sync(WHOLE_WARP, alive);
    bool shares = alive && __popc(peers) > 1;
    sum = fold_peers(WHOLE_WARP, shares ? peers : 0, sum, [](T a, T b) { return Rule::aggregate(a, b); });
    if (shares && leads_peers(peers))
        write(offset, sum);
    alive &= !shares;
}

/* The bin for values of a size. */
template <int SIZE> struct BinOf { typedef u32 Word; };
template <> struct BinOf<8> { typedef u64 Word; };
template <> struct BinOf<16> { typedef c128 Word; };

/* Shared memory is fast enough for the few repeats that chance brings, so only more are worth aggregating. */
constexpr int EVIDENCE_FOR_BINS = 8;

template <class Rule, class Word, class T> DEVICE void aggregate_in_bin(Word *bin, T value) {
    constexpr bool IS_INTEGER = (int)Rule::FAMILY == FAMILY_SIGNED || (int)Rule::FAMILY == FAMILY_UNSIGNED;
    if constexpr (Rule::SUMS && IS_INTEGER && sizeof(Word) == 4) {
        atomicAdd(bin, same_bits<Word>(value)); /* a narrow sum is right in its low bits */
    } else if constexpr (sizeof(Word) == 16 && Rule::SUMS) {
        atomicAdd(&bin->re, value.re);
        atomicAdd(&bin->im, value.im);
    } else if constexpr (sizeof(Word) == 16) {
        /* The real part is its own lock: it holds a signalling NaN meanwhile, which no product is. */
        constexpr u64 LOCKED = 0x7ff0000000000001;
        u64 re;
        while ((re = atomicExch((u64 *)&bin->re, LOCKED)) == LOCKED)
            continue;
        __threadfence_block();
        T product =
            Rule::aggregate(T{same_bits<f64>(re), same_bits<f64>(atomicOr((u64 *)&bin->im, 0))}, value);
        atomicExch((u64 *)&bin->im, f64_bits(product.im));
        __threadfence_block();
        atomicExch((u64 *)&bin->re, f64_bits(product.re));
    } else {
        for (Word seen = *(volatile Word *)bin, was = ~seen; seen != was;) {
            was = seen;
            seen = atomicCAS(bin, was, same_bits<Word>(Rule::aggregate(same_bits<T>(was), value)));
        }
    }
}

#endif
