/* Finds a kernel in memory, else on disk, else compiles it. */
#ifndef CUDA_KERNEL_CACHE_H
#define CUDA_KERNEL_CACHE_H

#include "cuda/gpu.h"
#include "cuda/kernel.h"

Error *kernel_cache_find(Gpu *gpu, const Kernel *kernel, CUfunction *function);

#endif
