#include "queue/loan.h"

#include "base/memory.h"
#include "queue/registry.h"

typedef struct Loan {
    const Backend *backend;
    Array *memory;
    void *stream;
    uint64_t capture; /* that the stream was in at the start, or 0 */
} Loan;

static void end_loan(void *context) {
    Loan *loan = context;
    loan->backend->lifetimes->add_reader(loan->memory->memory.buffer, loan->stream, loan->capture);
    handle_release(loan->memory);
    memory_free(loan);
}

/* A queue that is in neither list has passed all its work. A released one has no stream that is sure to
 * exist. */
static Error *follow_last_user(const Buffer *buffer, void *stream) {
    lock_take(os_lock(LOCK_REGISTRY));
    Queue *user = registry_find(registry_live(), buffer->user);
    if (!user && (user = registry_find(registry_retired(), buffer->user)) && !user->last_fence)
        user = NULL;
    Error *error =
        user ? user->stream->backend->lifetimes->delay_reader(user->stream, user->last_fence, stream) : NULL;
    lock_drop(os_lock(LOCK_REGISTRY));
    return error;
}

/* The same elements, through a buffer of the loan's own. */
static Error *publish_alias(Loan *loan, Array **out) {
    Array *alias, node;
    memcpy(&node, loan->memory, sizeof node);
    node.memory.buffer = NULL;
    TRY(array_publish(&node, &alias));
    Error *error = buffer_new(node.memory.data, end_loan, loan, &alias->memory.buffer);
    if (error) {
        handle_release(alias);
        return error;
    }
    alias->memory.buffer->size = loan->memory->memory.buffer->size;
    handle_retain(loan->memory);
    *out = alias;
    return NULL;
}

Error *loan_create(Array *memory, void *stream, Array **out) {
    Buffer *buffer = memory->memory.buffer;
    if (buffer && buffer->user)
        TRY(follow_last_user(buffer, stream));
    if (!buffer || !buffer->allocated) {
        handle_retain(*out = memory);
        return NULL;
    }
    const Backend *backend;
    TRY(queue_find_backend(memory->device.type, &backend));
    uint64_t capture;
    TRY(backend->lifetimes->find_capture(buffer, stream, &capture));
    Loan *loan = memory_allocate(sizeof *loan);
    if (!loan)
        return error_no_memory();
    *loan = (Loan){backend, memory, stream, capture};
    Error *error = publish_alias(loan, out);
    if (error)
        memory_free(loan);
    return error;
}
