/* Finds the places of values among sorted keys. */
#ifndef OPS_SEARCH_H
#define OPS_SEARCH_H

#include "queue/queue.h"

/* Of the flags, IXV_RIGHT and IXV_ONE_BASED count. */
Error *ops_search(Queue *queue, Array *sorted, Array *values, uint32_t flags, Array **out);

#endif
