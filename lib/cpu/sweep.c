#include "cpu/sweep.h"

#include "base/memory.h"
#include "base/pool.h"
#include "cpu/bins.h"
#include "cpu/interpret.h"
#include "cpu/owners.h"
#include "cpu/totals.h"
#include "cpu/turns.h"

enum {
    SHARE_ELEMENTS = 1 << 15, /* claimed at a time: some 20 us of the lightest work */
    FOR_EACH_BIN = 64,        /* updates in a share, so that adding up its bins takes a few percent */
    MAX_BINNED_SHARES = 256,
    TILE_ROWS = 16, /* a transposed load then uses whole cache lines of f32 */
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
    Native native;
    int64_t rows, columns; /* of a whole block */
    Window whole;
    int64_t blocks;

    Choice choice;
    int threads;
    Pacing pacing;
    bool repeats, has_totals;
    int64_t share_elements;
    const int64_t *bounds; /* of the owners */
    atomic_int_least64_t claimed;
    char *workspace;
    size_t block_bytes, bin_bytes,
        thread_bytes; /* a thread has its block, its bins, and then native room and words */

    Lock lock; /* guards the faults */
    Faults faults;

    /* These two are large, so they are not cleared with the rest. */
    Turns turns; /* guard the totals, and the targets if there are bins or stores are deferred */
    Totals totals;
} Sweep;

typedef struct Worker {
    Block block;
    int number;
    Turn turn;
    Totals totals; /* of the share under way */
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

/* Runs the window's blocks from `begin` up to `end`. False if it is interrupted. */
static bool run_blocks(const Sweep *sweep, Worker *worker, const Window *window, int64_t begin, int64_t end) {
    Block *block = &worker->block;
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
        if (sweep->has_totals)
            totals_add_block(block, &worker->totals);
        done += block_count(block, SPREAD_ALL);
    }
    return true;
}

static bool is_binned(const Sweep *sweep) {
    return sweep->choice.strategy == STRATEGY_BINNED;
}

/* In blocks. Where it decides how floats are rounded, it does not depend on the threads. */
static int64_t size_of_share(const Sweep *sweep) {
    if (is_binned(sweep)) {
        int64_t shares = sweep->plan->fused ? 2 : sweep->threads;
        int64_t most =
            lesser(bins_count_updates(sweep->plan) / FOR_EACH_BIN,
                   lesser(shape_count(&sweep->plan->loop) / sweep->share_elements, MAX_BINNED_SHARES));
        while (2 * shares <= most)
            shares *= 2;
        return divide_up(sweep->blocks, shares);
    }
    if (sweep->threads == 1 && !sweep->has_totals)
        return sweep->blocks;
    return sweep->repeats ? 1 : divide_up(sweep->share_elements, sweep->rows * sweep->columns);
}

/* False if it is interrupted. */
static bool run_in_turn(Sweep *sweep, Worker *worker, int64_t begin, int64_t end) {
    const Plan *plan = sweep->plan;
    if (is_binned(sweep))
        bins_empty(worker->block.plan, sweep->loops);
    totals_start(plan, &worker->totals);
    bool finished = run_blocks(sweep, worker, &sweep->whole, begin, end);
    turn_await(&worker->turn);
    if (is_binned(sweep))
        bins_apply(plan, worker->block.plan, sweep->loops);
    totals_add(plan, sweep->loops, &sweep->totals, &worker->totals);
    turn_pass(&worker->turn);
    return finished && !(worker->number && sweep->turns.crowded);
}

static void claim_blocks(Sweep *sweep, Worker *worker) {
    int64_t share = size_of_share(sweep);
    bool takes_turns = is_binned(sweep) || sweep->has_totals || (sweep->repeats && sweep->threads > 1);
    for (int64_t begin; (begin = atomic_fetch_add(&sweep->claimed, share)) < sweep->blocks;) {
        int64_t end = lesser(begin + share, sweep->blocks);
        worker->turn.share = begin / share;
        if (!(takes_turns ? run_in_turn(sweep, worker, begin, end)
                          : run_blocks(sweep, worker, &sweep->whole, begin, end)))
            return;
    }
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
        const Address *target = &sweep->plan->addresses[sweep->plan->stores[0].address];
        worker->block.job.lowest = (uintptr_t)target->data + (u64)lowest * (u64)dtype_size(target->dtype);
        worker->block.job.length = (u64)owned.length * (u64)dtype_size(target->dtype);
        run_blocks(sweep, worker, &sweep->whole, 0, sweep->blocks);
        worker->block.owned = NULL;
        if (first == 0)
            faults = worker->block.faults;
    }
    worker->block.faults = faults;
}

static void start_worker(Sweep *sweep, int number, Worker *worker) {
    char *workspace = sweep->workspace + (size_t)number * sweep->thread_bytes;
    char *bins = workspace + sweep->block_bytes, *room = bins + sweep->bin_bytes;
    const Plan *plan = is_binned(sweep) ? bins_redirect(sweep->plan, bins) : sweep->plan;
    worker->number = number;
    worker->turn = (Turn){.turns = &sweep->turns};
    block_init(&worker->block, plan, sweep->loops, sweep->rows * sweep->columns, workspace);
    if (!sweep->native.run)
        return;
    u64 *words = (u64 *)(room + sweep->native.room_bytes);
    native_rebase(&sweep->native, plan, words);
    block_use_native(&worker->block, &sweep->native, words, room);
    worker->block.job.await_turn = sweep->pacing.defers && !sweep->pacing.owns ? turn_await : NULL;
    worker->block.job.context = &worker->turn;
}

