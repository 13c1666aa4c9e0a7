#include "queue/holds.h"

#include "base/memory.h"

/* A fence costs about a microsecond, so one for this many handles is lost in the noise. */
enum { OPEN_LIMIT = 64 };

enum { MOST_ORPHAN_BYTES = 512 << 20 };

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
    if (holds->capture) {
        buffer->shared = true;
    } else {
        if (buffer->user != holds->queue && atomic_exchange(&buffer->user, holds->queue))
            buffer->shared = true;
        if (buffer->has_owner_stream && buffer->owner_stream == holds->stream->handle &&
            !holds->stream->per_thread)
            return NULL;
    }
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

/* The list's item, if that is a buffer with no owners left. */
static Buffer *orphan_at(const Batch *batch, size_t k) {
    Buffer *buffer = (Buffer *)batch->handles.items[k];
    return handle_is(buffer, HANDLE_BUFFER) && buffer_is_orphan(buffer) ? buffer : NULL;
}

static bool has_large_orphan(const Batch *batch) {
    for (; batch; batch = batch->next)
        for (size_t k = 0; k < batch->handles.count; k++)
            if (orphan_at(batch, k) && buffer_is_large(orphan_at(batch, k)))
                return true;
    return false;
}

bool holds_have_large_orphan(const Holds *holds) {
    return holds->large_orphans_seen != buffer_large_orphans &&
           (has_large_orphan(holds->open) || has_large_orphan(holds->closed));
}

/* Our own memory, if only this queue still holds it, is freed in stream order with no fence. Returns whether
 * an orphan is left. */
static bool recycle_orphans(Holds *holds, Batch *batch) {
    HandleList *list = &batch->handles;
    bool left = false;
    for (size_t k = list->count; k--;) {
        Buffer *buffer = orphan_at(batch, k);
        if (!buffer)
            continue;
        if (!buffer->allocated || (buffer->shared && buffer->handle.references > 1) ||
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

static void let_oldest_go(Holds *holds) {
    Batch *batch = holds->closed;
    holds->closed = batch->next;
    let_go(holds, batch);
}

void holds_let_passed_go(Holds *holds) {
    while (holds->closed && holds->stream->backend->fence_passed(holds->stream, holds->closed->fence))
        let_oldest_go(holds);
}

void holds_tidy(Holds *holds) {
    if (holds->capture)
        return;
    uint64_t orphans = buffer_orphans, large_orphans = buffer_large_orphans;
    bool due = holds->open && orphans != holds->orphans_seen && recycle_orphans(holds, holds->open);
    holds->orphans_seen = orphans;
    holds_let_passed_go(holds);
    if (due || (holds->open && holds->open->handles.count >= OPEN_LIMIT))
        close_open_list(holds);
    if (large_orphans == holds->large_orphans_seen)
        return;
    holds->large_orphans_seen = large_orphans;
    for (Batch *batch = holds->closed; batch; batch = batch->next)
        recycle_orphans(holds, batch);
    holds->has_large = has_large_orphan(holds->closed);
}

/* The addresses met so far. When it is full, any other counts as new. */
typedef struct Addresses {
    const char *items[OPEN_LIMIT];
    int count;
} Addresses;

static bool is_new(Addresses *met, const char *address) {
    for (int k = 0; k < met->count; k++)
        if (met->items[k] == address)
            return false;
    if (met->count < OPEN_LIMIT)
        met->items[met->count++] = address;
    return true;
}

/* A caller may wrap one lasting array anew for each call, which costs no memory. So an address counts once,
 * and not at all if the open list has it too. */
static size_t count_orphan_bytes(const Holds *holds) {
    Addresses met;
    met.count = 0;
    for (size_t k = 0; holds->open && k < holds->open->handles.count; k++)
        if (handle_is(holds->open->handles.items[k], HANDLE_BUFFER))
            is_new(&met, ((const Buffer *)holds->open->handles.items[k])->data);
    size_t bytes = 0;
    for (const Batch *batch = holds->closed; batch; batch = batch->next)
        for (size_t k = 0; k < batch->handles.count; k++) {
            const Buffer *buffer = orphan_at(batch, k);
            bytes += buffer && buffer_is_large(buffer) && is_new(&met, buffer->data) ? buffer->size : 0;
        }
    return bytes;
}

void holds_limit_orphans(Holds *holds) {
    while (holds->has_large && holds->closed && !holds->capture &&
           count_orphan_bytes(holds) > MOST_ORPHAN_BYTES) {
        Error *error = holds->stream->backend->wait_for_fence(holds->stream, holds->closed->fence);
        handle_release(error);
        if (error)
            return; /* the next wait will report it */
        let_oldest_go(holds);
        holds_let_passed_go(holds);
    }
}

/* The lists' work has passed. Releasing our own memory calls no user, so it can be done under the lock. */
static void release_own_orphans(Batch *batch) {
    for (; batch; batch = batch->next)
        for (size_t k = batch->handles.count; k--;) {
            Buffer *buffer = orphan_at(batch, k);
            if (!buffer || !buffer->allocated)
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

void holds_take_garbage(Holds *holds, Batch **garbage) {
    while (holds->garbage) {
        Batch *batch = holds->garbage;
        holds->garbage = batch->next;
        push(garbage, batch);
    }
}
