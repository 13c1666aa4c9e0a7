/* A tile is the results that one block adds to: one for each of its elements along the axes that are kept. A
 * task folds some of a tile's blocks. If a tile has several tasks, their partial results are combined in
 * order at the end. */
#include "cpu/reduce.h"

#include "base/memory.h"
#include "base/pool.h"
#include "cpu/access.h"
#include "cpu/interpret.h"
#include "passes/strategy.h"

enum {
    TASK_ELEMENTS = 1 << 15, /* some 20 us of the lightest work */
    WANTED_TASKS = 256,
    MAX_TRANSPOSED = 64, /* elements in a row */
};

/* Results in the making. One that has no element yet has no value. */
typedef struct Partials {
    char *values;
    bool *has;
} Partials;

typedef struct Reducing {
    const Plan *plan;
    const Loops *loops;
    int dtype, size; /* of the values */
    bool by_columns, keeps_rows;
    int64_t rows, columns, width; /* of a whole block, and of a whole tile */
    Shape grid;
    int64_t tiles, blocks_each, splits;

    Partials shared; /* for each tile and split, if there are several splits */
    char *workspace;
    Native native;
    size_t block_bytes, thread_bytes; /* a thread's room for the machine code follows its block */
    atomic_int_least64_t claimed;
    Lock lock; /* guards the rest */
    Faults faults;
    ixv_failure failure; /* of the combining call */
} Reducing;

typedef struct Folder {
    const Reducing *job;
    Block block;
    Partials own;
    int64_t task;
} Folder;

/* The results that a block of that size adds to. */
static int64_t width_of(const Reducing *job, int64_t rows, int64_t columns) {
    return (job->keeps_rows ? rows : 1) * (job->by_columns ? columns : 1);
}

static void cut_into_tasks(Reducing *job) {
    const Plan *plan = job->plan;
    int last = plan->loop.ndim - 1;
    int64_t capacity = block_capacity(plan);
    job->by_columns = plan_reduces_by_columns(plan);
    job->columns = lesser(plan->loop.sizes[last], capacity);
    bool keeps_rows = job->keeps_rows = last && plan_keeps_axis(plan, last - 1);
    job->rows = last && (!keeps_rows || job->columns == plan->loop.sizes[last])
                    ? lesser(plan->loop.sizes[last - 1], capacity / job->columns)
                    : 1;
    job->width = width_of(job, job->rows, job->columns);
    job->grid = block_grid(&plan->loop, job->rows, job->columns);
    job->tiles = 1;
    for (int axis = 0; axis <= last; axis++)
        job->tiles *= plan_keeps_axis(plan, axis) ? job->grid.sizes[axis] : 1;
    job->blocks_each = shape_count(&job->grid) / job->tiles;
    int64_t worth = shape_count(&plan->loop) / job->tiles / TASK_ELEMENTS;
    job->splits = lesser(lesser(WANTED_TASKS / job->tiles, worth), job->blocks_each);
    job->splits += job->splits == 0;
}

/* `out` may be `a`. Where the functor fails, the result is `a`. */
static void combine(Folder *self, char *out, const char *a, const char *b, int64_t count) {
    const Reducing *job = self->job;
    const Reduction *reduction = &job->plan->reduction;
    if (reduction->op) {
        job->loops->compute[job->dtype][reduction->op](out, a, b, count);
        return;
    }
    Caller *caller = &self->block.callers[reduction->call];
    for (int64_t begin = 0, stop; begin < count;) {
        if ((stop = caller_run(caller, (const char *[]){a, b}, out, begin, count, &begin)) == count)
            return;
        faults_add_failure(&self->block.faults, caller->failure, (u64)self->task);
        memmove(out + stop * job->size, a + stop * job->size, (size_t)((begin - stop) * job->size));
    }
}

/* Adds a value to each of `count` partial results from `first` on. */
static void accumulate(Folder *self, Partials partials, int64_t first, const char *values, int64_t count) {
    int64_t size = self->job->size;
    for (int64_t begin = 0, end = 0; begin < count; begin = end) {
        bool *has = partials.has + first, had = has[begin];
        const bool *change = memchr(has + begin, !had, (size_t)(count - begin));
        end = change ? change - has : count;
        char *out = partials.values + (first + begin) * size;
        if (had)
            combine(self, out, out, values + begin * size, end - begin);
        else
            memcpy(out, values + begin * size, (size_t)((end - begin) * size));
        memset(has + begin, true, (size_t)(end - begin));
    }
}

