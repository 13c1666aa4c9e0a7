/* Launches the kernels of a plan. These are the back end's functions of the same names. */
#ifndef CUDA_RUN_H
#define CUDA_RUN_H

#include "cuda/stream.h"

size_t cuda_scratch_size(const Stream *stream, const Plan *plan);
Error *cuda_compile(const Stream *stream, const Plan *plan);
Error *cuda_run(Stream *stream, const Plan *plan, const Pass *pass);

#endif
