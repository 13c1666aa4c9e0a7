/* What a queue asks of a device, in a table for each job.
 *
 * A back end for memory that the host can reach, and whose work is done when a function returns, needs the
 * functions of Backend itself and its first four tables. One with memory and a stream of its own adds the
 * other three. Unless a table says otherwise, its functions are called between `enter` and `leave`, by one
 * thread at a time. One that takes a Pass does nothing if the fault of an earlier pass drops that; the others
 * write only our own memory and are safe on any data. */
#ifndef DEVICE_BACKEND_H
#define DEVICE_BACKEND_H

#include "device/compare.h"
#include "device/lookup.h"
#include "device/scan.h"
#include "device/search.h"
#include "device/stream.h"

/* What memory is for. */
typedef enum Purpose {
    PURPOSE_ARRAY,   /* other streams may use it too */
    PURPOSE_SCRATCH, /* of one call */
    PURPOSE_SPEED,   /* scratch that the call can do without, so it is not worth a wait */
} Purpose;

typedef struct MemoryOps {
    /* Gives a buffer with one owner, aligned for any vector. */
    Error *(*allocate)(Stream *stream, size_t size, Purpose purpose, Buffer **out);

    Error *(*zero)(Stream *stream, void *data, size_t size);

    /* Waits for the stream, then copies to the host unless a fault is recorded. */
    Error *(*download)(Stream *stream, void *host, const void *data, size_t size);
} MemoryOps;

/* The plans are arranged. */
typedef struct PlanOps {
    /* Makes a call ready, as by compiling it. NULL for a device that compiles calls into its kernels, and
     * cannot run a host function. */
    Error *(*load_call)(Stream *stream, Call *call);

    /* The bytes of `scratch` that a reduction, or a fused, grouped or partitioned plan needs. NULL if that is
     * always 0.
     */
    size_t (*scratch_size)(const Stream *stream, const Plan *plan);

    /* Compiles now what `run` would, for a plan with no calls. Several threads may call it at once. NULL for
     * a device that never has to. */
    Error *(*compile)(const Stream *stream, const Plan *plan);

    Error *(*run)(Stream *stream, const Plan *plan, const Pass *pass);
} PlanOps;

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

/* Sorting, grouping, searching and scanning: see keys.h, search.h and scan.h. */
typedef struct KeyOps {
    /* How many spans work must be cut into to keep the device busy: at most MAX_SPANS. */
    int (*count_spans)(Stream *stream);

    Error *(*count_digits)(Stream *stream, const RadixPass *pass);
    Error *(*move_digits)(Stream *stream, const RadixPass *pass);
    Error *(*describe)(Stream *stream, Keys keys, KeyStats *stats);
    Error *(*find_leaders)(Stream *stream, const Leaders *job);
    Error *(*merge_sort)(Stream *stream, const MergeSort *sort, const Pass *pass);
    Error *(*search)(Stream *stream, const Search *job);

    /* The bytes of `scratch` that the next needs. */
    size_t (*scan_scratch_size)(const Scan *scan);
    Error *(*scan)(Stream *stream, const Scan *scan);

    /* Zeroes a result, but only if the pass is dropped. */
    Error *(*clear_if_faulted)(Stream *stream, char *data, size_t size, const Pass *pass);
} KeyOps;

/* Selecting rows, of which there are some: see rows.h. */
typedef struct RowOps {
    Error *(*pack_mask)(Stream *stream, const Packing *packing);

    /* The part is of bits or text, and its tally is added to `*total`. */
    Error *(*tally)(Stream *stream, const Selection *selection, const Part *part, u64 *total);

    Error *(*move)(Stream *stream, const Selection *selection, const Part *parts, int64_t count,
                   const Pass *pass);

    /* Does row_count_write and records its fault. If it is dropped, the count is 0. */
    Error *(*count)(Stream *stream, const RowCount *job, const Pass *pass);

    /* Does comparison_at for each row. */
    Error *(*compare)(Stream *stream, const Comparison *job);
} RowOps;

