#include "queue/collect.h"

#include "base/spares.h"
#include "queue/registry.h"

static atomic_uint_least64_t orphans_seen; /* buffer_large_orphans, when last acted on */

static void tidy_stream(Queue *queue, bool aside) {
    Stream *stream = queue->stream;
    stream->frees_aside = aside;
    Error *error = stream->backend->enter(stream, &queue->in_flight.capture);
    if (!error) {
        in_flight_tidy(&queue->in_flight);
        stream->backend->leave(stream);
    }
    stream->frees_aside = false;
    handle_release(error);
}

/* Touches the stream only if that frees much. The thread that uses it may begin a capture at any moment, so
 * any other frees aside. */
static void tidy(Queue *queue, bool for_orphans) {
    Stream *stream = queue->stream;
    InFlight *in_flight = &queue->in_flight;
    if (for_orphans &&
        (in_flight_have_large_orphan(in_flight) || stream->backend->lifetimes->has_abandoned(stream)))
        tidy_stream(queue, queue->thread != os_thread());
    else
        in_flight_let_passed_go(in_flight);
}

/* Returns whether it saw to every queue. */
static bool tidy_all(void) {
    uint64_t orphans = buffer_large_orphans;
    if (!lock_try(os_lock(LOCK_REGISTRY)))
        return false;
    Batch *garbage = NULL;
    bool complete = true;
    for (Queue *queue = registry_live(); queue; queue = queue->next) {
        if (!queue->stream->backend->ordering || !queue_is_ours(queue) || queue->settled)
            continue;
        if (!lock_try(&queue->lock)) {
            complete = false;
            continue;
        }
        tidy(queue, orphans != orphans_seen);
        in_flight_take_garbage(&queue->in_flight, &garbage);
        lock_drop(&queue->lock);
    }
    if (complete)
        orphans_seen = orphans;
    lock_drop(os_lock(LOCK_REGISTRY));
    in_flight_release(garbage);
    return complete;
}

/* No lock is held, so a release on another thread is not held up. */
static void trim(bool may_wait) {
    const Backend *backend;
    if (!queue_find_backend(IXV_CUDA, &backend))
        backend->lifetimes->trim(may_wait);
}

/* Releasing the garbage can leave more. */
void collect_if_due(void) {
    while (orphans_seen != buffer_large_orphans && tidy_all())
        trim(false);
}

void collect_all(void) {
    registry_tidy(NULL);
    tidy_all();
    collect_if_due();
    trim(true);
    spares_expire();
}

/* Marks the end of the work of the device's newest queue below `*id`, which becomes that queue's. */
static Fence *fence_next(const Queue *queue, uint64_t *id, uint64_t *operations) {
    Fence *fence = NULL;
    lock_take(os_lock(LOCK_REGISTRY));
    for (Queue *other = registry_live(); other && !fence; other = other->next) {
        if (other == queue || other->id >= *id ||
            !device_same(other->stream->device, queue->stream->device) || !lock_try(&other->lock))
            continue;
        *id = other->id;
        *operations = other->operations;
        fence = other->in_flight.busy ? other->stream->backend->ordering->set_fence(other->stream) : NULL;
        lock_drop(&other->lock);
    }
    lock_drop(os_lock(LOCK_REGISTRY));
    return fence;
}

static void free_orphans(uint64_t id, uint64_t operations) {
    lock_take(os_lock(LOCK_REGISTRY));
    Queue *queue = registry_find(registry_live(), id);
    if (queue && lock_try(&queue->lock)) {
        if (queue->operations == operations)
            in_flight_free_orphans(&queue->in_flight);
        lock_drop(&queue->lock);
    }
    lock_drop(os_lock(LOCK_REGISTRY));
}

void collect_for(const Queue *queue) {
    const Backend *backend = queue->stream->backend;
    uint64_t id = UINT64_MAX, operations;
    for (Fence *fence; (fence = fence_next(queue, &id, &operations));) {
        Error *error = backend->ordering->wait_for_fence(queue->stream, fence);
        backend->ordering->drop_fence(queue->stream, fence);
        if (!error)
            free_orphans(id, operations);
        handle_release(error);
    }
    registry_reclaim(queue->stream->device);
}

void collect_abandoned(const Queue *queue) {
    lock_take(os_lock(LOCK_REGISTRY));
    for (Queue *other = registry_live(); other; other = other->next) {
        Stream *stream = other->stream;
        if (other == queue || !device_same(stream->device, queue->stream->device) || !queue_is_ours(other) ||
            !stream->backend->lifetimes->has_abandoned(stream) || !lock_try(&other->lock))
            continue;
        tidy_stream(other, true);
        lock_drop(&other->lock);
    }
    lock_drop(os_lock(LOCK_REGISTRY));
}
