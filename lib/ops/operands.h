/* Makes a plan's arrays available to its queue. */
#ifndef OPS_OPERANDS_H
#define OPS_OPERANDS_H

#include "queue/queue.h"

/* Holds those on the queue's device, and copies those on the host to scratch memory. */
Error *operands_gather(Queue *queue, Plan *plan);

#endif
