#include "cuda/gpu.h"

#include "base/memory.h"

enum { OLDEST_ARCHITECTURE = 75 };

/* The pool keeps this fraction of the device's memory, once freed, when a stream is waited for. Mapping it
 * again costs milliseconds, while keeping much more would starve the other allocators in the process. */
enum { POOL_SHARE = 16 };

static Lock lock = LOCK_INITIALIZER;
static Gpu *_Atomic gpus;

Gpu *gpu_newest(void) {
    return gpus;
}

Error *gpu_count(int32_t *count) {
    TRY(driver_open());
    return CU_ERROR(cuDeviceGetCount, count);
}

Error *gpu_locate(const void *data, Location *location) {
    *location = (Location){0};
    CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                       CU_POINTER_ATTRIBUTE_IS_MANAGED};
    void *answers[] = {&location->memory_type, &location->id, &location->is_managed};
    return CU_ERROR(cuPointerGetAttributes, 3, questions, answers, device_address(data));
}

Error *gpu_of_pointer(const void *data, int32_t *id) {
    Location location;
    TRY(driver_open());
    TRY(gpu_locate(data, &location));
    if (!location.memory_type)
        return error_new(IXV_ERROR_DEVICE, "`data`, the address %p, is not CUDA memory", data);
    *id = location.id;
    return NULL;
}

static Error *describe(Gpu *gpu) {
    CUdevice device;
    int major, minor, cache_bytes, pools;
    size_t memory_bytes;
    CU_TRY(cuDeviceGet, &device, gpu->id);
    CU_TRY(cuDeviceGetCount, &gpu->device_count);
    CU_TRY(cuDeviceGetName, gpu->name, sizeof gpu->name - 1, device);
    CU_TRY(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    CU_TRY(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    CU_TRY(cuDeviceGetAttribute, &gpu->machine.processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    CU_TRY(cuDeviceGetAttribute, &cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device);
    CU_TRY(cuDeviceGetAttribute, &pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, device);
    CU_TRY(cuDeviceTotalMem_v2, &memory_bytes, device);
    gpu->supports_pools = pools;
    gpu->machine.architecture = 10 * major + minor;
    gpu->machine.cache_bytes = cache_bytes;
    gpu->machine.pool_bytes = (int64_t)(memory_bytes / POOL_SHARE);
    return NULL;
}

/* CUDA_ERROR_CONTEXT_IS_DESTROYED after a reset, whether or not the context has been started again. */
static CUresult check_context(const Gpu *gpu) {
    unsigned long long id = 0;
    CUresult result = CU(cuCtxGetId, gpu->context, &id);
    bool is_gone = result == CUDA_SUCCESS ? id != gpu->context_id : result == CUDA_ERROR_INVALID_CONTEXT;
    return is_gone ? CUDA_ERROR_CONTEXT_IS_DESTROYED : result;
}

bool gpu_was_reset(const Gpu *gpu) {
    return driver_is_usable() && check_context(gpu) == CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

Error *gpu_refuse_stale(const Gpu *gpu, const char *what) {
    return error_new(IXV_ERROR_DEVICE,
                     "CUDA device %d has been reset since %s was made. Release it and make another.", gpu->id,
                     what);
}

/* The newest comes first. */
static Error *find_locked(int id, Gpu **out) {
    Gpu *known = gpus;
    while (known && known->id != id)
        known = known->next;
    *out = known;
    if (known && !(known->has_context_id && gpu_was_reset(known)))
        return NULL;
    Gpu *gpu = memory_zeroed(sizeof *gpu);
    if (!gpu)
        return error_no_memory();
    gpu->id = id;
    gpu->predecessor = known;
    Error *error = describe(gpu);
    if (error) {
        memory_free(gpu);
        return error;
    }
    lock_init(&gpu->lock);
    lock_init(&gpu->plain.lock);
    gpu->next = gpus;
    gpus = *out = gpu;
    return NULL;
}

Error *gpu_find(int id, Gpu **out) {
    int32_t count = 0;
    TRY(gpu_count(&count));
    if (id < 0 || id >= count)
        return error_new(IXV_ERROR_DEVICE, "there is no CUDA device %d: the driver has %d", id, count);
    lock_take(&lock);
    Error *error = find_locked(id, out);
    lock_drop(&lock);
    return error;
}

/* What an earlier attempt made is kept, so a failure leaks nothing. */
static Error *start_locked(Gpu *gpu) {
    int architecture = gpu->machine.architecture;
    if (architecture < OLDEST_ARCHITECTURE)
        return error_new(IXV_ERROR_DEVICE, "%s has compute capability %d.%d, and 7.5 or later is needed",
                         gpu->name, architecture / 10, architecture % 10);
    CUdevice device;
    CU_TRY(cuDeviceGet, &device, gpu->id);
    if (!gpu->context)
        CU_TRY(cuDevicePrimaryCtxRetain, &gpu->context, device);
    CU_TRY(cuCtxGetId, gpu->context, &gpu->context_id);
    gpu->has_context_id = true;
    Scope scope;
    TRY(gpu_enter(gpu, true, &scope));
    CUstream *streams[] = {&gpu->idle, &gpu->freeing, &gpu->side};
    Error *error = NULL;
    for (size_t k = 0; !error && k < sizeof streams / sizeof *streams; k++)
        error = *streams[k] ? NULL : CU_ERROR(cuStreamCreate, streams[k], CU_STREAM_NON_BLOCKING);
    return gpu_leave(&scope, error);
}

Error *gpu_start(Gpu *gpu) {
    lock_take(&lock);
    Error *error = gpu->side ? NULL : start_locked(gpu);
    lock_drop(&lock);
    return error;
}

Error *gpu_enter(const Gpu *gpu, bool relaxed, Scope *scope) {
    *scope = (Scope){.mode = CU_STREAM_CAPTURE_MODE_RELAXED};
    if (!driver_is_usable())
        return driver_open();
    CUresult result = check_context(gpu);
    if (result == CUDA_ERROR_CONTEXT_IS_DESTROYED)
        return gpu_refuse_stale(gpu, "the queue");
    TRY(driver_error(result, "cuCtxGetId"));
    CUcontext current;
    CU_TRY(cuCtxGetCurrent, &current);
    if (current != gpu->context) {
        CU_TRY(cuCtxPushCurrent_v2, gpu->context);
        scope->pushed = true;
    }
    Error *error = relaxed ? CU_ERROR(cuThreadExchangeStreamCaptureMode, &scope->mode) : NULL;
    if (error)
        return gpu_leave(scope, error);
    scope->relaxed = relaxed;
    return NULL;
}

Error *gpu_leave(Scope *scope, Error *error) {
    CUcontext popped;
    if (scope->relaxed)
        (void)CU(cuThreadExchangeStreamCaptureMode, &scope->mode);
    if (scope->pushed)
        (void)CU(cuCtxPopCurrent_v2, &popped);
    return error;
}

/* Giving up would leak, so it tries twice. */
bool gpu_try_enter(const Gpu *gpu, Scope *scope) {
    Error *error = gpu_enter(gpu, true, scope);
    if (!error)
        return true;
    handle_release(error);
    error = gpu_enter(gpu, true, scope);
    handle_release(error);
    return !error;
}