/* Folds `count` items of `width` values into one by halving, which vectorises and keeps rounding errors
 * small. */
static const char *halve(Folder *self, const char *items, int64_t count, int64_t width) {
    int64_t bytes = width * self->job->size;
    for (char *room = self->block.spare[1]; count > 1; count /= 2, items = room) {
        combine(self, room, items, items + count / 2 * bytes, count / 2 * width);
        if (count % 2)
            combine(self, room, room, items + (count - 1) * bytes, width);
    }
    return items;
}

/* Folds `count` of the block's values from `begin` on, in items of `width`, into the results from `first` on.
 */
static void fold_values(Folder *self, Partials partials, int64_t first, const char *values, int64_t begin,
                        int64_t count, int64_t width) {
    const Block *block = &self->block;
    int64_t size = self->job->size, kept = 0;
    values += begin * size;
    if (!block->careful) {
        accumulate(self, partials, first, halve(self, values, count / width, width), width);
        return;
    }
    for (int64_t k = 0; k < count; k++) {
        if (block->failed[begin + k] & ~block->plan->optional)
            continue;
        if (width > 1)
            accumulate(self, partials, k % width, values + k * size, 1);
        else
            memcpy(block->spare[2] + kept++ * size, values + k * size, (size_t)size);
    }
    if (kept)
        accumulate(self, partials, first, halve(self, block->spare[2], kept, 1), 1);
}

/* Short rows, each with its own result, are transposed, so that one halving folds them all. */
static const char *transpose(Folder *self, const char *values, int64_t rows, int64_t columns) {
    int64_t size = self->job->size;
    char *room = self->block.spare[2];
    for (int64_t row = 0; row < rows; row++)
        self->job->loops->move[size].copy(room + row * size, rows, values + row * columns * size, 1, columns);
    return room;
}

static void fold_block(Folder *self, Partials partials) {
    Block *block = &self->block;
    if (block_has_stopped(block)) {
        block->faults.count += (u64)block_count(block, SPREAD_ALL);
        return;
    }
    block_run(block, 1);
    const char *values = access_spread(block, block->plan->reduction.value, SPREAD_ALL, block->spare[0]);
    int64_t width = width_of(self->job, block->rows, block->columns), count = block_count(block, SPREAD_ALL);
    bool by_columns = self->job->by_columns;
    if (!by_columns && !block->careful && width > 1 && count / width <= MAX_TRANSPOSED) {
        values = transpose(self, values, width, count / width);
        by_columns = true;
    }
    if (by_columns)
        fold_values(self, partials, 0, values, 0, count, width);
    for (int64_t k = 0; !by_columns && k < width; k++)
        fold_values(self, partials, k, values, k * (count / width), count / width, 1);
}

static void place_block(Folder *self, int64_t tile, int64_t number) {
    const Reducing *job = self->job;
    block_place(&self->block, &job->plan->loop, &job->grid, job->rows, job->columns,
                plan_keeps_axis(job->plan, 0) ? tile * job->blocks_each + number
                                              : number * job->tiles + tile);
}

/* The block has been placed in the tile. */
static void finish_tile(Folder *self, Partials partials) {
    const Reducing *job = self->job;
    const Plan *plan = job->plan;
    Block *block = &self->block;
    int64_t width = width_of(job, block->rows, block->columns);
    int64_t size = job->size, first = 0;
    char *initial = block->spare[0];
    job->loops->move[size].copy(initial, 1, &plan->reduction.initial, 0, width);
    if (!plan->reduction.op)
        accumulate(self, partials, 0, initial, width);
    job->loops->move[size].select(initial, (const b8 *)partials.has, partials.values, initial, width);
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        first += block->at[axis] * plan->addresses[plan->reduction.place].strides[axis];
    job->loops->convert[job->dtype][plan->reduction.dtype](
        plan->reduction.out + first * dtype_size(plan->reduction.dtype), initial, width);
}

static Partials shared_partials(const Reducing *job, int64_t task) {
    return (Partials){job->shared.values + task * job->width * job->size,
                      job->shared.has + task * job->width};
}

/* False if it is interrupted. */
static bool run_task(Folder *self, int64_t task) {
    const Reducing *job = self->job;
    int64_t tile = task / job->splits, split = task % job->splits, size = job->size;
    self->task = task;
    memset(self->own.has, false, (size_t)job->width);
    for (int64_t k = job->blocks_each * split / job->splits; k < job->blocks_each * (split + 1) / job->splits;
         k++) {
        if (block_is_interrupted(&self->block, job->rows * job->columns))
            return false;
        place_block(self, tile, k);
        fold_block(self, self->own);
    }
    if (job->splits == 1) {
        finish_tile(self, self->own);
        return true;
    }
    Partials shared = shared_partials(job, task);
    memcpy(shared.values, self->own.values, (size_t)(job->width * size));
    memcpy(shared.has, self->own.has, (size_t)job->width);
    return true;
}

