/* Peers are the lanes of a warp that have one target. These functions take whichever lanes are `active`, as
 * they must inside a functor, whose threads may have branched apart. */
#ifndef CUDA_KERNELS_PEERS_CUH
#define CUDA_KERNELS_PEERS_CUH

#include "cuda/kernels/warp.cuh"

/* The lowest of the lanes above this one, or -1. */
DEVICE int next_lane(u32 lanes) {
    return __ffs(lanes & ~lanes_below() << 1) - 1;
}

/* Whether some lane seems to have the target of the next, or of the first. That finds hot elements, runs and
 * short cycles, for much less than it costs to match 32 targets that all differ. */
DEVICE bool seem_to_have_peers(u32 active, const void *target) {
    u32 low = (u32)(u64)target;
    int first = __ffs(active) - 1, next = next_lane(active);
    u32 of_first = __shfl_sync(active, low, first),
        of_next = __shfl_sync(active, low, next < 0 ? first : next);
    return __any_sync(active, (of_first == low && warp_lane() != first) || (of_next == low && next >= 0));
}

DEVICE bool leads_peers(u32 peers) {
    return !(peers & lanes_below());
}

/* Gives the lane that leads each set of peers all their values, combined. Each lane links to its next peer,
 * and doubles the reach of the link. */
template <class T, class Combine> DEVICE T fold_peers(u32 active, u32 peers, T value, Combine combine) {
    for (int next = next_lane(peers); __any_sync(active, next >= 0);) {
        int from = next < 0 ? warp_lane() : next;
        T more = warp_read(active, value, from);
        value = next < 0 ? value : combine(value, more);
        next = __shfl_sync(active, next, from);
    }
    return value;
}

#endif
