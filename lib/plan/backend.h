/* What a queue asks of a device. */
#ifndef PLAN_BACKEND_H
#define PLAN_BACKEND_H

#include "base/code_cache.h"
#include "base/os.h"
#include "plan/group.h"
#include "scalar/cells.h"

typedef struct Backend Backend;

/* The ways to run an indexed store that IXVIEW_PATH can ask for. One that is asked for is taken at any size,
 * wherever the back end has it and it is valid. */
typedef enum Preference {
    PREFER_FASTEST,
    PREFER_PLAIN,
    PREFER_POOLED,
    PREFER_BINNED,
    PREFER_PARTITIONED,
    PREFER_GROUPED,
    PREFER_OWNED,
    PREFERENCE_LIMIT
} Preference;

/* A device, a stream and a fault record. Each back end's own structure starts with one. */
typedef struct Stream {
    const Backend *backend;
    Device device;
    void *handle;               /* the caller's stream */
    bool permanent;             /* it is one of the device's own, which cannot be destroyed */
    const uint32_t *faulted;    /* on the host: not 0 once a fault is recorded. Read it by stream_faulted */
    const uint32_t *fault_flag; /* the same on the device */
    bool per_thread;            /* the handle names another stream on each thread */
    bool frees_aside;           /* memory is freed on a stream of our own, behind a fence on this one */
    Preference preference;
    bool logs; /* each pass says which path it takes */

    /* The queue's: takes over a reference, and holds it until the work of the call under way has passed. */
    Error *(*keep_code)(void *keeper, Code *code);
    void *keeper;
} Stream;

static inline bool stream_faulted(const Stream *stream) {
    return __atomic_load_n(stream->faulted, __ATOMIC_ACQUIRE) != 0;
}

/* Says which path a pass takes, if the stream logs. */
static inline void stream_log_pass(const Stream *stream, const Plan *plan, const char *path) {
    if (stream->logs)
        os_warn("path %s%s: %s a loop of shape %s on %s", plan->keys == NO_ADDRESS ? "" : "grouped, ", path,
                plan->reduction.out                 ? "reducing"
                : plan_has_effects(plan)            ? "visiting"
                : plan->store.address == NO_ADDRESS ? "testing"
                : plan->store.op                    ? "updating"
                                                    : "assigning",
                SHAPE_TEXT(&plan->loop), DEVICE_TEXT(stream->device));
}

/* What memory is for. */
typedef enum Purpose {
    PURPOSE_ARRAY,   /* other streams may use it too */
    PURPOSE_SCRATCH, /* of one call */
    PURPOSE_SPEED,   /* scratch that the call can do without, so it is not worth a wait */
} Purpose;

/* A stable sort by a comparator. Whatever that answers, the result is a permutation. */
typedef struct MergeSort {
    const Call *less;
    bool descending;
    Keys keys;      /* of any size, and at least one; they are left as they are */
    int value_size; /* of the places that the keys came from: 4 or 8, or 0 if those are not wanted */
    char *keys_out[2], *values_out[2]; /* the results, then spare room as large */
    u64 *splits;                       /* scratch, with one for each MIN_MERGE_TILE keys and two more */
} MergeSort;

enum { MIN_MERGE_TILE = 512 };

/* A point in a stream's work. */
typedef struct Fence Fence;

struct Backend {
    bool keeps_order; /* every plan stores to one element in row-major order */

    Error *(*count_devices)(int32_t *count);
    Error *(*name_device)(int32_t id, const char **name);
    Error *(*open)(int32_t id, void *stream, Stream **out);

    /* The stream's work has passed. The caller's stream may be gone, for these three. */
    void (*close)(Stream *stream);
    Error *(*read_fault)(Stream *stream, Fault *fault);
    Error *(*clear_fault)(Stream *stream);

    /* All from here to `download`, and below from `order` to `watch_capture`, are
     * called between `enter` and `leave`, by one thread at a time. `*capture` is 0, or names the capture
     * under way. */
    Error *(*enter)(Stream *stream, uint64_t *capture);
    void (*leave)(Stream *stream);

    /* Gives a buffer with one owner, aligned for any vector. */
    Error *(*allocate)(Stream *stream, size_t size, Purpose purpose, Buffer **out);

    /* Whether the plan should visit its elements by groups. Those of a prepared index have their keys. */
    bool (*wants_groups)(Stream *stream, const Plan *plan, const Groups *groups);

    /* Makes a call ready, as by compiling it. NULL for a device that compiles calls into its kernels, and
     * cannot run a host function. */
    Error *(*load_call)(Stream *stream, Call *call);

    /* The bytes of `scratch` that an arranged reduction needs, or with which another plan would run faster.
     * NULL if that is always 0. */
    size_t (*wants_scratch)(Stream *stream, const Plan *plan);

    /* Runs an arranged plan, unless the fault of a pass with another serial is recorded. */
    Error *(*run)(Stream *stream, const Plan *plan, const Pass *pass);

