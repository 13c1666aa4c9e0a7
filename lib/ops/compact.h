/* Keeps the rows of an array where a mask is true, as ixv_compact and ixv_filter describe it. */
#ifndef OPS_COMPACT_H
#define OPS_COMPACT_H

#include "queue/queue.h"

Error *ops_compact(Queue *queue, Array *dst, Array *src, Array *mask, Array **count);
Error *ops_filter(Queue *queue, Array *src, Array *mask, Array **out);

#endif
