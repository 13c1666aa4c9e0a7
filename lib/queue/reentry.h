/* The interrupt check runs in the middle of a call, and may use that call's queue, as a signal's handler does
 * in Python. */
#ifndef QUEUE_REENTRY_H
#define QUEUE_REENTRY_H

#include "queue/queue.h"

/* The `ask` of a CPU queue's watch. It sets the call under way aside, but keeps the lock, which is recursive.
 */
bool reentry_ask(void *queue, ixv_interrupt_check check);

#endif
