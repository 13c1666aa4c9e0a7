/* What the files of the CUDA back end share about a queue. */
#ifndef CUDA_STREAM_H
#define CUDA_STREAM_H

#include "cuda/slot.h"
#include "plan/backend.h"

typedef struct CudaStream {
    Stream stream;
    Gpu *gpu;
    CUstream handle;
    Slot *slot;
    uint64_t id; /* unique in the process */

    /* Between `enter` and `leave`. */
    Scope scope;
    CUgraph graph; /* being captured, or NULL */
} CudaStream;

/* Allocations and uploads are not captured: they are done at once on the side stream, and the graph holds the
 * memory. So a replay copies and allocates nothing, and the graph can be cloned or nested. */
static inline CUstream stream_for_setup(const CudaStream *self) {
    return self->graph ? self->gpu->side : self->handle;
}

static inline Error *stream_finish_setup(const CudaStream *self) {
    return self->graph ? CU_ERROR(cuStreamSynchronize, self->gpu->side) : NULL;
}

#endif
