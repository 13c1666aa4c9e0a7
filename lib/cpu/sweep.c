#include "cpu/sweep.h"

#include "base/memory.h"
#include "base/os.h"
#include "base/pool.h"
#include "cpu/block.h"
#include "cpu/fused.h"

enum {
    SHARE_ELEMENTS = 1 << 15,  /* claimed at a time: some 20 us of the lightest work */
    THREAD_ELEMENTS = 1 << 16, /* less than this is done sooner than a thread is woken */
    TILE_ROWS = 16,            /* a transposed load then uses whole cache lines of f32 */
    SMALL_WORKSPACE = 8 << 10,
};

typedef struct Sweep {
    const Plan *plan;
    const Loops *loops;
    Fused fused;
    int64_t rows, columns; /* of a whole block */
    Shape grid;            /* the loop, counted in blocks */
    int64_t blocks, share;
    atomic_int_least64_t claimed;
    char *workspace;
    size_t workspace_size;

    Lock lock; /* guards the rest */
    u64 faults;
    Culprit culprit;
} Sweep;

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* But for tiles, a block is part of one row or some whole rows, so that the blocks are in row-major order. */
static void cut_into_blocks(Sweep *sweep) {
    const Shape *loop = &sweep->plan->loop;
    int last = loop->ndim - 1;
    int64_t capacity = block_capacity(sweep->plan);
    sweep->columns = lesser(loop->sizes[last], sweep->plan->transposed ? capacity / TILE_ROWS : capacity);
    sweep->rows = last ? lesser(loop->sizes[last - 1], capacity / sweep->columns) : 1;
    sweep->grid = *loop;
    sweep->grid.sizes[last] = (loop->sizes[last] - 1) / sweep->columns + 1;
    if (last)
        sweep->grid.sizes[last - 1] = (loop->sizes[last - 1] - 1) / sweep->rows + 1;
    sweep->blocks = shape_count(&sweep->grid);
}

static void run_block(const Sweep *sweep, Block *block, int64_t number) {
    const Shape *loop = &sweep->plan->loop;
    int last = loop->ndim - 1;
    for (int axis = last; axis >= 0; number /= sweep->grid.sizes[axis--])
        block->at[axis] = number % sweep->grid.sizes[axis];
    block->at[last] *= sweep->columns;
    block->columns = lesser(sweep->columns, loop->sizes[last] - block->at[last]);
    block->rows = 1;
    if (last) {
        block->at[last - 1] *= sweep->rows;
        block->rows = lesser(sweep->rows, loop->sizes[last - 1] - block->at[last - 1]);
    }
    block_run(block);
}

static void run_fused(const Sweep *sweep, Block *block, int64_t begin, int64_t end) {
    while ((begin = sweep->fused.run(&sweep->fused, begin, end)) < end) {
        block->at[0] = begin;
        block->rows = 1;
        block->columns = lesser(sweep->columns, end - begin);
        block_run(block);
        begin += block->columns;
    }
}

static void work(void *argument, int worker) {
    Sweep *sweep = argument;
    Block block;
    block_init(&block, sweep->plan, sweep->loops, sweep->rows * sweep->columns,
               sweep->workspace + (size_t)worker * sweep->workspace_size);
    for (int64_t begin; (begin = atomic_fetch_add(&sweep->claimed, sweep->share)) < sweep->blocks;) {
        int64_t end = lesser(begin + sweep->share, sweep->blocks);
        if (sweep->fused.run)
            run_fused(sweep, &block, begin * sweep->columns,
                      lesser(end * sweep->columns, sweep->plan->loop.sizes[0]));
        else
            for (int64_t number = begin; number < end; number++)
                run_block(sweep, &block, number);
    }
    if (!block.faults)
        return;
    lock_take(&sweep->lock);
    if (!sweep->faults || block.culprit.element < sweep->culprit.element)
        sweep->culprit = block.culprit;
    sweep->faults += block.faults;
    lock_drop(&sweep->lock);
}

static int count_threads(const Plan *plan) {
    int64_t wanted = plan->store.repeats ? 1 : shape_count(&plan->loop) / THREAD_ELEMENTS;
    return wanted < 2 ? 1 : (int)lesser(wanted, pool_size());
}

Error *sweep_plan(const Plan *plan, const Loops *loops, u64 *faults, Culprit *culprit) {
    Sweep sweep = {.plan = plan, .loops = loops, .lock = LOCK_INITIALIZER};
    fused_find(plan, loops, &sweep.fused);
    cut_into_blocks(&sweep);
    int threads = count_threads(plan);
    sweep.share = threads == 1 ? sweep.blocks : SHARE_ELEMENTS / (sweep.rows * sweep.columns);
    sweep.workspace_size = block_workspace_size(plan, sweep.rows * sweep.columns);

    _Alignas(64) char small[SMALL_WORKSPACE];
    size_t size = (size_t)threads * sweep.workspace_size;
    char *large = size > sizeof small ? memory_allocate_data(size) : NULL;
    if (size > sizeof small && !large)
        return error_no_memory();
    sweep.workspace = large ? large : small;
    pool_run(threads, work, &sweep);
    memory_free(large);
    *faults = sweep.faults;
    *culprit = sweep.culprit;
    return NULL;
}
