/* The calls of for_each through an index that may repeat. Those for one element run one after another, but
 * they are all alike, so it does not matter which thread makes them. A thread that finds the element taken
 * adds its calls to a count and leaves, and the thread that has the element makes them all, in registers. */
#ifndef CUDA_KERNELS_CHANGE_CUH
#define CUDA_KERNELS_CHANGE_CUH

#include "cuda/kernels/fault.cuh"
#include "cuda/kernels/peers.cuh"

/* Elements share some slots. One serves one element at a time, and `calls` is zero when it has no users. */
struct CallSlot {
    u64 tenancy; /* the element's tag << USER_BITS, plus the number of threads that are using the slot */
    u64 calls;   /* asked for and not yet made. The thread that raises it from zero has the element. */
};

/* The users are resident threads. With the slot, a tag tells apart the addresses of 57 bits. */
constexpr int SLOT_BITS = 15, USER_BITS = 22;

/* These two return the old value, and order the thread's other accesses around them, as a lock does. */
DEVICE u64 add_in_order(u64 *word, u64 amount) {
    asm volatile("atom.acq_rel.gpu.global.add.u64 %0, [%1], %0;"
                 : "+l"(amount)
                 : "l"(__cvta_generic_to_global(word))
                 : "memory");
    return amount;
}

DEVICE u64 exchange_in_order(u64 *word, u64 expected, u64 wanted) {
    asm volatile("atom.acquire.gpu.global.cas.b64 %0, [%1], %0, %2;"
                 : "+l"(expected)
                 : "l"(__cvta_generic_to_global(word)), "l"(wanted)
                 : "memory");
    return expected;
}

DEVICE void slot_leave(CallSlot &slot) {
    add_in_order(&slot.tenancy, ~0ULL);
}

/* The tag changes only while there are no users. Joining them is an addition, which no contention can fail.
 */
DEVICE bool slot_try_enter(CallSlot &slot, u64 tag) {
    u64 seen = *(volatile u64 *)&slot.tenancy;
    if (seen >> USER_BITS != tag)
        return seen % (1 << USER_BITS) == 0 &&
               exchange_in_order(&slot.tenancy, seen, tag << USER_BITS | 1) == seen;
    if (add_in_order(&slot.tenancy, 1) >> USER_BITS == tag)
        return true;
    slot_leave(slot);
    return false;
}

/* The calls that failed while a thread had an element. They may be taken for any of that element's, so the
 * culprit is the first of those that the thread has heard of. */
struct FailedCalls {
    u64 count = 0, position = ~0ULL;
    ixv_failure first;

    DEVICE void record(const Launch &launch) const {
        Culprit culprit = {position, 0, position};
        culprit_take_failure(&culprit, first);
        record_culprit(launch, culprit, count);
    }
};

template <class T, class Call> DEVICE void make_calls(T *element, u64 count, Call call, FailedCalls &failed) {
    T value = *element;
    for (; count; count--) {
        bool passed = true;
        T result = call(value, [&] {
            passed = false;
            if (!failed.count++)
                failed.first = ixv_own;
        });
        value = passed ? result : value;
    }
    *element = value;
}

/* `call(old, on_failure)` gives the new value. `position` is this call's, for a fault. */
template <bool CAN_FAIL, class T, class Call>
DEVICE void change_element(const Launch &launch, T *element, u64 position, Call call) {
    u32 active = __activemask(), peers = __match_any_sync(active, (u64)element);
    if constexpr (CAN_FAIL)
        position = fold_peers(active, peers, position, [](u64 a, u64 b) { return a < b ? a : b; });
    if (!leads_peers(peers))
        return;

    /* Neighbours get neighbouring slots, and the tag's hash keeps a stride from crowding a few. */
    static CallSlot slots[1 << SLOT_BITS];
    u64 number = (u64)element / sizeof(T), tag = number >> SLOT_BITS;
    u32 at = ((u32)number + ((u32)tag * 0x9e3779b9U >> (32 - SLOT_BITS))) % (1 << SLOT_BITS);
    CallSlot &slot = slots[at];
    u64 *earliest = nullptr; /* the complement of the first position that has come with the slot's calls */
    if constexpr (CAN_FAIL) {
        static u64 positions[1 << SLOT_BITS];
        earliest = positions + at;
    }

    /* The work is inside the loop so that no lane has a slot while it waits for the rest of its warp. */
    FailedCalls failed;
    for (u64 count = __popc(peers); count;) {
        if (!slot_try_enter(slot, tag)) {
            __nanosleep(64);
            continue;
        }
        if constexpr (CAN_FAIL)
            atomicMax(earliest, ~position);
        if (add_in_order(&slot.calls, count))
            count = 0;
        for (; count; count = add_in_order(&slot.calls, 0 - count) - count) {
            if constexpr (CAN_FAIL)
                failed.position = min(min(failed.position, position), ~atomicExch(earliest, 0ULL));
            make_calls(element, count, call, failed);
        }
        slot_leave(slot);
    }
    if (CAN_FAIL && failed.count)
        failed.record(launch);
}

#endif
