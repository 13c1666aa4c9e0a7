/* A reduction. A block has a tile of results, and for each some threads that share one split of its elements.
 * If there are several splits, the second kernel combines them. The grouping follows from the sizes alone.
 *
 * The generated text defines BY_COLUMNS, INTO_EXISTING, REDUCTION_TYPES, and COMBINED or COMBINING_CALL.
 * Neighbouring threads have neighbouring results if BY_COLUMNS, and else neighbouring elements of one result.
 */
#include "cuda/kernels/program.cuh"

#define TYPES(Type, Unsigned, family, Stored, StoredPart, stored_family)  \
    typedef Type T;                                                       \
    typedef Unsigned U;                                                   \
    typedef Stored Result;                                                \
    DEVICE Result as_result(T value) {                                    \
        return CONVERT(family, stored_family, Stored, StoredPart, value); \
    }
REDUCTION_TYPES

/* A functor has no known identity, so a result in the making may have no value yet. */
struct Partial {
    T value;
    bool has;
};
static_assert(sizeof(Partial) <= PARTIAL_BYTES);

struct Reducer {
    const Arguments &arguments;
    Partial own = {};
    u32 lanes, lane; /* how many of the block's threads share a result, and which of them this is */
    u32 split;
    Count result;
    bool inside, open;
#ifdef COMBINING_CALL
    FirstFailure failure = {};
#endif

    DEVICE explicit Reducer(const Arguments &given) : arguments(given) {
        int shift = (int)JOB_WORD(REDUCE_SHIFT);
        u32 near = threadIdx.x & ((1U << shift) - 1), far = threadIdx.x >> shift,
            tiles = (u32)JOB_WORD(REDUCE_TILES);
        u32 results = BY_COLUMNS ? 1U << shift : BLOCK_THREADS >> shift;
        lanes = BY_COLUMNS ? BLOCK_THREADS >> shift : 1U << shift;
        lane = BY_COLUMNS ? far : near;
        split = blockIdx.x / tiles;
        result = (Count)(blockIdx.x % tiles) * results + (BY_COLUMNS ? near : far);
        inside = result < (Count)JOB_WORD(REDUCE_RESULTS);
        open = gate_is_open(arguments.launch);
    }

    DEVICE void add(T b, bool has) {
        T a = own.value;
#ifdef COMBINING_CALL
        if (has & own.has)
            b = same_bits<T>(COMBINING_CALL(failure, a, b));
#else
        b = own.has ? (T)(COMBINED) : b;
#endif
        own.value = has ? b : a;
        own.has |= has;
    }

    template <class May> DEVICE void fold(const Lanes<T> &values, May may) {
        EACH_VECTOR (g)
            EACH_COLUMN (w)
                add(values.at[g][w], may(g, w));
    }

    /* Leaves the block's result with lane 0. */
    DEVICE void join_lanes() {
        __shared__ Partial partials[BLOCK_THREADS];
        u32 apart = BY_COLUMNS ? BLOCK_THREADS / lanes : 1;
        for (u32 half = lanes / 2; half; half /= 2) {
            if (lane >= half && lane < 2 * half)
                partials[threadIdx.x] = own;
            __syncthreads();
            if (lane < half)
                add(partials[threadIdx.x + half * apart].value, partials[threadIdx.x + half * apart].has);
        }
    }

    DEVICE Partial &partial_of(u32 which) const {
        return global<Partial>(JOB_WORD(REDUCE_SCRATCH))[which * JOB_WORD(REDUCE_RESULTS) + result];
    }

    DEVICE void store_result() {
        T initial = scalar_at<T>(arguments, GRID_WORDS(RANK) + REDUCE_INITIAL);
#ifdef COMBINING_CALL
        add(initial, open);
#endif
        if (open || !INTO_EXISTING)
            global<Result>(JOB_WORD(REDUCE_OUT))[result] =
                open ? as_result(own.has ? own.value : initial) : Result{};
    }

    DEVICE void finish(bool is_last) {
        join_lanes();
        if (inside && lane == 0) {
            if (is_last)
                store_result();
            else
                partial_of(split) = own;
        }
#ifdef COMBINING_CALL
        failure.record(arguments.launch);
#endif
    }
};

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_reduce(ARGUMENTS arguments) {
    Reducer reducer(arguments);
    Count units = (Count)JOB_WORD(REDUCE_UNITS), splits = (Count)JOB_WORD(REDUCE_SPLITS);
    Count chunk = (Count)reducer.lanes * VECTORS;
    for (Count first = reducer.split * chunk; first < units; first += splits * chunk) {
        Thread thread = {};
        thread.open = reducer.open;
        EACH_VECTOR (g) {
            Count unit = first + g * reducer.lanes + reducer.lane;
            Count at = BY_COLUMNS ? unit * (Count)JOB_WORD(REDUCE_RESULTS) + reducer.result
                                  : reducer.result * units + unit;
            place_vector(arguments, at, reducer.inside && unit < units, thread, g);
        }
        run_program(arguments, thread, reducer);
    }
    reducer.finish(splits == 1);
    if (!reducer.open)
        count_as_dropped(arguments.launch);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_join_splits(ARGUMENTS arguments) {
    constexpr int IN_FLIGHT = 8;
    Reducer reducer(arguments);
    u32 splits = reducer.inside ? (u32)JOB_WORD(REDUCE_SPLITS) : 0;
    for (u32 first = reducer.lane; first < splits; first += IN_FLIGHT * reducer.lanes) {
        Partial partials[IN_FLIGHT];
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++)
            partials[k] = first + k * reducer.lanes < splits ? reducer.partial_of(first + k * reducer.lanes)
                                                             : Partial{};
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++)
            reducer.add(partials[k].value, partials[k].has);
    }
    reducer.finish(true);
}
