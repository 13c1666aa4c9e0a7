/* The library as a whole: its version, devices, settings and handles. */
#include "api/require.h"
#include "base/interrupt.h"
#include "base/pool.h"
#include "queue/collect.h"
#include "queue/unread.h"
#include "scalar/op.h"

int32_t ixv_version(void) {
    return IXV_VERSION;
}

const char *ixv_version_string(void) {
    return VERSION_TEXT; /* the build makes it from IXV_VERSION */
}

ixv_error *ixv_device_count(int32_t device_type, int32_t *out) {
    REQUIRE_OUT(out);
    const Backend *backend;
    TRY(queue_find_backend(device_type, &backend));
    return backend->count_devices(out);
}

ixv_error *ixv_device_name(int32_t device_type, int32_t device_id, const char **out) {
    REQUIRE_OUT(out);
    const Backend *backend;
    Device device;
    TRY(require_device(device_type, device_id, &device));
    TRY(queue_find_backend(device.type, &backend));
    return backend->name_device(device.id, out);
}

ixv_error *ixv_cuda_device_of(const void *data, int32_t *out) {
    REQUIRE_OUT(out);
    TRY(require_pointer(data, "data"));
    const Backend *backend;
    TRY(queue_find_backend(IXV_CUDA, &backend));
    return backend->transfers->device_of(data, out);
}

ixv_error *ixv_set_nvrtc(const char *path) {
    const Backend *backend;
    TRY(queue_find_backend(IXV_CUDA, &backend));
    return backend->transfers->set_compiler(path);
}

void ixv_collect(void) {
    collect_all();
}

ixv_error *ixv_set_threads(int32_t count) {
    if (count < 0 || count > POOL_MAX_THREADS)
        return error_new(IXV_ERROR_ARGUMENT, "`count` is %d, but must be 1 to %d, or 0 for the default",
                         count, POOL_MAX_THREADS);
    pool_set_size(count);
    return NULL;
}

int32_t ixv_threads(void) {
    return pool_size();
}

void ixv_set_interrupt_check(ixv_interrupt_check check, int32_t main_thread_only) {
    interrupt_set_check(check, main_thread_only != 0);
}

int32_t ixv_dtype_size(int32_t dtype) {
    return dtype_is_known(dtype) ? dtype_size(dtype) : 0;
}

const char *ixv_dtype_name(int32_t dtype) {
    return dtype_is_known(dtype) ? dtype_name(dtype) : NULL;
}

const char *ixv_op_name(int32_t op) {
    return op_info(op) ? op_info(op)->name : NULL;
}

void ixv_retain(void *handle) {
    if (is_public_handle(handle))
        handle_retain(handle);
}

void ixv_release(void *handle) {
    if (!is_public_handle(handle))
        return;
    handle_release(handle);
    collect_if_due();
}

void ixv_clear(void **handle) {
    if (!handle)
        return;
    void *held = *handle;
    *handle = NULL;
    ixv_release(held);
}

void ixv_abandon(ixv_error **error) {
    if (!error)
        return;
    Error *held = *error;
    *error = NULL;
    if (handle_is(held, HANDLE_ERROR) && held->code >= IXV_FAULT_BOUNDS)
        unread_add(held);
    else
        ixv_release(held);
}
