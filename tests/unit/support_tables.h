/* Tables for the tests, and their rows as text. The case holds what these return. */
#ifndef TESTS_SUPPORT_TABLES_H
#define TESTS_SUPPORT_TABLES_H

#include <math.h>

#include "support.h"
#include "table/arrow_types.h"

/* Each calls an ixv_table_ function, which must succeed. */
ixv_table *column_of(ixv_table *table, int32_t column);
ixv_table *on_device(ixv_table *table);
ixv_table *brought_back(ixv_table *table);
ixv_table *row_of(ixv_table *table, int64_t row);
ixv_table *filtered(ixv_table *table, ixv_array *mask);
ixv_table *taken(ixv_table *table, ixv_array *index, uint32_t flags);
ixv_array *values_of(ixv_table *column);
ixv_table *column_from(ixv_array *array);
ixv_table *chunked(int32_t count, ixv_table *const *tables);
#define CHUNKS(...) chunked(LIST(ixv_table *, __VA_ARGS__))

/* On the host, over the array's buffers. With a `count` of 0, a child is its dictionary. The table releases
 * the array if that has a callback. */
ixv_table *from_parts(const char *format, int64_t flags, ForeignArray array, int count,
                      ixv_table *const *children);

/* A column of text on the host, where NULL is a null. */
ixv_table *words_column(const char *format, int32_t count, const char *const *words);
#define WORDS(format, ...) words_column(format, LIST(const char *, __VA_ARGS__))

/* Among numbers, NONE is a null. COLUMN gives the values of a column on the case's device. */
#define NONE NAN
ixv_array *nullable(ixv_array *values, ixv_array *validity);
ixv_array *null_filled(ixv_array *a, ixv_array *value);
ixv_array *column_values(int32_t dtype, int64_t count, const Number *numbers);
#define COLUMN(dtype, ...) column_values(dtype, LIST(Number, __VA_ARGS__))
void check_nullable(const char *file, int line, ixv_array *array, int64_t count, const Number *expected);
#define CHECK_NULLABLE(array, ...) check_nullable(HERE, array, LIST(Number, __VA_ARGS__))

/* The columns are named a, b, c, ... */
ixv_table *table_of(int64_t rows, int32_t count, ixv_table *const *columns);

/* On the case's device. It has random values, starts at a random row of its buffers, and is null in about one
 * row of `null_every`, or never if that is 0. `width` is in bytes, of a value or an offset. */
ixv_table *random_column(const char *format, int64_t width, int64_t rows, int null_every);

/* A row of a table on the host, such as "{0100,null,[61,62]}": values are their bytes in hexadecimal. A row
 * of -1 is null. The text lives until the next call. */
const char *row_text(ixv_table *table, int64_t row);

/* Row k of `actual` is row rows[k] of `source`, and each null count is exact. */
void check_rows_of(ixv_table *actual, ixv_table *source, int64_t count, const int64_t *rows);

#endif
