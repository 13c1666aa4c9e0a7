#include "cpu/owners.h"

#include <stdlib.h>

enum { NEAR_BYTES = 4096 }; /* the processor foresees a store this close to the one before */

static int compare_offsets(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

bool owners_divide(const Plan *plan, const Machine *machine, int64_t *sample, int count, int owners,
                   int64_t *bounds) {
    int64_t size = dtype_size(plan->stores[0].dtype);
    int jumps = 0;
    for (int k = 1; k < count; k++)
        jumps += magnitude(sample[k] - sample[k - 1]) * size > NEAR_BYTES;
    qsort(sample, (size_t)count, sizeof *sample, compare_offsets);
    for (int k = 1; k < owners; k++)
        bounds[k] = sample[count * k / owners];
    bounds[0] = -MAX_ELEMENTS;
    bounds[owners] = MAX_ELEMENTS;
    int64_t spread = (sample[count * 7 / 8] - sample[count / 8]) * size;
    return jumps > count / 2 && spread > machine->cache_bytes;
}
