/* The binned update, for a small target: each block of a resident grid aggregates its updates in bins of its
 * own in shared memory, and applies those that it touched at the end. */
#include "cuda/kernels/aggregate.cuh"

/* How far `base` lies past the target's lowest element. A complex number may be aligned only as its parts, so
 * this works on bytes. */
DEVICE i64 past_lowest(const Arguments &arguments, const Rule::Element *base) {
    return ((i64)base - (i64)JOB_WORD(JOB_TARGET)) / (i64)sizeof(Rule::Element);
}

#if ONE_VALUE
/* The updates are all alike, so a bin only counts them, which takes one instruction for any type. A block
 * makes fewer than 2^32 of them. */
typedef u32 Bin;
extern __shared__ Bin bins[];
__shared__ u64 the_value;

struct Binned {
    const Arguments &arguments;
    bool has_told = false;

    DEVICE Bin empty() const {
        return 0;
    }

    template <int REACH, class May, class Offset>
    DEVICE void take(const Lanes<Rule::T> &values, May may, Rule::Element *base, Offset offset) {
        u32 shift = (u32)past_lowest(arguments, base);
        EACH_VECTOR (g)
            if (may(g, 0))
                atomicAdd(bins + (u32)((u32)offset(g, 0) + shift), 1);
        if (has_told)
            return;
        Rule::T value = {};
        EACH_VECTOR (g) {
            value = may(g, 0) ? values.at[g][0] : value;
            has_told |= may(g, 0);
        }
        u32 tellers = __ballot_sync(__activemask(), has_told);
        if (has_told && !(tellers & lanes_below()))
            atomicExch(&the_value, same_bits<u64>(value));
    }

    DEVICE Bin join_copies(u32 at) const {
        return bins[at];
    }

    /* Aggregates that many values by doubling, which is one of the orders that they could have met in. */
    DEVICE Rule::T aggregated(Bin count) const {
        Rule::T value = same_bits<Rule::T>(the_value), sum = value;
        for (int bit = 30 - __clz(count); bit >= 0; bit--) {
            sum = Rule::aggregate(sum, sum);
            sum = count >> bit & 1 ? Rule::aggregate(sum, value) : sum;
        }
        return sum;
    }
};
#else
/* Most updates of shared memory are swaps, which a hot bin takes one at a time. So neighbouring threads have
 * different copies of each. */
typedef BinOf<sizeof(Rule::T)>::Word Bin;
extern __shared__ Bin bins[];

struct Binned {
    const Arguments &arguments;

    DEVICE Bin empty() const {
        return same_bits<Bin>(Rule::identity());
    }

    template <int REACH, class May, class Offset>
    DEVICE void take(const Lanes<Rule::T> &values, May may, Rule::Element *base, Offset offset) {
        Updates<VECTORS> updates = updates_of(values, may, past_lowest(arguments, base), offset);
        u32 shift = (u32)JOB_WORD(JOB_SHIFT), copy = threadIdx.x & ((1U << shift) - 1);
        auto add_to_bin = [&](i64 at, Rule::T value) {
            aggregate_in_bin<Rule>(bins + ((u32)at << shift | copy), value);
        };
        updates.aggregate(shift > 1 ? EVIDENCE_FOR_BINS : 2, add_to_bin);
        updates.flush(add_to_bin);
    }

    DEVICE Bin join_copies(u32 at) const {
        u32 shift = (u32)JOB_WORD(JOB_SHIFT);
        Rule::T sum = same_bits<Rule::T>(bins[at << shift]);
        for (u32 copy = 1; copy >> shift == 0; copy++)
            sum = Rule::aggregate(sum, same_bits<Rule::T>(bins[at << shift | copy]));
        return same_bits<Bin>(sum);
    }

    DEVICE Rule::T aggregated(Bin bin) const {
        return same_bits<Rule::T>(bin);
    }
};
#endif

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_binned(ARGUMENTS arguments) {
    Binned writer = {arguments};
    u32 count = (u32)JOB_WORD(JOB_LENGTH);
    for (u32 k = threadIdx.x; k < count << JOB_WORD(JOB_SHIFT); k += BLOCK_THREADS)
        bins[k] = writer.empty();
    __syncthreads();
    for (Count block = blockIdx.x; block < (Count)JOB_WORD(JOB_BLOCKS); block += gridDim.x)
        run_block(arguments, block, writer);
    __syncthreads();
    /* Blocks start at different bins, so that they do not queue for the same lines. */
    for (u32 k = threadIdx.x; k < count; k += BLOCK_THREADS) {
        u32 at = (k + blockIdx.x * 32) % count;
        Bin bin = writer.join_copies(at);
        if (!has_same_bits(bin, writer.empty()))
            update_element<Rule>(lowest_element(arguments) + at, writer.aggregated(bin));
    }
}
