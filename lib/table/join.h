/* Copies runs of rows on the host into one table, whose offsets all start at 0. */
#ifndef TABLE_JOIN_H
#define TABLE_JOIN_H

#include "table/table.h"

/* Starts as zeros. It needs a run, even of no rows, for its type. */
typedef struct Runs {
    Run *items;
    int64_t count, rows;
} Runs;

/* Makes a run longer where it can. */
Error *runs_add(Runs *runs, Table *table, int64_t first, int64_t rows);

/* Joins them unless there is an error, and frees them. */
Error *runs_finish(Error *error, Runs *runs, Table **out);

/* There is at least one run, and their tables are alike and have no chunks. The result has the first's
 * fields. */
Error *table_join(const Run *runs, int64_t count, Table **out);

/* Fills in the children of a nested table, and the buffers that point into them. It has room for its values.
 */
Error *join_nested(Table *table, const Run *runs, int64_t count);

/* A table on the host with no chunks, whose offsets start at 0 and which holds little beyond its rows:
 * itself, or else a copy. */
Error *table_from_zero(Table *table, Table **out);

#endif
