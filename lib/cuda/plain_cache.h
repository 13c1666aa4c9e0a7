/* Stream-ordered allocation made from cuMemAlloc and events, for a GPU that cannot have a memory pool.
 * cuMemFree waits for the device, so a freed block is kept for reuse until plain_cache_trim gives it back.
 * These functions need a relaxed scope, and a stream that is not being captured. */
#ifndef CUDA_PLAIN_CACHE_H
#define CUDA_PLAIN_CACHE_H

#include <stdatomic.h>

#include "base/os.h"
#include "cuda/driver.h"

enum { PLAIN_BINS = 64 };

typedef struct PlainBlock {
    struct PlainBlock *next;
    CUdeviceptr address;
    size_t size;
    CUstream stream; /* that freed it last */
    CUevent freed;   /* when */
} PlainBlock;

/* Starts as zeros, but for the lock, which is never held across a wait. */
typedef struct PlainCache {
    Lock lock;
    PlainBlock *bins[PLAIN_BINS]; /* of freed blocks, by the logarithm of their size, newest first */
    atomic_size_t freed_bytes;
} PlainCache;

/* A freed block that `stream` may use from now on, or NULL. */
PlainBlock *plain_cache_reuse(PlainCache *cache, size_t size, CUstream stream);

/* A new block from the driver. */
Error *plain_block_new(size_t size, PlainBlock **out);

/* Never waits. */
void plain_cache_free(PlainCache *cache, PlainBlock *block, CUstream stream);

/* Gives back blocks that their streams have passed, until at most `keep` bytes are left. */
void plain_cache_trim(PlainCache *cache, size_t keep);

#endif
