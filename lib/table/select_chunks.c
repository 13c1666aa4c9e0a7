/* Filters and takes the rows of a table with chunks, at a cost that follows the rows and not the table. */
#include "array/expression.h"
#include "array/layout.h"
#include "base/memory.h"
#include "base/pool.h"
#include "ops/selection.h"
#include "table/chunks.h"
#include "table/join.h"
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

/* The wanted rows are sorted by chunk and taken from each. Those are joined, and then put in order. */
typedef struct Taking {
    const Table *table;
    int64_t count;
    int64_t *places; /* of each wanted row among the sorted ones; at first its chunk */
    int64_t *rows;   /* sorted, within their chunks; -1 for one that is skipped */
    int64_t *ends;   /* of each chunk's among those */
    bool in_order;
} Taking;

static Error *sort_by_chunk(Taking *self, Keys keys) {
    int64_t chunks = table_chunk_count(self->table);
    if (!(self->places = memory_allocate_data((size_t)(2 * self->count + chunks + 1) * sizeof(int64_t))))
        return error_no_memory();
    self->rows = self->places + self->count;
    self->ends = memset(self->rows + self->count, 0, (size_t)(chunks + 1) * sizeof(int64_t));
    for (int64_t k = 0; k < self->count; k++) {
        self->places[k] = table_find_chunk(self->table, (int64_t)row_of_key(keys, (u64)k));
        self->ends[self->places[k] + 1]++;
    }
    for (int64_t k = 0; k < chunks; k++)
        self->ends[k + 1] += self->ends[k];
    for (int64_t k = 0; k < self->count; k++) {
        int64_t chunk = self->places[k], place = self->places[k] = self->ends[chunk]++;
        self->rows[place] = (int64_t)row_of_key(keys, (u64)k) - table_chunk_start(self->table, chunk);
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

static bool has_dictionaries(const Table *table) {
    bool has = table->dictionary;
    for (int k = 0; !has && k < table->column_count; k++)
        has = has_dictionaries(table->children[k]);
    return has;
}

/* With about one row from a chunk, a take from each costs more than joining the rows themselves. But that
 * would copy a dictionary for each, and make a skipped row null in the struct itself. */
static bool can_join_rows(const Table *table, Keys keys) {
    bool can =
        keys.count && keys.count <= (u64)table_chunk_count(table) && !has_dictionaries(table_chunk(table, 0));
    for (u64 k = 0; can && k < keys.count; k++)
        can = row_of_key(keys, k) != NO_ROW;
    return can;
}

static Error *join_rows(const Table *table, Keys keys, Table **out) {
    Runs runs = {0};
    Error *error = NULL;
    for (u64 k = 0; !error && k < keys.count; k++) {
        int64_t row = (int64_t)row_of_key(keys, k), chunk = table_find_chunk(table, row);
        error = runs_add(&runs, table_chunk(table, chunk), row - table_chunk_start(table, chunk), 1);
    }
    return runs_finish(error, &runs, out);
}

/* Gives the result, or else sorts the rows. */
static Error *take_begun(Queue *queue, Array *index, uint32_t flags, Taking *self, Table **out) {
    Selection selection;
    TRY(selection_by_index(queue, index, self->table->rows, flags, &(Pass){.verb = VERB_TAKE}, &selection));
    TRY(queue_download(queue, NULL, NULL, 0));
    return can_join_rows(self->table, selection.keys) ? join_rows(self->table, selection.keys, out)
                                                      : sort_by_chunk(self, selection.keys);
}

Error *chunks_take(Queue *queue, const Table *table, Array *index, uint32_t flags, Table **out) {
    Taking self = {.table = table, .count = index->shape.sizes[0], .in_order = true};
    Table *sorted = NULL, *whole = NULL;
    TRY(queue_begin(queue));
    Error *error = queue_end(queue, take_begun(queue, index, flags, &self, out));
    error = error || !self.places ? error : take_sorted(queue, &self, self.in_order ? out : &sorted);
    if (sorted) {
        error = table_whole(sorted, &whole);
        handle_release(sorted);
        error = error ? error : take_listed(queue, whole, self.places, self.count, out);
    }
    handle_release(whole);
    memory_free(self.places);
    return error;
}
