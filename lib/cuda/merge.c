/* A stable merge sort by a functor: tiles are sorted, and then rounds merge their runs in pairs. */
#include "base/memory.h"
#include "codegen/functor.h"
#include "cuda/primitives.h"

enum { SORT_TILES, FIND_SPLITS, CHECK_SPLITS, MERGE_TILES };

static const Skeleton skeleton = {
    "merge", {"ixview_sort_tiles", "ixview_find_splits", "ixview_check_splits", "ixview_merge_tiles"}};

/* Keys for each thread. Odd numbers keep threads out of each other's banks, and two tiles must fit in shared
 * memory. */
static int items_for(const MergeSort *sort) {
    int size = sort->keys.size + sort->value_size;
    return size <= 4 ? 11 : size <= 8 ? 7 : size <= 16 ? 5 : 3;
}
_Static_assert(3 * BLOCK_THREADS >= MIN_MERGE_TILE, "the scratch must hold a split for each tile");

char *merge_source(const MergeSort *sort) {
    const Call *less = sort->less;
    Text text = {0};
    functor_write_prelude(BLOCK_THREADS, &text);
    functor_write_for_gpu(0, &less->code, less->functor->routine, 0, &text);
    text_add(&text,
             "#define LESS CALL_0\n#define KEY %s\n#define VALUE_SIZE %d\n#define ITEMS %d\n#define "
             "DESCENDING %d\n",
             dtype_table[less->code.operand_dtypes[0]].type_text, sort->value_size, items_for(sort),
             sort->descending);
    text_add(&text, "#include \"cuda/kernels/merge.cuh\"\n");
    return text_finish(&text);
}

static Error *find_kernels(const CudaStream *self, const MergeSort *sort, Functions *functions) {
    char *source = merge_source(sort);
    Error *error =
        source ? kernel_cache_find_text(self, source, &skeleton, sort->less->functor->routine, functions)
               : error_no_memory();
    memory_free(source);
    return error;
}

static void write_to(MergeJob *job, const MergeSort *sort, int side) {
    job->keys_out = sort->keys_out[side];
    job->values_out = sort->values_out[side];
}

Error *cuda_merge_sort(Stream *stream, const MergeSort *sort, const Pass *pass) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    TRY(find_kernels(self, sort, &functions));
    MergeJob job = {.launch = stream_launch_head(self, pass, 1),
                    .keys = sort->keys.data,
                    .count = sort->keys.count,
                    .tiles = spans_of(sort->keys.count, (u64)items_for(sort) * BLOCK_THREADS),
                    .splits = sort->splits};
    functor_put_words(sort->less, job.words);
    int64_t tiles = (int64_t)job.tiles;
    int side = tiles > 1 ? (64 - __builtin_clzll(job.tiles - 1)) % 2 : 0;
    write_to(&job, sort, side);
    TRY(stream_launch(self, functions.at[SORT_TILES], tiles, 0, &job));
    for (job.run_tiles = 1; job.run_tiles < job.tiles; job.run_tiles *= 2) {
        job.keys = job.keys_out;
        job.values = job.values_out;
        write_to(&job, sort, side ^= 1);
        TRY(stream_launch(self, functions.at[FIND_SPLITS], (32 * tiles - 1) / BLOCK_THREADS + 1, 0, &job));
        TRY(stream_launch(self, functions.at[CHECK_SPLITS], (tiles - 1) / BLOCK_THREADS + 1, 0, &job));
        TRY(stream_launch(self, functions.at[MERGE_TILES], tiles, 0, &job));
    }
    return NULL;
}
