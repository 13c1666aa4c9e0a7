/* Finds the leaders of keys of KEY_SIZE bytes. A leader's key never changes, so any thread may compare with
 * it.
 */
#include "cuda/kernels/warp.cuh"
#include "device/keys.h"

#if KEY_SIZE == 4
typedef u32 Key;
#else
typedef u64 Key;
#endif

DEVICE Key find_leader(const Leaders &job, Key key, Key at) {
    Key *table = (Key *)job.table;
    u64 slots = SLOTS_FOR_EACH_KEY * job.keys.count;
    for (u64 slot = first_slot(key, slots);; slot = slot + 1 < slots ? slot + 1 : 0) {
        /* A slot is written once, so what the multiprocessor's cache has of a hot key's is right. */
        Key seen = table[slot];
        if (!seen && !(seen = atomicCAS(table + slot, 0, at + 1)))
            return at;
        if (((const Key *)job.keys.data)[seen - 1] == key)
            return seen - 1;
    }
}

/* One lane searches for all in its warp that have the same key. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_find_leaders(const Leaders job) {
    Key *keys = (Key *)job.keys.data;
    for (u64 first = (u64)blockIdx.x * BLOCK_THREADS; first < job.keys.count;
         first += (u64)gridDim.x * BLOCK_THREADS) {
        u64 at = first + threadIdx.x;
        Key key = at < job.keys.count ? keys[at] : 0;
        int searcher = __ffs(__match_any_sync(WHOLE_WARP, key)) - 1;
        Key found = key && warp_lane() == searcher ? find_leader(job, key, (Key)at) : 0;
        found = __shfl_sync(WHOLE_WARP, found, searcher);
        if (at < job.keys.count)
            ((Key *)job.leaders)[at] = key ? found : (Key)at;
        if (key && found != at)
            keys[at] = 0;
    }
}
