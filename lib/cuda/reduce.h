/* How a reduction is spread over a GPU: see kernels/reduce.cuh. It is a pure function of the sizes, so that
 * every run groups the elements alike. */
#ifndef CUDA_REDUCE_H
#define CUDA_REDUCE_H

#include "codegen/schedule.h"

typedef struct Spread {
    int64_t results, units; /* a unit is a thread's run of columns; each result has that many */
    int64_t tiles, splits;
    int shift; /* 2 to this power of neighbouring threads lie along the loop's last axis */
} Spread;

Spread reduce_spread(const Plan *plan, const Schedule *schedule, const Machine *machine);

static inline size_t reduce_scratch_size(const Spread *spread) {
    return spread->splits > 1 ? (size_t)(spread->splits * spread->results) * PARTIAL_BYTES : 0;
}

#endif