static void claim_tasks(Reducing *job, Folder *self) {
    int64_t tasks = job->tiles * job->splits,
            share = TASK_ELEMENTS / (shape_count(&job->plan->loop) / tasks) + 1;
    for (int64_t begin; (begin = atomic_fetch_add(&job->claimed, share)) < tasks;)
        for (int64_t task = begin; task < lesser(begin + share, tasks); task++)
            if (!run_task(self, task))
                return;
}

static void join_splits(Folder *self, int64_t tile) {
    const Reducing *job = self->job;
    Partials total = shared_partials(job, tile * job->splits);
    for (int64_t split = 1; split < job->splits; split++) {
        Partials more = shared_partials(job, tile * job->splits + split);
        for (int64_t begin = 0, end = 0; begin < job->width; begin = end + 1) {
            const bool *gap = memchr(more.has + begin, false, (size_t)(job->width - begin));
            end = gap ? gap - more.has : job->width;
            accumulate(self, total, begin, more.values + begin * job->size, end - begin);
        }
    }
    place_block(self, tile, 0);
    finish_tile(self, total);
}

static void start_folder(Folder *self, const Reducing *job, int worker) {
    char *workspace = job->workspace + (size_t)worker * job->thread_bytes,
         *values = workspace + job->block_bytes + job->native.room_bytes;
    *self = (Folder){.job = job, .own = {values, (bool *)values + job->width * job->size}};
    block_init(&self->block, job->plan, job->loops, job->rows * job->columns, workspace);
    block_use_native(&self->block, &job->native, job->native.words, workspace + job->block_bytes);
}

static void work(void *argument, int worker) {
    Reducing *job = argument;
    Folder self;
    start_folder(&self, job, worker);
    claim_tasks(job, &self);
    lock_take(&job->lock);
    faults_add(&job->faults, &self.block.faults);
    if (!job->plan->reduction.op)
        job->failure = self.block.callers[job->plan->reduction.call].failure;
    lock_drop(&job->lock);
}

/* The first thread's workspace is free by now. A host function that has failed is still not called again. */
static void join_all(Reducing *job) {
    Folder self;
    start_folder(&self, job, 0);
    self.task = job->tiles * job->splits;
    if (!job->plan->reduction.op)
        self.block.callers[job->plan->reduction.call].failure = job->failure;
    for (int64_t tile = 0; tile < job->tiles; tile++)
        join_splits(&self, tile);
    faults_add(&job->faults, &self.block.faults);
}

Error *reduce_plan(Stream *stream, const Plan *plan, const Loops *loops, Faults *faults) {
    int dtype = plan->steps[plan->reduction.value].code.dtype,
        threads = strategy_threads(plan, stream->asked);
    Reducing job = {
        .plan = plan, .loops = loops, .dtype = dtype, .size = dtype_size(dtype), .lock = LOCK_INITIALIZER};
    cut_into_tasks(&job);
    job.block_bytes = block_workspace_size(plan, job.rows * job.columns);
    native_begin(&job.native, stream, plan, (Pacing){0}, loops != &loops_portable);
    job.thread_bytes =
        job.block_bytes + job.native.room_bytes + (size_t)(job.width * (job.size + 1) + 63) / 64 * 64;
    size_t own = (size_t)threads * job.thread_bytes;
    int64_t shared = job.splits > 1 ? job.tiles * job.splits * job.width : 0;
    if (!(job.workspace = memory_allocate_data(own + (size_t)(shared * (job.size + 1))))) {
        native_end(&job.native);
        return error_no_memory();
    }
    job.shared = (Partials){job.workspace + own, (bool *)job.workspace + own + shared * job.size};
    STREAM_EXPLAIN(stream, plan, plan->choice, "%d thread%s%s", threads, threads > 1 ? "s" : "",
                   job.native.run ? ", compiled" : "");
    pool_run(threads, work, &job);
    Error *error = interrupt_error();
    if (job.splits > 1 && !error)
        join_all(&job);
    native_end(&job.native);
    memory_free(job.workspace);
    *faults = job.faults;
    return error;
}
