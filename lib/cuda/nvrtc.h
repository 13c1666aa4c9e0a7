/* The run-time compiler, opened when a kernel is in neither cache. It needs no GPU. */
#ifndef CUDA_NVRTC_H
#define CUDA_NVRTC_H

#include "base/error.h"

/* The options that decide what a kernel computes. */
#define NVRTC_OPTIONS "--std=c++17", "--fmad=false"

Error *nvrtc_set_path(const char *path);

/* Compiles to machine code for an architecture such as 90. The cubin is for memory_free. If the source
 * `has_functors`, plain C in it is device code, and may include C's headers. */
Error *nvrtc_compile(const char *source, bool has_functors, int architecture, void **cubin, size_t *size);

#endif
