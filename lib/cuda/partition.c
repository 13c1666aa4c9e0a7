#include "cuda/partition.h"

enum { PARTITION, APPLY, REFINE }; /* the kernels */

enum {
    APPLYING_BLOCKS = 2, /* for each multiprocessor; more run ahead of the prefetching: 3 cost 16% */

    /* Of a warp's 32 updates, random ones lie in 28 regions or more, and in 20 coarse ones. */
    SCATTERED_REGIONS = 16,
    SCATTERED_COARSE_REGIONS = 12,

    LINE_BYTES = 128,
    CACHED_REGIONS =
        6, /* L2 must hold so many for prefetching to pay: two are in use, and each half has copies */
    FINE_REGIONS = 64,  /* in a coarse one; 256 leave runs so short that applying them takes 37% longer */
    REFINED_SHARE = 16, /* of the tiles, which is room for at least twice a coarse region's even share */

    /* So that small tests cross from one round to the next, and refine. */
    TILES_ON_REQUEST = 5,
    REFINED_ON_REQUEST = 1 << 15,
};

/* The least power of 2 of which so many regions cover the elements. */
static u64 shift_for(int64_t length, int64_t regions) {
    u64 shift = 0;
    while ((length - 1) >> shift >= regions)
        shift++;
    return shift;
}

static bool fits_cache(const Plan *plan, const Machine *machine, u64 shift) {
    return CACHED_REGIONS * ((int64_t)dtype_size(plan->stores[0].dtype) << shift) <= machine->cache_bytes;
}

/* The tiles that hold one update for each line of so many elements, from which on it pays to prefetch them.
 */
static int64_t dense_tiles(const Plan *plan, int64_t length) {
    return length * dtype_size(plan->stores[0].dtype) / LINE_BYTES / PARTITION_TILE;
}

static size_t room_for(const Plan *plan, int64_t tiles) {
    int value_size = strategy_has_one_value(plan) ? 0 : dtype_size(plan_value_dtype(plan, plan->stores));
    return sizeof(Partitions) + (size_t)(tiles * (PARTITION_TILE * (4 + value_size) + REGIONS * 4));
}

/* From the store's origin, before which it has none, to the end of its array. */
static int64_t count_targets(const Plan *plan) {
    Span span = plan_target_span(plan);
    return span.lowest + span.length - plan->addresses[plan->stores[0].address].start;
}

typedef struct Rounds {
    int64_t tiles;   /* that are set aside at a time */
    int64_t refined; /* the tiles that a coarse region is sorted into, or 0 if there is one level */
} Rounds;

static Rounds plan_rounds(const Stream *stream, const Plan *plan) {
    const Machine *machine = stream->machine;
    int64_t all = divide_up(shape_count(&plan->loop), PARTITION_TILE), length = count_targets(plan);
    int64_t most =
        stream->asked ? TILES_ON_REQUEST : machine->pool_bytes * 9 / 10 / (int64_t)room_for(plan, 1) + 1;
    Rounds rounds = {divide_up(all, divide_up(all, most)), 0};
    /* Regions of a third of the cache took 15% less time unrefined. */
    int64_t region_bytes = (int64_t)dtype_size(plan->stores[0].dtype) << shift_for(length, REGIONS);
    bool pays = 2 * region_bytes > machine->cache_bytes && rounds.tiles >= dense_tiles(plan, length);
    if ((stream->asked ? length >= REFINED_ON_REQUEST : pays) && shift_for(length, COARSE_REGIONS) <= 32)
        rounds.refined = divide_up(rounds.tiles, REFINED_SHARE);
    return rounds;
}

size_t partition_scratch_size(const Stream *stream, const Plan *plan) {
    Rounds rounds = plan_rounds(stream, plan);
    return room_for(plan, rounds.tiles) + room_for(plan, rounds.refined);
}

static Error *set_aside(const CudaStream *self, Kernel *kernel, CUfunction function, int64_t blocks) {
    CU_TRY(cuMemsetD8Async, kernel_job_words(kernel)[JOB_SCRATCH], 0, sizeof(Partitions),
           stream_handle(self));
    return stream_launch(self, function, blocks, 0, &kernel->arguments);
}

static Error *apply(const CudaStream *self, const Plan *plan, Kernel *kernel, const Functions *functions) {
    const Machine *machine = &self->gpu->machine;
    u64 *words = kernel_job_words(kernel);
    words[JOB_DENSE] = fits_cache(plan, machine, words[JOB_SHIFT])
                           ? (u64)dense_tiles(plan, (int64_t)words[JOB_LENGTH])
                           : UINT64_MAX;
    return stream_launch(self, functions->at[APPLY], (int64_t)APPLYING_BLOCKS * machine->processors, 0,
                         &kernel->arguments);
}

/* Each coarse region in turn stands for the whole target. */
static Error *refine_and_apply(const CudaStream *self, const Plan *plan, Rounds rounds, Kernel *kernel,
                               const Functions *functions) {
    u64 *words = kernel_job_words(kernel), whole[JOB_WORDS];
    memcpy(whole, words, sizeof whole);
    int64_t length = (int64_t)whole[JOB_LENGTH], each = (int64_t)1 << whole[JOB_SHIFT];
    words[JOB_COARSE] = whole[JOB_SCRATCH];
    words[JOB_COARSE_TILES] = whole[JOB_BLOCKS];
    words[JOB_RUNS] = (u64)(length / each * 15 / 16); /* so that they seldom overfill a tile */
    words[JOB_SCRATCH] += room_for(plan, rounds.tiles);
    words[JOB_BLOCKS] = (u64)rounds.refined;
    words[JOB_SHIFT] = shift_for(each, FINE_REGIONS);
    for (int64_t region = 0; region * each < length; region++) {
        words[JOB_FIRST] = (u64)region;
        words[JOB_TARGET] = whole[JOB_TARGET] + (u64)(region * each * dtype_size(plan->stores[0].dtype));
        words[JOB_LENGTH] = (u64)lesser(each, length - region * each);
        TRY(set_aside(self, kernel, functions->at[REFINE],
                      divide_up((int64_t)whole[JOB_BLOCKS], (int64_t)words[JOB_RUNS])));
        TRY(apply(self, plan, kernel, functions));
    }
    memcpy(words, whole, sizeof whole);
    return NULL;
}

Error *partition_run(const CudaStream *self, const Plan *plan, Kernel *kernel, const Functions *functions) {
    Rounds rounds = plan_rounds(&self->stream, plan);
    u64 *words = kernel_job_words(kernel);
    words[JOB_TARGET] = device_address(address_origin(&plan->addresses[plan->stores[0].address]));
    words[JOB_LENGTH] = (u64)count_targets(plan);
    words[JOB_SCRATCH] = device_address(plan->scratch);
    words[JOB_SCATTER] = self->stream.asked ? 0
                         : rounds.refined   ? SCATTERED_COARSE_REGIONS
                                            : SCATTERED_REGIONS;
    words[JOB_SHIFT] = shift_for((int64_t)words[JOB_LENGTH], rounds.refined ? COARSE_REGIONS : REGIONS);
    for (int64_t first = 0; first < kernel->blocks; first += rounds.tiles) {
        words[JOB_FIRST] = (u64)first;
        words[JOB_BLOCKS] = (u64)lesser(rounds.tiles, kernel->blocks - first);
        TRY(set_aside(self, kernel, functions->at[PARTITION], (int64_t)words[JOB_BLOCKS]));
        TRY(rounds.refined ? refine_and_apply(self, plan, rounds, kernel, functions)
                           : apply(self, plan, kernel, functions));
    }
    return NULL;
}
