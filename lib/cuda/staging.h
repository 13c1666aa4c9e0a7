/* Chunks of page-locked host memory, through which copies reach the device without waiting. They are kept for
 * the life of the process, since freeing one waits for the device. Both functions need a relaxed scope. */
#ifndef CUDA_STAGING_H
#define CUDA_STAGING_H

#include "cuda/gpu.h"

/* Large enough to hide the cost of a copy's call, and small enough that the first copy starts early. */
enum { STAGING_LARGEST = 4 << 20 };

typedef struct Chunk {
    struct Chunk *next;
    char *data;
    int size_class;
    uint64_t user;  /* the id of the stream that took it last */
    CUevent copied; /* the end of the last copy that uses it */
} Chunk;

/* Waits only if the stream `user` is behind by all the chunks of this size that there may be. */
Error *staging_take(Gpu *gpu, size_t size, uint64_t user, Chunk **out);

/* Record `copied` first, if a copy is queued. */
void staging_return(Gpu *gpu, Chunk *chunk);

#endif
