/* Knows every queue, so that one can end without waiting and no fault goes unseen.
 *
 * A released queue lingers until its stream has passed its work and its graphs are gone. Later calls on any
 * queue finish it, and pass its fault on to unread.h. At exit, so are the faults of all that remain. The
 * registry's lock is never held during a wait, since a release takes it. */
#ifndef QUEUE_REGISTRY_H
#define QUEUE_REGISTRY_H

#include "queue/queue.h"

void registry_add(Queue *queue);

/* The last reference to the queue is gone. */
void registry_retire(Queue *queue);

/* Finishes what can be finished now. Nearly free when there is nothing. Call it under no lock.
 * `in_use` is the stream of the call under way, and so known to exist, or NULL. */
void registry_tidy(const Stream *in_use);

/* For want of memory: waits for the device's other queues, and frees what was waiting for them. It leaves out
 * those that are in use. */
void registry_reclaim(const Queue *queue);

/* As ixv_sync_ended and ixv_set_exit_status. */
Error *registry_sync_ended(void);
void registry_set_exit_status(int status);

#endif
