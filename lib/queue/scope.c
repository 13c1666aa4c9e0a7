#include "queue/scope.h"

#include <inttypes.h>

#include "base/memory.h"
#include "queue/collect.h"
#include "queue/unread.h"

/* Stands for every scope that could not be allocated. Threads share it, so it is never written. */
static Scope unallocated = {.handle = {.kind = HANDLE_SCOPE}, .error = &error_of_no_memory};

static bool is_fault(const Error *error) {
    return error && error->code >= IXV_FAULT_BOUNDS;
}

/* A fault has left its queue, so it would be lost without a word. */
static void discard(Error *error) {
    if (is_fault(error))
        unread_add(error);
    else
        handle_release(error);
}

static void release_handles(Scope *scope) {
    while (scope->handles.count)
        handle_release(scope->handles.items[--scope->handles.count]);
}

static void destroy(Handle *handle) {
    Scope *scope = (Scope *)handle;
    handle->kind = 0;
    release_handles(scope);
    discard(scope->error);
    handle_release(scope->queue);
    memory_free(scope->handles.items);
    memory_free(scope);
}

Scope *scope_create(Queue *queue, Error *error) {
    Scope *scope = memory_zeroed(sizeof *scope);
    if (!scope) {
        discard(error);
        return &unallocated;
    }
    handle_init(&scope->handle, HANDLE_SCOPE, destroy);
    scope->error = error;
    scope->queue = error ? NULL : queue;
    handle_retain(scope->queue);
    return scope;
}

void *scope_keep(Scope *scope, Error *error, void *handle) {
    if (!scope || scope->error) {
        discard(error);
    } else {
        scope->error = error || !handle ? error : handle_list_add(&scope->handles, handle);
        if (!scope->error)
            return handle;
    }
    handle_release(handle);
    return NULL;
}

Error *scope_count_call(Scope *scope, const char *function, Error *error) {
    scope->calls++;
    if (!error || error == error_no_memory() || is_fault(error))
        return error;
    Error *placed = error_new(error->code, "%s\n  in %s, call %" PRId64 " of its scope", error->message,
                              function, scope->calls);
    handle_release(error);
    return placed;
}

/* Nothing is queued after a scope's error, so a fault that is still in the queue came before it. */
static Error *earlier(Error *kept, Error *of_wait) {
    bool wait_wins = !kept || (is_fault(of_wait) && !is_fault(kept));
    discard(wait_wins ? kept : of_wait);
    return wait_wins ? of_wait : kept;
}

Error *scope_end(Scope *scope, bool waits) {
    Error *error = scope->error;
    if (scope->queue) {
        scope->error = NULL;
        if (waits)
            error = earlier(error, queue_sync(scope->queue));
        release_handles(scope);
    } else {
        handle_retain(error); /* with no queue it must stay failed, for whoever has retained it */
    }
    handle_release(scope);
    collect_if_due();
    return error;
}
