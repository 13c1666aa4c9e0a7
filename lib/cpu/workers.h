/* What the threads that run one plan have in common, and what each has for itself. */
#ifndef CPU_WORKERS_H
#define CPU_WORKERS_H

#include "cpu/footprint.h"
#include "cpu/interpret.h"
#include "cpu/turns.h"

/* The part of the loop from `first` on along `axis`, and its size counted in blocks. */
typedef struct Window {
    int axis;
    int64_t first;
    Shape shape, grid;
} Window;

/* How threads keep out of each other's way. */
typedef enum Sharing {
    SHARING_FREELY,  /* nothing repeats, or there is one thread */
    SHARING_BINS,    /* each share has bins, which are applied in turn */
    SHARING_APART,   /* a share waits only for the earlier ones whose footprints meet its own */
    SHARING_IN_TURN, /* blocks are computed side by side, and make their deferred stores in turn */
    SHARING_RUNS,    /* a grouped plan's threads take whole runs of keys */
    SHARING_RANGES,  /* each thread stores to its own range of the target */
} Sharing;

/* One share, while they run apart. */
typedef struct Progress {
    _Alignas(CACHE_LINE) atomic_int stage;
    Footprint footprint;
} Progress;

typedef struct Sweep {
    Turns turns;
    const Plan *plan;
    const Loops *loops;
    Native native;
    int64_t rows, columns; /* of a whole block */
    Window whole;
    int64_t blocks;
    bool repeats, has_totals;

    /* The blocks are cut into shares, and the result is that of running those one after another. Where that
     * decides how floats are rounded, neither the shares nor their order depend on the threads. */
    int64_t share_elements, share_blocks, shares;
    int share_bits; /* if not 0, there are 2 to this power, in the order of their numbers with the bits
                       reversed */

    Choice choice;
    Sharing sharing;
    int threads;
    const int64_t *bounds; /* of the owners */
    atomic_int_least64_t claimed;
    Progress *progress; /* for each share */
    Value *totals;      /* likewise: see totals.h */

    char *workspace;
    size_t block_bytes, bin_bytes,
        thread_bytes; /* a thread has its block, its bins, and then native room and words */

    Lock lock; /* guards the faults */
    Faults faults;
} Sweep;

typedef struct Worker {
    Block block;
    int number;
    Turn turn;
} Worker;

static inline Window window_of(const Sweep *sweep, int axis, int64_t first, int64_t count) {
    Window window = {.axis = axis, .first = first, .shape = sweep->plan->loop};
    window.shape.sizes[axis] = count;
    window.grid = block_grid(&window.shape, sweep->rows, sweep->columns);
    return window;
}

static inline void place_block(const Sweep *sweep, const Window *window, int64_t number, Block *block) {
    block_place(block, &window->shape, &window->grid, sweep->rows, sweep->columns, number);
    block->at[window->axis] += window->first;
}

/* The first block of the share that comes in that place. It may lie past the last. */
static inline int64_t first_block_of(const Sweep *sweep, int64_t place) {
    int64_t share = sweep->share_bits ? 0 : place;
    for (int bit = 0; bit < sweep->share_bits; bit++)
        share = share << 1 | (place >> bit & 1);
    return share * sweep->share_blocks;
}

/* A task for pool_run, whose argument is the sweep. */
void workers_run(void *argument, int number);

#endif
