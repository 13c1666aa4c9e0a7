/* Gives joined runs one dictionary. */
#ifndef TABLE_DICTIONARIES_H
#define TABLE_DICTIONARIES_H

#include "table/join.h"

/* `table` has the runs' indices as they were, and they are renumbered if the dictionaries differ. */
Error *dictionaries_merge(Table *table, const Run *runs, int64_t count);

#endif
