#include "cuda/slot.h"

#include "base/memory.h"

enum { SLAB_SLOTS = 64, SIGNAL_SPACING = 16 /* words: a cache line for each */ };

enum { SIGNAL_BYTES = sizeof(uint32_t) * SLAB_SLOTS * SIGNAL_SPACING };

typedef struct Slab {
    CUdeviceptr records, signals_seen;
    void *signals;
    bool is_registered; /* the signals are in pages of our own */
} Slab;

/* Signals are read with no call, so they must stay mapped when a reset takes away the driver's memory. That
 * serves only where ours cannot be registered. */
static Error *allocate_signals(Slab *slab) {
    void *pages = os_map_shared(SIGNAL_BYTES);
    if (!pages)
        return error_no_memory();
    if (CU(cuMemHostRegister_v2, pages, SIGNAL_BYTES, CU_MEMHOSTREGISTER_DEVICEMAP) == CUDA_SUCCESS) {
        slab->signals = pages;
        slab->is_registered = true;
        return NULL;
    }
    os_unmap(pages, SIGNAL_BYTES);
    CU_TRY(cuMemHostAlloc, &slab->signals, SIGNAL_BYTES, CU_MEMHOSTALLOC_DEVICEMAP);
    memset(slab->signals, 0, SIGNAL_BYTES);
    return NULL;
}

static Error *allocate_slab(const Gpu *gpu, Slab *slab) {
    CU_TRY(cuMemAlloc_v2, &slab->records, SLAB_SLOTS * sizeof(Record));
    TRY(allocate_signals(slab));
    CU_TRY(cuMemHostGetDevicePointer_v2, &slab->signals_seen, slab->signals, 0);
    CU_TRY(cuMemsetD8Async, slab->records, 0, SLAB_SLOTS * sizeof(Record), gpu->side);
    return CU_ERROR(cuStreamSynchronize, gpu->side);
}

static void free_slab(const Slab *slab) {
    if (slab->records)
        (void)CU(cuMemFree_v2, slab->records);
    if (slab->is_registered) {
        (void)CU(cuMemHostUnregister, slab->signals);
        os_unmap(slab->signals, SIGNAL_BYTES);
    } else if (slab->signals) {
        (void)CU(cuMemFreeHost, slab->signals);
    }
}

static Error *add_slab(Gpu *gpu) {
    Slab slab = {0};
    Slot *slots = memory_allocate(SLAB_SLOTS * sizeof *slots);
    Error *error = slots ? allocate_slab(gpu, &slab) : error_no_memory();
    if (error) {
        free_slab(&slab);
        memory_free(slots);
        return error;
    }
    for (size_t k = SLAB_SLOTS; k--;) {
        slots[k] = (Slot){.next = gpu->free_slots,
                          .record = (Record *)device_pointer(slab.records) + k,
                          .signal = (uint32_t *)slab.signals + k * SIGNAL_SPACING,
                          .signal_seen = (uint32_t *)device_pointer(slab.signals_seen) + k * SIGNAL_SPACING};
        gpu->free_slots = &slots[k];
    }
    return NULL;
}

Error *slot_take(Gpu *gpu, uint64_t owner, Slot **out) {
    lock_take(&gpu->lock);
    Error *error = gpu->free_slots ? NULL : add_slab(gpu);
    if (!error) {
        *out = gpu->free_slots;
        gpu->free_slots = (*out)->next;
        (*out)->owner = owner;
    }
    lock_drop(&gpu->lock);
    return error;
}

void slot_return(Gpu *gpu, Slot *slot) {
    if (!driver_is_usable() || *slot->signal)
        return;
    lock_take(&gpu->lock);
    slot->next = gpu->free_slots;
    gpu->free_slots = slot;
    lock_drop(&gpu->lock);
}

Error *slot_read(const Gpu *gpu, const Slot *slot, Fault *fault) {
    Record record;
    CU_TRY(cuMemcpyDtoHAsync_v2, &record, device_address(slot->record), sizeof record, gpu->side);
    CU_TRY(cuStreamSynchronize, gpu->side);
    *fault = (Fault){record.pass, record.culprit, record.count, record.dropped, record.later_count};
    return NULL;
}

Error *slot_clear(const Gpu *gpu, const Slot *slot) {
    CU_TRY(cuMemsetD8Async, device_address(slot->record), 0, sizeof(Record), gpu->side);
    /* The record may be gone already, so giving up would lose the fault. */
    if (CU(cuStreamSynchronize, gpu->side) != CUDA_SUCCESS)
        CU_TRY(cuStreamSynchronize, gpu->side);
    __atomic_store_n(slot->signal, 0, __ATOMIC_RELEASE);
    return NULL;
}
