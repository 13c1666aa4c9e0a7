/* The gate that drops a pass after a fault, and the recording of one. */
#ifndef CUDA_KERNELS_FAULT_CUH
#define CUDA_KERNELS_FAULT_CUH

#include "cuda/kernels/atomics.cuh"

DEVICE u64 gate_value(const Launch &launch) {
    return launch.pass.serial << 8 | 1;
}

/* A pass's own fault does not stop it, so every thread gets the same answer whenever it asks. */
DEVICE bool gate_is_open(const Launch &launch) {
    u64 gate = global<Record>((u64)launch.record)->gate;
    return (gate <= launch.pass.since << 8) | (gate == gate_value(launch));
}

DEVICE void count_as_dropped(const Launch &launch) {
    if (launch.pass.counts && blockIdx.x == 0 && threadIdx.x == 0)
        atomicAdd(&global<Record>((u64)launch.record)->dropped, 1ULL);
}

/* Records `total` bad elements, of which `culprit` is the first. It takes the lock only if that is the
 * earliest so far. */
DEVICE void record_culprit(const Launch &launch, const Culprit &culprit, u64 total) {
    /* A phase is past every element, and short of AFTER_ELEMENTS. */
    u64 first = culprit.element + ((u64)launch.pass.phase << 48);
    Record *record = global<Record>((u64)launch.record);
    u64 mark = launch.pass.serial | 1ULL << 56, marked = *(volatile u64 *)&record->first;
    if (marked && marked != mark) {
        atomicAdd(&record->later_count, total * launch.weight);
        *(volatile u64 *)&record->gate = gate_value(launch);
        return;
    }
    volatile u64 &earliest = record->earliest;
    atomicAdd(&record->count, total * launch.weight);
    if (earliest > ~first || atomicMax(&record->earliest, ~first) > ~first)
        return;
    lock_take(&record->lock);
    if (earliest == ~first) {
        record->pass = launch.pass;
        record->culprit = culprit;
        record->first = mark;
        record->gate = gate_value(launch);
        __threadfence_system();
        *(volatile u32 *)launch.signal = 1;
    }
    lock_drop(&record->lock);
    if (launch.pass.trap)
        __trap();
}

/* Called by a whole warp in which some thread has `count` bad elements, the first being its `culprit`. One
 * thread speaks for the warp. */
DEVICE void record_faults(const Launch &launch, const Culprit &culprit, u32 count) {
    u64 first = warp_min(count ? culprit.element : ~0ULL);
    u32 total = warp_sum(count);
    if (count && culprit.element == first)
        record_culprit(launch, culprit, total);
}

#endif
