/* Filters and takes the rows of a table with chunks, at a cost that follows the rows and not the table. */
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
    Array bytes; /* of the mask's bits */
    Table **results;
    atomic_int_least64_t claimed;
    Error *_Atomic error; /* the first */
} Filtering;

static Error *filter_chunk(Filtering *job, Queue *queue, int64_t number) {
    Array mask;
    Table *chunk = table_chunk(job->table, number);
    TRY(interrupt_poll() ? interrupt_error() : NULL);
    TRY(bits_describe(&mask, &job->bytes, table_chunk_start(job->table, number), chunk->rows));
    return table_filter(queue, chunk, &mask, &job->results[number]);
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
    Selection selection;
    int64_t rows = job->table->rows;
    TRY(selection_by_mask(queue, mask, &(Pass){.verb = VERB_FILTER}, &selection));
    TRY(queue_download(queue, NULL, NULL, 0));
    TRY(layout_describe(&job->bytes, HOST, (void *)selection.chunks, IXV_U8,
                        &(Shape){1, {divide_up(rows, 8)}}, NULL));
    int threads = (int)lesser(pool_size(), rows / THREAD_ROWS);
    pool_run(table_chunk_count(job->table) < (int64_t)CHUNKS_FOR_EACH_THREAD * threads ? 1 : threads,
             claim_chunks, job);
    return job->error;
}

Error *chunks_filter(Queue *queue, const Table *table, Array *mask, Table **out) {
    int64_t count = table_chunk_count(table);
    Filtering job = {.table = table, .results = (Table **)memory_zeroed((size_t)count * sizeof(Table *))};
    Error *error = job.results ? queue_begin(queue) : error_no_memory();
    error = error ? error : queue_end(queue, filter_begun(queue, mask, &job));
    return chunks_finish(error, job.results, count, out);
}

/* The wanted rows are sorted by chunk and taken from each. Those are joined, and then put in order. */
typedef struct Taking {
    const Table *table;
    int64_t count;
    int64_t *places; /* of each wanted row among the sorted ones; at first its chunk */
    int64_t *rows;   /* sorted, within their chunks; -1 for one that is skipped */
    int64_t *ends;   /* of each chunk's among those */
    bool in_order;
} Taking;

static Error *sort_by_chunk(Queue *queue, Array *index, uint32_t flags, Taking *self) {
    Selection selection;
    TRY(selection_by_index(queue, index, self->table->rows, flags, &(Pass){.verb = VERB_TAKE}, &selection));
    TRY(queue_download(queue, NULL, NULL, 0));
    int64_t chunks = table_chunk_count(self->table);
    if (!(self->places = memory_allocate_data((size_t)(2 * self->count + chunks + 1) * sizeof(int64_t))))
        return error_no_memory();
    self->rows = self->places + self->count;
    self->ends = memset(self->rows + self->count, 0, (size_t)(chunks + 1) * sizeof(int64_t));
    for (int64_t k = 0; k < self->count; k++) {
        self->places[k] = table_find_chunk(self->table, (int64_t)row_of_key(selection.keys, (u64)k));
        self->ends[self->places[k] + 1]++;
    }
    for (int64_t k = 0; k < chunks; k++)
        self->ends[k + 1] += self->ends[k];
    for (int64_t k = 0; k < self->count; k++) {
        int64_t chunk = self->places[k], place = self->places[k] = self->ends[chunk]++;
        self->rows[place] =
            (int64_t)row_of_key(selection.keys, (u64)k) - table_chunk_start(self->table, chunk);
        self->in_order &= place == k;
    }
    return NULL;
}

static Error *take_listed(Queue *queue, Table *table, int64_t *rows, int64_t count, Table **out) {
    Array index;
    TRY(layout_describe(&index, HOST, rows, IXV_I64, &(Shape){1, {count}}, NULL));
    return table_take(queue, table, &index, IXV_SKIP, out);
}

static Error *take_sorted(Queue *queue, const Taking *self, Table **out) {
    int64_t made = 0, chunks = table_chunk_count(self->table);
    Table **parts = (Table **)memory_zeroed((size_t)lesser(chunks, self->count + 1) * sizeof(Table *));
    Error *error = parts ? NULL : error_no_memory();
    for (int64_t k = 0, first = 0; !error && k < chunks; first = self->ends[k++])
        if (self->ends[k] > first || (!k && !self->count))
            error = take_listed(queue, table_chunk(self->table, k), self->rows + first, self->ends[k] - first,
                                &parts[made++]);
    return chunks_finish(error, parts, made, out);
}

Error *chunks_take(Queue *queue, const Table *table, Array *index, uint32_t flags, Table **out) {
    Taking self = {.table = table, .count = index->shape.sizes[0], .in_order = true};
    Table *sorted = NULL, *whole = NULL;
    TRY(queue_begin(queue));
    Error *error = queue_end(queue, sort_by_chunk(queue, index, flags, &self));
    error = error ? error : take_sorted(queue, &self, self.in_order ? out : &sorted);
    if (sorted) {
        error = table_whole(sorted, &whole);
        handle_release(sorted);
        error = error ? error : take_listed(queue, whole, self.places, self.count, out);
    }
    handle_release(whole);
    memory_free(self.places);
    return error;
}
