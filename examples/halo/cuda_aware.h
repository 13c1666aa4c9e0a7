/* What a CUDA-aware MPI needs. It is all found at run time, so one build runs with and without CUDA. */
#ifndef CUDA_AWARE_H
#define CUDA_AWARE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether MPI says that it takes device buffers. One without MPIX_Query_cuda_support is taken not to. */
bool cuda_aware_mpi(void);

/* As cudaSetDevice, then cudaMalloc. Returns 0 or CUDA's error code.
 *
 * ixv_empty does not serve: its memory is from a stream-ordered pool, which cuIpcGetMemHandle refuses, and
 * that is how MPIs share a buffer within a machine. */
int cuda_aware_allocate(int device_id, size_t size, void **out);

/* As cudaFree, for what cuda_aware_allocate gave. */
void cuda_aware_free(void *data);

#endif
