/* Finds where minima and maxima lie: first the extremes, and then the least position of an element that ties
 * with its own. */
#ifndef OPS_EXTREMES_H
#define OPS_EXTREMES_H

#include "queue/queue.h"

/* `axes` has a bit for each that is reduced. Positions count from `first`. */
Error *ops_argreduce(Queue *queue, Array *src, int op, unsigned axes, int64_t first, Array **out);

typedef struct Grouping {
    Array *src, *index;
    int64_t extent;
    int op;
    uint32_t flags; /* of a view */
} Grouping;

Error *ops_argreduce_groups(Queue *queue, const Grouping *grouping, Array **values_out,
                            Array **positions_out);

#endif
