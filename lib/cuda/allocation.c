#include "cuda/allocation.h"

#include "base/hash.h"
#include "base/memory.h"
#include "cuda/device_pool.h"
#include "cuda/readers.h"

typedef struct Allocation {
    struct Allocation *next;
    Gpu *gpu;
    Slot *slot;
    const Buffer *buffer;
    DeviceBlock block; /* empty once freed */
    int64_t counted;   /* its size, if it is an array's */
    uint64_t home;     /* the stream that allocated it */
    CUevent ready;     /* when it did, if another stream may have to wait for that */
    Reader *readers;
} Allocation;

static void free_on(Allocation *allocation, CUstream stream) {
    Scope scope;
    if (!allocation->block.address)
        return;
    if (!gpu_try_enter(allocation->gpu, &scope)) {
        device_pool_forsake(allocation->gpu, &allocation->block);
        readers_forget(&allocation->readers);
        return;
    }
    stream = readers_finish(allocation->gpu, &allocation->readers, stream, allocation->counted);
    device_pool_free(allocation->gpu, &allocation->block, allocation->counted, stream);
    if (allocation->ready)
        (void)CU(cuEventDestroy_v2, allocation->ready);
    allocation->ready = NULL;
    gpu_leave(&scope, NULL);
}

static bool abandon(Allocation *allocation) {
    Slot *slot = allocation->slot;
    Gpu *gpu = allocation->gpu;
    lock_take(&gpu->lock);
    bool open = slot->owner == allocation->home;
    if (open) {
        allocation->next = slot->abandoned;
        slot->abandoned = allocation;
    }
    lock_drop(&gpu->lock);
    return open;
}

/* By now every stream has passed our own work on it. */
static void release(void *context) {
    Allocation *allocation = context;
    bool large = buffer_is_large(allocation->buffer);
    if (allocation->block.address && allocation->buffer->exposed && driver_is_usable() &&
        abandon(allocation)) {
        buffer_large_orphans += large;
        return;
    }
    free_on(allocation, allocation->gpu->idle);
    memory_free(allocation);
}

/* Finds a stream on which a free comes after the queue's work so far. */
static bool find_freeing_stream(const CudaStream *self, CUstream *stream) {
    *stream = self->stream.frees_aside ? self->gpu->freeing : stream_handle(self);
    if (!self->stream.frees_aside)
        return true;
    CUevent event = stream_mark(stream_handle(self));
    bool follows = event && CU(cuStreamWaitEvent, *stream, event, 0) == CUDA_SUCCESS;
    if (event)
        (void)CU(cuEventDestroy_v2, event);
    return follows;
}

static void free_after_queue(const CudaStream *self, Allocation *allocation, CUstream stream) {
    if (self->stream.frees_aside)
        self->gpu->bytes_behind += allocation->counted;
    free_on(allocation, stream);
}

/* The list is taken first, so that the frees come after all the work that was queued before its releases. */
void allocation_collect(const CudaStream *self, bool closing) {
    if (!closing && !self->stream.frees_aside)
        readers_mark(self->gpu, stream_handle(self));
    if ((!closing && !self->slot->abandoned) || !driver_is_usable())
        return;
    lock_take(&self->gpu->lock);
    Allocation *allocation = atomic_exchange(&self->slot->abandoned, NULL);
    if (closing)
        self->slot->owner = 0;
    lock_drop(&self->gpu->lock);
    CUstream stream = self->gpu->idle;
    bool can_free = closing || find_freeing_stream(self, &stream);
    for (Allocation *next; allocation; allocation = next) {
        next = allocation->next;
        if (!can_free && abandon(allocation))
            continue;
        free_after_queue(self, allocation, stream);
        memory_free(allocation);
    }
}

bool cuda_recycle(Stream *stream, Buffer *buffer) {
    const CudaStream *self = (CudaStream *)stream;
    Allocation *allocation = buffer->context;
    CUstream freeing;
    if ((buffer->exposed && allocation->home != self->id) || !find_freeing_stream(self, &freeing))
        return false;
    free_after_queue(self, allocation, freeing);
    buffer->size = 0;
    return true;
}

bool cuda_has_abandoned(const Stream *stream) {
    return ((const CudaStream *)stream)->slot->abandoned != NULL;
}

Error *cuda_find_capture(const Buffer *buffer, void *reader, uint64_t *capture) {
    Scope scope;
    *capture = 0;
    TRY(gpu_enter(((const Allocation *)buffer->context)->gpu, false, &scope));
    CUstreamCaptureStatus status;
    CUgraph graph;
    uint64_t id = 0;
    CUresult result = CU(cuStreamGetCaptureInfo_v2, reader, &status, &id, &graph, NULL, NULL);
    if (result == CUDA_SUCCESS && status == CU_STREAM_CAPTURE_STATUS_ACTIVE)
        *capture = id + 1;
    return gpu_leave(&scope, result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT
                                 ? NULL
                                 : driver_error(result, "cuStreamGetCaptureInfo_v2"));
}

