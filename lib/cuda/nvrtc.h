/* The run-time compiler, opened when a kernel is in neither cache. It needs no GPU. */
#ifndef CUDA_NVRTC_H
#define CUDA_NVRTC_H

#include "base/error.h"

/* A device source file, which the build embeds. Generated text includes it by name. */
typedef struct KernelFile {
    const char *name;
    const char *text;
} KernelFile;

enum { MAX_KERNEL_FILES = 32 };
extern const KernelFile kernel_files[MAX_KERNEL_FILES];
extern const int kernel_file_count;

/* The options that decide what a kernel computes. */
#define NVRTC_OPTIONS "--std=c++17", "--fmad=false"

Error *nvrtc_set_path(const char *path);

/* Compiles to machine code for an architecture such as 90. The cubin is for memory_free. */
Error *nvrtc_compile(const char *source, int architecture, void **cubin, size_t *size);

#endif
