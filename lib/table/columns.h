/* Tables from arrays and from other tables, and arrays from tables, with no copy: as the functions of
 * ixview.h describe them. */
#ifndef TABLE_COLUMNS_H
#define TABLE_COLUMNS_H

#include "table/table.h"

/* Those of `arrays` that the type does not have are NULL. */
Error *table_wrap(const char *format, int64_t rows, int64_t offset, Array *const arrays[BUFFERS],
                  Table **out);

Error *table_from_columns(int64_t rows, int count, const char *const *names, Table *const *columns,
                          Table **out);
Error *table_values(const Table *table, Array **out);

#endif
