#include "queue/holds.h"

#include "base/memory.h"

/* A fence costs about a microsecond, so one for this many handles is lost in the noise. */
enum { OPEN_LIMIT = 64 };

atomic_uint_least64_t holds_graphs_ended;

Error *handle_list_add(HandleList *list, void *handle) {
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 8;
        Handle **items = memory_resize(list->items, capacity * sizeof(Handle *));
        if (!items)
            return error_no_memory();
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = handle;
    return NULL;
}

static Batch *new_batch(void) {
    static atomic_uint_least64_t batches;
    Batch *batch = memory_zeroed(sizeof *batch);
    if (batch)
        batch->id = ++batches;
    return batch;
}

static void push(Batch **stack, Batch *batch) {
    batch->next = *stack;
    *stack = batch;
}

static void graph_ended(void *context) {
    ((Batch *)context)->ended = true;
    holds_graphs_ended++;
}

static Error *start_graph(Holds *holds) {
    Batch *batch = new_batch();
    if (!batch)
        return error_no_memory();
    Error *error = holds->stream->backend->watch_capture(holds->stream, graph_ended, batch);
    if (error) {
        memory_free(batch);
        return error;
    }
    push(&holds->graphs, batch);
    holds->newest_capture = holds->capture;
    return NULL;
}

/* The list that takes what the call under way uses. */
static Error *current_batch(Holds *holds, Batch **batch) {
    if (holds->capture && holds->capture != holds->newest_capture)
        TRY(start_graph(holds));
    if (!holds->capture && !holds->open)
        holds->open = new_batch();
    *batch = holds->capture ? holds->graphs : holds->open;
    return *batch ? NULL : error_no_memory();
}

static Error *hold(Batch *batch, Handle *handle) {
    TRY(handle_list_add(&batch->handles, handle));
    handle_retain(handle);
    return NULL;
}

Error *holds_add_buffer(Holds *holds, Buffer *buffer) {
    Batch *batch;
    TRY(current_batch(holds, &batch));
    if (buffer->holder == batch->id)
        return NULL;
    if (buffer->allocated)
        TRY(holds->stream->backend->order(holds->stream, buffer));
    TRY(hold(batch, &buffer->handle));
    buffer->holder = batch->id;
    holds->busy |= !holds->capture;
    return NULL;
}

Error *holds_add_code(Holds *holds, Code *code) {
    Batch *batch;
    TRY(current_batch(holds, &batch));
    holds->busy |= !holds->capture;
    if (code->holder == batch->id)
        return NULL;
    TRY(hold(batch, &code->handle));
    code->holder = batch->id;
    return NULL;
}

Error *holds_add_pass(Holds *holds, Label *label) {
    holds->busy |= !holds->capture;
    /* After a fault the pass will be dropped, and its label never read. */
    if (!holds->capture && (!label || stream_faulted(holds->stream)))
        return NULL;
    Batch *batch;
    TRY(current_batch(holds, &batch));
    if (!label || label->holder == batch->id)
        return NULL;
    TRY(hold(batch, &label->handle));
    label->holder = batch->id;
    return NULL;
}

/* Makes garbage of a list whose work has passed. While a fault is unread its labels stay, if need be with
 * everything else in it. */
static void let_go(Holds *holds, Batch *batch) {
    if (batch->fence)
        holds->stream->backend->drop_fence(holds->stream, batch->fence);
    batch->fence = NULL;
    bool has_label = false;
    for (size_t k = 0; k < batch->handles.count; k++)
        has_label |= handle_is(batch->handles.items[k], HANDLE_LABEL);
    push(has_label && stream_faulted(holds->stream) ? &holds->kept : &holds->garbage, batch);
}

/* Our own memory, if only this list still holds it, is freed in stream order with no fence. Returns whether
 * an orphan is left. */
