/* What the files of the CUDA back end share about a queue. */
#ifndef CUDA_STREAM_H
#define CUDA_STREAM_H

#include "codegen/kernel.h"
#include "cuda/slot.h"
#include "device/backend.h"

enum { KNOWN_BITS = 6 };

typedef struct CudaStream {
    Stream stream;
    Gpu *gpu;
    uint64_t thread; /* that made the queue */
    Slot *slot;
    uint64_t id; /* unique in the process */

    /* Between `enter` and `leave`. */
    const void *known[1 << KNOWN_BITS]; /* addresses that were seen to be the GPU's, by their hashes */
    Scope scope;
    CUgraph graph; /* being captured, or NULL */
    Kernel
        kernel; /* on the stack, its pages would be probed at each launch. Only the part in use is touched. */
} CudaStream;

enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };

/* The per-thread handle would name a different stream on another thread. The legacy stream stands in there,
 * since it is ordered with every thread's. */
static inline CUstream stream_handle(const CudaStream *self) {
    bool foreign = device_address(self->stream.handle) == PER_THREAD_STREAM && self->thread != os_thread();
    return foreign ? device_pointer(LEGACY_STREAM) : self->stream.handle;
}

/* Makes one stream wait for what is now on another. */
static inline Error *streams_order(CUstream later, CUstream earlier) {
    CUevent event;
    CU_TRY(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    Error *error = CU_ERROR(cuEventRecord, event, earlier);
    error = error ? error : CU_ERROR(cuStreamWaitEvent, later, event, 0);
    (void)CU(cuEventDestroy_v2, event);
    return error;
}

/* Also true of the default stream while a blocking stream is captured, when it is as much out of bounds. */
static inline CUresult stream_ask_captured(CUstream stream, bool *captured) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    CUresult result = CU(cuStreamIsCapturing, stream, &status);
    *captured = result != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_NONE;
    return result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ? CUDA_SUCCESS : result;
}

/* True also if the driver will not say. */
static inline bool stream_is_captured(CUstream stream) {
    bool captured;
    (void)stream_ask_captured(stream, &captured);
    return captured;
}

/* A new event at the end of the stream's work, or NULL. Another thread may begin a capture at any time, and
 * an event recorded in one must not be queried. */
static inline CUevent stream_mark(CUstream stream) {
    CUevent event = NULL;
    if (stream_is_captured(stream) || CU(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return NULL;
    if (CU(cuEventRecord, event, stream) == CUDA_SUCCESS && !stream_is_captured(stream))
        return event;
    (void)CU(cuEventDestroy_v2, event);
    return NULL;
}

/* Every kernel has one parameter. */
static inline Error *stream_launch_sized(const CudaStream *self, CUfunction function, int64_t blocks,
                                         int threads, int64_t shared_bytes, const void *parameter) {
    void *parameters[] = {(void *)parameter};
    return CU_ERROR(cuLaunchKernel, function, (unsigned)blocks, 1, 1, (unsigned)threads, 1, 1,
                    (unsigned)shared_bytes, stream_handle(self), parameters, NULL);
}

static inline Error *stream_launch(const CudaStream *self, CUfunction function, int64_t blocks,
                                   int64_t shared_bytes, const void *parameter) {
    return stream_launch_sized(self, function, blocks, BLOCK_THREADS, shared_bytes, parameter);
}

/* The kernel may start while the one before it still runs, and must call wait_for_kernel_before. Graphs take
 * that only from CUDA 12.3 on. */
static inline Error *stream_launch_early(const CudaStream *self, CUfunction function, int64_t blocks,
                                         const void *parameter) {
    void *parameters[] = {(void *)parameter};
    LaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, .value = 1};
    LaunchConfig config = {{(unsigned)blocks, 1, 1},
                           {BLOCK_THREADS, 1, 1},
                           0,
                           stream_handle(self),
                           &early,
                           self->gpu->machine.architecture >= 90 && !self->graph};
    return CU_ERROR(cuLaunchKernelEx, &config, function, parameters, NULL);
}

static inline Launch stream_launch_head(const CudaStream *self, const Pass *pass, int64_t weight) {
    return (Launch){self->slot->record, self->slot->signal_seen, *pass, (u64)weight};
}

/* Allocations and uploads are not captured: they are done at once on the side stream, and the graph holds the
 * memory. So a replay copies and allocates nothing, and the graph can be cloned or nested. */
static inline CUstream stream_for_setup(const CudaStream *self) {
    return self->graph ? self->gpu->side : stream_handle(self);
}

static inline Error *stream_finish_setup(const CudaStream *self) {
    return self->graph ? CU_ERROR(cuStreamSynchronize, self->gpu->side) : NULL;
}

#endif
