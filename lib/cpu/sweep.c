#include "cpu/sweep.h"

#include "base/memory.h"
#include "base/pool.h"
#include "cpu/bins.h"
#include "cpu/fused.h"
#include "cpu/interpret.h"
#include "cpu/owners.h"

enum {
    SHARE_ELEMENTS = 1 << 15, /* claimed at a time: some 20 us of the lightest work */
    FUSED_ELEMENTS = 1 << 18, /* between two polls for an interrupt: at most some 5 ms */
    TILE_ROWS = 16,           /* a transposed load then uses whole cache lines of f32 */
    SMALL_WORKSPACE = 8 << 10,
    SAMPLED_BLOCKS = 16,
    SAMPLED_EACH = 32,
};

/* The part of the loop from `first` on along `axis`, and its size counted in blocks. */
typedef struct Window {
    int axis;
    int64_t first;
    Shape shape, grid;
} Window;

typedef struct Sweep {
    const Plan *plan;
    const Loops *loops;
    Fused fused;
    int64_t rows, columns; /* of a whole block */
    Window whole;
    int64_t blocks;

    Choice choice;
    int threads;
    int64_t share_elements;
    const int64_t *bounds; /* of the owners */
    atomic_int_least64_t claimed;
    char *workspace;
    size_t block_bytes, thread_bytes; /* a thread's bins follow its block */

    Lock lock; /* guards the rest, and the target while bins are applied to it */
    Faults faults;
} Sweep;

typedef struct Worker {
    Block block;
    Fused fused;
} Worker;

static Window window_of(const Sweep *sweep, int axis, int64_t first, int64_t count) {
    Window window = {.axis = axis, .first = first, .shape = sweep->plan->loop};
    window.shape.sizes[axis] = count;
    window.grid = block_grid(&window.shape, sweep->rows, sweep->columns);
    return window;
}

/* But for tiles, a block is part of one row or some whole rows, so that the blocks are in row-major order. */
static void cut_into_blocks(Sweep *sweep) {
    const Shape *loop = &sweep->plan->loop;
    int last = loop->ndim - 1;
    int64_t capacity = block_capacity(sweep->plan);
    sweep->columns = lesser(loop->sizes[last], sweep->plan->transposed ? capacity / TILE_ROWS : capacity);
    sweep->rows = last ? lesser(loop->sizes[last - 1], capacity / sweep->columns) : 1;
    sweep->whole = window_of(sweep, 0, 0, loop->sizes[0]);
    sweep->blocks = shape_count(&sweep->whole.grid);
}

static void place_block(const Sweep *sweep, const Window *window, int64_t number, Block *block) {
    block_place(block, &window->shape, &window->grid, sweep->rows, sweep->columns, number);
    block->at[window->axis] += window->first;
}

static void run_fused(const Sweep *sweep, Worker *worker, int64_t begin, int64_t end) {
    Block *block = &worker->block;
    while ((begin = worker->fused.run(&worker->fused, begin, end)) < end) {
        block->at[0] = begin;
        block->rows = 1;
        block->columns = lesser(sweep->columns, end - begin);
        block_run(block);
        begin += block->columns;
    }
}

/* Runs the window's blocks from `begin` up to `end`. False if it is interrupted. */
static bool run_blocks(const Sweep *sweep, Worker *worker, const Window *window, int64_t begin, int64_t end) {
    Block *block = &worker->block;
    if (worker->fused.run) {
        int64_t last = window->first + lesser(end * sweep->columns, window->shape.sizes[0]);
        for (int64_t at = window->first + begin * sweep->columns, stop; at < last; at = stop) {
            stop = lesser(at + FUSED_ELEMENTS, last);
            if (block_is_interrupted(block, stop - at))
                return false;
            run_fused(sweep, worker, at, stop);
        }
        return true;
    }
    for (int64_t number = begin, done = 0; number < end; number++) {
        /* A host function has one thread, and so this call has the whole loop. */
        if (block_has_stopped(block) && !sweep->plan->stores[0].zeroes) {
            block->faults.count += block->faults.count ? (u64)(shape_count(&window->shape) - done) : 0;
            return true;
        }
        if (block_is_interrupted(block, sweep->rows * sweep->columns))
            return false;
        place_block(sweep, window, number, block);
        block_run(block);
        done += block_count(block, SPREAD_ALL);
    }
    return true;
}

static void claim_blocks(Sweep *sweep, Worker *worker) {
    int64_t share = sweep->threads == 1 ? sweep->blocks
                                        : (sweep->share_elements - 1) / (sweep->rows * sweep->columns) + 1;
    for (int64_t begin; (begin = atomic_fetch_add(&sweep->claimed, share)) < sweep->blocks;)
        if (!run_blocks(sweep, worker, &sweep->whole, begin, lesser(begin + share, sweep->blocks)))
            return;
}

/* A share of the keys stands for the runs that start in it. */
static void claim_runs(Sweep *sweep, Worker *worker) {
    const Plan *plan = sweep->plan;
    int axis = plan_key_axis(plan);
    int64_t count = plan->loop.sizes[axis],
            share = (sweep->share_elements - 1) / (shape_count(&plan->loop) / count) + 1;
    Keys keys = {plan->addresses[plan->keys].data, (u64)count, dtype_size(plan->addresses[plan->keys].dtype)};
    for (int64_t at; (at = atomic_fetch_add(&sweep->claimed, share)) < count;) {
        int64_t begin = at ? (int64_t)run_end(keys, (u64)at - 1) : 0;
        int64_t end = (int64_t)run_end(keys, (u64)lesser(at + share, count) - 1);
        if (begin == end)
            continue;
        Window window = window_of(sweep, axis, begin, end - begin);
        run_blocks(sweep, worker, &window, 0, shape_count(&window.grid));
    }
}

