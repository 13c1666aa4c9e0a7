/* Makes a prepared index, as ixv_prepare describes it. */
#ifndef OPS_PREPARE_H
#define OPS_PREPARE_H

#include "queue/queue.h"

Error *ops_prepare(Queue *queue, Array *index, int64_t extent, uint32_t flags, Array **out);

#endif
