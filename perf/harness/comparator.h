/* A comparator of row numbers, as a data frame has: 776 bytes that describe up to eight columns. Every
 * contender compiles the same text, which ROWS_SOURCE quotes. */
#ifndef PERF_COMPARATOR_H
#define PERF_COMPARATOR_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
#define ROWS_CODE(SPECIFIERS) \
    typedef struct Column { const void *data; int32_t is_float, descending; int64_t metadata[10]; } Column; \
    typedef struct Table { Column columns[8]; int64_t count; } Table; \
    SPECIFIERS bool f(int32_t a, int32_t b, const Table *table) { \
        for (int k = 0; k < table->count; k++) { \
            const Column *column = &table->columns[k]; \
            if (column->is_float) { \
                float x = ((const float *)column->data)[a], y = ((const float *)column->data)[b]; \
                if (x != y) return (x < y) != column->descending; \
            } else { \
                int32_t x = ((const int32_t *)column->data)[a], y = ((const int32_t *)column->data)[b]; \
                if (x != y) return (x < y) != column->descending; \
            } \
        } \
        return false; \
    }
/* clang-format on */

#define QUOTED(...) #__VA_ARGS__
#define EXPANDED_AND_QUOTED(...) QUOTED(__VA_ARGS__)
#define ROWS_SOURCE EXPANDED_AND_QUOTED(ROWS_CODE(static))

#ifdef __CUDACC__
ROWS_CODE(static inline __device__)
#else
#include <assert.h>

#include "bench.h"

ROWS_CODE(static inline)
static_assert(sizeof(Table) == 776, "Table");

/* A table on the host, whose columns each have that many distinct values, at most 2^24. */
static inline Table rows_make_table(int count, uint32_t values) {
    Table table = {{{NULL, 0, 0, {0}}}, 8};
    for (int k = 0; k < 8; k++) {
        void *data = bench_allocate((size_t)count * 4);
        for (int row = 0; row < count; row++)
            if (k % 2)
                ((float *)data)[row] = (float)(bench_random() % values);
            else
                ((int32_t *)data)[row] = (int32_t)(bench_random() % values);
        Column column = {data, k % 2, k % 3 == 1, {0}};
        table.columns[k] = column;
    }
    return table;
}

/* Rows that each come strictly after the one before are all different, and so a permutation. */
static inline void rows_verify(const Table *table, const int32_t *sorted, int count) {
    for (int k = 0; k < count; k++)
        bench_require(sorted[k] >= 0 && sorted[k] < count && (k == 0 || f(sorted[k - 1], sorted[k], table)),
                      "the rows are not sorted");
}
#endif

#endif
