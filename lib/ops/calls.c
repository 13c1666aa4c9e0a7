#include "ops/calls.h"

#include "array/layout.h"

static Error *gather_arrays(Queue *queue, const Functor *functor, const Array *target) {
    Device device = queue->stream->device;
    for (int k = 0; k < functor->array_count; k++) {
        const Array *array = functor->arrays[k];
        if (!device_same(array->device, device))
            return error_new(IXV_ERROR_DEVICE, "the functor's array %d is on %s, but the queue is on %s", k,
                             DEVICE_TEXT(array->device), DEVICE_TEXT(device));
        if (target && layout_may_overlap(array, target))
            return error_new(IXV_ERROR_ARGUMENT,
                             "the functor's array %d overlaps the destination. Give it a copy.", k);
        TRY(queue_use_memory(queue, array));
    }
    return NULL;
}

/* A copy is complete only in its own stream's order, so neither another queue nor a graph can share it. */
static Error *send_state(Queue *queue, State *state, const void **data) {
    Array *copy = queue->in_flight.capture ? NULL : state_find_copy(state, queue->id);
    Error *error = NULL;
    if (copy) {
        error = queue_use(queue, copy->memory.buffer);
    } else {
        bool fits;
        TRY(queue_new_array(queue, IXV_U8, &state->bytes->shape, &copy));
        error = queue->stream->backend->transfers->upload(queue->stream, state->bytes, false,
                                                          copy->memory.data, &fits);
        if (!error && !queue->in_flight.capture)
            state_keep_copy(state, queue->id, copy);
    }
    *data = copy->memory.data;
    handle_release(copy);
    return error;
}

Error *calls_gather(Queue *queue, Call *call, const Array *target) {
    const Backend *backend = queue->stream->backend;
    if (call->functor->routine->host) {
        if (!backend->plans.load_call)
            return error_new(
                IXV_ERROR_DEVICE,
                "a host function cannot run on %s. Use a CPU queue, or make the functor from C source.",
                DEVICE_TEXT(queue->stream->device));
        queue->caller = os_thread();
    }
    TRY(gather_arrays(queue, call->functor, target));
    if (backend->plans.load_call)
        TRY(backend->plans.load_call(queue->stream, call));
    State *state = functor_state(call->functor);
    if (!state)
        return NULL;
    TRY(queue_keep_for_operation(queue, state));
    call->state = state->bytes->memory.data;
    return backend->transfers && !call->code.value_words ? send_state(queue, state, &call->state) : NULL;
}