static void work(void *argument, int number) {
    Sweep *sweep = argument;
    Worker worker;
    const Block *block = &worker.block;
    start_worker(sweep, number, &worker);
    if (sweep->choice.strategy == STRATEGY_GROUPED)
        claim_runs(sweep, &worker);
    else if (sweep->choice.strategy == STRATEGY_OWNED)
        claim_ranges(sweep, &worker);
    else
        claim_blocks(sweep, &worker);
    if (!block->faults.count)
        return;
    lock_take(&sweep->lock);
    faults_add(&sweep->faults, &block->faults);
    lock_drop(&sweep->lock);
}

/* Looks at where blocks from all over the loop would store, and gives up the strategy if they say so. */
static Error *divide_among_owners(Sweep *sweep, const Stream *stream, int64_t *bounds) {
    char *workspace = memory_allocate_data(sweep->block_bytes);
    if (!workspace)
        return error_no_memory();
    Block block;
    block_init(&block, sweep->plan, sweep->loops, sweep->rows * sweep->columns, workspace);
    int64_t sample[SAMPLED_BLOCKS * SAMPLED_EACH];
    int count = 0;
    for (int k = 0; k < SAMPLED_BLOCKS; k++) {
        place_block(sweep, &sweep->whole, sweep->blocks * k / SAMPLED_BLOCKS, &block);
        count += block_sample(&block, SAMPLED_EACH, sample + count);
    }
    memory_free(workspace);
    sweep->bounds = bounds;
    sweep->threads = (int)lesser(sweep->threads, MAX_OWNERS);
    bool pays = count && owners_divide(sweep->plan, stream->machine, sample, count, sweep->threads, bounds);
    if (!pays && !(count && stream->asked))
        sweep->choice = (Choice){STRATEGY_PLAIN, "a sample of the indices lies close together"};
    return NULL;
}

/* Finds the machine code and the threads. Plain stores that repeat are made in the loop's order, so threads
 * can share only the computing, which takes code that defers them. */
static void set_pace(Sweep *sweep, const Stream *stream) {
    const Plan *plan = sweep->plan;
    bool in_order = sweep->repeats && sweep->choice.strategy == STRATEGY_PLAIN;
    if (in_order && sweep->threads > 1)
        sweep->threads = (int)lesser(sweep->threads, strategy_threads_in_order(plan, stream->asked));
    bool owns = sweep->choice.strategy == STRATEGY_OWNED;
    sweep->pacing = (Pacing){.defers = owns || (in_order && sweep->threads > 1), .owns = owns};
    if (!owns || plan->loop.ndim == 1)
        native_begin(&sweep->native, stream, plan, sweep->pacing, sweep->loops != &loops_portable);
    if (in_order && !sweep->native.run)
        sweep->threads = 1;
}

static Error *run_threads(Sweep *sweep, Stream *stream) {
    const Native *native = &sweep->native;
    sweep->bin_bytes = is_binned(sweep) ? bins_size(sweep->plan) : 0;
    sweep->thread_bytes = sweep->block_bytes + sweep->bin_bytes + native->room_bytes +
                          (size_t)divide_up(native->word_count, CACHE_LINE / sizeof(u64)) * CACHE_LINE;
    _Alignas(CACHE_LINE) char small[SMALL_WORKSPACE];
    size_t size = (size_t)sweep->threads * sweep->thread_bytes;
    char *large = size > sizeof small ? memory_allocate_data(size) : NULL;
    if (size > sizeof small && !large)
        return error_no_memory();
    sweep->workspace = large ? large : small;
    STREAM_EXPLAIN(stream, sweep->plan, sweep->choice, "%d thread%s%s", sweep->threads,
                   sweep->threads > 1 ? "s" : "", native->run ? ", compiled" : "");
    sweep->turns.next = 0;
    sweep->turns.crowded = false;
    sweep->turns.started = sweep->threads > 1 ? os_now() : 0;
    totals_start(sweep->plan, &sweep->totals);
    pool_run(sweep->threads, work, sweep);
    totals_store(sweep->plan, sweep->loops, &sweep->totals);
    memory_free(large);
    return interrupt_error();
}

Error *sweep_plan(Stream *stream, const Plan *plan, const Loops *loops, Faults *faults) {
    Sweep sweep;
    memset(&sweep, 0, offsetof(Sweep, turns));
    sweep.lock = (Lock)LOCK_INITIALIZER;
    sweep.plan = plan;
    sweep.loops = loops;
    sweep.choice = plan->choice;
    sweep.threads = strategy_threads(plan, stream->asked);
    for (const Store *store = plan->stores; store < plan->stores + plan->store_count; store++) {
        sweep.repeats |= store->repeats;
        sweep.has_totals |= store->reduces;
    }
    cut_into_blocks(&sweep);
    /* A strategy that was asked for shares even a small loop. */
    sweep.share_elements = lesser(SHARE_ELEMENTS / strategy_weight(plan),
                                  stream->asked ? shape_count(&plan->loop) / 8 + 1 : INT64_MAX);
    sweep.block_bytes = block_workspace_size(plan, sweep.rows * sweep.columns);
    int64_t bounds[MAX_OWNERS + 1];
    TRY(sweep.choice.strategy == STRATEGY_OWNED ? divide_among_owners(&sweep, stream, bounds) : NULL);
    set_pace(&sweep, stream);
    Error *error = run_threads(&sweep, stream);
    native_end(&sweep.native);
    *faults = sweep.faults;
    return error;
}
