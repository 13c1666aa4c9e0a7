#include "queue/in_flight.h"

#include "base/memory.h"

/* A fence costs about a microsecond, so one for this many handles is lost in the noise. */
enum { OPEN_LIMIT = 64 };

enum { MOST_ORPHAN_BYTES = 512 << 20 };

atomic_uint_least64_t in_flight_graphs_ended;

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
    in_flight_graphs_ended++;
}

static Error *start_graph(InFlight *in_flight) {
    Batch *batch = new_batch();
    if (!batch)
        return error_no_memory();
    Error *error = in_flight->stream->backend->ordering->watch_capture(in_flight->stream, graph_ended, batch);
    if (error) {
        memory_free(batch);
        return error;
    }
    push(&in_flight->graphs, batch);
    in_flight->newest_capture = in_flight->capture;
    return NULL;
}

/* The batch that takes what the call under way uses. */
static Error *current_batch(InFlight *in_flight, Batch **batch) {
    if (in_flight->capture && in_flight->capture != in_flight->newest_capture)
        TRY(start_graph(in_flight));
    if (!in_flight->capture && !in_flight->open)
        in_flight->open = new_batch();
    *batch = in_flight->capture ? in_flight->graphs : in_flight->open;
    return *batch ? NULL : error_no_memory();
}

static Error *add_to_batch(Batch *batch, Handle *handle) {
    TRY(handle_list_add(&batch->handles, handle));
    handle_retain(handle);
    return NULL;
}

Error *in_flight_add_buffer(InFlight *in_flight, Buffer *buffer) {
    if (in_flight->capture) {
        buffer->shared = true;
    } else {
        if (buffer->user != in_flight->queue && atomic_exchange(&buffer->user, in_flight->queue))
            buffer->shared = true;
        if (buffer->has_owner_stream && buffer->owner_stream == in_flight->stream->handle &&
            !in_flight->stream->per_thread)
            return NULL;
    }
    Batch *batch;
    TRY(current_batch(in_flight, &batch));
    if (buffer->last_batch == batch->id)
        return NULL;
    if (buffer->allocated)
        TRY(in_flight->stream->backend->lifetimes->await_allocation(in_flight->stream, buffer));
    TRY(add_to_batch(batch, &buffer->handle));
    buffer->last_batch = batch->id;
    in_flight->busy |= !in_flight->capture;
    return NULL;
}

Error *in_flight_add_code(InFlight *in_flight, Code *code) {
    Batch *batch;
    TRY(current_batch(in_flight, &batch));
    in_flight->busy |= !in_flight->capture;
    if (code->last_batch == batch->id)
        return NULL;
    TRY(add_to_batch(batch, &code->handle));
    code->last_batch = batch->id;
    return NULL;
}

Error *in_flight_add_pass(InFlight *in_flight, Label *label) {
    in_flight->busy |= !in_flight->capture;
    /* After a fault the pass will be dropped, and its label never read. */
    if (!in_flight->capture && (!label || stream_faulted(in_flight->stream)))
        return NULL;
    Batch *batch;
    TRY(current_batch(in_flight, &batch));
    if (!label || label->last_batch == batch->id)
        return NULL;
    TRY(add_to_batch(batch, &label->handle));
    label->last_batch = batch->id;
    return NULL;
}

/* Makes garbage of a batch whose work has passed. While a fault is unread its labels stay, if need be with
 * everything else in it. */
static void let_go(InFlight *in_flight, Batch *batch) {
    if (batch->fence)
        in_flight->stream->backend->ordering->drop_fence(in_flight->stream, batch->fence);
    batch->fence = NULL;
    bool has_label = false;
    for (size_t k = 0; k < batch->handles.count; k++)
        has_label |= handle_is(batch->handles.items[k], HANDLE_LABEL);
    push(has_label && stream_faulted(in_flight->stream) ? &in_flight->kept : &in_flight->garbage, batch);
}

/* The batch's item, if that is a buffer with no owners left. */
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

bool in_flight_have_large_orphan(const InFlight *in_flight) {
    return in_flight->large_orphans_seen != buffer_large_orphans &&
           (has_large_orphan(in_flight->open) || has_large_orphan(in_flight->closed));
}

/* Our own memory, if only this queue still holds it, is freed in stream order with no fence. Returns whether
 * an orphan is left. */
static bool recycle_orphans(InFlight *in_flight, Batch *batch) {
    HandleList *list = &batch->handles;
    bool left = false;
    for (size_t k = list->count; k--;) {
        Buffer *buffer = orphan_at(batch, k);
        if (!buffer)
            continue;
        if (!buffer->allocated || (buffer->shared && buffer->handle.references > 1) ||
            !in_flight->stream->backend->lifetimes->recycle(in_flight->stream, buffer)) {
            left = true;
            continue;
        }
        handle_release(buffer);
        list->items[k] = list->items[--list->count];
    }
    return left;
}

