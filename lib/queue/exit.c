#include "queue/exit.h"

#include "base/status.h"
#include "queue/registry.h"
#include "queue/report.h"
#include "queue/unread.h"

/* A queue that another thread is using at exit is given this long. */
static bool lock_soon(Lock *lock) {
    enum { NAPS = 100 };
    for (int k = 0; k < NAPS; k++, os_nap())
        if (lock_try(lock))
            return true;
    return false;
}

static void settle_at_exit(Queue *queue) {
    if (!queue_is_ours(queue) || queue->settled)
        return;
    if (!lock_soon(&queue->lock)) {
        if (stream_faulted(queue->stream) && !atomic_exchange(&queue->settled, true))
            unread_add(error_new(IXV_ERROR_ARGUMENT, "another thread is still using the queue"));
        return;
    }
    if (queue->in_flight.busy || queue->in_flight.graphs)
        handle_release(queue->stream->backend->ordering->wait(queue->stream, true));
    unread_add(report_fault(queue->stream, false));
    queue->settled = true;
    lock_drop(&queue->lock);
}

/* Returns whether a fault was never read. */
static bool settle_all(void) {
    if (lock_soon(os_lock(LOCK_REGISTRY))) {
        for (Queue *queue = registry_live(); queue; queue = queue->next)
            settle_at_exit(queue);
        for (Queue *queue = registry_retired(); queue; queue = queue->next)
            settle_at_exit(queue);
        lock_drop(os_lock(LOCK_REGISTRY));
    }
    return unread_give_up();
}

static void warn_at_exit(void) {
    settle_all();
}

/* Handlers run last to first. One for each type of device, set after its driver has started, runs before that
 * driver shuts down. */
void exit_watch_device(int32_t device_type) {
    static bool watched[IXV_CUDA + 1];
    if (!watched[device_type])
        os_at_exit(warn_at_exit);
    watched[device_type] = true;
}

static atomic_int exit_status;

static int status_of_success(void) {
    return settle_all() ? exit_status : 0;
}

void exit_set_status(int status) {
    static atomic_bool registered;
    exit_status = status;
    if (!atomic_exchange(&registered, true))
        status_revise_success(status_of_success);
}
