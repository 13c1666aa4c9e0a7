/* The skeleton of a fused plan: several stores, each team with a rule and a strategy of its own, and totals.
 *
 * The generated text defines RESIDENT, IS_LONG and TOTAL_COUNT; BINS(X), with X(rule, first word) for each
 * team that is binned; and TOTALS(X), with X(rule, number, address of the result) for each reduction. */
#include "cuda/kernels/combining.cuh"
#include "cuda/kernels/rows.cuh"

enum { AS_THEY_ARE, AGGREGATING, TO_BINS };

extern __shared__ uint4 all_bins[];

template <class Rule> struct Bins {
    typedef typename Rule::T T;
    typedef typename BinOf<sizeof(T)>::Word Bin;
    const Arguments &arguments;
    int word;

    DEVICE Bin *first() const {
        return (Bin *)((char *)all_bins + (u32)WORD(word + BIN_START));
    }
    DEVICE void empty() const {
        for (u32 k = threadIdx.x; k < (u32)WORD(word + BIN_COUNT); k += BLOCK_THREADS)
            first()[k] = same_bits<Bin>(Rule::identity());
    }
    DEVICE void add(u64 place, T value) const {
        aggregate_in_bin<Rule>(
            first() + (u32)(place - WORD(word + BIN_TARGET)) / sizeof(typename Rule::Element), value);
    }
    /* Blocks start at different bins, so that they do not queue for the same lines. */
    DEVICE void apply() const {
        u32 count = (u32)WORD(word + BIN_COUNT);
        for (u32 k = threadIdx.x; k < count; k += BLOCK_THREADS) {
            u32 at = (k + blockIdx.x * 32) % count;
            if (!has_same_bits(first()[at], same_bits<Bin>(Rule::identity())))
                update_element<Rule>(global<typename Rule::Element>(WORD(word + BIN_TARGET)) + at,
                                     same_bits<T>(first()[at]));
        }
    }
};

/* What a warp's places look like, going by lanes that are four or more apart. Twins among those are a sign of
 * hot elements and long runs, and not of a mesh's few repeats, which take longer to combine than to apply. */
struct Sample {
    int twins;
    bool is_coalesced; /* neighbouring lanes have neighbouring elements as it is */

    template <bool IS_ROW, class T, int N> static DEVICE Sample of(const Item<T> (&items)[N]) {
        constexpr u32 LINE = 128;
        bool same = false, near = false;
        EACH_PART (k, IS_ROW || N == 1 ? 2 : N) {
            u64 place = items[IS_ROW ? 0 : k % N].place;
            u32 other = __shfl_xor_sync(WHOLE_WARP, (u32)place, k % 2 ? 16 : 4);
            same |= place && other == (u32)place;
            near |= k == 0 && other - (u32)place + LINE <= 2 * LINE;
        }
        return {__popc(__ballot_sync(WHOLE_WARP, same)),
                !IS_ROW && __popc(__ballot_sync(WHOLE_WARP, near)) >= 16};
    }
};

template <class Rule, int HOW, bool IS_ROW, bool TRANSPOSES, class T, int N>
DEVICE void scatter(Item<T> (&items)[N], Bins<Rule> bins) {
    typedef typename Rule::Element Element;
    auto write = [&](u64 place, T value) {
        if constexpr (HOW == TO_BINS)
            bins.add(place, value);
        else
            update_element<Rule>(global<Element>(place), value);
    };
    EACH_PART (k, N)
        keep_signs_if_absorbed<Rule>(items[k].value, items[k].place != 0, (const Element *)items[k].place);
    Sample sample = HOW != AS_THEY_ARE || (TRANSPOSES && !IS_ROW) ? Sample::of<IS_ROW>(items) : Sample{};
    if (HOW != AS_THEY_ARE && sample.twins >= (HOW == TO_BINS ? EVIDENCE_FOR_BINS : 1)) {
        EACH_PART (k, N) {
            bool alive = items[k].place;
            aggregate_peers<Rule>(items[k].place, items[k].value, alive, write);
            items[k].place = alive ? items[k].place : 0;
        }
    }
    if constexpr (TRANSPOSES) {
        if (!sample.is_coalesced)
            return write_transposed<Element, IS_ROW>(items, write);
    }
    EACH_PART (k, N)
        if (items[k].place)
            write(items[k].place, items[k].value);
}

