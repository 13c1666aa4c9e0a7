/* A table on the host may be a list of chunks, each a table of the same type. Operations take it chunk by
 * chunk. */
#ifndef TABLE_CHUNKS_H
#define TABLE_CHUNKS_H

#include "table/table.h"

/* At least two, and none is empty or has chunks itself. */
typedef struct Chunks {
    int64_t count;
    int64_t *starts; /* the first row of each, and then the number of rows */
    Table *items[];
} Chunks;

/* Takes NULL. */
void chunks_free(Chunks *chunks);

/* A table with no chunks counts as its own only one. */
static inline int64_t table_chunk_count(const Table *table) {
    return table->chunks ? table->chunks->count : 1;
}

static inline Table *table_chunk(const Table *table, int64_t number) {
    return table->chunks ? table->chunks->items[number] : (Table *)table;
}

static inline int64_t table_chunk_start(const Table *table, int64_t number) {
    return table->chunks ? table->chunks->starts[number] : number * table->rows;
}

/* The number of the chunk that has a row. */
int64_t table_find_chunk(const Table *table, int64_t row);

/* The rows of at least one table, with no copy. They must be alike, unless `trusted` says that they are. */
Error *table_from_chunks(Table *const *tables, int64_t count, bool trusted, Table **out);

/* The same from handles in memory of their own, some of which may be NULL after an error. It frees them all.
 */
Error *chunks_finish(Error *error, Table **tables, int64_t count, Table **out);

/* The table itself if it has no chunks, and else a copy in one piece. */
Error *table_whole(Table *table, Table **out);

Error *table_concatenate(Table *const *tables, int64_t count, Table **out);

/* Makes a chunk of a result from chunks of the operands, which all have the same rows. */
typedef Error *(*ChunkTask)(void *context, Table *const *chunks, Table **out);

/* Cuts tables with equally many rows wherever one of them has a chunk end, and gives the task's results as
 * chunks. */
Error *chunks_map(Table *const *tables, int count, ChunkTask task, void *context, Table **out);

/* As table_filter and table_take, for a table with chunks and a queue of the host. */
Error *chunks_filter(Queue *queue, const Table *table, Array *mask, Table **out);
Error *chunks_take(Queue *queue, const Table *table, Array *index, uint32_t flags, Table **out);

#endif
