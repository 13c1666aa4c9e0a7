/* Tables of one row on the host. */
#ifndef TABLE_ROW_H
#define TABLE_ROW_H

#include "table/table.h"

/* As ixv_table_read_row describes it. */
Error *table_read_row(Queue *queue, const Table *table, int64_t row, Table **out);

/* A column of one value, as ixv_table_fill takes it. */
Error *table_from_value(const char *format, const void *value, int64_t size, Table **out);

#endif
