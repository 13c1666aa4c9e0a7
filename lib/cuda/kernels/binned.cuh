/* The binned update, for a small target: each block of a resident grid pools its updates in bins of its own in
 * shared memory, and applies those that it touched at the end. SUMS says that pooling adds. */
#include "cuda/kernels/pooling.cuh"

template <bool WIDE_VALUE> struct BinOf { typedef u32 Word; };
template <> struct BinOf<true> { typedef u64 Word; };
typedef BinOf<sizeof(Rule::T) == 8>::Word Bin;

extern __shared__ Bin bins[];

/* Shared memory is fast enough for the few repeats that chance brings, so only more are worth pooling. */
constexpr int EVIDENCE = 8;

DEVICE void add_to_bin(i64 at, Rule::T value) {
    constexpr bool IS_INTEGER = (int)Rule::FAMILY == FAMILY_SIGNED || (int)Rule::FAMILY == FAMILY_UNSIGNED;
    Bin *bin = bins + (u32)at;
    if constexpr (SUMS && IS_INTEGER && sizeof(Bin) == 4) {
        atomicAdd(bin, same_bits<Bin>(value)); /* a narrow sum is right in its low bits */
    } else {
        for (Bin seen = *(volatile Bin *)bin, was = ~seen; seen != was;) {
            was = seen;
            seen = atomicCAS(bin, was, same_bits<Bin>(Rule::pool(same_bits<Rule::T>(was), value)));
        }
    }
}

struct Binned {
    const Arguments &arguments;

    template <int REACH, class May, class Offset>
    DEVICE void take(const Lanes<Rule::T> &values, May may, Rule::Element *base, Offset offset) {
        Updates<GROUPS> updates = updates_of(values, may, past_lowest(arguments, base), offset);
        updates.pool(arguments, EVIDENCE, add_to_bin);
        updates.flush(add_to_bin);
    }
};

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_binned(const Arguments arguments) {
    u32 count = (u32)SINK_WORD(SINK_LENGTH);
    Bin empty = (Bin)SINK_WORD(SINK_IDENTITY);
    for (u32 k = threadIdx.x; k < count; k += BLOCK_THREADS)
        bins[k] = empty;
    __syncthreads();
    for (Count block = blockIdx.x; block < (Count)SINK_WORD(SINK_BLOCKS); block += gridDim.x)
        run_block(arguments, block, Binned{arguments});
    __syncthreads();
    /* Blocks start at different bins, so that they do not queue for the same lines. */
    for (u32 k = threadIdx.x; k < count; k += BLOCK_THREADS) {
        u32 at = (k + blockIdx.x * 32) % count;
        if (bins[at] != empty)
            update_element<Rule>(lowest_element(arguments) + at, same_bits<Rule::T>(bins[at]));
    }
}
