/* The mock's driver, device and contexts. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "mock_driver/objects.h"

static pid_t started_in;
static CUcontext primary;
static unsigned long long context_id; /* 0 while it is not active */
static _Thread_local ThreadState thread;

ThreadState *mock_thread(void) {
    return &thread;
}

CUcontext mock_other_context(void) {
    static char other;
    return (CUcontext)&other;
}

static CUcontext current(void) {
    return thread.depth ? thread.contexts[thread.depth - 1] : NULL;
}

static bool any_capture(void) {
    for (Object *stream = NULL; mock.live[GRAPH] && (stream = object_after(stream, STREAM));)
        if (stream->graph)
            return true;
    return false;
}

CUresult begin_call(const char *call, Needs needs) {
    if (needs >= NEEDS_DRIVER && started_in != getpid())
        misuse("%s %s", call, started_in ? "after a fork" : "before cuInit");
    if (needs >= NEEDS_CONTEXT && (!context_id || current() != primary))
        misuse("%s while the primary context is not current, or was reset", call);
    if (needs >= NEEDS_NO_CAPTURE && thread.mode != CU_STREAM_CAPTURE_MODE_RELAXED && any_capture())
        misuse("%s breaks a capture", call);
    CUresult result = mock.interfere ? mock.interfere(call) : CUDA_SUCCESS;
    return needs >= NEEDS_CONTEXT && mock.sticky ? mock.sticky : result;
}

CUresult cuInit(unsigned flags) {
    BEGIN(started_in ? NEEDS_DRIVER : NEEDS_NOTHING);
    if (flags)
        misuse("cuInit takes no flags");
    if (!mock.start)
        started_in = getpid();
    return mock.start;
}

CUresult cuDriverGetVersion(int *version) {
    BEGIN(NEEDS_NOTHING);
    *version = mock.version;
    return CUDA_SUCCESS;
}

/* As the driver, it has no name for some codes. */
CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = error == CUDA_ERROR_OUT_OF_MEMORY     ? "CUDA_ERROR_OUT_OF_MEMORY"
            : error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS"
                                                  : NULL;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    return cuGetErrorName(error, text);
}

static void check_device(CUdevice device) {
    if (device < 0 || device >= mock.devices)
        misuse("there is no device %d", device);
}

CUresult cuDeviceGetCount(int *count) {
    BEGIN(NEEDS_DRIVER);
    *count = mock.devices;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    BEGIN(NEEDS_DRIVER);
    check_device(*device = ordinal);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    BEGIN(NEEDS_DRIVER);
    check_device(device);
    (void)snprintf(name, (size_t)size, "Mock GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    BEGIN(NEEDS_DRIVER);
    check_device(device);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *value = mock.architecture / 10;
        break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *value = mock.architecture % 10;
        break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        *value = 4;
        break;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
        *value = 1 << 20;
        break;
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
        *value = !mock.has_no_pools;
        break;
    default:
        misuse("the mock has no device attribute %d", attribute);
    }
    return CUDA_SUCCESS;
}

/* So small that the tests' arrays move the pool's threshold. */
CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice device) {
    BEGIN(NEEDS_DRIVER);
    check_device(device);
    *size = 16 << 20;
    return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
    BEGIN(NEEDS_DRIVER);
    check_device(device);
    *can = peer == 0 && mock.reachers >> device & 1;
    return CUDA_SUCCESS;
}

/* Each reference counts as a context. */
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    BEGIN(NEEDS_DRIVER);
    if (device != 0)
        misuse("a context is made on device %d", device);
    static unsigned long long ids;
    CUcontext reference = object_new(CONTEXT, NULL, 0);
    *context = primary = primary ? primary : reference;
    context_id = context_id ? context_id : ++ids;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
    BEGIN(NEEDS_DRIVER);
    object_of(context, CONTEXT);
    *id = context_id;
    return context_id ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

/* The driver would unmap its pinned memory. That is spoiled instead, so that a later read shows. */
void mock_reset(void) {
    static const Kind kinds[] = {DEVICE_MEMORY, PINNED_MEMORY, EVENT, MODULE, STREAM};
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        for (Object *object = NULL; (object = object_after(object, kinds[k]));) {
            if (kinds[k] == PINNED_MEMORY && !object->is_registered) {
                memset(object->bytes, 0xff, object->size);
                object->is_registered = true;
            }
            if (!object->is_pooled)
                object_end(object);
        }
    context_id = 0;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    BEGIN(NEEDS_DRIVER);
    *context = current();
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    BEGIN(NEEDS_DRIVER);
    object_of(context, CONTEXT);
    if (thread.depth == sizeof thread.contexts / sizeof(CUcontext))
        misuse("contexts are pushed and never popped");
    thread.contexts[thread.depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    if (!thread.depth)
        misuse("there is no context to pop");
    *context = thread.contexts[--thread.depth];
    return begin_call(__func__, NEEDS_DRIVER);
}

CUresult cuCtxSynchronize(void) {
    if (any_capture())
        misuse("cuCtxSynchronize breaks a capture");
    return begin_call(__func__, NEEDS_CONTEXT);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    CUresult result = begin_call(__func__, NEEDS_DRIVER);
    CUstreamCaptureMode wanted = *mode;
    if (!result || wanted != CU_STREAM_CAPTURE_MODE_RELAXED) {
        *mode = thread.mode;
        thread.mode = wanted;
    }
    return result;
}
