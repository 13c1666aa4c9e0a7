#include "cuda/device_pool.h"

#include "base/memory.h"

/* Sizes are rounded up to this, since an atomic on a byte touches the whole word around it. */
enum { GRANULE = 16 };

/* The threshold follows the arrays in steps of this fraction of the pool's share, so that few allocations
 * need a call. */
enum { THRESHOLD_STEPS = 16 };

/* At each wait, the driver unmaps what the pool holds past its threshold, and it counts what is in use too.
 * Mapping scratch again would add 250 us to an update of 200. The GPU's lock is held. */
static void set_threshold(const Gpu *gpu) {
    uint64_t keeps = (uint64_t)(gpu->machine.pool_bytes + gpu->array_bytes);
    if (gpu->pool)
        (void)CU(cuMemPoolSetAttribute, gpu->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keeps);
}

void device_pool_count_array(Gpu *gpu, int64_t change) {
    int64_t step = gpu->machine.pool_bytes / THRESHOLD_STEPS,
            before = atomic_fetch_add(&gpu->array_bytes, change);
    if (before + change > gpu->peak_bytes)
        gpu->peak_bytes = before + change;
    if (before / step == (before + change) / step)
        return;
    lock_take(&gpu->lock);
    set_threshold(gpu);
    lock_drop(&gpu->lock);
}

/* cuCtxEnablePeerAccess does not reach a pool, so another GPU's kernel would end its context on our arrays.
 * Each peer is asked about first, since a grant that cannot be kept fails only at a later allocation. */
