/* The faults that queues still had when they ended. Each is handed over or printed. */
#ifndef QUEUE_UNREAD_H
#define QUEUE_UNREAD_H

#include "base/error.h"

/* Takes over a fault, or the error that kept it from being read. Takes NULL. */
void unread_add(Error *error);

/* The oldest, or NULL. Whoever calls this is taken to come back, so from then on they are not printed at
 * once.
 */
Error *unread_take(void);

/* The process is ending: prints all that have not been. Returns whether any fault was never handed over. */
bool unread_give_up(void);

#endif
