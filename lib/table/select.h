/* Makes a table of some rows of another, as the functions of ixview.h describe it. */
#ifndef TABLE_SELECT_H
#define TABLE_SELECT_H

#include "table/table.h"

Error *table_filter(Queue *queue, Table *table, Array *mask, Table **out);
Error *table_take(Queue *queue, Table *table, Array *index, uint32_t flags, Table **out);

/* `rows` copies of what table_from_value made. */
Error *table_repeat(Queue *queue, Table *table, int64_t rows, Table **out);

#endif