static void grant_peers(const Gpu *gpu, CUmemoryPool pool) {
    CUdevice own, peer;
    for (int id = 0, can = 0; id < gpu->device_count; id++)
        if (id != gpu->id && CU(cuDeviceGet, &own, gpu->id) == CUDA_SUCCESS &&
            CU(cuDeviceGet, &peer, id) == CUDA_SUCCESS &&
            CU(cuDeviceCanAccessPeer, &can, peer, own) == CUDA_SUCCESS && can)
            (void)CU(cuMemPoolSetAccess, pool,
                     &(PoolAccess){CU_MEM_LOCATION_TYPE_DEVICE, id, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1);
}

/* Granting is slow, so it is done under no lock. If two threads make a pool, the first's stays. */
static bool create_pool(Gpu *gpu) {
    PoolProperties properties = {.allocation_type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location_type = CU_MEM_LOCATION_TYPE_DEVICE,
                                 .location_id = gpu->id};
    CUmemoryPool pool, none = NULL;
    if (CU(cuMemPoolCreate, &pool, &properties) != CUDA_SUCCESS)
        return false;
    grant_peers(gpu, pool);
    if (!atomic_compare_exchange_strong(&gpu->pool, &none, pool))
        (void)CU(cuMemPoolDestroy, pool);
    lock_take(&gpu->lock);
    set_threshold(gpu);
    lock_drop(&gpu->lock);
    return true;
}

/* A pool reserves more address space than the GPU has memory, when it is made or first used. That it failed
 * for good cannot be told from a shortage that will pass, so it is tried again, ever more seldom. */
static bool try_unproven_pool(Gpu *gpu, size_t size, CUstream stream, CUdeviceptr *address) {
    uint64_t refusals = gpu->pool_refusals;
    return gpu->supports_pools && !(refusals & (refusals - 1)) && (gpu->pool || create_pool(gpu)) &&
           CU(cuMemAllocFromPoolAsync, address, size, gpu->pool, stream) == CUDA_SUCCESS;
}

static Error *take(Gpu *gpu, size_t size, CUstream stream, DeviceBlock *out) {
    if (gpu->pool_works)
        return CU_ERROR(cuMemAllocFromPoolAsync, &out->address, size, gpu->pool, stream);
    if (try_unproven_pool(gpu, size, stream, &out->address)) {
        gpu->pool_works = true;
        return NULL;
    }
    out->plain = plain_cache_reuse(&gpu->plain, size, stream);
    if (!out->plain) {
        plain_cache_trim(&gpu->plain, (size_t)gpu->machine.pool_bytes);
        TRY(plain_block_new(size, &out->plain));
    }
    out->address = out->plain->address;
    gpu->pool_refusals++;
    return NULL;
}

/* ---- What outlives a reset: a pool and its allocations, but nothing plain ---- */

typedef struct Forsaken {
    struct Forsaken *next;
    CUdeviceptr address;
} Forsaken;

void device_pool_forsake(Gpu *gpu, DeviceBlock *block) {
    Forsaken *entry =
        block->address && !block->plain && gpu_was_reset(gpu) ? memory_allocate(sizeof *entry) : NULL;
    if (entry) {
        *entry = (Forsaken){gpu->forsaken, block->address};
        while (!atomic_compare_exchange_weak(&gpu->forsaken, &entry->next, entry))
            continue;
    }
    memory_free(block->plain);
    *block = (DeviceBlock){0};
}

/* The driver releases a pool that was destroyed when the last of its allocations is freed. */
static void clear_predecessors(const Gpu *gpu) {
    for (Gpu *old = gpu->predecessor; old; old = old->predecessor) {
        for (Forsaken *entry = atomic_exchange(&old->forsaken, NULL), *next; entry; entry = next) {
            next = entry->next;
            (void)CU(cuMemFree_v2, entry->address);
            memory_free(entry);
        }
        CUmemoryPool pool = atomic_exchange(&old->pool, NULL);
        if (pool)
            (void)CU(cuMemPoolDestroy, pool);
    }
}

/* ---- Allocating and freeing ---- */

/* Frees that are still queued, and blocks of the wrong sizes, may hold enough. */
static Error *make_room(Gpu *gpu, CUstream stream) {
    CU_TRY(cuStreamSynchronize, stream);
    CU_TRY(cuStreamSynchronize, gpu->side);
    CU_TRY(cuStreamSynchronize, gpu->idle);
    CU_TRY(cuStreamSynchronize, gpu->freeing);
    clear_predecessors(gpu);
    plain_cache_trim(&gpu->plain, 0);
    return gpu->pool ? CU_ERROR(cuMemPoolTrimTo, gpu->pool, 0) : NULL;
}

static bool is_shortage(const Error *error) {
    return error && error->code == IXV_ERROR_MEMORY && error != error_no_memory();
}

Error *device_pool_allocate(Gpu *gpu, size_t size, bool may_wait, CUstream stream, DeviceBlock *out) {
    size_t rounded = size ? (size + GRANULE - 1) / GRANULE * GRANULE : GRANULE;
    DeviceBlock block = {0};
    Error *error = take(gpu, rounded, stream, &block);
    if (is_shortage(error) && may_wait) {
        handle_release(error);
        TRY(make_room(gpu, stream));
        error = take(gpu, rounded, stream, &block);
    }
    if (!error)
        *out = block;
    if (!is_shortage(error))
        return error;
    handle_release(error);
    return error_new(IXV_ERROR_MEMORY, "out of device memory: cannot allocate %zu bytes on CUDA device %d",
                     size, gpu->id);
}

static void free_block(Gpu *gpu, DeviceBlock *block, CUstream stream) {
    if (block->plain)
        plain_cache_free(&gpu->plain, block->plain, stream);
    else if (block->address)
        (void)CU(cuMemFreeAsync, block->address, stream);
    *block = (DeviceBlock){0};
}

static void put_off_trimming(Gpu *gpu, CUevent event) {
    if ((event = atomic_exchange(&gpu->trim_after, event)))
        (void)CU(cuEventDestroy_v2, event);
}

void device_pool_free(Gpu *gpu, DeviceBlock *block, int64_t size, CUstream stream) {
    device_pool_count_array(gpu, -size);
    if (!size || block->plain || gpu->peak_bytes - gpu->array_bytes <= gpu->machine.pool_bytes) {
        free_block(gpu, block, stream);
        return;
    }
    gpu->peak_bytes = gpu->array_bytes;
    if (stream == gpu->idle || CU(cuStreamQuery, stream) == CUDA_SUCCESS) {
        free_block(gpu, block, gpu->idle);
        (void)CU(cuStreamSynchronize, gpu->idle);
        return;
    }
    free_block(gpu, block, stream);
    CUevent event;
    if (CU(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return;
    (void)CU(cuEventRecord, event, stream);
    put_off_trimming(gpu, event);
}

static void trim_pool(Gpu *gpu) {
    CUevent event = atomic_exchange(&gpu->trim_after, NULL);
    if (event && CU(cuEventQuery, event) == CUDA_ERROR_NOT_READY) {
        put_off_trimming(gpu, event);
    } else if (event) {
        (void)CU(cuEventSynchronize, event);
        (void)CU(cuEventDestroy_v2, event);
    }
}

static size_t plain_share(const Gpu *gpu) {
    return gpu->pool_works ? 0 : (size_t)gpu->machine.pool_bytes;
}

void device_pool_trim(bool may_wait) {
    for (Gpu *gpu = gpu_newest(); gpu; gpu = gpu->next) {
        bool frees_plain = may_wait && gpu->plain.freed_bytes > plain_share(gpu);
        Scope scope;
        if ((!gpu->trim_after && !frees_plain) || !gpu_try_enter(gpu, &scope))
            continue;
        trim_pool(gpu);
        if (frees_plain)
            plain_cache_trim(&gpu->plain, plain_share(gpu));
        gpu_leave(&scope, NULL);
    }
}

void device_pool_settle(Gpu *gpu) {
    trim_pool(gpu);
    clear_predecessors(gpu);
    plain_cache_trim(&gpu->plain, plain_share(gpu));
}
