/* Selects the rows of a nested column, whose children have rows of their own. The queue has been begun. */
#ifndef TABLE_SELECT_NESTED_H
#define TABLE_SELECT_NESTED_H

#include "table/table.h"

/* Moves a list's offsets, which gives the keys of so many elements, and adds the child that those select. */
Error *select_list(Queue *queue, const Selection *selection, const Part *offsets, u64 elements,
                   const Table *table, Table *result);

/* Adds the child of a fixed-size list. */
Error *select_fixed_list(Queue *queue, const Selection *selection, const Table *table, Table *result);

/* The whole result, for any type on the host. */
Error *select_by_runs(const Selection *selection, const Table *table, Table **out);

/* In select.c: the rows of any table that keys on the queue's device select. It waits. */
Error *select_by_keys(Queue *queue, const Table *table, Keys keys, Table **out);

#endif
