/* What the two kernels of the segmented update share: where a thread stands, the partial result of a run of
 * equal keys, and its way to the target.
 *
 * The generated text defines KEY, KEY_AXIS, LANES, CHUNK and OVERWRITES; and TARGET, the store's address, in
 * which the register TARGET_ROW has the key less one. */
#ifndef CUDA_KERNELS_RUNS_CUH
#define CUDA_KERNELS_RUNS_CUH

#include "cuda/kernels/program.cuh"

#define ELEMENT_AT(reach, streamed, base, offset) global<Rule::Element>(base) + (i64)(offset)
#define REACH_OF(reach, ...) reach
constexpr bool IS_VECTOR = TARGET(REACH_OF) == REACH_VECTOR;

typedef Vector<Rule::Element, WIDTH> Elements;

/* Streamed, so that the cache keeps what is gathered. */
DEVICE void store_result(Elements *to, const Elements &elements) {
    if constexpr (sizeof(Elements) % 16 == 0) {
#pragma unroll
        for (int k = 0; k < sizeof(Elements) / 16; k++)
            __stcs((uint4 *)to + k, ((const uint4 *)&elements)[k]);
    } else
        *to = elements;
}

/* A sum that overwrites starts from the result of no values. Any other must know whether all were skipped. */
constexpr bool STARTS_FROM_ZERO = OVERWRITES && Rule::SUMS, MAY_BE_EMPTY = TESTS && !STARTS_FROM_ZERO;

template <bool> struct Liveness {
    u32 live; /* a bit for each column that has a value */
    DEVICE void enliven(u32 columns) {
        live |= columns;
    }
};
template <> struct Liveness<false> {
    static constexpr u32 live = (1U << WIDTH) - 1;
    DEVICE void enliven(u32) {}
};

struct Partial : Liveness<MAY_BE_EMPTY> {
    alignas(WIDTH * sizeof(Rule::T) < 16 ? WIDTH * sizeof(Rule::T) : 16) Rule::T at[WIDTH];

    static DEVICE Partial empty() {
        Partial partial = {};
        EACH_COLUMN (w)
            partial.at[w] = STARTS_FROM_ZERO ? Rule::T{} : Rule::identity();
        return partial;
    }

    DEVICE void add(int w, Rule::T value) {
        at[w] = Rule::aggregate(at[w], value);
        this->enliven(1U << w);
    }

    DEVICE void join(const Partial &other) {
        EACH_COLUMN (w)
            at[w] = Rule::aggregate(at[w], other.at[w]);
        this->enliven(other.live);
    }
};

/* A thread's columns. A crew is LANES neighbouring threads, which between them have one tile of a row. The
 * blocks of one tile are neighbours, so the cache holds that slice of a gathered array. */
struct Columns {
    const Arguments &arguments;
    u32 crew, part; /* the latter is which of a tile's blocks this is */
    Count unit, at[RANK];
    bool inside;

    DEVICE Columns(const Arguments &given, u32 crews, u32 parts) : arguments(given) {
        crew = threadIdx.x / LANES;
        part = blockIdx.x % parts;
        unit = (Count)(blockIdx.x / parts) * LANES + threadIdx.x % LANES;
        inside = crew < crews && unit < (Count)WORD(GRID_UNITS);
        unravel(arguments, unit, at);
        at[RANK - 1] *= WIDTH;
    }

    DEVICE Count count() const {
        return (Count)JOB_WORD(SEGMENT_COUNT);
    }
    DEVICE KEY key(Count edge) const {
        return global<const KEY>(JOB_WORD(SEGMENT_KEYS))[edge];
    }
    /* The first edge of a share. */
    DEVICE Count start_of(u32 share) const {
        return share * (Count)JOB_WORD(SEGMENT_SHARE);
    }

    /* What a share has of a run that began before it and ends in it, and of the one that it leaves open. */
    DEVICE Partial &head_of(u32 share) const {
        return global<Partial>(JOB_WORD(SEGMENT_SCRATCH))[2 * share * WORD(GRID_UNITS) + unit];
    }
    DEVICE Partial &tail_of(u32 share) const {
        return (&head_of(share))[WORD(GRID_UNITS)];
    }

    DEVICE void place(Thread &thread, int g, Count edge) const {
#pragma unroll
        for (int axis = 0; axis < RANK; axis++)
            thread.start[g][axis] = axis == KEY_AXIS ? edge : at[axis];
    }

    DEVICE Rule::Element *element(KEY key, int w) const {
        constexpr int g = 0;
        Thread thread;
        place(thread, g, 0);
        Lanes<i64> TARGET_ROW;
        LANE(TARGET_ROW) = (i64)(KEY)(key - 1);
        return TARGET(ELEMENT_AT);
    }

    DEVICE Elements read(KEY key) const {
        Elements old = {};
        if constexpr (!OVERWRITES && IS_VECTOR)
            old = *(const Elements *)element(key, 0);
        else if constexpr (!OVERWRITES)
            EACH_COLUMN (w)
                old.at[w] = *element(key, w);
        return old;
    }

    DEVICE void put(KEY key, const Elements &elements) const {
        if constexpr (IS_VECTOR)
            store_result((Elements *)element(key, 0), elements);
        else
            EACH_COLUMN (w)
                *element(key, w) = elements.at[w];
    }

    /* `old` is what `read` gave. */
    DEVICE void write(KEY key, Elements old, const Partial &run) const {
        EACH_COLUMN (w)
            if (run.live >> w & 1)
                old.at[w] = OVERWRITES ? Rule::narrow(run.at[w]) : Rule::combine(old.at[w], run.at[w]);
        if (OVERWRITES || run.live == (1U << WIDTH) - 1)
            put(key, old);
        else if (WIDTH > 1)
            EACH_COLUMN (w)
                if (run.live >> w & 1)
                    *element(key, w) = old.at[w];
    }

    /* Zeroes the rows that lie between a key and the one `step` above it. */
    DEVICE void clear_after(KEY key, u32 step) const {
#pragma unroll 1
        for (u32 k = 1; OVERWRITES && k < step; k++)
            put(key + k, Elements{});
    }
};

#endif
