/* Finds a kernel in memory, else on disk, else compiles it. */
#ifndef CUDA_KERNEL_CACHE_H
#define CUDA_KERNEL_CACHE_H

#include "cuda/gpu.h"
#include "cuda/kernel.h"

/* The kernels that a Skeleton names. */
typedef struct Functions {
    CUfunction at[MAX_KERNELS];
    int block_size; /* of a kernel with a functor: what the occupancy calculator finds best for the first */
} Functions;

Error *kernel_cache_find(Gpu *gpu, const Signature *signature, Functions *functions);

/* The same for a primitive, whose whole source is a short text. `functor` is the one in it, or NULL. */
Error *kernel_cache_find_text(Gpu *gpu, const char *text, const Skeleton *skeleton, const Routine *functor,
                              Functions *functions);

#endif