/* Each range costs a pass over the whole loop. A thread that has made one and finds ranges left takes them
 * all in one more, since the others are not coming. Every pass meets every fault, so only that of the first
 * range counts them. */
static void claim_ranges(Sweep *sweep, Worker *worker) {
    Faults faults = {0};
    for (int64_t wanted = 1, first; (first = atomic_fetch_add(&sweep->claimed, wanted)) < sweep->threads;
         wanted = MAX_OWNERS) {
        int64_t lowest = sweep->bounds[first];
        Span owned = {lowest, sweep->bounds[lesser(first + wanted, sweep->threads)] - lowest};
        worker->block.owned = &owned;
        fused_restrict(&worker->fused, sweep->plan, owned);
        run_blocks(sweep, worker, &sweep->whole, 0, sweep->blocks);
        worker->block.owned = NULL;
        if (first == 0)
            faults = worker->block.faults;
    }
    worker->block.faults = faults;
}

static void claim_for_bins(Sweep *sweep, Worker *worker, char *bins) {
    char *target = bins_start(sweep->plan, sweep->loops, bins);
    fused_redirect(&worker->fused, sweep->plan, target);
    worker->block.target = target;
    claim_blocks(sweep, worker);
    lock_take(&sweep->lock);
    bins_finish(sweep->plan, bins);
    lock_drop(&sweep->lock);
}

static void work(void *argument, int number) {
    Sweep *sweep = argument;
    Worker worker;
    worker.fused = sweep->fused;
    const Block *block = &worker.block;
    char *workspace = sweep->workspace + (size_t)number * sweep->thread_bytes;
    block_init(&worker.block, sweep->plan, sweep->loops, sweep->rows * sweep->columns, workspace);
    if (sweep->choice.strategy == STRATEGY_GROUPED)
        claim_runs(sweep, &worker);
    else if (sweep->choice.strategy == STRATEGY_OWNED)
        claim_ranges(sweep, &worker);
    else if (sweep->choice.strategy == STRATEGY_BINNED)
        claim_for_bins(sweep, &worker, workspace + sweep->block_bytes);
    else
        claim_blocks(sweep, &worker);
    if (!block->faults.count)
        return;
    lock_take(&sweep->lock);
    faults_add(&sweep->faults, &block->faults);
    lock_drop(&sweep->lock);
}

/* Looks at where blocks from all over the loop would store, and falls back on one thread if they say so. */
static void divide_among_owners(Sweep *sweep, const Stream *stream, int64_t *bounds) {
    Block block;
    block_init(&block, sweep->plan, sweep->loops, sweep->rows * sweep->columns, sweep->workspace);
    int64_t sample[SAMPLED_BLOCKS * SAMPLED_EACH];
    int count = 0;
    for (int k = 0; k < SAMPLED_BLOCKS; k++) {
        place_block(sweep, &sweep->whole, sweep->blocks * k / SAMPLED_BLOCKS, &block);
        count += block_sample(&block, SAMPLED_EACH, sample + count);
    }
    sweep->bounds = bounds;
    bool pays = count && owners_divide(sweep->plan, stream->machine, sample, count, sweep->threads, bounds);
    if (!pays && !(count && stream->asked)) {
        sweep->choice = (Choice){STRATEGY_PLAIN, "a sample of the indices lies close together"};
        sweep->threads = 1;
    }
}

/* The result is always that of one thread. */
static int count_threads(const Plan *plan, Strategy asked) {
    Strategy strategy = plan->choice.strategy;
    int threads = strategy == STRATEGY_PLAIN && plan->stores[0].repeats ? 1 : strategy_threads(plan, asked);
    return strategy == STRATEGY_OWNED ? (int)lesser(threads, MAX_OWNERS) : threads;
}

Error *sweep_plan(Stream *stream, const Plan *plan, const Loops *loops, Faults *faults) {
    Sweep sweep = {.plan = plan, .loops = loops, .lock = LOCK_INITIALIZER};
    fused_find(plan, loops, &sweep.fused);
    cut_into_blocks(&sweep);
    sweep.choice = plan->choice;
    sweep.threads = count_threads(plan, stream->asked);
    /* A strategy that was asked for shares even a small loop. */
    sweep.share_elements =
        stream->asked ? lesser(SHARE_ELEMENTS, shape_count(&plan->loop) / 8 + 1) : SHARE_ELEMENTS;
    sweep.block_bytes = block_workspace_size(plan, sweep.rows * sweep.columns);
    sweep.thread_bytes = sweep.block_bytes + (sweep.choice.strategy == STRATEGY_BINNED ? bins_size(plan) : 0);

    _Alignas(64) char small[SMALL_WORKSPACE];
    size_t size = (size_t)sweep.threads * sweep.thread_bytes;
    char *large = size > sizeof small ? memory_allocate_data(size) : NULL;
    if (size > sizeof small && !large)
        return error_no_memory();
    sweep.workspace = large ? large : small;
    int64_t bounds[MAX_OWNERS + 1];
    if (sweep.choice.strategy == STRATEGY_OWNED)
        divide_among_owners(&sweep, stream, bounds);
    STREAM_EXPLAIN(stream, plan, sweep.choice, "%d thread%s", sweep.threads, sweep.threads > 1 ? "s" : "");
    pool_run(sweep.threads, work, &sweep);
    memory_free(large);
    *faults = sweep.faults;
    return interrupt_error();
}
