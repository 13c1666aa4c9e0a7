#include "queue/registry.h"

#include "base/exit.h"
#include "base/memory.h"
#include "queue/report.h"
#include "queue/unread.h"

static Queue *live, *retired;             /* the newest is first */
static atomic_int lingering;              /* how many are retired */
static atomic_int finishing;              /* how many are in neither list, and may still have a fault */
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

/* A queue that another thread is using at exit is given this long. */
static bool lock_soon(Lock *lock) {
    enum { NAPS = 100 };
    for (int k = 0; k < NAPS; k++, os_nap())
        if (lock_try(lock))
            return true;
    return false;
}

static void settle_at_exit(Queue *queue) {
    if (!is_ours(queue) || queue->settled || !lock_soon(&queue->lock))
        return;
    if (queue->holds.busy || queue->holds.graphs)
        handle_release(queue->stream->backend->wait(queue->stream, true));
    unread_add(report_fault(queue->stream, false));
    queue->settled = true;
    lock_drop(&queue->lock);
}

/* Returns whether a fault was never read. */
static bool settle_all(void) {
    if (lock_soon(os_lock(LOCK_REGISTRY))) {
        for (Queue *queue = live; queue; queue = queue->next)
            settle_at_exit(queue);
        for (Queue *queue = retired; queue; queue = queue->next)
            settle_at_exit(queue);
        lock_drop(os_lock(LOCK_REGISTRY));
    }
    return unread_give_up();
}

static void warn_at_exit(void) {
    settle_all();
}

static atomic_int exit_status;

static int status_of_success(void) {
    return settle_all() ? exit_status : 0;
}

void registry_set_exit_status(int status) {
    static atomic_bool registered;
    exit_status = status;
    if (!atomic_exchange(&registered, true))
        exit_revise_success(status_of_success);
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
    /* Handlers run last to first. One for each type of device, set after its driver has started, runs before
     * that driver shuts down. */
    static bool watched[IXV_CUDA + 1];
    queue->generation = os_generation();
    static uint64_t queues;
    lock_take(os_lock(LOCK_REGISTRY));
    queue->id = ++queues;
    if (!watched[queue->stream->device.type])
        os_at_exit(warn_at_exit);
    watched[queue->stream->device.type] = true;
    link_queue(&live, queue);
    lock_drop(os_lock(LOCK_REGISTRY));
}

/* Calls no user, so that `finishing` soon falls. */
static void pass_on_fault(Queue *queue) {
    if (is_ours(queue))
        unread_add(report_fault(queue->stream, false));
    finishing--;
}

static void finish(Queue *queue) {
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
    if (queue->waiters)
        return false;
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

/* Marks the end of the work of the device's newest queue below `*id`, which becomes that queue's. */
static Fence *fence_next(const Queue *queue, uint64_t *id, uint64_t *calls) {
    Fence *fence = NULL;
    lock_take(os_lock(LOCK_REGISTRY));
    for (Queue *other = live; other && !fence; other = other->next) {
        if (other == queue || other->id >= *id ||
            !device_same(other->stream->device, queue->stream->device) || !lock_try(&other->lock))
            continue;
        *id = other->id;
        *calls = other->calls;
        fence = other->holds.busy ? other->stream->backend->set_fence(other->stream) : NULL;
        lock_drop(&other->lock);
    }
    lock_drop(os_lock(LOCK_REGISTRY));
    return fence;
}

static void free_orphans(uint64_t id, uint64_t calls) {
    lock_take(os_lock(LOCK_REGISTRY));
    Queue *queue = live;
    while (queue && queue->id != id)
        queue = queue->next;
    if (queue && lock_try(&queue->lock)) {
        if (queue->calls == calls)
            holds_free_orphans(&queue->holds);
        lock_drop(&queue->lock);
    }
    lock_drop(os_lock(LOCK_REGISTRY));
}

void registry_reclaim(const Queue *queue) {
    const Backend *backend = queue->stream->backend;
    uint64_t id = UINT64_MAX, calls;
    for (Fence *fence; (fence = fence_next(queue, &id, &calls));) {
        Error *error = backend->wait_for_fence(queue->stream, fence);
        backend->drop_fence(queue->stream, fence);
        if (!error)
            free_orphans(id, calls);
        handle_release(error);
    }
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
            lingering--;
            finishing++;
        }
    }
    if (all_pruned)
        graphs_seen = graphs;
    lock_drop(os_lock(LOCK_REGISTRY));

    for (Queue *queue = finished; queue; queue = queue->next)
        pass_on_fault(queue);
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
        if (queue->id > id && (!found || queue->id < found->id) && is_ours(queue) &&
            (queue->holds.busy ? queue->last_fence != NULL : stream_faulted(queue->stream)))
            found = queue;
    if (found)
        found->waiters++;
    lock_drop(os_lock(LOCK_REGISTRY));
    return found;
}

static Error *take_fault(Queue *queue) {
    if (queue->last_fence)
        TRY(queue->stream->backend->wait_for_fence(queue->stream, queue->last_fence));
    lock_take(&queue->lock);
    Error *fault = report_fault(queue->stream, queue->holds.graphs != NULL);
    lock_drop(&queue->lock);
    return fault;
}

Error *registry_sync_ended(void) {
    Error *error = unread_take();
    uint64_t id = 0;
    for (Queue *queue; !error && lingering && (queue = next_to_wait_for(id));) {
        id = queue->id;
        error = take_fault(queue);
        lock_take(os_lock(LOCK_REGISTRY));
        queue->waiters--;
        lock_drop(os_lock(LOCK_REGISTRY));
        registry_tidy(NULL);
    }
    while (!error && finishing) /* another thread may be about to add one */
        os_nap();
    return error ? error : unread_take();
}
