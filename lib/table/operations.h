/* The operations on tables, as the functions of ixview.h describe them. */
#ifndef TABLE_OPERATIONS_H
#define TABLE_OPERATIONS_H

#include "table/table.h"

/* With `placed`, the array is the head of a PlacedArray. An export from the host may have a NULL queue. */
Error *table_import(Queue *queue, const ForeignSchema *schema, ForeignArray *array, bool placed, Table **out);
Error *table_export(Queue *queue, Table *table, bool placed, ForeignSchema *schema, ForeignArray *array);
Error *table_export_stream(Table *table, ForeignStream *stream);

/* Those of `arrays` that the type does not have are NULL. */
Error *table_wrap(const char *format, int64_t rows, int64_t offset, Array *const arrays[BUFFERS],
                  Table **out);

Error *table_from_columns(int64_t rows, int count, const char *const *names, Table *const *columns,
                          Table **out);
Error *table_values(const Table *table, Array **out);

Error *table_concatenate(Table *const *tables, int64_t count, Table **out);

/* A table on the host whose offsets start at 0: itself, or else a copy. */
Error *table_from_zero(Table *table, Table **out);

Error *table_to_device(Queue *queue, Table *table, Table **out);
Error *table_to_host(Queue *queue, Table *table, Table **out);
Error *table_read_row(Queue *queue, const Table *table, int64_t row, Table **out);
Error *table_filter(Queue *queue, Table *table, Array *mask, Table **out);
Error *table_take(Queue *queue, Table *table, Array *index, uint32_t flags, Table **out);

/* The two steps of ixv_table_fill: a column of one value on the host, and `rows` copies of that. */
Error *table_from_value(const char *format, const void *value, int64_t size, Table **out);
Error *table_repeat(Queue *queue, Table *table, int64_t rows, Table **out);

#endif
