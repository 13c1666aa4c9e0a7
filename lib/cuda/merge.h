/* The back end's merge_sort. */
#ifndef CUDA_MERGE_H
#define CUDA_MERGE_H

#include "cuda/stream.h"

Error *cuda_merge_sort(Stream *stream, const MergeSort *sort, const Pass *pass);

/* The source of its kernels, for memory_free, or NULL. */
char *merge_source(const MergeSort *sort);

#endif
