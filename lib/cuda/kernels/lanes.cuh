/* Which elements a thread takes: VECTORS runs of WIDTH neighbours along the last axis. Each is a lane. */
#ifndef CUDA_KERNELS_LANES_CUH
#define CUDA_KERNELS_LANES_CUH

#include "cuda/kernels/fault.cuh"

#define EACH_VECTOR(g) _Pragma("unroll") for (int g = 0; g < VECTORS; g++)
#define EACH_COLUMN(w) _Pragma("unroll") for (int w = 0; w < WIDTH; w++)

#if WIDE
typedef u64 Count;
#else
typedef u32 Count;
#endif

struct Arguments {
    Launch launch;
    u64 words[WORDS];
};

/* A functor takes the address of its state, which would otherwise be copied for every thread. */
#ifdef IXV_MOST_THREADS
#define ARGUMENTS const __grid_constant__ Arguments
#else
#define ARGUMENTS const Arguments
#endif

#ifndef THREADS
#define THREADS BLOCK_THREADS
#endif

/* A register of the plan. */
template <class T> struct Lanes { T at[VECTORS][WIDTH]; };

__device__ constexpr int count_bits(u32 bits) {
    return bits ? 1 + count_bits(bits & (bits - 1)) : 0;
}

struct Thread {
    Count start[VECTORS][RANK]; /* the coordinates of each vector's first lane */
    int inside[VECTORS];        /* how many of its lanes are in the loop */
    bool open;                  /* the gate */
    u64 failed_at;              /* the complement of the first element that a call failed for, or 0 */

    /* A flag for each test, and not the plan's word of bits: given (a ? 2 : 0) | (b ? 1 : 0), the assembler
     * of CUDA 13.0 can compile a comparison with 0 as `a && b`. */
    bool flags[VECTORS][WIDTH][count_bits(TESTS) + 1];

    DEVICE u64 coordinate(int g, int w, int axis) const {
        return (u64)start[g][axis] + (axis == RANK - 1 ? w : 0);
    }
    DEVICE bool has(int g, int w) const {
        return (EVEN ? 0 : w) < inside[g];
    }
    /* Whether the lane failed any of these tests. Only those in SPLITTING differ within a vector. */
    template <u32 BITS> DEVICE bool failed(int g, int w) const {
        if constexpr (BITS == 0) {
            return false;
        } else {
            constexpr int LOWEST = count_bits(TESTS & (BITS - 1) & ~BITS);
            return flags[g][BITS & ~(BITS - 1) & SPLITTING ? w : 0][LOWEST] | failed<BITS &(BITS - 1)>(g, w);
        }
    }
    template <u32 BIT, u32 NEEDS> DEVICE void test(int g, int w, bool passed) {
        constexpr int FLAG = count_bits(TESTS & (BIT - 1));
        if (BIT & SPLITTING || (BIT && w == 0))
            flags[g][w][FLAG] = !passed & !failed<NEEDS>(g, w);
    }
};

/* Whether a lane may touch memory. Unless GATED, it need not wait for the gate's word to arrive. */
template <bool GATED, u32 NEEDS> struct Permit {
    const Thread &thread;

    DEVICE bool operator()(int g, int w) const {
        return thread.has(g, w) & (thread.open | !GATED) & !thread.failed<NEEDS>(g, w);
    }
};

DEVICE void unravel(const Arguments &arguments, Count unit, Count (&at)[RANK]) {
#pragma unroll
    for (int axis = RANK - 1; axis > 0; axis--) {
        Count divisor = (Count)arguments.words[GRID_DIVISOR(axis)];
        u64 reciprocal = arguments.words[GRID_DIVISOR(axis) + 1];
        Count rest =
            WIDE ? unit / divisor : (__umulhi((u32)unit, (u32)reciprocal) + unit) >> (reciprocal >> 32);
        at[axis] = unit - rest * divisor;
        unit = rest;
    }
    at[0] = unit;
}

DEVICE int lanes_inside(const Arguments &arguments, Count column) {
    Count columns = (Count)arguments.words[GRID_COLUMNS];
    return column >= columns ? 0 : !EVEN && columns - column < WIDTH ? (int)(columns - column) : WIDTH;
}

DEVICE void place_vector(const Arguments &arguments, Count unit, bool inside, Thread &thread, int g) {
    unravel(arguments, unit, thread.start[g]);
    thread.start[g][RANK - 1] *= WIDTH;
    int lanes = EVEN ? WIDTH : lanes_inside(arguments, thread.start[g][RANK - 1]);
    thread.inside[g] = inside ? lanes : 0;
}

#if TILED
/* Visits a square of tiles by its wrapped diagonals 0, 1, -1, 2, -2, ..., so that a tile comes soon after its
 * mirror image, and finds what both read in the cache. */
DEVICE void take_diagonals(Count &row, Count &column, Count size) {
    Count shift = row % 2 ? (row + 1) / 2 : size - row / 2;
    row = column;
    column = column + shift < size ? column + shift : column + shift - size;
}

/* A thread has a square of the tile, which it can read by rows or by columns in vectors, so it transposes in
 * its registers. A warp is 8 threads wide and 4 high: both ways, it uses whole sectors of the cache. */
DEVICE void place_thread(const Arguments &arguments, Count block, Thread &thread) {
    int warp = threadIdx.x / 32, x = warp % 2 * 8 + warp_lane() % 8, y = warp / 2 * 4 + warp_lane() / 8;
    EACH_VECTOR (g) {
        Count(&at)[RANK] = thread.start[g];
        unravel(arguments, block, at);
        if (MIRRORED)
            take_diagonals(at[RANK - 2], at[RANK - 1], (Count)arguments.words[GRID_DIVISOR(RANK - 1)]);
        at[RANK - 1] = at[RANK - 1] * TILE_SIZE + x * TILE_RUN;
        at[RANK - 2] = at[RANK - 2] * TILE_SIZE + y * TILE_RUN + g;
        thread.inside[g] =
            at[RANK - 2] < (Count)arguments.words[GRID_ROWS] ? lanes_inside(arguments, at[RANK - 1]) : 0;
    }
}
#else
DEVICE void place_thread(const Arguments &arguments, Count block, Thread &thread) {
    EACH_VECTOR (g) {
        Count unit = (block * VECTORS + g) * THREADS + threadIdx.x;
        place_vector(arguments, unit, unit < (Count)arguments.words[GRID_UNITS], thread, g);
    }
}
#endif

#endif
