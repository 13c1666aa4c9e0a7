/* Where one row of a table on the host has its parts. */
#ifndef TABLE_SPAN_H
#define TABLE_SPAN_H

#include "table/table.h"

/* Some rows of a child, or some bytes of a buffer as ixv_table_buffer numbers them. */
typedef struct RowSpan {
    int64_t part, first, count;
} RowSpan;

/* Of text, or of a nested type that is not a struct. It tests what it reads. A null has none. */
Error *table_span(const Table *table, int64_t row, RowSpan *span);

/* The row at which run number `run` of a run-end encoded table ends, counted from its own first. */
int64_t table_run_end(const Table *table, int64_t run);

/* Also where a union, a run or a dictionary has its null in a child. */
Error *table_row_is_null(const Table *table, int64_t row, bool *is_null);

#endif
