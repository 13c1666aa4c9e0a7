/* Finds a kernel in memory, else on disk, else compiles it. */
#ifndef CUDA_KERNEL_CACHE_H
#define CUDA_KERNEL_CACHE_H

#include "cuda/gpu.h"
#include "cuda/kernel.h"

/* The kernels that a Skeleton names. */
typedef struct Functions {
    CUfunction at[2];
} Functions;

Error *kernel_cache_find(Gpu *gpu, const Signature *signature, Functions *functions);

/* The same for a primitive, whose whole source is a short text. */
Error *kernel_cache_find_text(Gpu *gpu, const char *text, const Skeleton *skeleton, Functions *functions);

#endif
