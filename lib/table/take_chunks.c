/* Takes the rows of a table with chunks, at a cost that follows the rows and not the table. */
#include "array/layout.h"
#include "base/memory.h"
#include "ops/selection.h"
#include "table/chunks.h"
#include "table/join.h"
#include "table/operations.h"

/* A result has up to this many more chunks than its source, before it would rather merge their dictionaries.
 */
enum { CHUNKS_FOR_A_MERGE = 1024 };

static Error *take_listed(Queue *queue, Table *table, int64_t *rows, int64_t count, Table **out) {
    Array index;
    TRY(layout_describe(&index, HOST, rows, IXV_I64, &(Shape){1, {count}}, NULL));
    return table_take(queue, table, &index, IXV_SKIP, out);
}

/* Where the stretch of rows from number `first` on leaves its chunk. A skipped row, -1, suits any chunk. */
static int64_t end_of_stretch(const Table *table, const int64_t *rows, int64_t count, int64_t first,
                              int64_t *chunk) {
    *chunk = table_find_chunk(table, count ? rows[first] : 0);
    int64_t low = table_chunk_start(table, *chunk), high = table_chunk_start(table, *chunk + 1);
    while (first < count && (rows[first] < 0 || (rows[first] >= low && rows[first] < high)))
        first++;
    return first;
}

/* Up to one more than `most`. */
static int64_t count_stretches(const Table *table, const int64_t *rows, int64_t count, int64_t most) {
    int64_t found = 0, chunk;
    for (int64_t at = 0; !found || (at < count && found <= most); found++)
        at = end_of_stretch(table, rows, count, at, &chunk);
    return found;
}

/* Gives a chunk for each stretch, of which there are at most `most`. It changes the rows. */
static Error *take_stretches(Queue *queue, const Table *table, int64_t *rows, int64_t count, int64_t most,
                             Table **out) {
    int64_t made = 0, chunk;
    Table **parts = (Table **)memory_zeroed((size_t)most * sizeof(Table *));
    Error *error = parts ? NULL : error_no_memory();
    for (int64_t first = 0, end; !error && (!made || first < count); first = end) {
        end = end_of_stretch(table, rows, count, first, &chunk);
        for (int64_t k = first; k < end; k++)
            rows[k] -= table_chunk_start(table, chunk);
        error = take_listed(queue, table_chunk(table, chunk), rows + first, end - first, &parts[made++]);
    }
    return chunks_finish(error, parts, made, out);
}

/* Takes from the table in one piece. */
static Error *take_from_whole(Queue *queue, Table *table, int64_t *rows, int64_t count, Table **out) {
    Table *whole;
    TRY(table_whole(table, &whole));
    Error *error = take_listed(queue, whole, rows, count, out);
    handle_release(whole);
    return error;
}

/* Sorts the rows by chunk and takes them so. Then `rows` has their places in that, by which they are put in
 * order. */
static Error *take_by_sorting(Queue *queue, const Table *table, int64_t *rows, int64_t count, Table **out) {
    int64_t chunks = table_chunk_count(table);
    int64_t *starts = memory_zeroed((size_t)(chunks + 1 + count) * sizeof *starts);
    if (!starts)
        return error_no_memory();
    int64_t *sorted = starts + chunks + 1;
    for (int64_t k = 0; k < count; k++)
        starts[table_find_chunk(table, rows[k]) + 1]++;
    for (int64_t k = 0; k < chunks; k++)
        starts[k + 1] += starts[k];
    for (int64_t k = 0; k < count; k++) {
        int64_t place = starts[table_find_chunk(table, rows[k])]++;
        sorted[place] = rows[k];
        rows[k] = place;
    }
    Table *taken = NULL;
    Error *error = take_stretches(queue, table, sorted, count, chunks, &taken);
    memory_free(starts);
    error = error ? error : take_from_whole(queue, taken, rows, count, out);
    handle_release(taken);
    return error;
}

static bool has_dictionaries(const Table *table) {
    bool has = table->dictionary;
    for (int k = 0; !has && k < table->column_count; k++)
        has = has_dictionaries(table->children[k]);
    return has;
}

/* With about one row from a chunk, a take from each costs more than joining the rows themselves. But that
 * would copy a dictionary for each, and make a skipped row null in the struct itself. */
static bool can_join_rows(const Table *table, const int64_t *rows, int64_t count) {
    bool can = count && count <= table_chunk_count(table) && !has_dictionaries(table_chunk(table, 0));
    for (int64_t k = 0; can && k < count; k++)
        can = rows[k] >= 0;
    return can;
}

static Error *join_rows(const Table *table, const int64_t *rows, int64_t count, Table **out) {
    Runs runs = {0};
    Error *error = NULL;
    for (int64_t k = 0; !error && k < count; k++) {
        int64_t chunk = table_find_chunk(table, rows[k]);
        error = runs_add(&runs, table_chunk(table, chunk), rows[k] - table_chunk_start(table, chunk), 1);
    }
    return runs_finish(error, &runs, out);
}

static Error *take_rows(Queue *queue, const Table *table, int64_t *rows, int64_t count, Table **out) {
    if (can_join_rows(table, rows, count))
        return join_rows(table, rows, count, out);
    int64_t most =
        table_chunk_count(table) + (has_dictionaries(table_chunk(table, 0)) ? CHUNKS_FOR_A_MERGE : 0);
    if (count_stretches(table, rows, count, most) <= most)
        return take_stretches(queue, table, rows, count, most, out);
    if (count >= table->rows / 2) { /* so a copy of the table costs no more than the result, if it fits */
        Error *error = take_from_whole(queue, (Table *)table, rows, count, out);
        if (!error || error->code != IXV_ERROR_OVERFLOW)
            return error;
        handle_release(error);
    }
    return take_by_sorting(queue, table, rows, count, out);
}

static Error *list_rows(Queue *queue, const Table *table, Array *index, uint32_t flags, Buffer **rows) {
    Selection selection;
    TRY(selection_by_index(queue, index, table->rows, flags, &(Pass){.verb = VERB_TAKE}, &selection));
    TRY(queue_download(queue, NULL, NULL, 0));
    TRY(buffer_allocate(selection.count * sizeof(int64_t), rows));
    for (u64 k = 0; k < selection.count; k++)
        ((u64 *)(*rows)->data)[k] = row_of_key(selection.keys, k);
    return NULL;
}

Error *chunks_take(Queue *queue, const Table *table, Array *index, uint32_t flags, Table **out) {
    Buffer *rows = NULL;
    TRY(queue_begin(queue));
    Error *error = queue_end(queue, list_rows(queue, table, index, flags, &rows));
    error =
        rows && !error ? take_rows(queue, table, (int64_t *)rows->data, index->shape.sizes[0], out) : error;
    buffer_disown(rows);
    return error;
}
