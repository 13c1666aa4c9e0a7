/* What the moves on tables share. */
#ifndef FUZZ_TABLES_H
#define FUZZ_TABLES_H

#include "stress/fuzz/pool.h"

/* Adds a result to the pool, once a plain loop has agreed with its count of nulls. */
void add_table(ixv_error *error, ixv_table *table);

#define MAKE_TABLE(function, ...)                          \
    do {                                                   \
        ixv_table *made = (ixv_table *)&made;              \
        ixv_error *failure = function(__VA_ARGS__, &made); \
        add_table(failure, made);                          \
    } while (0)

/* Of a table in one chunk, by its validity alone. */
bool is_valid(const ixv_table *table, int64_t row);

/* Zeros that stay out of the pool. */
ixv_array *lend_vector(int32_t dtype, int64_t count);

#endif
