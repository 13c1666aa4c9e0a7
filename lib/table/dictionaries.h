/* The steps that give joined runs one dictionary: theirs are laid end to end, and each value that came before
 * is left out. */
#ifndef TABLE_DICTIONARIES_H
#define TABLE_DICTIONARIES_H

#include "table/table.h"

/* Starts as zeros but for the first three. `table` has the runs' indices as they were. */
typedef struct Merge {
    Table *table;
    const Run *runs;
    int64_t count;
    Run *sources;    /* the dictionaries, each listed once for neighbours that share it */
    Table *all;      /* those, joined */
    int64_t *places; /* of each of its values in the result */
    int64_t *slots;  /* a hash table of rows of `all`, plus one */
    Run *kept;       /* the runs of `all` that have its distinct values */
} Merge;

/* Whether two tables show the same buffers in the same way. */
bool table_same_memory(const Table *a, const Table *b);

/* Fill in `sources`, and once there is `all`, `kept`. Each gives their number. */
Error *dictionaries_list(Merge *self, int64_t *count);
Error *dictionaries_find_distinct(Merge *self, int64_t *count);

/* Once the table has those as its dictionary, makes its indices point there. */
Error *dictionaries_renumber(const Merge *self);

void dictionaries_end(Merge *self);

#endif