static bool recycle_orphans(Holds *holds) {
    HandleList *list = &holds->open->handles;
    bool left = false;
    for (size_t k = list->count; k--;) {
        Buffer *buffer = (Buffer *)list->items[k];
        if (!handle_is(buffer, HANDLE_BUFFER) || !buffer_is_orphan(buffer))
            continue;
        if (!buffer->allocated || buffer->handle.references > 1 ||
            !holds->stream->backend->recycle(holds->stream, buffer)) {
            left = true;
            continue;
        }
        handle_release(buffer);
        list->items[k] = list->items[--list->count];
    }
    return left;
}

static void close_open_list(Holds *holds) {
    Batch *batch = holds->open;
    batch->fence = holds->stream->backend->set_fence(holds->stream);
    if (!batch->fence)
        return;
    *(holds->closed ? &holds->last_closed->next : &holds->closed) = batch;
    holds->last_closed = batch;
    holds->open = NULL;
}

void holds_tidy(Holds *holds) {
    if (holds->capture)
        return;
    uint64_t orphans = buffer_orphans;
    bool due = holds->open && orphans != holds->orphans_seen && recycle_orphans(holds);
    holds->orphans_seen = orphans;
    while (holds->closed && holds->stream->backend->fence_passed(holds->stream, holds->closed->fence)) {
        Batch *batch = holds->closed;
        holds->closed = batch->next;
        let_go(holds, batch);
    }
    if (due || (holds->open && holds->open->handles.count >= OPEN_LIMIT))
        close_open_list(holds);
}

/* The lists' work has passed. Releasing our own memory calls no user, so it can be done under the lock. */
static void release_own_orphans(Batch *batch) {
    for (; batch; batch = batch->next)
        for (size_t k = batch->handles.count; k--;) {
            Buffer *buffer = (Buffer *)batch->handles.items[k];
            if (!handle_is(buffer, HANDLE_BUFFER) || !buffer->allocated || !buffer_is_orphan(buffer))
                continue;
            batch->handles.items[k] = batch->handles.items[--batch->handles.count];
            handle_release(buffer);
        }
}

void holds_free_orphans(Holds *holds) {
    Batch *lists[] = {holds->open, holds->closed, holds->kept, holds->garbage};
    for (size_t k = 0; k < sizeof lists / sizeof(Batch *); k++)
        release_own_orphans(lists[k]);
}

void holds_reclaim(Holds *holds) {
    const Backend *backend = holds->stream->backend;
    Error *error = holds->capture ? NULL : backend->wait(holds->stream, false);
    if (!holds->capture && !error) {
        holds_free_orphans(holds);
        error = backend->wait(holds->stream, false); /* for the frees that go in its order */
    }
    handle_release(error);
}

void holds_prune_graphs(Holds *holds) {
    for (Batch **link = &holds->graphs; *link;) {
        Batch *batch = *link;
        if (!batch->ended) {
            link = &batch->next;
            continue;
        }
        *link = batch->next;
        let_go(holds, batch);
    }
}

static void let_all_go(Holds *holds, Batch **stack) {
    Batch *batch = *stack;
    *stack = NULL;
    for (Batch *next; batch; batch = next) {
        next = batch->next;
        let_go(holds, batch);
    }
}

static bool is_worth_keeping(const Batch *batch) {
    for (size_t k = 0; k < batch->handles.count; k++) {
        const Handle *handle = batch->handles.items[k];
        if (handle_is(handle, HANDLE_BUFFER) ||
            (handle_is(handle, HANDLE_CODE) && ((const Code *)handle)->evicted))
            return false;
    }
    return batch->handles.count < OPEN_LIMIT / 2;
}

void holds_clear(Holds *holds) {
    let_all_go(holds, &holds->kept);
    let_all_go(holds, &holds->closed);
    if (holds->open && !is_worth_keeping(holds->open))
        let_all_go(holds, &holds->open);
    holds->busy = false;
}

void holds_release(Batch *garbage) {
    for (Batch *next; garbage; garbage = next) {
        next = garbage->next;
        for (size_t k = 0; k < garbage->handles.count; k++)
            handle_release(garbage->handles.items[k]);
        memory_free(garbage->handles.items);
        memory_free(garbage);
    }
}
