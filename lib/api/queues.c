/* Making and asking queues. */
#include "api/require.h"
#include "queue/exit.h"
#include "queue/registry.h"

ixv_error *ixv_queue_create(int32_t device_type, int32_t device_id, void *stream, ixv_queue **out) {
    REQUIRE_OUT(out);
    Device device;
    TRY(require_device(device_type, device_id, &device));
    return queue_create(device, stream, out);
}

ixv_error *ixv_queue_set_label(ixv_queue *queue, const char *label) {
    TRY(require_queue(queue));
    return queue_set_label(queue, label);
}

ixv_error *ixv_queue_set_trap(ixv_queue *queue, int32_t trap) {
    TRY(require_queue(queue));
    return queue_set_trap(queue, trap != 0);
}

ixv_error *ixv_explain_begin(ixv_queue *queue) {
    TRY(require_queue(queue));
    return queue_explain(queue, NULL);
}

ixv_error *ixv_explain_end(ixv_queue *queue, const char **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    return queue_explain(queue, out);
}

ixv_error *ixv_queue_follow(ixv_queue *queue, void *stream) {
    TRY(require_queue(queue));
    return queue_join(queue, stream, true);
}

ixv_error *ixv_queue_precede(ixv_queue *queue, void *stream) {
    TRY(require_queue(queue));
    return queue_join(queue, stream, false);
}

ixv_error *ixv_poll(ixv_queue *queue) {
    TRY(require_queue(queue));
    return queue_poll(queue);
}

ixv_error *ixv_sync(ixv_queue *queue) {
    TRY(require_queue(queue));
    return queue_sync(queue);
}

ixv_error *ixv_sync_ended(void) {
    return registry_sync_ended();
}

ixv_error *ixv_set_exit_status(int32_t status) {
    if (status < 0 || status > UINT8_MAX)
        return error_new(IXV_ERROR_ARGUMENT, "`status` is %d, but must be 0 to 255", status);
    exit_set_status(status);
    return NULL;
}

ixv_error *ixv_poll_flag(ixv_queue *queue, const uint32_t **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    *out = queue->stream->faulted;
    return NULL;
}

ixv_error *ixv_fault_flag(ixv_queue *queue, const uint32_t **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    *out = queue->stream->fault_flag;
    return NULL;
}
