#include "queue/registry.h"

#include "base/memory.h"
#include "queue/exit.h"
#include "queue/report.h"
#include "queue/unread.h"

static Queue *live, *retired;             /* the newest is first */
static atomic_int lingering;              /* how many are retired */
static atomic_int finishing;              /* how many are in neither list, and may still have a fault */
static atomic_int busy;                   /* retired queues whose work has not been seen to pass */
static atomic_uint_least64_t graphs_seen; /* in_flight_graphs_ended, when last acted on */

Queue *registry_live(void) {
    return live;
}

Queue *registry_retired(void) {
    return retired;
}

Queue *registry_find(Queue *list, uint64_t id) {
    while (list && list->id != id)
        list = list->next;
    return list;
}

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

/* The threads that held these are gone, and may have left them in any state. */
static void mark_torn_queues(void) {
    finishing = 0;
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
    queue->generation = os_generation();
    static uint64_t queues;
    lock_take(os_lock(LOCK_REGISTRY));
    queue->in_flight.queue = queue->id = ++queues;
    exit_watch_device(queue->stream->device.type);
    link_queue(&live, queue);
    lock_drop(os_lock(LOCK_REGISTRY));
}

/* Calls no user, so that `finishing` soon falls. */
static void pass_on_fault(Queue *queue) {
    if (queue_is_ours(queue))
        unread_add(report_fault(queue->stream, false));
    finishing--;
}

static void finish(Queue *queue) {
    in_flight_clear(&queue->in_flight);
    in_flight_release(queue->in_flight.garbage);
    in_flight_release(queue->in_flight.kept);
    in_flight_release(queue->in_flight.open);
    handle_release(queue->label);
    handle_release(queue->fault_label);
    buffer_disown(queue->workspace);
    memory_free(queue->scratch.items);
    memory_free(queue->states.items);
    text_clear(&queue->stream->explanation);
    queue->stream->backend->close(queue->stream);
    lock_destroy(&queue->lock);
    memory_free(queue);
}

static bool can_finish(Queue *queue) {
    const Backend *backend = queue->stream->backend;
    if (queue->waiters)
        return false;
    if (queue->last_fence && backend->ordering->fence_passed(queue->stream, queue->last_fence)) {
        backend->ordering->drop_fence(queue->stream, queue->last_fence);
        queue->last_fence = NULL;
        queue->in_flight.busy = false;
        busy--;
    }
    return !queue->in_flight.busy && !queue->in_flight.graphs;
}

/* Moves what ended graphs held to `garbage`. False if the queue is in use. */
static bool prune(Queue *queue, Batch **garbage) {
    if (!lock_try(&queue->lock))
        return false;
    in_flight_prune_graphs(&queue->in_flight);
    in_flight_take_garbage(&queue->in_flight, garbage);
    lock_drop(&queue->lock);
    return true;
}

static bool still_exists(const Stream *stream, const Stream *in_use) {
    return stream->permanent ||
           (in_use && in_use->handle == stream->handle && device_same(in_use->device, stream->device));
}

void registry_tidy(const Stream *in_use) {
    uint64_t graphs = in_flight_graphs_ended;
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
        if (queue->in_flight.busy && !queue->last_fence && still_exists(queue->stream, in_use))
            queue->last_fence = queue->stream->backend->ordering->set_fence(queue->stream);
        if (can_finish(queue)) {
            unlink_queue(&retired, queue);
            link_queue(&finished, queue);
            finishing++; /* first, or registry_sync_ended could find both at 0 */
            lingering--;
        }
    }
    if (all_pruned)
        graphs_seen = graphs;
    lock_drop(os_lock(LOCK_REGISTRY));

    for (Queue *queue = finished; queue; queue = queue->next)
        pass_on_fault(queue);
    in_flight_release(garbage);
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
    Fence *fence = queue->in_flight.busy ? queue->stream->backend->ordering->set_fence(queue->stream) : NULL;
    lock_take(os_lock(LOCK_REGISTRY));
    unlink_queue(&live, queue);
    queue->last_fence = fence;
    busy += queue->in_flight.busy;
    bool done = can_finish(queue);
    if (!done)
        link_queue(&retired, queue);
    ++*(done ? &finishing : &lingering);
    lock_drop(os_lock(LOCK_REGISTRY));
    if (done) {
        pass_on_fault(queue);
        finish(queue);
    }
    registry_tidy(NULL);
}

/* The retired queue with the least id above `id` that has work to wait for, or a graph's fault. It is not
 * finished until the caller stops being one of its waiters. */
static Queue *next_to_wait_for(uint64_t id) {
    Queue *found = NULL;
    lock_take(os_lock(LOCK_REGISTRY));
    for (Queue *queue = retired; queue; queue = queue->next)
        if (queue->id > id && (!found || queue->id < found->id) && queue_is_ours(queue) &&
            (queue->in_flight.busy ? queue->last_fence != NULL : stream_faulted(queue->stream)))
            found = queue;
    if (found)
        found->waiters++;
    lock_drop(os_lock(LOCK_REGISTRY));
    return found;
}

static void stop_waiting_for(Queue *queue) {
    lock_take(os_lock(LOCK_REGISTRY));
    queue->waiters--;
    lock_drop(os_lock(LOCK_REGISTRY));
}

void registry_reclaim(Device device) {
    uint64_t id = 0;
    for (Queue *queue; (queue = next_to_wait_for(id)); stop_waiting_for(queue)) {
        id = queue->id;
        if (!queue->last_fence || !device_same(queue->stream->device, device))
            continue;
        Error *error = queue->stream->backend->ordering->wait_for_fence(queue->stream, queue->last_fence);
        if (!error && lock_try(&queue->lock)) {
            in_flight_free_orphans(&queue->in_flight);
            lock_drop(&queue->lock);
        }
        handle_release(error);
    }
}

static Error *take_fault(Queue *queue) {
    if (queue->last_fence)
        TRY(queue->stream->backend->ordering->wait_for_fence(queue->stream, queue->last_fence));
    lock_take(&queue->lock);
    Error *fault = report_fault(queue->stream, queue->in_flight.graphs != NULL);
    lock_drop(&queue->lock);
    return fault;
}

Error *registry_sync_ended(void) {
    Error *error = unread_take();
    uint64_t id = 0;
    for (Queue *queue; !error && lingering && (queue = next_to_wait_for(id));) {
        id = queue->id;
        error = take_fault(queue);
        stop_waiting_for(queue);
        registry_tidy(NULL);
    }
    while (!error && finishing) /* another thread may be about to add one */
        os_nap();
    return error ? error : unread_take();
}
