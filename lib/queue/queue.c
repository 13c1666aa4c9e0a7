#include "queue/queue.h"

#include "array/layout.h"
#include "base/memory.h"
#include "cpu/cpu.h"
#include "cuda/backend.h"
#include "passes/arrange.h"
#include "queue/collect.h"
#include "queue/reentry.h"
#include "queue/registry.h"
#include "queue/report.h"

Error *queue_find_backend(int32_t device_type, const Backend **backend) {
    if (device_type != IXV_CPU && device_type != IXV_CUDA)
        return error_new(IXV_ERROR_ARGUMENT, "`device_type` is %d, but must be IXV_CPU (1) or IXV_CUDA (2)",
                         device_type);
    *backend = device_type == IXV_CPU ? &cpu_backend : &cuda_backend;
    return NULL;
}

/* Whether work goes on after a call returns. */
static bool is_asynchronous(const Queue *queue) {
    return queue->stream->backend->ordering != NULL;
}

static void destroy(Handle *handle) {
    handle->kind = 0;
    registry_retire((Queue *)handle);
}

static Strategy read_asked_strategy(void) {
    const char *setting = os_setting("IXVIEW_PATH");
    for (int k = 0; setting && k < STRATEGY_LIMIT; k++)
        if (!strcmp(setting, strategy_names[k]))
            return (Strategy)k;
    if (setting)
        os_log("IXVIEW_PATH is \"%s\", which names no strategy: ignored", setting);
    return STRATEGY_FASTEST;
}

static Error *keep_code(void *context, Code *code) {
    Queue *queue = context;
    if (!is_asynchronous(queue))
        return queue_keep_for_operation(queue, code);
    Error *error = in_flight_add_code(&queue->in_flight, code);
    handle_release(code);
    return error;
}

Error *queue_create(Device device, void *stream, Queue **out) {
    const Backend *backend;
    TRY(queue_find_backend(device.type, &backend));
    registry_tidy(NULL);
    Queue *queue = memory_zeroed(sizeof *queue);
    Error *error = queue ? backend->open(device.id, stream, &queue->stream) : error_no_memory();
    if (error) {
        memory_free(queue);
        return error;
    }
    handle_init(&queue->handle, HANDLE_QUEUE, destroy);
    lock_init_recursive(&queue->lock);
    queue->in_flight.stream = queue->stream;
    queue->stream->keep_code = keep_code;
    queue->stream->keeper = queue;
    queue->check_always = os_switch("IXVIEW_CHECK_BOUNDS");
    queue->trap = os_switch("IXVIEW_TRAP");
    queue->stream->asked = read_asked_strategy();
    queue->stream->logs = os_switch("IXVIEW_LOG");
    registry_add(queue);
    *out = queue;
    return NULL;
}

static Error *lock(Queue *queue) {
    if (queue->torn)
        return error_new(
            IXV_ERROR_ARGUMENT,
            "`queue` was in use when this process was forked, so it cannot be used here. Make another.");
    if (queue->caller && queue->caller == os_thread())
        return error_new(IXV_ERROR_ARGUMENT, "a functor cannot use the queue that is calling it, nor can the "
                                             "interrupt check if that has a fault. Use another queue.");
    lock_take(&queue->lock);
    return NULL;
}

/* Drops the lock, then does what must be done under none. */
static Error *unlock(Queue *queue, Error *error) {
    Batch *garbage = queue->in_flight.garbage;
    queue->in_flight.garbage = NULL;
    lock_drop(&queue->lock);
    in_flight_release(garbage);
    registry_tidy(queue->stream);
    collect_if_due();
    return error;
}

Error *queue_set_label(Queue *queue, const char *text) {
    TRY(lock(queue));
    Error *error = NULL;
    if (!text || !queue->label || strcmp(text, queue->label->text) != 0) {
        Label *label = text && *text ? label_new(text) : NULL;
        if (label || !text || !*text) {
            handle_release(queue->label);
            queue->label = label;
        } else {
            error = error_no_memory();
        }
    }
    lock_drop(&queue->lock);
    return error;
}

Error *queue_set_trap(Queue *queue, bool trap) {
    TRY(lock(queue));
    queue->trap = trap;
    lock_drop(&queue->lock);
    return NULL;
}

Error *queue_explain(Queue *queue, const char **text) {
    TRY(lock(queue));
    Stream *stream = queue->stream;
    stream->explains = !text;
    if (!text)
        text_clear(&stream->explanation);
    bool failed = stream->explanation.failed;
    if (text && !failed)
        *text = stream->explanation.data ? stream->explanation.data : "";
    lock_drop(&queue->lock);
    return failed ? error_no_memory() : NULL;
}

Error *queue_conclude(Queue *queue) {
    Error *fault = report_fault(queue->stream, true);
    in_flight_clear(&queue->in_flight);
    return fault;
}

static Error *blame_trap(Error *cause) {
    Error *error = error_new(
        cause->code, "a fault ended the CUDA context, because the queue is set to trap. %s", cause->message);
    handle_release(cause);
    return error;
}