/* For a device that the host reaches through a driver. */
typedef struct TransferOps {
    /* Names the library that compiles kernels. Like the next, it needs no stream. */
    Error *(*set_compiler)(const char *path);

    Error *(*device_of)(const void *data, int32_t *id);

    /* Refuses an address that a kernel could not reach, which would end the context. */
    Error *(*check_data)(Stream *stream, const void *data);

    /* Packs host memory to `data` as pack_elements does, whose result is `*fits`. */
    Error *(*upload)(Stream *stream, const Array *host, bool narrow, char *data, bool *fits);

    /* Within the device. */
    Error *(*copy)(Stream *stream, char *to, const char *from, size_t size);

    /* Does lookup_find for each lookup in one launch, and waits. Then returns use(context), during which the
     * values that are `on_host` can be read. */
    Error *(*look_up)(Stream *stream, const Lookup *lookups, int count, u64 row, Found *found,
                      Error *(*use)(void *context), void *context);
} TransferOps;

/* A point in a stream's work. */
typedef struct Fence Fence;

/* For a device whose work goes on after a function returns. Only the first three need `enter`. */
typedef struct OrderingOps {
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

    /* Orders the stream's later work after that of another of the caller's, or if not `follows` the reverse.
     */
    Error *(*join)(Stream *stream, void *other, bool follows);

    /* Marks the end of the work queued so far. NULL if that is impossible now. */
    Fence *(*set_fence)(Stream *stream);
    bool (*fence_passed)(Stream *stream, Fence *fence);
    Error *(*wait_for_fence)(Stream *stream, Fence *fence);
    void (*drop_fence)(Stream *stream, Fence *fence);
} OrderingOps;

/* For buffers that such a device allocated. Only the first two need `enter`. */
typedef struct LifetimeOps {
    /* Makes later work wait until a buffer that was allocated on any stream exists. */
    Error *(*await_allocation)(Stream *stream, const Buffer *buffer);

    /* Frees the memory in stream order. No other queue still holds it. False if that cannot be done now, as
     * when the caller may be using it on the stream that allocated it, and that is another. */
    bool (*recycle)(Stream *stream, Buffer *buffer);

    /* Gives the driver what has been freed on any device, if that is much. Some memory can go back only by a
     * wait. */
    void (*trim)(bool may_wait);

    /* Whether memory that was released is waiting for `enter` to free it. It does not touch the stream. */
    bool (*has_abandoned)(const Stream *stream);

    /* Makes another stream wait for the fence, or if that is NULL for this stream's work so far. It does
     * nothing across a capture. */
    Error *(*delay_reader)(Stream *stream, Fence *fence, void *reader);

    /* The capture that a stream on the memory's device is in, or 0. */
    Error *(*find_capture)(const Buffer *buffer, void *reader, uint64_t *capture);

    /* Keeps the memory from being reused until a stream has passed its work so far. `capture` is what
     * find_capture gave before that stream first had the memory. */
    void (*add_reader)(Buffer *buffer, void *reader, uint64_t capture);
} LifetimeOps;

struct Backend {
    Error *(*count_devices)(int32_t *count);
    Error *(*name_device)(int32_t id, const char **name);
    Error *(*open)(int32_t id, void *stream, Stream **out);

    /* The stream's work has passed. The caller's stream may be gone, for these three. */
    void (*close)(Stream *stream);
    Error *(*read_fault)(Stream *stream, Fault *fault);
    Error *(*clear_fault)(Stream *stream);

    /* `*capture` is 0, or names the capture under way. */
    Error *(*enter)(Stream *stream, uint64_t *capture);
    void (*leave)(Stream *stream);

    MemoryOps memory;
    PlanOps plans;
    KeyOps keys;
    RowOps rows;

    /* All three, or none. */
    const TransferOps *transfers;
    const OrderingOps *ordering;
    const LifetimeOps *lifetimes;
};

#endif