/* If the whole loan lies in one capture, none of its work has run, and the graph's owner must keep what that
 * uses. */
void cuda_add_reader(Buffer *buffer, void *reader, uint64_t capture) {
    Allocation *allocation = buffer->context;
    uint64_t now = 0;
    if (capture)
        handle_release(cuda_find_capture(buffer, reader, &now));
    Scope scope;
    if ((capture && now == capture) || !gpu_try_enter(allocation->gpu, &scope))
        return;
    if (device_address(reader) == PER_THREAD_STREAM)
        reader = device_pointer(LEGACY_STREAM); /* the borrower may be another thread */
    readers_add(allocation->gpu, buffer, &allocation->readers, reader);
    gpu_leave(&scope, NULL);
}

static Error *take_block(const CudaStream *self, size_t size, bool may_wait, DeviceBlock *out) {
    Error *error = device_pool_allocate(self->gpu, size, may_wait, stream_for_setup(self), out);
    if (!error || error->code != IXV_ERROR_MEMORY || !may_wait || self->graph || !self->gpu->unmarked)
        return error;
    handle_release(error);
    readers_outwait(self->gpu);
    allocation_collect(self, false);
    return device_pool_allocate(self->gpu, size, may_wait, stream_handle(self), out);
}

static Error *fill(const CudaStream *self, size_t size, Purpose purpose, Allocation *allocation,
                   Buffer **out) {
    if (!self->graph)
        TRY(readers_catch_up(self->gpu, stream_handle(self)));
    TRY(take_block(self, size, purpose != PURPOSE_SPEED, &allocation->block));
    allocation->counted = purpose == PURPOSE_ARRAY ? (int64_t)size : 0;
    device_pool_count_array(self->gpu, allocation->counted);
    TRY(stream_finish_setup(self));
    if (purpose == PURPOSE_ARRAY && !self->graph) {
        CU_TRY(cuEventCreate, &allocation->ready, CU_EVENT_DISABLE_TIMING);
        CU_TRY(cuEventRecord, allocation->ready, stream_handle(self));
    }
    TRY(buffer_new(device_pointer(allocation->block.address), release, allocation, out));
    (*out)->allocated = true;
    (*out)->size = size;
    allocation->buffer = *out;
    return NULL;
}

Error *cuda_allocate(Stream *stream, size_t size, Purpose purpose, Buffer **out) {
    CudaStream *self = (CudaStream *)stream;
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    Allocation *allocation = memory_allocate(sizeof *allocation);
    if (!allocation)
        return gpu_leave(&scope, error_no_memory());
    *allocation = (Allocation){.gpu = self->gpu, .slot = self->slot, .home = self->id};
    Error *error = fill(self, size, purpose, allocation, out);
    if (error) {
        free_on(allocation, stream_for_setup(self));
        memory_free(allocation);
    }
    return gpu_leave(&scope, error);
}

Error *cuda_await_allocation(Stream *stream, const Buffer *buffer) {
    const CudaStream *self = (CudaStream *)stream;
    const Allocation *allocation = buffer->context;
    if (allocation->gpu != self->gpu && allocation->gpu->id == self->gpu->id)
        return gpu_refuse_stale(self->gpu, "an operand of this call");
    if (!allocation->ready || allocation->home == self->id)
        return NULL;
    if (!self->graph)
        return CU_ERROR(cuStreamWaitEvent, stream_handle(self), allocation->ready, 0);
    /* A capture cannot depend on work outside it. */
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    return gpu_leave(&scope, CU_ERROR(cuEventSynchronize, allocation->ready));
}

/* Page-locked and managed memory can be reached too, but only device memory is remembered, since the host may
 * reuse its own addresses. What a graph allocates has no memory until a replay. */
Error *cuda_check_data(Stream *stream, const void *data) {
    CudaStream *self = (CudaStream *)stream;
    const void **known = &self->known[hash_word(0, device_address(data)) >> (64 - KNOWN_BITS)];
    if (*known == data)
        return NULL;
    Location location;
    TRY(gpu_locate(data, &location));
    if (!location.memory_type && (!self->graph || os_can_read(data)))
        return error_new(
            IXV_ERROR_DEVICE,
            "an array is declared to be on %s, but its `data`, the address %p, is not CUDA memory. Declare "
            "host memory as IXV_CPU.",
            DEVICE_TEXT(stream->device), data);
    if (location.memory_type != CU_MEMORYTYPE_DEVICE || location.is_managed)
        return NULL;
    if (location.id != self->gpu->id)
        return error_new(
            IXV_ERROR_DEVICE,
            "an array is declared to be on %s, but its `data`, the address %p, is on CUDA device %d",
            DEVICE_TEXT(stream->device), data, location.id);
    *known = data;
    return NULL;
}
