/* Device memory, from a pool of our own and in stream order. These are the back end's functions of the same
 * names. */
#ifndef CUDA_ALLOCATION_H
#define CUDA_ALLOCATION_H

#include "cuda/stream.h"

Error *cuda_allocate(Stream *stream, size_t size, Purpose purpose, Buffer **out);
Error *cuda_await_allocation(Stream *stream, const Buffer *buffer);
Error *cuda_check_data(Stream *stream, const void *data);
bool cuda_recycle(Stream *stream, Buffer *buffer);
bool cuda_has_abandoned(const Stream *stream);
Error *cuda_find_capture(const Buffer *buffer, void *reader, uint64_t *capture);
void cuda_add_reader(Buffer *buffer, void *reader, uint64_t capture);

/* Memory whose address the caller has taken is freed in the order of the stream that allocated it, behind the
 * caller's own kernels there. A release may come during a capture, so that waits for this call. The stream
 * is not being captured, or is `closing`, when it may be gone and one of our own serves. */
void allocation_collect(const CudaStream *self, bool closing);

#endif
