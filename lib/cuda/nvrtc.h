/* The run-time compiler, opened when a kernel is in neither cache. It needs no GPU. */
#ifndef CUDA_NVRTC_H
#define CUDA_NVRTC_H

#include "base/error.h"

/* The options that decide what a kernel computes. */
#define NVRTC_OPTIONS "--std=c++17", "--fmad=false"

Error *nvrtc_set_path(const char *path);

/* 1300 for 13.0. It opens NVRTC. */
Error *nvrtc_version(int *version);

/* Compiles for a GPU of an architecture such as 90: to a cubin if NVRTC can make one that runs there, else to
 * PTX. The code is for memory_free. If the source `has_functors`, plain C in it is device code, and may
 * include C's headers. */
Error *nvrtc_compile(const char *source, bool has_functors, int architecture, void **code, size_t *size);

/* The same, but always to PTX, which the driver compiles further. */
Error *nvrtc_compile_ptx(const char *source, bool has_functors, int architecture, void **code, size_t *size);

#endif
