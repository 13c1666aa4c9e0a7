/* One GPU, set up at first use and kept for the life of the process. */
#ifndef CUDA_GPU_H
#define CUDA_GPU_H

#include <stdatomic.h>

#include "base/code_cache.h"
#include "base/os.h"
#include "cuda/driver.h"
#include "cuda/machine.h"

typedef struct Gpu {
    struct Gpu *next;
    int id;
    char name[256];
    Machine machine;

    /* These exist once gpu_start has succeeded. */
    CUcontext context; /* the primary one, which other libraries share */
    CUstream side;     /* our own stream, for what cannot go on the caller's: it may be captured or gone */
    CUmemoryPool pool;
    bool started;
    atomic_int_least64_t array_bytes; /* of the pool, held by arrays */

    Lock lock; /* guards the lists that other files keep here */
    struct Slot *free_slots;
    struct Staging *staging;
    CodeCache kernels;
    struct Module *_Atomic unused_modules; /* to be unloaded; it needs no lock */
} Gpu;

Error *gpu_count(int32_t *count);

/* What the driver knows of an address. */
typedef struct Location {
    int memory_type; /* 0 if nothing */
    int id, is_managed;
} Location;

/* These three create no context. For the first, the driver is open. */
Error *gpu_locate(const void *data, Location *location);
Error *gpu_of_pointer(const void *data, int32_t *id);
Error *gpu_find(int id, Gpu **out);

Error *gpu_start(Gpu *gpu);

/* Counts the bytes that an array takes from the pool, or gives back. The GPU's context is current. */
void gpu_count_array(Gpu *gpu, int64_t change);

/* While a scope is open, the GPU's context is current. A relaxed one also allows the calls that would break
 * another stream's capture, such as allocating or waiting. */
typedef struct Scope {
    bool pushed, relaxed;
    CUstreamCaptureMode mode;
} Scope;

Error *gpu_enter(const Gpu *gpu, bool relaxed, Scope *scope);

/* Restores the thread as it was, and passes `error` through. */
Error *gpu_leave(Scope *scope, Error *error);

/* For clean-ups, which have no one to report to: enters a relaxed scope if it can. */
bool gpu_try_enter(const Gpu *gpu, Scope *scope);

#endif
