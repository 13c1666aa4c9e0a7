/* One GPU, set up at first use and kept for the life of the process. When other code resets the device, all
 * that was made from it is void and another takes its place. */
#ifndef CUDA_GPU_H
#define CUDA_GPU_H

#include <stdatomic.h>

#include "base/code_cache.h"
#include "base/os.h"
#include "cuda/driver.h"
#include "cuda/plain_cache.h"
#include "passes/machine.h"

typedef struct Gpu {
    struct Gpu *next; /* an older one */
    int id, device_count;
    char name[256];
    Machine machine;
    bool supports_pools;
    struct Gpu *predecessor; /* the same device before its last reset, or NULL */

    /* These exist once gpu_start has succeeded. */
    CUcontext context;             /* the primary one, which other libraries share */
    unsigned long long context_id; /* a reset changes this, but not the handle */
    bool has_context_id;
    CUstream side;    /* our own stream, for what cannot go on the caller's: it may be captured or gone */
    CUstream idle;    /* one for freeing what nothing uses, so that a wait for it is a wait for no work */
    CUstream freeing; /* and one for frees that wait for other libraries: see readers.h */
    atomic_int_least64_t bytes_behind; /* that were freed there since a queue last caught up */
    struct Unmarked *_Atomic unmarked; /* loans that ended during a capture */

    /* These are device_pool.c's. */
    _Atomic(CUmemoryPool) pool;          /* NULL until the first allocation */
    atomic_bool pool_works;              /* it has served one */
    atomic_uint_least64_t pool_refusals; /* the plain allocations before that */
    atomic_int_least64_t array_bytes;    /* held by arrays */
    atomic_int_least64_t peak_bytes;     /* of those, since the pool was last trimmed */
    _Atomic(CUevent) trim_after;         /* the free that it is next to be trimmed after, or NULL */
    PlainCache plain;
    struct Forsaken *_Atomic forsaken; /* released since a reset */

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

/* The head of the list of all that have been found, or NULL. Following it needs no lock. */
Gpu *gpu_newest(void);

/* If so, its streams, events, modules and plain memory are gone, and no scope can be entered. */
bool gpu_was_reset(const Gpu *gpu);

/* The error for using `what`, which is from before the reset. */
Error *gpu_refuse_stale(const Gpu *gpu, const char *what);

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
