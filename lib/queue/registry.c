#include "queue/registry.h"

#include "base/memory.h"
#include "queue/report.h"

static Queue *live, *retired;
static atomic_int busy;                   /* retired queues whose work has not been seen to pass */
static atomic_uint_least64_t graphs_seen; /* holds_graphs_ended, when last acted on */

static void link_queue(Queue **list, Queue *queue) {
    queue->previous = NULL;
    queue->next = *list;
    if (*list)
        (*list)->previous = queue;
    *list = queue;
}

static void unlink_queue(Queue **list, Queue *queue) {
    *(queue->previous ? &queue->previous->next : list) = queue->next;
    if (queue->next)
        queue->next->previous = queue->previous;
}

/* A queue inherited through a fork is the parent's to report on, and its device is out of reach. */
static bool is_ours(const Queue *queue) {
    return queue->generation == os_generation();
}

static void warn_of_fault(Queue *queue) {
    Error *error = is_ours(queue) ? report_fault(queue->stream) : NULL;
    if (error)
        os_warn("a queue ended with a fault that %s: %s",
                error->operation ? "was never read" : "cannot be read", error->message);
    handle_release(error);
}

static void warn_at_exit(void) {
    if (!lock_try(os_lock(LOCK_REGISTRY)))
        return;
    Queue *lists[] = {live, retired};
    for (int k = 0; k < 2; k++)
        for (Queue *queue = lists[k]; queue; queue = queue->next) {
            if (!is_ours(queue) || !lock_try(&queue->lock))
                continue;
            if (queue->holds.busy || queue->holds.graphs)
                handle_release(queue->stream->backend->wait(queue->stream, true));
            warn_of_fault(queue);
            lock_drop(&queue->lock);
        }
    lock_drop(os_lock(LOCK_REGISTRY));
}

/* The threads that held these are gone, and may have left them in any state. */
static void mark_torn_queues(void) {
    for (Queue *queue = live; queue; queue = queue->next) {
        queue->torn = !lock_try(&queue->lock);
        if (!queue->torn)
            lock_drop(&queue->lock);
    }
}

__attribute__((constructor)) static void watch_forks(void) {
    os_in_child(mark_torn_queues);
}

void registry_add(Queue *queue) {
    /* Handlers run last to first. One for each type of device, set after its driver has started, runs before
     * that driver shuts down. */
    static bool watched[IXV_CUDA + 1];
    queue->generation = os_generation();
    lock_take(os_lock(LOCK_REGISTRY));
    if (!watched[queue->stream->device.type])
        os_at_exit(warn_at_exit);
    watched[queue->stream->device.type] = true;
    link_queue(&live, queue);
    lock_drop(os_lock(LOCK_REGISTRY));
}

static void finish(Queue *queue) {
    warn_of_fault(queue);
    holds_clear(&queue->holds);
    holds_release(queue->holds.garbage);
    holds_release(queue->holds.kept);
    holds_release(queue->holds.open);
    handle_release(queue->label);
    handle_release(queue->fault_label);
    buffer_disown(queue->workspace);
    memory_free(queue->scratch.items);
    memory_free(queue->states.items);
    queue->stream->backend->close(queue->stream);
    lock_destroy(&queue->lock);
    memory_free(queue);
}

static bool can_finish(Queue *queue) {
    const Backend *backend = queue->stream->backend;
    if (queue->last_fence && backend->fence_passed(queue->stream, queue->last_fence)) {
        backend->drop_fence(queue->stream, queue->last_fence);
        queue->last_fence = NULL;
        queue->holds.busy = false;
        busy--;
    }
    return !queue->holds.busy && !queue->holds.graphs;
}

/* Moves what ended graphs held to `garbage`. False if the queue is in use. */
static bool prune(Queue *queue, Batch **garbage) {
    if (!lock_try(&queue->lock))
        return false;
    holds_prune_graphs(&queue->holds);
    while (queue->holds.garbage) {
        Batch *batch = queue->holds.garbage;
        queue->holds.garbage = batch->next;
        batch->next = *garbage;
        *garbage = batch;
    }
    lock_drop(&queue->lock);
    return true;
}

static bool still_exists(const Stream *stream, const Stream *in_use) {
    return stream->permanent ||
           (in_use && in_use->handle == stream->handle && device_same(in_use->device, stream->device));
}

void registry_reclaim(const Queue *queue) {
    if (!lock_try(os_lock(LOCK_REGISTRY)))
        return;
    for (Queue *other = live; other; other = other->next) {
        if (other == queue || !device_same(other->stream->device, queue->stream->device) ||
            !lock_try(&other->lock))
            continue;
        Error *error = other->stream->backend->enter(other->stream, &other->holds.capture);
        if (!error) {
            holds_reclaim(&other->holds);
            other->stream->backend->leave(other->stream);
        }
        handle_release(error);
        lock_drop(&other->lock);
    }
    lock_drop(os_lock(LOCK_REGISTRY));
}

void registry_tidy(const Stream *in_use) {
    uint64_t graphs = holds_graphs_ended;
    if ((!busy && graphs == graphs_seen) || !lock_try(os_lock(LOCK_REGISTRY)))
        return;
    Batch *garbage = NULL;
    Queue *finished = NULL;
    bool all_pruned = true;
    for (Queue *queue = live; queue && graphs != graphs_seen; queue = queue->next)
        all_pruned &= prune(queue, &garbage);
    for (Queue *queue = retired, *next; queue; queue = next) {
        next = queue->next;
        prune(queue, &garbage);
        if (queue->holds.busy && !queue->last_fence && still_exists(queue->stream, in_use))
            queue->last_fence = queue->stream->backend->set_fence(queue->stream);
        if (can_finish(queue)) {
            unlink_queue(&retired, queue);
            link_queue(&finished, queue);
        }
    }
    if (all_pruned)
        graphs_seen = graphs;
    lock_drop(os_lock(LOCK_REGISTRY));

    holds_release(garbage);
    for (Queue *next; finished; finished = next) {
        next = finished->next;
        finish(finished);
    }
}

void registry_retire(Queue *queue) {
    if (queue->torn)
        return;
    /* The caller's stream may be gone after this call, so the fence is set now. If none can be, as during a
     * capture, registry_tidy sets one when it next knows that the stream exists. */
    Fence *fence = queue->holds.busy ? queue->stream->backend->set_fence(queue->stream) : NULL;
    lock_take(os_lock(LOCK_REGISTRY));
    unlink_queue(&live, queue);
    queue->last_fence = fence;
    busy += queue->holds.busy;
    bool done = can_finish(queue);
    if (!done)
        link_queue(&retired, queue);
    lock_drop(os_lock(LOCK_REGISTRY));
    if (done)
        finish(queue);
    registry_tidy(NULL);
}
