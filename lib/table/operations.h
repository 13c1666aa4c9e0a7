/* The operations on tables, as the functions of ixview.h describe them. */
#ifndef TABLE_OPERATIONS_H
#define TABLE_OPERATIONS_H

#include "table/transfer.h"

/* With `placed`, the array is the head of a PlacedArray. An export from the host may have a NULL queue. */
Error *table_import(Queue *queue, const ForeignSchema *schema, ForeignArray *array, bool placed, Table **out);
Error *table_export(Queue *queue, Table *table, bool placed, ForeignSchema *schema, ForeignArray *array);
Error *table_export_stream(Table *table, ForeignStream *stream);
Error *table_import_stream(ForeignStream *stream, Table **out);

/* One chunk of a stream, which shares what it can with the one before. Either that or the array may be NULL.
 */
Error *table_import_chunk(const ForeignSchema *schema, ForeignArray *array, const Table *earlier,
                          Table **out);

/* Those of `arrays` that the type does not have are NULL. */
Error *table_wrap(const char *format, int64_t rows, int64_t offset, Array *const arrays[BUFFERS],
                  Table **out);

Error *table_from_columns(int64_t rows, int count, const char *const *names, Table *const *columns,
                          Table **out);
Error *table_column(Table *table, int column, Table **out);

Error *table_values(Table *table, Array **out);
Error *table_from_array(Queue *queue, Array *array, Table **out);

/* These three take no chunks. This is table_values, which of a dictionary gives the indices. */
Error *table_numbers(const Table *table, Array **out);

/* The bits of a buffer, as bools. */
Error *table_bits_array(const Table *table, int buffer, Array **out);

/* Replaces the handle `*array` by one that is null wherever the table's validity says, or on failure by NULL.
 */
Error *table_give_nulls(const Table *table, Array **array);

Error *table_read_row(Queue *queue, const Table *table, int64_t row, Table **out);
Error *table_filter(Queue *queue, Table *table, Array *mask, Table **out);
Error *table_take(Queue *queue, Table *table, Array *index, uint32_t flags, Table **out);

/* Where the values of a result go, if they are a part of larger blocks: from a row on. There is a block or
 * NULL for the table, and after that of a struct for each of its columns likewise. */
typedef struct Placement {
    Buffer **blocks;
    int64_t row;
} Placement;

/* As table_filter, for one chunk on the host and a mask that fits it. */
Error *table_filter_into(Queue *queue, Table *table, Array *mask, const Placement *placement, Table **out);

Error *table_compare(Queue *queue, int op, Table *a, Table *b, Array **out);
Error *table_isin(Queue *queue, Table *column, Table *set, Array **out);
Error *table_is_null(Queue *queue, Table *table, Array **out);

/* The two steps of ixv_table_fill: a column of one value on the host, and `rows` copies of that. */
Error *table_from_value(const char *format, const void *value, int64_t size, Table **out);
Error *table_repeat(Queue *queue, Table *table, int64_t rows, Table **out);

#endif