    /* This is dropped as a plan is. */
    Error *(*merge_sort)(Stream *stream, const MergeSort *sort, const Pass *pass);

    /* Zeroes memory of our own if any fault is recorded, and counts as dropped as a plan does. */
    Error *(*clear_if_faulted)(Stream *stream, char *data, size_t size, const Pass *pass);

    /* Writes the selected rows of each part, of which there are some. It is dropped as a plan is. */
    Error *(*move_rows)(Stream *stream, const Selection *selection, const Part *parts, int64_t count,
                        const Pass *pass);

    /* Does row_count_write and records its fault. If it is dropped, the count is 0. */
    Error *(*count_rows)(Stream *stream, const RowCount *job, const Pass *pass);

    /* The primitives. They write only our own memory and are safe on any data, so no fault drops them. */

    Error *(*zero)(Stream *stream, void *data, size_t size);

    /* There are some rows, for these two. The part is of bits or text, and its tally is added to `*total`. */
    Error *(*pack_mask)(Stream *stream, const Packing *packing);
    Error *(*tally)(Stream *stream, const Selection *selection, const Part *part, u64 *total);

    /* How many spans work must be cut into to keep the device busy: at most MAX_SPANS. */
    int (*count_spans)(Stream *stream);
    Error *(*scan)(Stream *stream, const Scan *scan);
    Error *(*count_digits)(Stream *stream, const RadixPass *pass);
    Error *(*move_digits)(Stream *stream, const RadixPass *pass);
    Error *(*study)(Stream *stream, Keys keys, Study *study);
    Error *(*find_leaders)(Stream *stream, const Leaders *job);

    /* Waits for the stream, then copies to the host unless a fault is recorded. */
    Error *(*download)(Stream *stream, void *host, const void *data, size_t size);

    /* The rest is NULL for a device whose work is finished when `run` returns. */

    /* Names the library that compiles kernels. */
    Error *(*set_compiler)(const char *path);

    Error *(*device_of)(const void *data, int32_t *id);

    /* Orders the stream's later work after that of another of the caller's, or if not `follows` the reverse.
     */
    Error *(*join)(Stream *stream, void *other, bool follows);

    /* Makes later work wait until a buffer that `allocate` gave to some stream exists. */
    Error *(*order)(Stream *stream, const Buffer *buffer);

    /* Refuses an address that a kernel could not reach, which would end the context. */
    Error *(*check_data)(Stream *stream, const void *data);

    /* Frees the memory of such a buffer in stream order. No other queue still holds it. False if
     * the caller may be using it on the stream that allocated it, and that is another. */
    bool (*recycle)(Stream *stream, Buffer *buffer);

    /* Gives the driver what has been freed since, if that is much. Like the next, it does not touch the
     * stream. */
    void (*trim)(Stream *stream);

    /* Whether memory that was released is waiting for `enter` to free it. */
    bool (*has_abandoned)(const Stream *stream);

    /* Makes another stream wait for the fence, or if that is NULL for this stream's work so far. It does
     * nothing across a capture. Like the next, it needs no `enter`. */
    Error *(*order_reader)(Stream *stream, Fence *fence, void *reader);

    /* Keeps such a buffer's memory from being reused until a stream has passed its work so far. */
    void (*add_reader)(Buffer *buffer, void *reader);

    /* Packs host memory to `data` as pack_elements does, whose result is `*fits`. */
    Error *(*upload)(Stream *stream, const Array *host, bool narrow, char *data, bool *fits);

    /* Within the device. No fault drops it. */
    Error *(*copy)(Stream *stream, char *to, const char *from, size_t size);

    /* Does cell_find for each cell in one launch, and waits. Then returns use(context), during which the
     * values that are `on_host` can be read. */
    Error *(*find_cells)(Stream *stream, const Cell *cells, int count, u64 row, Found *found,
                         Error *(*use)(void *context), void *context);

    /* Gives a buffer whose data is an event of the device's at the end of the work so far. */
    Error *(*record_event)(Stream *stream, Buffer **out);

    /* Makes later work wait for such an event, which is the caller's. */
    Error *(*await_event)(Stream *stream, void *event);

    /* Called once in each capture, before its first pass. If it succeeds, `ended(context)` is called when the
     * graph is gone, on a thread that may neither block nor call the driver. */
    Error *(*watch_capture)(Stream *stream, void (*ended)(void *context), void *context);

    /* Whether the stream is being captured, so that it must not be waited for. */
    Error *(*capturing)(Stream *stream, bool *captured);

    /* Waits for the stream, or with `whole_device` for everything, without touching the caller's stream. */
    Error *(*wait)(Stream *stream, bool whole_device);

    /* Marks the end of the work queued so far. NULL if that is impossible now. */
    Fence *(*set_fence)(Stream *stream);
    bool (*fence_passed)(Stream *stream, Fence *fence);
    Error *(*wait_for_fence)(Stream *stream, Fence *fence);
    void (*drop_fence)(Stream *stream, Fence *fence);
};

#endif
