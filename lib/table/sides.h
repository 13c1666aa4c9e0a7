/* Compares columns of text or decimals, row by row, on a queue's device. They have no chunks or dictionary.
 */
#ifndef TABLE_SIDES_H
#define TABLE_SIDES_H

#include "table/table.h"

/* Gives bools in new memory, whose values at nulls are arbitrary. Either column may have one row for all. It
 * waits. */
Error *sides_compare(Queue *queue, int op, Table *a, Table *b, Array **out);

/* Likewise, whether each row is in a set that sides_sort gave. */
Error *sides_search(Queue *queue, Table *column, Table *sorted, Array **out);

/* The rows of a set that are neither null nor NaN, in order. */
Error *sides_sort(Queue *queue, Table *set, Table **out);

#endif
