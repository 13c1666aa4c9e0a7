/* Device memory, from a pool of our own and in stream order. These are the back end's functions of the same
 * names. */
#ifndef CUDA_ALLOCATION_H
#define CUDA_ALLOCATION_H

#include "cuda/stream.h"

Error *cuda_allocate(Stream *stream, size_t size, bool shared, Buffer **out);
Error *cuda_order(Stream *stream, const Buffer *buffer);
void cuda_recycle(Stream *stream, Buffer *buffer);

#endif
