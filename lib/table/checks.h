/* What is tested of a table's data as its rows are used, since an import reads none. */
#ifndef TABLE_CHECKS_H
#define TABLE_CHECKS_H

#include "table/table.h"

/* Refuses more bytes, or rows of a list's child, than a column's offsets reach. */
Error *table_check_bytes(const Table *table, u64 bytes);

/* Refuses text whose offsets show some bytes, if it has no buffer for them. */
Error *table_require_bytes(const Table *table, u64 bytes);

/* Refuses text or a list if the two offsets around some rows fall or leave what they point into, or views if
 * that of row `first` does. On a GPU it waits for them. For a table on the host, `stream` may be NULL. */
Error *table_check_offsets(Stream *stream, const Table *table, int64_t first, int64_t rows);

/* The same for each of those rows, on the host. */
Error *table_check_each_row(const Table *table, int64_t first, int64_t rows);

/* Refuses a table that has a type which only the host takes. */
Error *table_check_for_gpu(const Table *table);

/* The error for an index that is not in its dictionary. */
Error *table_stray_index(const Table *table, int64_t row, int64_t size);

/* Refuses a table, which is called number `number`, whose types or names are not those of the first. */
Error *table_check_alike(const Table *first, const Table *other, int64_t number);

#endif
