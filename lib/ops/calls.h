/* Makes a functor ready to be called on a queue's device. */
#ifndef OPS_CALLS_H
#define OPS_CALLS_H

#include "queue/queue.h"

/* Refuses a functor that the queue cannot run, or whose arrays overlap `target`, which may be NULL. Fills in
 * the call, and keeps its state and arrays for as long as the work needs them. The queue has been begun. */
Error *calls_gather(Queue *queue, Call *call, const Array *target);

#endif
