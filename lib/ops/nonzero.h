/* Turns a mask into integer indices, as ixv_nonzero describes it. */
#ifndef OPS_NONZERO_H
#define OPS_NONZERO_H

#include "queue/queue.h"

/* `out` has `count` entries, which are NULL at first and after a failure. Indices count from `first`. */
Error *ops_nonzero(Queue *queue, Array *mask, int count, int64_t first, Array **out);

#endif