/* Waits without the lock, so that other threads can go on queueing, and again with it only if they did and
 * there is a fault to take. */
static Error *wait_and_conclude(Queue *queue) {
    Stream *stream = queue->stream;
    TRY(lock(queue));
    if (!is_asynchronous(queue))
        return unlock(queue, queue_conclude(queue));
    uint64_t operations = queue->operations;
    bool traps = queue->trap;
    lock_drop(&queue->lock);
    Error *error = stream->backend->ordering->wait(stream, false);
    if (error)
        return traps && stream_faulted(stream) ? blame_trap(error) : error;
    lock_take(&queue->lock);
    if (operations == queue->operations)
        return unlock(queue, queue_conclude(queue));
    if (!stream_faulted(stream))
        return unlock(queue, NULL);
    error = stream->backend->ordering->wait(stream, false);
    return unlock(queue, error ? error : queue_conclude(queue));
}

static Error *find_capturing(Queue *queue, bool *captured) {
    Stream *stream = queue->stream;
    *captured = false;
    Error *error = is_asynchronous(queue) ? stream->backend->ordering->capturing(stream, captured) : NULL;
    return error && stream_faulted(stream) && queue->trap ? blame_trap(error) : error;
}

static Error *refuse_waiting(const char *call) {
    return error_new(IXV_ERROR_CAPTURE,
                     "%s must wait for the stream, which is impossible while a CUDA graph is being captured",
                     call);
}

Error *queue_poll(Queue *queue) {
    if (!stream_faulted(queue->stream))
        return NULL;
    bool captured;
    TRY(find_capturing(queue, &captured));
    return captured ? NULL : wait_and_conclude(queue);
}

Error *queue_sync(Queue *queue) {
    bool captured;
    TRY(find_capturing(queue, &captured));
    return captured ? refuse_waiting("ixv_sync") : wait_and_conclude(queue);
}

Error *queue_join(Queue *queue, void *other, bool follows) {
    if (is_asynchronous(queue))
        return queue->stream->backend->ordering->join(queue->stream, other, follows);
    return other ? error_new(IXV_ERROR_ARGUMENT, "`stream` is %p, but must be NULL for the CPU", other)
                 : NULL;
}

Error *queue_begin(Queue *queue) {
    TRY(lock(queue));
    Error *error = queue->stream->backend->enter(queue->stream, &queue->in_flight.capture);
    if (error)
        return unlock(queue, error);
    queue->operations++;
    queue->thread = os_thread();
    queue->settled = false;
    interrupt_begin(&queue->watch, is_asynchronous(queue) ? NULL : reentry_ask, queue);
    if (is_asynchronous(queue))
        in_flight_tidy(&queue->in_flight);
    return NULL;
}

Error *queue_end(Queue *queue, Error *error) {
    const Backend *backend = queue->stream->backend;
    interrupt_end();
    while (queue->scratch.count) {
        Buffer *buffer = (Buffer *)queue->scratch.items[--queue->scratch.count];
        if (is_asynchronous(queue) && !queue->in_flight.capture)
            backend->lifetimes->recycle(queue->stream, buffer);
        buffer_disown(buffer);
    }
    while (queue->states.count)
        handle_release(queue->states.items[--queue->states.count]);
    in_flight_limit_orphans(&queue->in_flight);
    atomic_store_explicit(&queue->caller, 0, memory_order_relaxed);
    backend->leave(queue->stream);
    return unlock(queue, error);
}

Error *queue_use(Queue *queue, Buffer *buffer) {
    return buffer && is_asynchronous(queue) ? in_flight_add_buffer(&queue->in_flight, buffer) : NULL;
}

Error *queue_use_data(Queue *queue, const void *data, Buffer *buffer) {
    if (data && is_asynchronous(queue) && !(buffer && buffer->allocated))
        TRY(queue->stream->backend->transfers->check_data(queue->stream, data));
    return queue_use(queue, buffer);
}

static Error *allocate(Queue *queue, size_t size, Purpose purpose, Buffer **out) {
    Error *error = queue->stream->backend->memory.allocate(queue->stream, size, purpose, out);
    if (!error || error->code != IXV_ERROR_MEMORY || error == error_no_memory() || !is_asynchronous(queue) ||
        purpose == PURPOSE_SPEED)
        return error;
    handle_release(error);
    collect_for(queue);
    in_flight_reclaim(&queue->in_flight);
    collect_abandoned(queue);
    return queue->stream->backend->memory.allocate(queue->stream, size, purpose, out);
}

Error *queue_allocate(Queue *queue, size_t size, Buffer **out) {
    Buffer *buffer;
    TRY(allocate(queue, size, PURPOSE_ARRAY, &buffer));
    Error *error = queue_use(queue, buffer);
    if (!error) {
        *out = buffer;
        return NULL;
    }
    if (!queue->in_flight.capture)
        queue->stream->backend->lifetimes->recycle(queue->stream, buffer);
    buffer_disown(buffer);
    return error;
}

