/* Takes over an imported array, whole or column by column. */
#ifndef TABLE_CUSTODY_H
#define TABLE_CUSTODY_H

#include "array/buffer.h"
#include "table/arrow_types.h"

/* The owners release nothing until the import has succeeded. */
typedef struct Custody {
    bool by_columns;
    int64_t count;
    Buffer **owners;
} Custody;

/* With `columns` of 0 there is one owner, for all. Whether or not it succeeds, custody_end follows. */
Error *custody_begin(Custody *custody, int64_t columns);

/* Moves the array, or else its columns, and then releases what is left of it, as Arrow asks. With NULL, it
 * leaves the array to its producer. */
void custody_end(Custody *custody, ForeignArray *array);

#endif
