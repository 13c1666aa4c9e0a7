/* Finds the distinct elements of a source: it sorts them, and keeps the head of each run. */
#ifndef OPS_UNIQUE_H
#define OPS_UNIQUE_H

#include "queue/queue.h"

enum { UNIQUE_VALUES, UNIQUE_FIRST, UNIQUE_INVERSE, UNIQUE_COUNTS, UNIQUE_RESULTS };

/* `out` has NULL for the results that are not wanted, but for the values. Positions count from `first`. */
Error *ops_unique(Queue *queue, Array *src, int64_t first, Array **const *out);

#endif
