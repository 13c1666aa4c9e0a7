/* Finds a kernel in memory, else on disk, else compiles it. It stays loaded until the call's work has passed.
 */
#ifndef CUDA_KERNEL_CACHE_H
#define CUDA_KERNEL_CACHE_H

#include "cuda/stream.h"

/* The kernels that a Skeleton names. */
typedef struct Functions {
    CUfunction at[MAX_KERNELS];
    int block_size; /* of a kernel with a functor: what the occupancy calculator finds best for the first */
    Code *code;     /* that they belong to */
} Functions;

Error *kernel_cache_find(const CudaStream *self, const Signature *signature, Functions *functions);

/* Only sees that the cache has it, and so may be called on any thread. */
Error *kernel_cache_fill(const CudaStream *self, const Signature *signature);

/* As kernel_cache_find, for a primitive, whose whole source is a short text. `functor` is the one in it, or
 * NULL. */
Error *kernel_cache_find_text(const CudaStream *self, const char *text, const Skeleton *skeleton,
                              const Routine *functor, Functions *functions);

#endif
