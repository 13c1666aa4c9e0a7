/* Device memory in stream order. It comes from a memory pool of our own, or plainly where the driver has none
 * to give: on a vGPU, or with too little address space. All but device_pool_forsake and device_pool_trim need
 * a relaxed scope, and a stream that is not being captured. */
#ifndef CUDA_DEVICE_POOL_H
#define CUDA_DEVICE_POOL_H

#include "cuda/gpu.h"

typedef struct DeviceBlock {
    CUdeviceptr address; /* 0 for no memory */
    PlainBlock *plain;   /* NULL if it is the pool's */
} DeviceBlock;

/* The stream's later work may use the block. If memory is short and it `may_wait`, it waits for the frees
 * that are queued there and tries again. */
Error *device_pool_allocate(Gpu *gpu, size_t size, bool may_wait, CUstream stream, DeviceBlock *out);

/* Frees the block after the stream's work so far, and empties it. `size` is what it was counted as. The
 * driver trims a pool only when somebody waits, so if this leaves much idle, it is trimmed now if the stream
 * has passed, and else by device_pool_trim. */
void device_pool_free(Gpu *gpu, DeviceBlock *block, int64_t size, CUstream stream);

/* Stands in for device_pool_free when no scope can be entered. After a reset, the GPU's successor frees it.
 */
void device_pool_forsake(Gpu *gpu, DeviceBlock *block);

/* Gives the driver what is idle past the pool's share. It may wait for the device, so it follows a wait. */
void device_pool_settle(Gpu *gpu);

/* Counts the bytes that an array takes from the pool. */
void device_pool_count_array(Gpu *gpu, int64_t size);

/* On each GPU, does such a trimming if its free has passed. Plain memory is given back only if it `may_wait`,
 * since cuMemFree waits for the device. */
void device_pool_trim(bool may_wait);

#endif
