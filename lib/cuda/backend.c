#include "cuda/backend.h"

#include "base/memory.h"
#include "cuda/allocation.h"
#include "cuda/device_pool.h"
#include "cuda/nvrtc.h"
#include "cuda/primitives.h"
#include "cuda/run.h"
#include "cuda/transfer.h"

static Error *name_device(int32_t id, const char **name) {
    Gpu *gpu;
    TRY(gpu_find(id, &gpu));
    *name = gpu->name;
    return NULL;
}

static Error *open_stream(int32_t id, void *handle, Stream **out) {
    static atomic_uint_least64_t streams;
    Gpu *gpu;
    Scope scope;
    Slot *slot;
    TRY(gpu_find(id, &gpu));
    TRY(gpu_start(gpu));
    TRY(gpu_enter(gpu, true, &scope));
    uint64_t number = ++streams;
    TRY(gpu_leave(&scope, slot_take(gpu, number, &slot)));
    CudaStream *self = memory_allocate(sizeof *self);
    if (!self) {
        slot_return(gpu, slot);
        return error_no_memory();
    }
    /* The gate is the record's first word, and its low half is the flag. */
    self->stream = (Stream){.backend = &cuda_backend,
                            .device = {IXV_CUDA, id},
                            .machine = &gpu->machine,
                            .handle = handle,
                            .permanent = device_address(handle) <= PER_THREAD_STREAM,
                            .per_thread = device_address(handle) == PER_THREAD_STREAM,
                            .faulted = slot->signal,
                            .fault_flag = (const uint32_t *)slot->record};
    self->gpu = gpu;
    self->thread = os_thread();
    self->slot = slot;
    self->id = number;
    self->graph = NULL;
    memset(self->known, 0, sizeof self->known);
    *out = &self->stream;
    return NULL;
}

static void close_stream(Stream *stream) {
    CudaStream *self = (CudaStream *)stream;
    allocation_collect(self, true);
    slot_return(self->gpu, self->slot);
    memory_free(self);
}

static Error *read_fault(Stream *stream, Fault *fault) {
    const CudaStream *self = (CudaStream *)stream;
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    return gpu_leave(&scope, slot_read(self->gpu, self->slot, fault));
}

static Error *clear_fault(Stream *stream) {
    const CudaStream *self = (CudaStream *)stream;
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    return gpu_leave(&scope, slot_clear(self->gpu, self->slot));
}

static Error *find_capture(CudaStream *self, uint64_t *capture) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    CUresult result = CU(cuStreamIsCapturing, stream_handle(self), &status);
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return error_new(IXV_ERROR_CAPTURE,
                         "the default stream cannot be used while a blocking stream is being "
                         "captured. Create the queue on the stream that is captured.");
    TRY(driver_error(result, "cuStreamIsCapturing"));
    if (status == CU_STREAM_CAPTURE_STATUS_NONE)
        return NULL;
    if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE)
        return error_new(IXV_ERROR_CAPTURE,
                         "an earlier error has invalidated the capture of the queue's stream");
    uint64_t id = 0;
    CU_TRY(cuStreamGetCaptureInfo_v2, stream_handle(self), &status, &id, &self->graph, NULL, NULL);
    *capture = id + 1;
    return NULL;
}

static Error *enter(Stream *stream, uint64_t *capture) {
    CudaStream *self = (CudaStream *)stream;
    *capture = 0;
    self->graph = NULL;
    TRY(gpu_enter(self->gpu, false, &self->scope));
    Error *error = find_capture(self, capture);
    if (error)
        return gpu_leave(&self->scope, error);
    if (!self->graph)
        allocation_collect(self, false);
    return NULL;
}

static void leave(Stream *stream) {
    gpu_leave(&((CudaStream *)stream)->scope, NULL);
}

/* A user object's destructor cannot be withdrawn, so it goes through this, which can. */
typedef struct Watch {
    void (*ended)(void *context);
    void *context;
} Watch;

static void end_watch(void *argument) {
    Watch *watch = argument;
    if (watch->ended)
        watch->ended(watch->context);
    memory_free(watch);
}

