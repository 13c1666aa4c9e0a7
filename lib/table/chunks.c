#include "table/chunks.h"

#include "base/memory.h"
#include "table/checks.h"
#include "table/join.h"

void chunks_free(Chunks *chunks) {
    for (int64_t k = 0; chunks && k < chunks->count; k++)
        handle_release(chunks->items[k]);
    memory_free(chunks);
}

int64_t table_find_chunk(const Table *table, int64_t row) {
    int64_t low = 0;
    for (int64_t count = table_chunk_count(table); count > 1; count -= count / 2)
        low += table->chunks->starts[low + count / 2] <= row ? count / 2 : 0;
    return low;
}

static Error *list_chunks(Table *table, Table *const *tables, int64_t count, int64_t room) {
    Chunks *chunks = table->chunks = memory_allocate(sizeof *chunks + (size_t)room * sizeof(Table *) +
                                                     (size_t)(room + 1) * sizeof(int64_t));
    if (!chunks)
        return error_no_memory();
    *chunks = (Chunks){0, (int64_t *)(chunks->items + room)};
    chunks->starts[0] = table->null_count = 0;
    for (int64_t k = 0; k < count; k++)
        for (int64_t part = 0; tables[k]->rows && part < table_chunk_count(tables[k]); part++) {
            Table *chunk = chunks->items[chunks->count++] = table_retained(table_chunk(tables[k], part));
            chunks->starts[chunks->count] = chunks->starts[chunks->count - 1] + chunk->rows;
            table->null_count =
                table->null_count < 0 || chunk->null_count < 0 ? -1 : table->null_count + chunk->null_count;
        }
    return NULL;
}

Error *table_from_chunks(Table *const *tables, int64_t count, bool trusted, Table **out) {
    Table *table, *only = tables[0];
    int64_t rows = 0, room = 0;
    for (int64_t k = 0; k < count; k++) {
        TRY(trusted ? NULL : table_check_alike(table_chunk(tables[0], 0), table_chunk(tables[k], 0), k));
        rows = lesser(rows + tables[k]->rows, MAX_ELEMENTS);
        room += tables[k]->rows ? table_chunk_count(tables[k]) : 0;
        only = tables[k]->rows ? tables[k] : only;
    }
    if (room <= 1) {
        *out = table_retained(only);
        return NULL;
    }
    TRY(table_new(tables[0]->field, HOST, rows, 0, &table));
    return table_finish(list_chunks(table, tables, count, room), table, out);
}

Error *chunks_finish(Error *error, Table **tables, int64_t count, Table **out) {
    error = error ? error : table_from_chunks(tables, count, true, out);
    for (int64_t k = 0; tables && k < count; k++)
        handle_release(tables[k]);
    memory_free((void *)tables);
    return error;
}

Error *table_concatenate(Table *const *tables, int64_t count, Table **out) {
    Runs runs = {0};
    Error *error = NULL;
    for (int64_t k = 0; !error && k < count; k++) {
        error = table_check_alike(table_chunk(tables[0], 0), table_chunk(tables[k], 0), k);
        for (int64_t part = 0; !error && part < table_chunk_count(tables[k]); part++)
            error = runs_add(&runs, table_chunk(tables[k], part), 0, table_chunk(tables[k], part)->rows);
    }
    return runs_finish(error, &runs, out);
}

Error *table_whole(Table *table, Table **out) {
    if (table->chunks)
        return table_concatenate(&table, 1, out);
    *out = table_retained(table);
    return NULL;
}

/* Gives the task the longest stretch from `*row` on that lies in one chunk of each table, and moves past it.
 */
static Error *map_next(Table *const *tables, int count, ChunkTask task, void *context, Table **slices,
                       int64_t *row, Table **out) {
    int64_t end = tables[0]->rows;
    for (int k = 0; k < count; k++)
        end = lesser(end, table_chunk_start(tables[k], table_find_chunk(tables[k], *row) + 1));
    Error *error = NULL;
    int made = 0;
    while (!error && made < count) {
        int64_t number = table_find_chunk(tables[made], *row);
        Table *chunk = table_chunk(tables[made], number);
        error = table_slice(chunk, chunk->field, *row - table_chunk_start(tables[made], number), end - *row,
                            &slices[made]);
        made += !error;
    }
    error = error ? error : task(context, slices, out);
    while (made)
        handle_release(slices[--made]);
    *row = end;
    return error;
}

Error *chunks_map(Table *const *tables, int count, ChunkTask task, void *context, Table **out) {
    int64_t room = 1, made = 0;
    for (int k = 0; k < count; k++)
        room += table_chunk_count(tables[k]) - 1;
    if (room == 1)
        return task(context, tables, out);
    Table **results = (Table **)memory_zeroed((size_t)(room + count) * sizeof(Table *));
    Error *error = results ? NULL : error_no_memory();
    for (int64_t row = 0; !error && row < tables[0]->rows;)
        error = map_next(tables, count, task, context, results + room, &row, &results[made++]);
    return chunks_finish(error, results, made, out);
}
