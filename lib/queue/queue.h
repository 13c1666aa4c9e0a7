/* A queue orders operations, numbers their passes, keeps what they use alive, and reports their faults. */
#ifndef QUEUE_QUEUE_H
#define QUEUE_QUEUE_H

#include "base/interrupt.h"
#include "base/os.h"
#include "device/backend.h"
#include "queue/in_flight.h"

typedef struct ixv_queue Queue;

enum { MAX_FRUGAL_BYTES = 4 << 20 };

struct ixv_queue {
    Handle handle;
    Stream *stream;
    bool check_always;
    bool torn;           /* another thread was using it when this process was forked */
    atomic_bool settled; /* the process is exiting, and has taken its fault */
    uint64_t id;         /* unique in the process */
    atomic_uint_least64_t
        caller;             /* the thread on which a host function may be running under the lock, or 0 */
    atomic_uint generation; /* of the process that reports its unread fault */

    atomic_bool trap;

    Lock lock;       /* guards what follows */
    uint64_t serial; /* of the last pass */
    uint64_t operations;
    uint64_t thread; /* that made the last call */
    Label *label;
    Label *fault_label; /* of the last fault, on a device that has no work in flight */
    bool was_clean;     /* of such a device, when the pass under way started */
    InFlight in_flight;
    Buffer *workspace;  /* for small reductions, which allocating would slow by 3 us; NULL until the first */
    HandleList scratch; /* the buffers of the call under way, */
    HandleList states;  /* and its functors' states and code */
    bool frugal;        /* that call is a fused block's, which spares at most MAX_FRUGAL_BYTES at a time */
    Watch watch;        /* of that call */

    /* Guarded by the registry's lock. */
    Queue *previous, *next;
    Fence *last_fence; /* once the queue is released: the end of its work, */
    int waiters;       /* and the threads that are waiting for that, or reading its fault */
};

/* A queue inherited through a fork is the parent's to report on, and its device is out of reach. */
static inline bool queue_is_ours(const Queue *queue) {
    return queue->generation == os_generation();
}

Error *queue_find_backend(int32_t device_type, const Backend **backend);
Error *queue_create(Device device, void *stream, Queue **out);
Error *queue_set_label(Queue *queue, const char *text);
Error *queue_set_trap(Queue *queue, bool trap);

/* With NULL it is ixv_explain_begin, and else ixv_explain_end. */
Error *queue_explain(Queue *queue, const char **text);

/* Orders the queue after another stream, or if not `follows` before it. */
Error *queue_join(Queue *queue, void *other, bool follows);

Error *queue_poll(Queue *queue);
Error *queue_sync(Queue *queue);

/* Takes the queue for one call. If this succeeds, the call ends with `return queue_end(queue, error)`, and
 * between the two it may use the functions that follow. */
Error *queue_begin(Queue *queue);
Error *queue_end(Queue *queue, Error *error);

/* Gives a buffer with one owner. */
Error *queue_allocate(Queue *queue, size_t size, Buffer **out);

/* Dense, and not initialised. */
Error *queue_new_array(Queue *queue, int dtype, const Shape *shape, Array **out);

/* Memory for the passes of this call. */
Error *queue_scratch(Queue *queue, size_t size, char **data);

/* The same for memory that the call can do without. NULL if it cannot be had at once. */
char *queue_spare_scratch(Queue *queue, size_t size);

/* Takes over a reference to a functor's state or code, until this call ends. */
Error *queue_keep_for_operation(Queue *queue, void *handle);

/* Keeps the buffer, which may be NULL, until the stream has passed this call's work. */
Error *queue_use(Queue *queue, Buffer *buffer);

/* The same for memory of the caller's on the queue's device, which is refused if it is not there. */
Error *queue_use_data(Queue *queue, const void *data, Buffer *buffer);

static inline Error *queue_use_memory(Queue *queue, const Array *memory) {
    return queue_use_data(queue, shape_count(&memory->shape) ? memory->memory.data : NULL,
                          memory->memory.buffer);
}

/* Arranges and runs a plan. Of `pass`, the queue sets serial, label and trap, and afterwards clears `counts`
 * and `strict`, so that it can serve for the operation's next pass. */
Error *queue_run(Queue *queue, Plan *plan, Pass *pass);

/* The same, but the operation's next pass shares the serial, so that a fault in this one does not drop it. */
static inline Error *queue_run_joined(Queue *queue, Plan *plan, Pass *pass) {
    TRY(queue_run(queue, plan, pass));
    pass->joined = true;
    return NULL;
}

/* What queue_run does to a pass first, for one that is not a plan's. */
Error *queue_start_pass(Queue *queue, bool can_fault, Pass *pass);

/* And afterwards. */
void queue_end_pass(Queue *queue, Pass *pass);

/* Refuses a call that must wait, if the stream is being captured. */
Error *queue_require_waiting(const Queue *queue, const char *call);

/* Returns the fault, if any, once the stream has been waited for. What was in use is no longer kept. */
Error *queue_conclude(Queue *queue);

/* Waits, then returns the fault, or else copies to the host. */
Error *queue_download(Queue *queue, void *host, const void *data, size_t size);

#endif
