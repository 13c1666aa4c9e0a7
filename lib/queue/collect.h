/* Gives back the memory that queues are keeping, without waiting for their own next calls. Each leaves out
 * the queues that are in use. */
#ifndef QUEUE_COLLECT_H
#define QUEUE_COLLECT_H

#include "queue/queue.h"

/* Frees the large buffers that have become orphans in their streams' order, or puts fences behind them.
 * Nearly free when there are none. Call it under no lock. */
void collect_if_due(void);

/* As ixv_collect. */
void collect_all(void);

/* For want of memory: waits for the device's other queues, and frees what was waiting for them. */
void collect_for(const Queue *queue);

/* After that: frees the memory that it left for the stream that allocated it. */
void collect_abandoned(const Queue *queue);

#endif
