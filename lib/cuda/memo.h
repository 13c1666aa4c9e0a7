/* Finds a plan's kernel and its words, from the plan's memo if it has run before. */
#ifndef CUDA_MEMO_H
#define CUDA_MEMO_H

#include "cuda/kernel_cache.h"

/* Fills in what a launch needs of the stream's `kernel`. */
Error *memo_find_kernel(CudaStream *self, const Plan *plan, Functions *functions);

#endif
