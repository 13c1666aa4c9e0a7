/* Copies runs of rows on the host into one table, whose offsets all start at 0. */
#ifndef TABLE_JOIN_H
#define TABLE_JOIN_H

#include "table/table.h"

/* There is at least one. The result has the first one's fields. */
Error *table_join(const Run *runs, int64_t count, Table **out);

/* The same for whole tables. */
Error *table_concatenate(Table *const *tables, int64_t count, Table **out);

/* A table on the host whose offsets start at 0: itself, or else a copy. */
Error *table_from_zero(Table *table, Table **out);

/* Refuses more bytes than a column's offsets reach. */
Error *table_check_bytes(const Table *table, u64 bytes);

#endif