static void close_open_batch(InFlight *in_flight) {
    Batch *batch = in_flight->open;
    batch->fence = in_flight->stream->backend->ordering->set_fence(in_flight->stream);
    if (!batch->fence)
        return;
    *(in_flight->closed ? &in_flight->last_closed->next : &in_flight->closed) = batch;
    in_flight->last_closed = batch;
    in_flight->open = NULL;
}

static void let_oldest_go(InFlight *in_flight) {
    Batch *batch = in_flight->closed;
    in_flight->closed = batch->next;
    let_go(in_flight, batch);
}

void in_flight_let_passed_go(InFlight *in_flight) {
    while (in_flight->closed &&
           in_flight->stream->backend->ordering->fence_passed(in_flight->stream, in_flight->closed->fence))
        let_oldest_go(in_flight);
}

void in_flight_tidy(InFlight *in_flight) {
    if (in_flight->capture)
        return;
    uint64_t orphans = buffer_orphans, large_orphans = buffer_large_orphans;
    bool due =
        in_flight->open && orphans != in_flight->orphans_seen && recycle_orphans(in_flight, in_flight->open);
    in_flight->orphans_seen = orphans;
    in_flight_let_passed_go(in_flight);
    if (due || (in_flight->open && in_flight->open->handles.count >= OPEN_LIMIT))
        close_open_batch(in_flight);
    if (large_orphans == in_flight->large_orphans_seen)
        return;
    in_flight->large_orphans_seen = large_orphans;
    for (Batch *batch = in_flight->closed; batch; batch = batch->next)
        recycle_orphans(in_flight, batch);
    in_flight->has_large = has_large_orphan(in_flight->closed);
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
 * and not at all if the open batch has it too. */
static size_t count_orphan_bytes(const InFlight *in_flight) {
    Addresses met;
    met.count = 0;
    for (size_t k = 0; in_flight->open && k < in_flight->open->handles.count; k++)
        if (handle_is(in_flight->open->handles.items[k], HANDLE_BUFFER))
            is_new(&met, ((const Buffer *)in_flight->open->handles.items[k])->data);
    size_t bytes = 0;
    for (const Batch *batch = in_flight->closed; batch; batch = batch->next)
        for (size_t k = 0; k < batch->handles.count; k++) {
            const Buffer *buffer = orphan_at(batch, k);
            bytes += buffer && buffer_is_large(buffer) && is_new(&met, buffer->data) ? buffer->size : 0;
        }
    return bytes;
}

void in_flight_limit_orphans(InFlight *in_flight) {
    while (in_flight->has_large && in_flight->closed && !in_flight->capture &&
           count_orphan_bytes(in_flight) > MOST_ORPHAN_BYTES) {
        Error *error =
            in_flight->stream->backend->ordering->wait_for_fence(in_flight->stream, in_flight->closed->fence);
        handle_release(error);
        if (error)
            return; /* the next wait will report it */
        let_oldest_go(in_flight);
        in_flight_let_passed_go(in_flight);
    }
}

/* The batches' work has passed. Releasing our own memory calls no user, so it can be done under the lock. */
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

void in_flight_free_orphans(InFlight *in_flight) {
    Batch *lists[] = {in_flight->open, in_flight->closed, in_flight->kept, in_flight->garbage};
    for (size_t k = 0; k < sizeof lists / sizeof(Batch *); k++)
        release_own_orphans(lists[k]);
}

void in_flight_reclaim(InFlight *in_flight) {
    const Backend *backend = in_flight->stream->backend;
    Error *error = in_flight->capture ? NULL : backend->ordering->wait(in_flight->stream, false);
    if (!in_flight->capture && !error) {
        in_flight_free_orphans(in_flight);
        error = backend->ordering->wait(in_flight->stream, false); /* for the frees that go in its order */
    }
    handle_release(error);
}

void in_flight_prune_graphs(InFlight *in_flight) {
    for (Batch **link = &in_flight->graphs; *link;) {
        Batch *batch = *link;
        if (!batch->ended) {
            link = &batch->next;
            continue;
        }
        *link = batch->next;
        let_go(in_flight, batch);
    }
}

static void let_all_go(InFlight *in_flight, Batch **stack) {
    Batch *batch = *stack;
    *stack = NULL;
    for (Batch *next; batch; batch = next) {
        next = batch->next;
        let_go(in_flight, batch);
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

void in_flight_clear(InFlight *in_flight) {
    let_all_go(in_flight, &in_flight->kept);
    let_all_go(in_flight, &in_flight->closed);
    if (in_flight->open && !is_worth_keeping(in_flight->open))
        let_all_go(in_flight, &in_flight->open);
    in_flight->busy = false;
}

void in_flight_release(Batch *garbage) {
    for (Batch *next; garbage; garbage = next) {
        next = garbage->next;
        for (size_t k = 0; k < garbage->handles.count; k++)
            handle_release(garbage->handles.items[k]);
        memory_free(garbage->handles.items);
        memory_free(garbage);
    }
}

void in_flight_take_garbage(InFlight *in_flight, Batch **garbage) {
    while (in_flight->garbage) {
        Batch *batch = in_flight->garbage;
        in_flight->garbage = batch->next;
        push(garbage, batch);
    }
}