Error *queue_new_array(Queue *queue, int dtype, const Shape *shape, Array **out) {
    size_t size;
    Buffer *buffer;
    Array node;
    TRY(layout_dense_size(dtype, shape, &size));
    TRY(queue_allocate(queue, size, &buffer));
    Error *error = layout_describe(&node, queue->stream->device, buffer->data, dtype, shape, NULL);
    node.memory.buffer = buffer;
    error = error ? error : array_publish(&node, out);
    buffer_disown(buffer);
    return error;
}

static Error *take_scratch(Queue *queue, size_t size, Purpose purpose, char **data) {
    /* The slot comes first, so that nothing can fail between the allocation and its record. */
    TRY(handle_list_add(&queue->scratch, NULL));
    Buffer *buffer;
    Error *error = queue->in_flight.capture ? queue_allocate(queue, size, &buffer)
                                            : allocate(queue, size, purpose, &buffer);
    if (error) {
        queue->scratch.count--;
        return error;
    }
    queue->scratch.items[queue->scratch.count - 1] = &buffer->handle;
    *data = buffer->data;
    return NULL;
}

Error *queue_scratch(Queue *queue, size_t size, char **data) {
    return take_scratch(queue, size, PURPOSE_SCRATCH, data);
}

/* A graph would hold it for as long as it lives, which is too dear. */
char *queue_spare_scratch(Queue *queue, size_t size) {
    char *data = NULL;
    if (size && !queue->in_flight.capture && !(queue->frugal && size > MAX_FRUGAL_BYTES))
        handle_release(take_scratch(queue, size, PURPOSE_SPEED, &data));
    return data;
}

/* Passes run one after another, so they can all use the same; but a graph may be replayed on any stream. */
static Error *take_workspace(Queue *queue, size_t size, char **data) {
    enum { WORKSPACE_BYTES = 128 << 10 };
    if (size > WORKSPACE_BYTES || queue->in_flight.capture)
        return queue_scratch(queue, size, data);
    if (!queue->workspace)
        TRY(allocate(queue, WORKSPACE_BYTES, PURPOSE_SCRATCH, &queue->workspace));
    *data = queue->workspace->data;
    return NULL;
}

Error *queue_keep_for_operation(Queue *queue, void *handle) {
    Error *error = handle_list_add(&queue->states, handle);
    if (error)
        handle_release(handle);
    return error;
}

static bool verb_writes(Verb verb) {
    return verb == VERB_ASSIGN || verb == VERB_UPDATE || verb == VERB_FOR_EACH || verb == VERB_BULK ||
           verb == VERB_COMPACT;
}

Error *queue_start_pass(Queue *queue, bool can_fault, Pass *pass) {
    if (!pass->joined || !pass->serial)
        pass->serial = ++queue->serial;
    if (pass->survives && !pass->since)
        pass->since = pass->serial;
    pass->phase = pass->joined ? pass->phase + (pass->phase < UINT8_MAX) : 0;
    pass->label = can_fault ? queue->label : NULL;
    pass->trap = queue->trap;
    if (verb_writes(pass->verb))
        interrupt_forbid(); /* or the caller's array would be left half done */
    pass->captured = queue->in_flight.capture != 0;
    if (is_asynchronous(queue))
        return in_flight_add_pass(&queue->in_flight, can_fault ? queue->label : NULL);
    queue->was_clean = !stream_faulted(queue->stream);
    return NULL;
}

void queue_end_pass(Queue *queue, Pass *pass) {
    pass->counts = pass->strict = false;
    if (!is_asynchronous(queue) && queue->was_clean && stream_faulted(queue->stream)) {
        handle_release(queue->fault_label);
        handle_retain(queue->fault_label = queue->label);
        queue->generation = os_generation();
    }
}

Error *queue_run(Queue *queue, Plan *plan, Pass *pass) {
    const Backend *backend = queue->stream->backend;
    TRY(queue_start_pass(queue, plan->faulting || plan->call_count, pass));
    plan_arrange(plan);
    if (!machine_is_gpu(queue->stream->machine))
        plan_arrange_for_blocks(plan);
    bool has_partials = plan->reduction.out || plan->fused || plan->choice.strategy == STRATEGY_GROUPED;
    size_t size =
        has_partials && backend->plans.scratch_size ? backend->plans.scratch_size(queue->stream, plan) : 0;
    if (size)
        TRY(take_workspace(queue, size, &plan->scratch));
    Error *error = backend->plans.run(queue->stream, plan, pass);
    queue_end_pass(queue, pass); /* one that was interrupted may have faulted too */
    return error;
}

Error *queue_require_waiting(const Queue *queue, const char *call) {
    return queue->in_flight.capture ? refuse_waiting(call) : NULL;
}

Error *queue_download(Queue *queue, void *host, const void *data, size_t size) {
    TRY(queue->stream->backend->memory.download(queue->stream, host, data, size));
    return queue_conclude(queue);
}
