#include "cuda/run.h"

#include "base/memory.h"
#include "codegen/segments.h"
#include "cuda/memo.h"
#include "cuda/partition.h"
#include "cuda/reduce.h"

enum {
    /* Resident blocks for each multiprocessor. */
    COUNTING_BLOCKS = 3, /* more take longer to add up their bins than they save: 6 cost 16% at 5e6 */
    BINNING_BLOCKS = 4,

    MAX_COPY_SHIFT = 3, /* a block has up to 8 copies of its bins, if they fit in so many bytes */
    MAX_COPIED_BYTES = 32 << 10,
};

/* Its first slot is for a ticket. */
static size_t fused_scratch_size(const Plan *plan, const Machine *machine) {
    size_t totals = 0;
    EACH_TOTAL (k, plan)
        totals++;
    return totals ? TOTAL_BYTES * (1 + totals * FUSED_BLOCKS * (size_t)machine->processors) : 0;
}

size_t cuda_scratch_size(const Stream *stream, const Plan *plan) {
    if (plan->fused)
        return fused_scratch_size(plan, stream->machine);
    if (!plan->reduction.out && plan->choice.strategy != STRATEGY_GROUPED)
        return partition_scratch_size(stream, plan);
    Schedule schedule = schedule_choose(plan, stream->machine);
    if (!schedule.reduces)
        return schedule_is_segmented(&schedule) ? segments_divide(plan, &schedule).scratch_size : 0;
    Spread spread = reduce_spread(plan, &schedule, stream->machine);
    return reduce_scratch_size(&spread);
}

static void put_job_words(const Plan *plan, Kernel *kernel) {
    const Schedule *schedule = &kernel->signature.head.schedule;
    u64 *words = memset(kernel_job_words(kernel), 0, JOB_WORDS * sizeof(u64));
    if (schedule_follows_keys(schedule)) {
        words[SEGMENT_KEYS] = device_address(plan->addresses[plan->keys].data);
        words[SEGMENT_COUNT] = (u64)plan->loop.sizes[schedule->key_axis];
        return;
    }
    words[JOB_BLOCKS] = kernel->blocks;
    Span span = plan_target_span(plan);
    words[JOB_TARGET] = device_address(plan->addresses[plan->stores[0].address].data +
                                       span.lowest * dtype_size(plan->stores[0].dtype));
    words[JOB_LENGTH] = (u64)span.length;
}

/* Each block adds its bins to the target in the end, so it should have an update for each. It may count them
 * in 32 bits. */
static Error *run_binned(const CudaStream *self, const Plan *plan, Kernel *kernel, CUfunction function) {
    int64_t worth = shape_count(&plan->loop) / plan_target_span(plan).length + 1;
    int64_t blocks =
        lesser(lesser(kernel->blocks, worth),
               (int64_t)(kernel->signature.head.schedule.one_value ? COUNTING_BLOCKS : BINNING_BLOCKS) *
                   self->gpu->machine.processors);
    int64_t fewest = shape_count(&plan->loop) / INT32_MAX + 1;
    int64_t bytes = strategy_bin_bytes(plan, plan->stores);
    u64 *shift = kernel_job_words(kernel) + JOB_SHIFT;
    while (!kernel->signature.head.schedule.one_value && *shift < MAX_COPY_SHIFT &&
           bytes << (*shift + 1) <= MAX_COPIED_BYTES)
        ++*shift;
    return stream_launch(self, function, greater(blocks, fewest), bytes << *shift, &kernel->arguments);
}

static Error *run_segmented(const CudaStream *self, const Plan *plan, Kernel *kernel,
                            const Functions *functions) {
    Segments segments = segments_divide(plan, &kernel->signature.head.schedule);
    if (segments.tiles * segments.shares > INT32_MAX)
        return error_new(IXV_ERROR_LIMIT, "a loop of shape %s is too large for one kernel",
                         SHAPE_TEXT(&plan->loop));
    u64 *words = kernel_job_words(kernel);
    words[SEGMENT_SHARE] = (u64)segments.share;
    words[SEGMENT_SHARES] = (u64)segments.shares;
    words[SEGMENT_SCRATCH] = device_address(plan->scratch);
    words[SEGMENT_LIMIT] = (u64)plan->cleared_keys;
    TRY(stream_launch_sized(self, functions->at[0], segments.tiles * segments.shares, SEGMENT_THREADS, 0,
                            &kernel->arguments));
    return segments.joins ? stream_launch_early(self, functions->at[1], segments.tiles * segments.joins,
                                                &kernel->arguments)
                          : NULL;
}

