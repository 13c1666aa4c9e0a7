/* Tables for the tests, and their rows as text. The case holds what these return. */
#ifndef TESTS_SUPPORT_TABLES_H
#define TESTS_SUPPORT_TABLES_H

#include "support.h"

/* Each calls an ixv_table_ function, which must succeed. */
ixv_table *column_of(ixv_table *table, int32_t column);
ixv_table *on_device(ixv_table *table);
ixv_table *brought_back(ixv_table *table);
ixv_table *row_of(ixv_table *table, int64_t row);
ixv_table *filtered(ixv_table *table, ixv_array *mask);
ixv_table *taken(ixv_table *table, ixv_array *index, uint32_t flags);
ixv_array *values_of(ixv_table *column);

/* The columns are named a, b, c, ... */
ixv_table *table_of(int64_t rows, int32_t count, ixv_table *const *columns);

/* On the case's device. It has random values, starts at a random row of its buffers, and is null in about one
 * row of `null_every`, or never if that is 0. `width` is in bytes, of a value or an offset. */
ixv_table *random_column(const char *format, int64_t width, int64_t rows, int null_every);

/* A row of a table on the host, such as "{0100,null,6162}": values are their bytes in hexadecimal. A row of
 * -1 is null. The text lives until the next call. */
const char *row_text(ixv_table *table, int64_t row);

/* Row k of `actual` is row rows[k] of `source`, and each null count is exact. */
void check_rows_of(ixv_table *actual, ixv_table *source, int64_t count, const int64_t *rows);

#endif
