#include "cuda/transfer.h"

#include "array/pack.h"
#include "cuda/staging.h"

static Error *send_chunk(CUstream stream, Chunk *chunk, char *data, size_t size) {
    CU_TRY(cuMemcpyHtoDAsync_v2, device_address(data), chunk->data, size, stream);
    Error *error = CU_ERROR(cuEventRecord, chunk->copied, stream);
    if (error) /* nothing else would say when the chunk is free */
        (void)CU(cuStreamSynchronize, stream);
    return error;
}

/* While one chunk crosses the bus, the threads pack the next. */
static Error *send(const CudaStream *self, const Array *host, bool narrow, char *data, bool *fits) {
    int64_t strides[MAX_AXES], total = pack_layout(host, strides);
    int64_t size = narrow ? 4 : dtype_size(host->dtype), most = STAGING_LARGEST / size;
    *fits = true;
    for (int64_t first = 0; first < total && *fits; first += most) {
        int64_t count = total - first < most ? total - first : most;
        Chunk *chunk;
        TRY(staging_take(self->gpu, (size_t)(count * size), self->id, &chunk));
        *fits = pack_elements(host, first, count, narrow, chunk->data);
        Error *error =
            *fits ? send_chunk(stream_for_setup(self), chunk, data + first * size, (size_t)(count * size))
                  : NULL;
        staging_return(self->gpu, chunk);
        TRY(error);
    }
    return stream_finish_setup(self);
}

Error *cuda_upload(Stream *stream, const Array *host, bool narrow, char *data, bool *fits) {
    const CudaStream *self = (CudaStream *)stream;
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    return gpu_leave(&scope, send(self, host, narrow, data, fits));
}

static Error *copy_and_wait(const CudaStream *self, void *host, const void *data, size_t size) {
    if (size)
        CU_TRY(cuMemcpyDtoHAsync_v2, host, device_address(data), size, stream_handle(self));
    return CU_ERROR(cuStreamSynchronize, stream_handle(self));
}

/* Whether there is a fault is known only after a wait. What fits in a chunk goes there first, so that one
 * wait serves for both. */
static Error *receive(const CudaStream *self, void *host, const void *data, size_t size) {
    if (size == 0 || size > STAGING_LARGEST) {
        CU_TRY(cuStreamSynchronize, stream_handle(self));
        return stream_faulted(&self->stream) ? NULL : copy_and_wait(self, host, data, size);
    }
    Chunk *chunk;
    TRY(staging_take(self->gpu, size, self->id, &chunk));
    Error *error = copy_and_wait(self, chunk->data, data, size);
    if (error)
        (void)CU(cuEventRecord, chunk->copied, stream_handle(self));
    else if (!stream_faulted(&self->stream))
        memcpy(host, chunk->data, size);
    staging_return(self->gpu, chunk);
    return error;
}

Error *cuda_copy(Stream *stream, char *to, const char *from, size_t size) {
    return CU_ERROR(cuMemcpyDtoDAsync_v2, device_address(to), device_address(from), size,
                    stream_handle((CudaStream *)stream));
}

Error *cuda_zero(Stream *stream, void *data, size_t size) {
    return CU_ERROR(cuMemsetD8Async, device_address(data), 0, size, stream_handle((CudaStream *)stream));
}

Error *cuda_download(Stream *stream, void *host, const void *data, size_t size) {
    const CudaStream *self = (CudaStream *)stream;
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    return gpu_leave(&scope, receive(self, host, data, size));
}
