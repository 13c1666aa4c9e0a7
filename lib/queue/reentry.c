#include "queue/reentry.h"

#include "base/memory.h"

static void put_back(HandleList *list, HandleList saved) {
    memory_free(list->items);
    *list = saved;
}

/* The check is refused a queue with a fault: reading it would let the call's later passes run, and they may
 * count on the tests of its earlier ones. */
bool reentry_ask(void *context, ixv_interrupt_check check) {
    Queue *queue = context;
    bool faulted = stream_faulted(queue->stream);
    uint64_t caller = atomic_exchange(&queue->caller, faulted ? os_thread() : 0);
    if (faulted) {
        bool stops = check() != 0;
        queue->caller = caller;
        return stops;
    }
    HandleList scratch = queue->scratch, states = queue->states;
    Label *label = queue->label;
    handle_retain(label);
    queue->scratch = queue->states = (HandleList){0};

    bool stops = check() != 0;

    put_back(&queue->scratch, scratch);
    put_back(&queue->states, states);
    handle_release(queue->label);
    queue->label = label;
    queue->caller = caller;
    queue->was_clean = !stream_faulted(queue->stream);
    return stops;
}
