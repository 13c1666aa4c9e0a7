#include "cuda/slot.h"

#include "base/memory.h"

enum { SLAB_SLOTS = 64, SIGNAL_SPACING = 16 /* words: a cache line for each */ };

static Error *allocate_slab(const Gpu *gpu, CUdeviceptr *records, void **signals, CUdeviceptr *signals_seen) {
    size_t signals_size = (size_t)SLAB_SLOTS * SIGNAL_SPACING * sizeof(uint32_t);
    CU_TRY(cuMemAlloc_v2, records, SLAB_SLOTS * sizeof(Record));
    CU_TRY(cuMemHostAlloc, signals, signals_size, CU_MEMHOSTALLOC_DEVICEMAP);
    memset(*signals, 0, signals_size);
    CU_TRY(cuMemHostGetDevicePointer_v2, signals_seen, *signals, 0);
    CU_TRY(cuMemsetD8Async, *records, 0, SLAB_SLOTS * sizeof(Record), gpu->side);
    return CU_ERROR(cuStreamSynchronize, gpu->side);
}

static Error *add_slab(Gpu *gpu) {
    CUdeviceptr records = 0, signals_seen = 0;
    void *signals = NULL;
    Slot *slots = memory_allocate(SLAB_SLOTS * sizeof *slots);
    Error *error = slots ? allocate_slab(gpu, &records, &signals, &signals_seen) : error_no_memory();
    if (error) {
        if (records)
            (void)CU(cuMemFree_v2, records);
        if (signals)
            (void)CU(cuMemFreeHost, signals);
        memory_free(slots);
        return error;
    }
    for (size_t k = SLAB_SLOTS; k--;) {
        slots[k] = (Slot){.next = gpu->free_slots,
                          .record = (Record *)device_pointer(records) + k,
                          .signal = (uint32_t *)signals + k * SIGNAL_SPACING,
                          .signal_seen = (uint32_t *)device_pointer(signals_seen) + k * SIGNAL_SPACING};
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
