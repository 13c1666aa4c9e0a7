#include "cuda/run.h"

#include "cuda/kernel_cache.h"
#include "cuda/reduce.h"
#include "cuda/sink.h"
#include "scalar/op.h"

enum {
    /* Resident blocks for each multiprocessor. */
    COUNTING_BLOCKS = 3, /* more take longer to add up their bins than they save: 6 cost 16% at 5e6 */
    BINNING_BLOCKS = 4,
    APPLYING_BLOCKS = 2, /* more run ahead of the prefetching: 3 cost 16% */

    SCATTERED_REGIONS = 16, /* of a warp's 32 updates; random ones lie in 28 or more */
};

bool cuda_wants_groups(Stream *stream, const Plan *plan, const Groups *groups) {
    return sink_wants_groups(plan, groups, &((CudaStream *)stream)->gpu->machine);
}

size_t cuda_wants_scratch(Stream *stream, const Plan *plan) {
    const Machine *machine = &((CudaStream *)stream)->gpu->machine;
    if (!plan->reduction.out)
        return sink_wants_scratch(plan, machine, stream->preference);
    Path path = path_choose(plan, machine, stream->preference);
    Spread spread = reduce_spread(plan, &path, machine);
    return reduce_scratch_size(&spread);
}

static void put_sink_words(const Plan *plan, Kernel *kernel) {
    const Path *path = &kernel->signature.head.path;
    u64 *words = memset(kernel_sink_words(kernel), 0, SINK_WORDS * sizeof(u64));
    int pooling = plan_pooling(plan);
    Value identity = pooling ? op_identity(pooling, plan->steps[plan->store.value].code.dtype) : (Value){0};
    memcpy(words + SINK_IDENTITY, &identity, sizeof identity);
    words[SINK_BLOCKS] = kernel->blocks;
    if (path_follows_keys(path)) {
        words[SINK_TARGET] = device_address(plan->addresses[plan->keys].data);
        words[SINK_LENGTH] = (u64)plan->loop.sizes[path->key_axis];
        return;
    }
    Span span = plan_target_span(plan);
    words[SINK_TARGET] = device_address(plan->addresses[plan->store.address].data +
                                        span.lowest * dtype_size(plan->store.dtype));
    words[SINK_LENGTH] = (u64)span.length;
}

/* Each block adds its bins to the target in the end, so it should have an update for each. It may count them
 * in 32 bits. */
static Error *run_binned(const CudaStream *self, const Plan *plan, Kernel *kernel, CUfunction function) {
    int64_t worth = shape_count(&plan->loop) / plan_target_span(plan).length + 1;
    int64_t blocks =
        lesser(lesser(kernel->blocks, worth),
               (int64_t)(kernel->signature.head.path.one_value ? COUNTING_BLOCKS : BINNING_BLOCKS) *
                   self->gpu->machine.processors);
    int64_t fewest = shape_count(&plan->loop) / INT32_MAX + 1;
    return stream_launch(self, function, blocks < fewest ? fewest : blocks, sink_bin_bytes(plan),
                         &kernel->arguments);
}

static Error *run_partitioned(const CudaStream *self, const Plan *plan, Kernel *kernel,
                              const Functions *functions) {
    const Machine *machine = &self->gpu->machine;
    u64 *words = kernel_sink_words(kernel);
    words[SINK_SCRATCH] = device_address(plan->scratch);
    words[SINK_SCATTER] = self->stream.preference ? 0 : SCATTERED_REGIONS;
    while ((words[SINK_LENGTH] - 1) >> words[SINK_SHIFT] >= REGIONS)
        words[SINK_SHIFT]++;
    words[SINK_DENSE] = (u64)sink_tiles_to_prefetch(plan, machine, (int)words[SINK_SHIFT]);
    int64_t tiles = sink_partition_tiles(plan, machine, self->stream.preference);
    for (int64_t first = 0; first < kernel->blocks; first += tiles) {
        int64_t count = lesser(tiles, kernel->blocks - first);
        words[SINK_FIRST] = (u64)first;
        words[SINK_BLOCKS] = (u64)count;
        CU_TRY(cuMemsetD8Async, words[SINK_SCRATCH], 0, sizeof(Partitions), stream_handle(self));
        TRY(stream_launch(self, functions->at[0], count, 0, &kernel->arguments));
        TRY(stream_launch(self, functions->at[1], (int64_t)APPLYING_BLOCKS * machine->processors, 0,
                          &kernel->arguments));
    }
    return NULL;
}

static Error *run_visit(const CudaStream *self, const Plan *plan, Kernel *kernel,
                        const Functions *functions) {
    int threads = plan->block_size ? plan->block_size : functions->block_size;
    int64_t units = (int64_t)kernel->arguments.words[GRID_UNITS];
    int64_t blocks = (units - 1) / ((int64_t)threads * kernel->signature.head.path.groups) + 1;
    kernel_sink_words(kernel)[SINK_BLOCKS] = (u64)blocks;
    return stream_launch_sized(self, functions->at[0], lesser(blocks, INT32_MAX), threads, 0,
                               &kernel->arguments);
}

static Error *run_reduction(const CudaStream *self, const Plan *plan, Kernel *kernel,
                            const Functions *functions) {
    Spread spread = reduce_spread(plan, &kernel->signature.head.path, &self->gpu->machine);
    u64 *words = kernel_sink_words(kernel);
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

Error *cuda_run(Stream *stream, const Plan *plan, const Pass *pass) {
    CudaStream *self = (CudaStream *)stream;
    Kernel *kernel = &self->kernel;
    Functions functions;
    TRY(kernel_prepare(plan, &self->gpu->machine, stream->preference, kernel));
    TRY(kernel_cache_find(self, &kernel->signature, &functions));
    const Path *path = &kernel->signature.head.path;
    stream_log_pass(stream, plan, path_name(path));
    kernel->arguments.launch = stream_launch_head(self, pass, plan->weight);
    if (path->sink == SINK_VISITED)
        return run_visit(self, plan, kernel, &functions);
    if (path->sink == SINK_REDUCED)
        return run_reduction(self, plan, kernel, &functions);
    if (path->sink != SINK_DIRECT)
        put_sink_words(plan, kernel);
    if (path->sink == SINK_BINNED)
        return run_binned(self, plan, kernel, functions.at[0]);
    if (path->sink == SINK_PARTITIONED)
        return run_partitioned(self, plan, kernel, &functions);
    return stream_launch(self, functions.at[0], kernel->blocks, 0, &kernel->arguments);
}
