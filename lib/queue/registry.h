/* Knows every queue, so that one can end without waiting and no fault goes unseen.
 *
 * A released queue lingers until its stream has passed its work and its graphs are gone. Later calls on any
 * queue finish it, and pass its fault on to unread.h. A release takes the registry's lock, so before the exit
 * nobody waits for a caller's stream under it. */
#ifndef QUEUE_REGISTRY_H
#define QUEUE_REGISTRY_H

#include "queue/queue.h"

void registry_add(Queue *queue);

/* The last reference to the queue is gone. */
void registry_retire(Queue *queue);

/* Finishes what can be finished now. Nearly free when there is nothing. Call it under no lock.
 * `in_use` is the stream of the call under way, and so known to exist, or NULL. */
void registry_tidy(const Stream *in_use);

/* For want of memory: waits for the device's released queues, and frees what of ours they alone kept. */
void registry_reclaim(Device device);

/* As ixv_sync_ended. */
Error *registry_sync_ended(void);

/* The two lists, for a caller that holds LOCK_REGISTRY. A live queue's stream exists meanwhile, and the
 * newest live queue is first. */
Queue *registry_live(void);
Queue *registry_retired(void);
Queue *registry_find(Queue *list, uint64_t id);

#endif
