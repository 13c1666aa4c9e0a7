/* Which elements a thread takes: GROUPS runs of WIDTH neighbours along the last axis. Each is a lane. */
#ifndef CUDA_KERNELS_LANES_CUH
#define CUDA_KERNELS_LANES_CUH

#include "cuda/kernels/fault.cuh"

#define EACH_GROUP(g) _Pragma("unroll") for (int g = 0; g < GROUPS; g++)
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

/* A register of the plan. */
template <class T> struct Lanes { T at[GROUPS][WIDTH]; };

struct Thread {
    Count start[GROUPS][RANK]; /* the coordinates of each group's first lane */
    int inside[GROUPS];        /* how many of its lanes are in the loop */
    bool open;                 /* the gate */
    u32 failed[GROUPS][WIDTH]; /* the tests that each lane failed */

    DEVICE u64 coordinate(int g, int w, int axis) const {
        return (u64)start[g][axis] + (axis == RANK - 1 ? w : 0);
    }
    DEVICE bool has(int g, int w) const {
        return (EVEN ? 0 : w) < inside[g];
    }
    DEVICE void test(int g, int w, bool passed, u32 bit, u32 needs) {
        failed[g][w] |= passed | ((failed[g][w] & needs) != 0) ? 0 : bit;
    }
};

/* Whether a lane may touch memory. Unless `gated`, it need not wait for the gate's word to arrive. */
struct Permit {
    const Thread &thread;
    bool gated;
    u32 needs;

    DEVICE bool operator()(int g, int w) const {
        return thread.has(g, w) & (thread.open | !gated) & !(thread.failed[g][w] & needs);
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

#if TILED
/* A thread has a square of the tile, which it can read by rows or by columns in vectors, so it transposes in
 * its registers. A warp is 8 threads wide and 4 high: both ways, it uses whole sectors of the cache. */
DEVICE void place_thread(const Arguments &arguments, Thread &thread) {
    int warp = threadIdx.x / 32, x = warp % 2 * 8 + warp_lane() % 8, y = warp / 2 * 4 + warp_lane() / 8;
    EACH_GROUP (g) {
        Count(&at)[RANK] = thread.start[g];
        unravel(arguments, blockIdx.x, at);
        at[RANK - 1] = at[RANK - 1] * TILE_SIZE + x * TILE_RUN;
        at[RANK - 2] = at[RANK - 2] * TILE_SIZE + y * TILE_RUN + g;
        thread.inside[g] =
            at[RANK - 2] < (Count)arguments.words[GRID_ROWS] ? lanes_inside(arguments, at[RANK - 1]) : 0;
    }
}
#else
DEVICE void place_thread(const Arguments &arguments, Thread &thread) {
    EACH_GROUP (g) {
        Count unit = ((Count)blockIdx.x * GROUPS + g) * BLOCK_THREADS + threadIdx.x;
        unravel(arguments, unit, thread.start[g]);
        thread.start[g][RANK - 1] *= WIDTH;
        int lanes = EVEN ? WIDTH : lanes_inside(arguments, thread.start[g][RANK - 1]);
        thread.inside[g] = unit < (Count)arguments.words[GRID_UNITS] ? lanes : 0;
    }
}
#endif

#endif
