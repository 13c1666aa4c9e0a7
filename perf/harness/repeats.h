/* data[index[k] - 1] += 1 by a functor, with ever more repeats: the job of a table for each device. */
#ifndef PERF_REPEATS_H
#define PERF_REPEATS_H

#include <stdlib.h>

#include "harness/bench.h"

/* Where the indices are drawn from. */
typedef struct Repeats {
    const char *name;
    Pattern pattern;
    int64_t length;
} Repeats;

static const Repeats repeats[] = {{"uniform", PATTERN_RANDOM, DATA_LENGTH},
                                  {"power law", PATTERN_POWER_LAW, DATA_LENGTH},
                                  {"one element", PATTERN_RANDOM, 1}};
enum { REPEATS = sizeof repeats / sizeof *repeats };

#define ADDING_SOURCE \
    "void f(int64_t k, ixv_i64_1d index, ixv_f64_1d data) { ixv_add(data, ixv_get(index, k) - 1, 1); }"
#define CHANGING_SOURCE "void f(double *x) { *x += 1; }"

/* Fills INDEX_COUNT indices, and returns what they add to DATA_LENGTH zeros, for free. */
static inline double *repeats_draw(const Repeats *from, int64_t *index) {
    double *sums = bench_allocate(DATA_LENGTH * sizeof *sums);
    for (int64_t k = 0; k < INDEX_COUNT; k++) {
        index[k] = bench_index(from->pattern, k, from->length) + 1;
        sums[index[k] - 1] += 1;
    }
    return sums;
}

#endif