#define SCATTER(Rule, how, word, is_row, transposes, ...)                           \
    EACH_VECTOR (g) {                                                               \
        constexpr int w = 0;                                                        \
        typedef Rule::T Value;                                                      \
        Item<Value> items[] = {__VA_ARGS__};                                        \
        scatter<Rule, how, is_row, transposes>(items, Bins<Rule>{arguments, word}); \
    }

#define UPDATE_BY(r, Rule, tests, reach, streamed, base, offset) \
    update<Rule, reach>(r, Permit<true, tests>{thread}, global<Rule::Element>(base), OFFSET(offset));

#define TOTAL(r, tests, Rule)                      \
    EACH_VECTOR (g)                                \
        EACH_COLUMN (w)                            \
            if (Permit<true, tests>{thread}(g, w)) \
                writer.total_##Rule = Rule::aggregate(writer.total_##Rule, LANE(r));

#include "cuda/kernels/program.cuh"

__shared__ uint4 warp_totals[BLOCK_THREADS / 32];

/* Gives thread 0 the total of the block's values. */
template <class Rule, class T> DEVICE T block_total(T value) {
#pragma unroll
    for (int distance = 16; distance; distance /= 2)
        value = Rule::aggregate(value, warp_read(WHOLE_WARP, value, warp_lane() ^ distance));
    __syncthreads();
    if (warp_lane() == 0)
        warp_totals[threadIdx.x / 32] = same_bits<uint4>(value);
    __syncthreads();
    for (int warp = 1; threadIdx.x == 0 && warp < BLOCK_THREADS / 32; warp++)
        value = Rule::aggregate(value, same_bits<T>(warp_totals[warp]));
    return value;
}

DEVICE uint4 *partials_of(const Arguments &arguments, int number) {
    static_assert(sizeof(uint4) == TOTAL_BYTES);
    return global<uint4>(JOB_WORD(JOB_SCRATCH)) + number * gridDim.x;
}

template <class Rule, class T> DEVICE void leave_partial(const Arguments &arguments, int number, T own) {
    own = block_total<Rule>(own);
    if (threadIdx.x == 0)
        partials_of(arguments, number)[blockIdx.x] = same_bits<uint4>(own);
}

/* Whether every other block has left its partials. The ticket then is 0 again. */
DEVICE bool is_last_block(const Arguments &arguments) {
    u32 ticket = ~0U;
    if (threadIdx.x == 0)
        asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(ticket)
                     : "l"(__cvta_generic_to_global(global<u32>(JOB_WORD(JOB_TICKET)))), "r"(gridDim.x - 1)
                     : "memory");
    return __syncthreads_or(ticket == gridDim.x - 1);
}

template <class Rule> DEVICE void store_total(const Arguments &arguments, int number, u64 place) {
    bool open = gate_is_open(arguments.launch);
    typename Rule::T total = Rule::identity();
    for (u32 block = threadIdx.x; block < gridDim.x; block += BLOCK_THREADS)
        total = Rule::aggregate(total,
                                same_bits<typename Rule::T>(__ldcg(partials_of(arguments, number) + block)));
    total = block_total<Rule>(total);
    if (threadIdx.x == 0 && open)
        *global<typename Rule::Element>(place) = Rule::narrow(total);
}

#define DECLARE_TOTAL(Rule, number, place) Rule::T total_##Rule = Rule::identity();
#define LEAVE_PARTIAL(Rule, number, place) leave_partial<Rule>(arguments, number, totals.total_##Rule);
#define STORE_TOTAL(Rule, number, place) store_total<Rule>(arguments, number, place);
#define EMPTY_BINS(Rule, word)           \
    Bins<Rule>{arguments, word}.empty(); \
    __syncthreads();
#define APPLY_BINS(Rule, word) \
    __syncthreads();           \
    Bins<Rule>{arguments, word}.apply();

struct Totals {
    TOTALS(DECLARE_TOTAL)
};

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, IS_LONG ? FUSED_BLOCKS / 2 : FUSED_BLOCKS)
    ixview_fused(ARGUMENTS arguments) {
    Totals totals;
    BINS(EMPTY_BINS)
    Count block = blockIdx.x;
    do
        run_block(arguments, block, totals);
    while (RESIDENT && (block += gridDim.x) < (Count)JOB_WORD(JOB_BLOCKS));
    BINS(APPLY_BINS)
    TOTALS(LEAVE_PARTIAL)
    if (TOTAL_COUNT && is_last_block(arguments)) {
        TOTALS(STORE_TOTAL)
    }
}