/* A graph may be replayed on any stream, so it cannot share the queue's ticket. */
static Error *run_fused(const CudaStream *self, const Plan *plan, Kernel *kernel, CUfunction function) {
    u64 *words = memset(kernel_job_words(kernel), 0, JOB_WORDS * sizeof(u64));
    int64_t blocks = kernel->blocks, processors = self->gpu->machine.processors;
    words[JOB_BLOCKS] = (u64)blocks;
    if (plan->scratch) {
        words[JOB_SCRATCH] = device_address(plan->scratch + TOTAL_BYTES);
        words[JOB_TICKET] =
            self->graph ? device_address(plan->scratch) : device_address(&self->slot->record->ticket);
        if (self->graph)
            CU_TRY(cuMemsetD8Async, words[JOB_TICKET], 0, sizeof(u32), stream_handle(self));
    }
    if (kernel->signature.head.schedule.resident)
        blocks = lesser(blocks, FUSED_BLOCKS * processors);
    return stream_launch(self, function, blocks, kernel->bin_bytes, &kernel->arguments);
}

static Error *run_visit(const CudaStream *self, const Plan *plan, Kernel *kernel,
                        const Functions *functions) {
    int threads = plan->block_size ? plan->block_size : functions->block_size;
    int64_t units = (int64_t)kernel->arguments.words[GRID_UNITS];
    int64_t blocks = (units - 1) / ((int64_t)threads * kernel->signature.head.schedule.vectors) + 1;
    kernel_job_words(kernel)[JOB_BLOCKS] = (u64)blocks;
    return stream_launch_sized(self, functions->at[0], lesser(blocks, INT32_MAX), threads, 0,
                               &kernel->arguments);
}

static Error *run_reduction(const CudaStream *self, const Plan *plan, Kernel *kernel,
                            const Functions *functions) {
    Spread spread = reduce_spread(plan, &kernel->signature.head.schedule, &self->gpu->machine);
    u64 *words = kernel_job_words(kernel);
    memcpy(words + REDUCE_INITIAL, &plan->reduction.initial, sizeof(Value));
    words[REDUCE_OUT] = device_address(plan->reduction.out);
    words[REDUCE_SCRATCH] = device_address(plan->scratch);
    words[REDUCE_RESULTS] = (u64)spread.results;
    words[REDUCE_UNITS] = (u64)spread.units;
    words[REDUCE_TILES] = (u64)spread.tiles;
    words[REDUCE_SPLITS] = (u64)spread.splits;
    words[REDUCE_SHIFT] = (u64)spread.shift;
    TRY(stream_launch(self, functions->at[0], spread.tiles * spread.splits, 0, &kernel->arguments));
    return spread.splits > 1 ? stream_launch(self, functions->at[1], spread.tiles, 0, &kernel->arguments)
                             : NULL;
}

Error *cuda_compile(const Stream *stream, const Plan *plan) {
    Kernel *kernel = memory_allocate(sizeof *kernel);
    Error *error = kernel ? kernel_prepare(plan, stream->machine, kernel) : error_no_memory();
    error = error ? error : kernel_cache_fill((const CudaStream *)stream, &kernel->signature);
    memory_free(kernel);
    return error;
}

Error *cuda_run(Stream *stream, const Plan *plan, const Pass *pass) {
    CudaStream *self = (CudaStream *)stream;
    Kernel *kernel = &self->kernel;
    Functions functions;
    TRY(memo_find_kernel(self, plan, &functions));
    const Schedule *schedule = &kernel->signature.head.schedule;
    STREAM_EXPLAIN(stream, plan, plan->choice, "kernel %s%s, %d x %d elements a thread",
                   schedule_skeleton(schedule)->file, schedule->tiled ? " in tiles" : "", schedule->vectors,
                   schedule->width);
    kernel->arguments.launch = stream_launch_head(self, pass, plan->weight);
    if (schedule->fused)
        return run_fused(self, plan, kernel, functions.at[0]);
    if (schedule->visits)
        return run_visit(self, plan, kernel, &functions);
    if (schedule->reduces)
        return run_reduction(self, plan, kernel, &functions);
    if (!schedule_is_plain_map(schedule))
        put_job_words(plan, kernel);
    if (schedule_is_segmented(schedule))
        return run_segmented(self, plan, kernel, &functions);
    if (schedule->strategy == STRATEGY_BINNED)
        return run_binned(self, plan, kernel, functions.at[0]);
    if (schedule->strategy == STRATEGY_PARTITIONED)
        return partition_run(self, plan, kernel, &functions);
    return stream_launch(self, functions.at[0], kernel->blocks, 0, &kernel->arguments);
}
