/* Turns the offsets of a CSR matrix into a prepared index. */
#ifndef OPS_OFFSETS_H
#define OPS_OFFSETS_H

#include "queue/queue.h"

/* Of the flags, IXV_ONE_BASED and IXV_SKIP count. */
Error *ops_prepare_offsets(Queue *queue, Array *offsets, int64_t count, uint32_t flags, Array **out);

#endif
