/* The memory of a queue's fault record. It is taken from the driver in slabs and never given back, which
 * makes a queue cheap to create and its end free of waits. */
#ifndef CUDA_SLOT_H
#define CUDA_SLOT_H

#include "codegen/launch.h"
#include "cuda/gpu.h"

typedef struct Slot {
    struct Slot *next;
    Record *record;        /* on the device */
    uint32_t *signal;      /* in mapped host memory: kernels set it, and the host polls it */
    uint32_t *signal_seen; /* the device's address for it */

    /* A slot outlives its stream, so allocations find that stream through it. Guarded by the GPU's lock. */
    uint64_t owner;                       /* the stream's id, or 0 */
    struct Allocation *_Atomic abandoned; /* for that stream to free */
} Slot;

/* These three need a relaxed scope. A slot that is taken is clear. */
Error *slot_take(Gpu *gpu, uint64_t owner, Slot **out);
Error *slot_read(const Gpu *gpu, const Slot *slot, Fault *fault);
Error *slot_clear(const Gpu *gpu, const Slot *slot);

/* One that still has a fault is not used again. */
void slot_return(Gpu *gpu, Slot *slot);

#endif
