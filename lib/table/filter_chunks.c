/* Filters a table chunk by chunk. */
#include "array/expression.h"
#include "array/layout.h"
#include "base/memory.h"
#include "base/pool.h"
#include "ops/selection.h"
#include "table/chunks.h"
#include "table/operations.h"

/* With fewer chunks than this for each thread, the threads share the rows of one chunk at a time. */
enum { CHUNKS_FOR_EACH_THREAD = 4, THREAD_ROWS = 1 << 16 };

typedef struct Filtering {
    const Table *table;
    Selection selection;
    Array bytes;     /* of the mask's bits */
    Buffer **blocks; /* see Placement */
    Table **results;
    atomic_int_least64_t claimed;
    Error *_Atomic error; /* the first */
} Filtering;

/* The chunks of a column have their values in one block, since a large one is reused, and many small ones
 * would each cost page faults. */
static Error *allocate_blocks(const Table *like, int64_t rows, Buffer ***next) {
    const Type *type = table_type(like);
    Buffer **block = (*next)++;
    size_t size;
    if ((type->kind == PART_FIXED || type->kind == PART_VIEWS) && !type->nesting) {
        TRY(type_values_size(type, rows, &size));
        TRY(buffer_allocate(size, block));
    }
    for (int k = 0; type_is_struct(type) && k < like->column_count; k++)
        TRY(allocate_blocks(like->children[k], rows, next));
    return NULL;
}

static int64_t count_kept_before(const Selection *selection, u64 row) {
    u64 count = selection->starts[row / SPAN_TILE], last = row / CHUNK_ROWS;
    for (u64 chunk = row / SPAN_TILE * TILE_CHUNKS; chunk <= last; chunk++)
        count +=
            (u64)count_ones(selection->chunks[chunk] & (chunk < last ? ~0U : (1U << row % CHUNK_ROWS) - 1));
    return (int64_t)count;
}

static Error *filter_chunk(Filtering *job, Queue *queue, int64_t number) {
    Array mask;
    Table *chunk = table_chunk(job->table, number);
    TRY(interrupt_poll() ? interrupt_error() : NULL);
    int64_t first = table_chunk_start(job->table, number);
    TRY(bits_describe(&mask, &job->bytes, first, chunk->rows));
    Placement placement = {job->blocks, count_kept_before(&job->selection, (u64)first)};
    return table_filter_into(queue, chunk, &mask, &placement, &job->results[number]);
}

/* Each thread has a queue of its own, in which nothing can fault. */
static void claim_chunks(void *argument, int worker) {
    (void)worker;
    Filtering *job = argument;
    Queue *queue = NULL;
    Error *error = queue_create(HOST, NULL, &queue), *none = NULL;
    for (int64_t number; !error && !job->error && (number = job->claimed++) < table_chunk_count(job->table);)
        error = filter_chunk(job, queue, number);
    handle_release(queue);
    if (error && !atomic_compare_exchange_strong(&job->error, &none, error))
        handle_release(error);
}

static Error *filter_begun(Queue *queue, Array *mask, Filtering *job) {
    int64_t rows = job->table->rows;
    TRY(selection_by_mask(queue, mask, &(Pass){.verb = VERB_FILTER}, &job->selection));
    TRY(queue_download(queue, NULL, NULL, 0));
    TRY(layout_describe(&job->bytes, HOST, (void *)job->selection.chunks, IXV_U8,
                        &(Shape){1, {divide_up(rows, 8)}}, NULL));
    TRY(allocate_blocks(table_chunk(job->table, 0), (int64_t)*selection_kept(&job->selection),
                        &(Buffer **){job->blocks}));
    int threads = (int)lesser(pool_size(), rows / THREAD_ROWS);
    pool_run(table_chunk_count(job->table) < (int64_t)CHUNKS_FOR_EACH_THREAD * threads ? 1 : threads,
             claim_chunks, job);
    return job->error;
}

Error *chunks_filter(Queue *queue, const Table *table, Array *mask, Table **out) {
    int64_t count = table_chunk_count(table);
    int fields = table_chunk(table, 0)->fields;
    Filtering job = {.table = table,
                     .blocks = (Buffer **)memory_zeroed((size_t)fields * sizeof(Buffer *)),
                     .results = (Table **)memory_zeroed((size_t)count * sizeof(Table *))};
    Error *error = job.blocks && job.results ? queue_begin(queue) : error_no_memory();
    error = error ? error : queue_end(queue, filter_begun(queue, mask, &job));
    for (int k = 0; job.blocks && k < fields; k++)
        buffer_disown(job.blocks[k]);
    memory_free((void *)job.blocks);
    return chunks_finish(error, job.results, count, out);
}
