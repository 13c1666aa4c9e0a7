/* Sorts a caller's keys: by radix, or by merging if there is a comparator. */
#ifndef OPS_SORTING_H
#define OPS_SORTING_H

#include "queue/queue.h"

enum { SORTED_KEYS, SORTED_PLACES, SORTED_VALUES, SORT_RESULTS };

typedef struct SortRequest {
    Array *keys, *values; /* the values may be NULL */
    const Functor *less;  /* may be NULL */
    uint32_t flags;
    Array **results[SORT_RESULTS]; /* NULL for those that are not wanted */
} SortRequest;

Error *ops_sort(Queue *queue, const SortRequest *request);

#endif