static Error *watch_capture(Stream *stream, void (*ended)(void *), void *context) {
    const CudaStream *self = (CudaStream *)stream;
    /* A replay has the serial numbers of the one before it, so it starts by erasing those in the record. A
     * pass that faulted last time is then dropped like any other. */
    CU_TRY(cuMemsetD8Async, device_address(self->slot->record) + 1, 0, 2 * (sizeof(u64) - 1),
           stream_handle(self));
    Watch *watch = memory_allocate(sizeof *watch);
    if (!watch)
        return error_no_memory();
    *watch = (Watch){ended, context};
    CUuserObject object;
    Error *error =
        CU_ERROR(cuUserObjectCreate, &object, watch, end_watch, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (error) {
        memory_free(watch);
        return error;
    }
    error = CU_ERROR(cuGraphRetainUserObject, self->graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
    if (error) {
        watch->ended = NULL;
        (void)CU(cuUserObjectRelease, object, 1);
    }
    return error;
}

static Error *capturing(Stream *stream, bool *captured) {
    const CudaStream *self = (CudaStream *)stream;
    Scope scope;
    TRY(gpu_enter(self->gpu, false, &scope));
    return gpu_leave(&scope,
                     driver_error(stream_ask_captured(stream_handle(self), captured), "cuStreamIsCapturing"));
}

static Error *wait_for(Stream *stream, bool whole_device) {
    const CudaStream *self = (CudaStream *)stream;
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    if (!whole_device)
        allocation_collect(self, false);
    Error *error =
        whole_device ? CU_ERROR(cuCtxSynchronize, ) : CU_ERROR(cuStreamSynchronize, stream_handle(self));
    if (!error && !whole_device)
        device_pool_settle(self->gpu);
    return gpu_leave(&scope, error);
}

static Error *join(Stream *stream, void *other, bool follows) {
    const CudaStream *self = (CudaStream *)stream;
    if (other == stream_handle(self))
        return NULL;
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    return gpu_leave(&scope, follows ? streams_order(stream_handle(self), other)
                                     : streams_order(other, stream_handle(self)));
}

static Error *order_unless_captured(const CudaStream *self, CUevent fence, CUstream reader) {
    bool captured, own_captured = false;
    TRY(driver_error(stream_ask_captured(reader, &captured), "cuStreamIsCapturing"));
    if (!fence)
        TRY(driver_error(stream_ask_captured(stream_handle(self), &own_captured), "cuStreamIsCapturing"));
    if (captured || own_captured)
        return NULL;
    return fence ? CU_ERROR(cuStreamWaitEvent, reader, fence, 0) : streams_order(reader, stream_handle(self));
}

static Error *delay_reader(Stream *stream, Fence *fence, void *reader) {
    const CudaStream *self = (CudaStream *)stream;
    if (!fence && reader == stream_handle(self))
        return NULL;
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    return gpu_leave(&scope, order_unless_captured(self, (CUevent)fence, reader));
}

typedef struct Event {
    const Gpu *gpu;
    CUevent event;
} Event;

static void destroy_event(void *context) {
    Event *event = context;
    Scope scope;
    if (event->event && gpu_try_enter(event->gpu, &scope)) {
        (void)CU(cuEventDestroy_v2, event->event);
        gpu_leave(&scope, NULL);
    }
    memory_free(event);
}

static Error *record_event(Stream *stream, Buffer **out) {
    const CudaStream *self = (CudaStream *)stream;
    Event *event = memory_zeroed(sizeof *event);
    if (!event)
        return error_no_memory();
    event->gpu = self->gpu;
    Error *error = CU_ERROR(cuEventCreate, &event->event, CU_EVENT_DISABLE_TIMING);
    error = error ? error : CU_ERROR(cuEventRecord, event->event, stream_handle(self));
    error = error ? error : buffer_new(event->event, destroy_event, event, out);
    if (error)
        destroy_event(event);
    return error;
}

static Error *await_event(Stream *stream, void *event) {
    return CU_ERROR(cuStreamWaitEvent, stream_handle((CudaStream *)stream), event, 0);
}

/* A reset ends all work, so after one any fence has passed, and this stands for a new one. */
static char passed_fence;

static Fence *set_fence(Stream *stream) {
    const CudaStream *self = (CudaStream *)stream;
    Scope scope;
    if (!gpu_try_enter(self->gpu, &scope))
        return gpu_was_reset(self->gpu) ? (Fence *)&passed_fence : NULL;
    CUevent event = stream_mark(stream_handle(self));
    gpu_leave(&scope, NULL);
    return (Fence *)event;
}

static bool fence_passed(Stream *stream, Fence *fence) {
    Scope scope;
    if (!gpu_try_enter(((CudaStream *)stream)->gpu, &scope))
        return gpu_was_reset(((CudaStream *)stream)->gpu);
    bool passed = CU(cuEventQuery, (CUevent)fence) == CUDA_SUCCESS;
    gpu_leave(&scope, NULL);
    return passed;
}

static Error *wait_for_fence(Stream *stream, Fence *fence) {
    Scope scope;
    if (fence == (Fence *)&passed_fence || gpu_was_reset(((CudaStream *)stream)->gpu))
        return NULL;
    TRY(gpu_enter(((CudaStream *)stream)->gpu, true, &scope));
    return gpu_leave(&scope, CU_ERROR(cuEventSynchronize, (CUevent)fence));
}

static void drop_fence(Stream *stream, Fence *fence) {
    Scope scope;
    if (fence == (Fence *)&passed_fence || !gpu_try_enter(((CudaStream *)stream)->gpu, &scope))
        return;
    (void)CU(cuEventDestroy_v2, (CUevent)fence);
    gpu_leave(&scope, NULL);
}

static const TransferOps transfers = {
    .set_compiler = nvrtc_set_path,
    .device_of = gpu_of_pointer,
    .check_data = cuda_check_data,
    .upload = cuda_upload,
    .copy = cuda_copy,
    .look_up = cuda_look_up,
};

static const OrderingOps ordering = {
    .wait = wait_for,
    .join = join,
    .record_event = record_event,
    .await_event = await_event,
    .capturing = capturing,
    .watch_capture = watch_capture,
    .set_fence = set_fence,
    .fence_passed = fence_passed,
    .wait_for_fence = wait_for_fence,
    .drop_fence = drop_fence,
};

static const LifetimeOps lifetimes = {
    .await_allocation = cuda_await_allocation,
    .recycle = cuda_recycle,
    .trim = device_pool_trim,
    .has_abandoned = cuda_has_abandoned,
    .delay_reader = delay_reader,
    .find_capture = cuda_find_capture,
    .add_reader = cuda_add_reader,
};

const Backend cuda_backend = {
    .count_devices = gpu_count,
    .name_device = name_device,
    .open = open_stream,
    .close = close_stream,
    .read_fault = read_fault,
    .clear_fault = clear_fault,
    .enter = enter,
    .leave = leave,
    .memory = {.allocate = cuda_allocate, .zero = cuda_zero, .download = cuda_download},
    .plans = {.scratch_size = cuda_scratch_size, .compile = cuda_compile, .run = cuda_run},
    .keys = {.count_spans = cuda_count_spans,
             .count_digits = cuda_count_digits,
             .move_digits = cuda_move_digits,
             .describe = cuda_describe_keys,
             .find_leaders = cuda_find_leaders,
             .merge_sort = cuda_merge_sort,
             .search = cuda_search,
             .scan_scratch_size = cuda_scan_scratch_size,
             .scan = cuda_scan,
             .clear_if_faulted = cuda_clear_if_faulted},
    .rows = {.compare = cuda_compare,
             .pack_mask = cuda_pack_mask,
             .tally = cuda_tally,
             .move = cuda_move_rows,
             .count = cuda_count_rows},
    .transfers = &transfers,
    .ordering = &ordering,
    .lifetimes = &lifetimes,
};
