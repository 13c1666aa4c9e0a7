#include "cpu/workers.h"

#include "cpu/bins.h"
#include "cpu/owners.h"
#include "cpu/totals.h"
#include "device/keys.h"

enum { CLAIMED, INSPECTED, FINISHED }; /* the stages of a share's progress */

/* How many blocks, from the one that is placed, machine code may run in one call. A call for each row of
 * 4 x 4 takes three times as long as the work. */
static int64_t count_layers(const Sweep *sweep, const Window *window, const Block *block, int64_t most) {
    int axis = window->shape.ndim - 3;
    if (axis < 0 || !block->native || sweep->has_totals || block->job.await_turn || block->owned ||
        window->grid.sizes[axis + 1] * window->grid.sizes[axis + 2] > 1)
        return 1;
    int64_t end = window->shape.sizes[axis] + (window->axis == axis ? window->first : 0);
    return lesser(lesser(most, end - block->at[axis]), MAX_BLOCK / block_count(block, SPREAD_ALL));
}

/* Runs the window's blocks from `begin` up to `end`. False if it is interrupted. */
static bool run_blocks(const Sweep *sweep, Worker *worker, const Window *window, int64_t begin, int64_t end,
                       Value *totals) {
    Block *block = &worker->block;
    for (int64_t number = begin, done = 0, layers = 1; number < end; number += layers) {
        /* A host function has one thread, and so this call has the whole loop. */
        if (block_has_stopped(block) && !sweep->plan->stores[0].zeroes) {
            block->faults.count += block->faults.count ? (u64)(shape_count(&window->shape) - done) : 0;
            return true;
        }
        if (block_is_interrupted(block, layers * sweep->rows * sweep->columns))
            return false;
        place_block(sweep, window, number, block);
        layers = block_run(block, count_layers(sweep, window, block, end - number));
        if (totals) {
            totals_fold_block(block);
            totals_add_block(block, totals);
        }
        done += layers * block_count(block, SPREAD_ALL);
    }
    return true;
}

static Value *totals_of(const Sweep *sweep, int64_t place) {
    return sweep->has_totals ? sweep->totals + place * totals_count(sweep->plan) : NULL;
}

static void await_stage(const Progress *progress, int stage) {
    for (int64_t spins = 0; atomic_load_explicit(&progress->stage, memory_order_acquire) < stage; spins++)
        turn_relax(spins);
}

static void await_neighbours(Sweep *sweep, int64_t place, int64_t begin, int64_t end) {
    Progress *own = &sweep->progress[place];
    if (begin < end)
        footprint_add(&own->footprint, sweep->plan, sweep->loops, begin * sweep->columns,
                      lesser(end * sweep->columns, sweep->plan->loop.sizes[0]));
    atomic_store_explicit(&own->stage, INSPECTED, memory_order_release);
    for (const Progress *earlier = sweep->progress; earlier < own; earlier++) {
        await_stage(earlier, INSPECTED);
        if (footprints_meet(&earlier->footprint, &own->footprint))
            await_stage(earlier, FINISHED);
    }
}

/* Whether the thread should go on. */
static bool run_share(Sweep *sweep, Worker *worker, int64_t place) {
    int64_t begin = first_block_of(sweep, place), end = lesser(begin + sweep->share_blocks, sweep->blocks);
    if (sweep->sharing == SHARING_BINS)
        bins_empty(worker->block.plan, sweep->loops);
    if (sweep->sharing == SHARING_APART)
        await_neighbours(sweep, place, begin, end);
    bool finished = run_blocks(sweep, worker, &sweep->whole, begin, end, totals_of(sweep, place));
    if (sweep->sharing == SHARING_APART)
        atomic_store_explicit(&sweep->progress[place].stage, FINISHED, memory_order_release);
    if (sweep->sharing == SHARING_BINS) {
        turn_await(&worker->turn);
        bins_apply(sweep->plan, worker->block.plan, sweep->loops);
        turn_pass(&worker->turn);
    }
    return finished;
}

static bool run_in_turn(Sweep *sweep, Worker *worker, int64_t number) {
    int64_t place = number / sweep->share_blocks,
            block = first_block_of(sweep, place) + number % sweep->share_blocks;
    bool finished = run_blocks(sweep, worker, &sweep->whole, block, lesser(block + 1, sweep->blocks), NULL);
    turn_await(&worker->turn);
    if (finished && block < sweep->blocks) {
        totals_fold_block(&worker->block);
        totals_add_block(&worker->block, totals_of(sweep, place));
    }
    turn_pass(&worker->turn);
    return finished;
}

static void claim_blocks(Sweep *sweep, Worker *worker) {
    bool in_turn = sweep->sharing == SHARING_IN_TURN;
    int64_t count = in_turn ? sweep->shares * sweep->share_blocks : sweep->shares;
    while (!(worker->number && sweep->turns.crowded) && (worker->turn.share = sweep->claimed++) < count)
        if (!(in_turn ? run_in_turn : run_share)(sweep, worker, worker->turn.share))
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
        run_blocks(sweep, worker, &window, 0, shape_count(&window.grid), NULL);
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
        run_blocks(sweep, worker, &sweep->whole, 0, sweep->blocks, NULL);
        worker->block.owned = NULL;
        if (first == 0)
            faults = worker->block.faults;
    }
    worker->block.faults = faults;
}

static void start_worker(Sweep *sweep, int number, Worker *worker) {
    char *workspace = sweep->workspace + (size_t)number * sweep->thread_bytes;
    char *bins = workspace + sweep->block_bytes, *room = bins + sweep->bin_bytes;
    const Plan *plan = sweep->sharing == SHARING_BINS ? bins_redirect(sweep->plan, bins) : sweep->plan;
    worker->number = number;
    worker->turn = (Turn){.turns = &sweep->turns};
    block_init(&worker->block, plan, sweep->loops, sweep->rows * sweep->columns, workspace);
    if (!sweep->native.run)
        return;
    u64 *words = (u64 *)(room + sweep->native.room_bytes);
    native_rebase(&sweep->native, plan, words);
    block_use_native(&worker->block, &sweep->native, words, room);
    worker->block.job.await_turn = sweep->sharing == SHARING_IN_TURN ? turn_await : NULL;
    worker->block.job.context = &worker->turn;
}

void workers_run(void *argument, int number) {
    Sweep *sweep = argument;
    Worker worker;
    const Block *block = &worker.block;
    start_worker(sweep, number, &worker);
    if (sweep->sharing == SHARING_RUNS)
        claim_runs(sweep, &worker);
    else if (sweep->sharing == SHARING_RANGES)
        claim_ranges(sweep, &worker);
    else
        claim_blocks(sweep, &worker);
    if (!block->faults.count)
        return;
    lock_take(&sweep->lock);
    faults_add(&sweep->faults, &block->faults);
    lock_drop(&sweep->lock);
}
