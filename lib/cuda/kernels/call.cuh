/* Calls of functors. The generated text has put each one's source in a namespace, after scalar/prelude.h. */
#ifndef CUDA_KERNELS_CALL_CUH
#define CUDA_KERNELS_CALL_CUH

#include "cuda/kernels/change.cuh"
#include "cuda/kernels/functor_updates.cuh"

/* The generated text gives a call as CALLER(...), of its namespace, whether it can fail, and two addresses.
 * If it fails, it calls `on_failure()`, which finds the cause in ixv_own. */
#define CALLER(space, can_fail, state, array_words)                                                      \
    [&](auto &&on_failure, auto... operands) {                                                           \
        if (can_fail)                                                                                    \
            ixv_own.kind = 0;                                                                            \
        auto result = space::ixv_call(as_user_type(operands)..., state, (const int64_t *)(array_words)); \
        if (can_fail && __builtin_expect(ixv_own.kind, 0))                                               \
            on_failure();                                                                                \
        return result;                                                                                   \
    }

template <class T> DEVICE T as_user_type(T value) {
    return value;
}
DEVICE ixv_complex64 as_user_type(c64 value) {
    return {value.re, value.im};
}
DEVICE ixv_complex128 as_user_type(c128 value) {
    return {value.re, value.im};
}

/* A thread's first failure with a functor that combines or compares, where no one element is to blame. */
struct FirstFailure {
    ixv_failure kept = {};

    DEVICE void operator()() {
        if (!kept.kind)
            kept = ixv_own;
    }

    /* A whole warp calls this. */
    DEVICE void record(const Launch &launch) const {
        if (!__any_sync(WHOLE_WARP, kept.kind))
            return;
        Culprit culprit = {AFTER_ELEMENTS + (u64)blockIdx.x * BLOCK_THREADS + threadIdx.x, 0, NO_POSITION};
        culprit_take_failure(&culprit, kept);
        record_faults(launch, culprit, kept.kind != 0);
    }
};

#endif
