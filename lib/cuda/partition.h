/* Sizes and launches a partitioned update: see kernels/partitioned.cuh. */
#ifndef CUDA_PARTITION_H
#define CUDA_PARTITION_H

#include "cuda/kernel_cache.h"

size_t partition_scratch_size(const Stream *stream, const Plan *plan);

Error *partition_run(const CudaStream *self, const Plan *plan, Kernel *kernel, const Functions *functions);

#endif
