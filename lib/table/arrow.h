/* Tables from and to Arrow's C interfaces, as the functions of ixview.h describe them. With `placed`, the
 * array is the head of a PlacedArray. */
#ifndef TABLE_ARROW_H
#define TABLE_ARROW_H

#include "table/table.h"

Error *table_import(Queue *queue, const ForeignSchema *schema, ForeignArray *array, bool placed, Table **out);
Error *table_export_stream(Table *table, ForeignStream *stream);

/* The queue may be NULL for a table on the host. */
Error *table_export(Queue *queue, Table *table, bool placed, ForeignSchema *schema, ForeignArray *array);

#endif
