/* Keeps the rows of an array where a mask is true, as the functions of ixview.h describe it. */
#ifndef OPS_COMPACT_H
#define OPS_COMPACT_H

#include "queue/queue.h"

Error *ops_compact(Queue *queue, Array *dst, Array *src, Array *mask, Array **count);
Error *ops_filter(Queue *queue, Array *src, Array *mask, Array **out);

/* `out` has `count` entries, which are NULL at first and after a failure. Indices count from `first`. */
Error *ops_nonzero(Queue *queue, Array *mask, int count, int64_t first, Array **out);

#endif
