/* The other libraries' streams that may still be using memory of ours. All these need a relaxed scope. */
#ifndef CUDA_READERS_H
#define CUDA_READERS_H

#include "cuda/gpu.h"

typedef struct Reader Reader;

/* Marks the end of the stream's work so far. The list is guarded by the GPU's lock. */
void readers_add(Gpu *gpu, Reader **readers, CUstream stream);

/* Empties the list, and gives a stream on which `size` bytes can be freed after the readers and after
 * `stream`. It is another one if that saves `stream` a wait. */
CUstream readers_finish(Gpu *gpu, Reader **readers, CUstream stream, int64_t size);

/* Empties the list after a reset, which ended its events. */
void readers_forget(Reader **readers);

/* If much memory is waiting for readers, makes the stream wait too, so that its next allocation can reuse
 * that. */
Error *readers_catch_up(Gpu *gpu, CUstream stream);

#endif
