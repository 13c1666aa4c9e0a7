/* The skeleton of a fused plan: several stores, each team with a rule and a strategy of its own, and totals.
 *
 * The generated text defines RESIDENT and TOTAL_COUNT; BINS(X), with X(rule, first word) for each team that
 * is binned; and TOTALS(X), with X(rule, number, address of the result) for each reduction. */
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

/* How many lanes share a place with one that is four or more away. That finds hot elements and long runs, and
 * not a mesh's few repeats among neighbours, which take longer to combine than to apply. */
DEVICE int count_twins(u64 place) {
    bool same = false;
#pragma unroll
    for (int distance = 4; distance < 32; distance *= 2)
        same |= __shfl_xor_sync(WHOLE_WARP, (u32)place, distance) == (u32)place;
    return __popc(__ballot_sync(WHOLE_WARP, same && place));
}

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
    if constexpr (HOW != AS_THEY_ARE) {
        bool repeats = false;
        EACH_PART (k, N) {
            if (!IS_ROW || k == 0)
                repeats = count_twins(items[k].place) >= (HOW == TO_BINS ? EVIDENCE_FOR_BINS : 1);
            bool alive = items[k].place;
            if (repeats)
                aggregate_peers<Rule>(items[k].place, items[k].value, alive, write);
            items[k].place = alive ? items[k].place : 0;
        }
    }
    if constexpr (TRANSPOSES) {
        write_transposed<Element, IS_ROW>(items, write);
    } else {
        EACH_PART (k, N)
            if (items[k].place)
                write(items[k].place, items[k].value);
    }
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
    bool is_last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicInc(global<u32>(JOB_WORD(JOB_TICKET)), gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    return __syncthreads_or(is_last);
}

template <class Rule> DEVICE void store_total(const Arguments &arguments, int number, u64 place) {
    typename Rule::T total = Rule::identity();
    for (u32 block = threadIdx.x; block < gridDim.x; block += BLOCK_THREADS)
        total = Rule::aggregate(total,
                                same_bits<typename Rule::T>(__ldcg(partials_of(arguments, number) + block)));
    total = block_total<Rule>(total);
    if (threadIdx.x == 0 && gate_is_open(arguments.launch))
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

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_fused(ARGUMENTS arguments) {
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
