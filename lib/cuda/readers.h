/* The other libraries' streams that may still be using memory of ours. All these but readers_mark need a
 * relaxed scope. */
#ifndef CUDA_READERS_H
#define CUDA_READERS_H

#include "array/buffer.h"
#include "cuda/gpu.h"

typedef struct Reader Reader;

/* Marks the end of the stream's work so far in the buffer's list, which is guarded by the GPU's lock.
 *
 * CUDA cannot mark the earlier work of a stream that is being captured, and later the stream may be gone. So
 * the buffer is then held, unmarked, until one of the next two lets it go. */
void readers_add(Gpu *gpu, Buffer *buffer, Reader **readers, CUstream stream);

/* Marks what it now can, given a stream that is known to exist. */
void readers_mark(Gpu *gpu, CUstream known);

/* Waits for the whole device instead. That breaks any capture, so it is only for want of memory. */
void readers_outwait(Gpu *gpu);

/* Empties the list, and gives a stream on which `size` bytes can be freed after the readers and after
 * `stream`. It is another one if that saves `stream` a wait. */
CUstream readers_finish(Gpu *gpu, Reader **readers, CUstream stream, int64_t size);

/* Empties the list after a reset, which ended its events. */
void readers_forget(Reader **readers);

/* If much memory is waiting for readers, makes the stream wait too, so that its next allocation can reuse
 * that. */
Error *readers_catch_up(Gpu *gpu, CUstream stream);

#endif
