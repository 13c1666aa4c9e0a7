#include "cuda/driver.h"

#include "base/os.h"

enum { OLDEST_DRIVER = 12000 };

Driver driver;
static Lock lock = LOCK_INITIALIZER;

/* If another thread was starting the driver, the child counts as forked from one that had. */
static void start_child(void) {
    if (lock_try(&lock))
        lock_drop(&lock);
    else
        driver.version = OLDEST_DRIVER;
}

__attribute__((constructor)) static void watch_forks(void) {
    os_in_child(start_child);
}

Error *driver_failure(CUresult result, const char *call) {
    const char *name = NULL, *text = NULL;
    driver.cuGetErrorName(result, &name);
    driver.cuGetErrorString(result, &text);
    return error_new(result == CUDA_ERROR_OUT_OF_MEMORY ? IXV_ERROR_MEMORY : IXV_ERROR_DRIVER,
                     "%s failed with %s (%d): %s", call, name ? name : "an unknown error", result,
                     text ? text : "the driver has no text for it");
}

static Error *find_functions(void *library) {
    const char *missing = NULL;
#define FIND(name, parameters)                                               \
    driver.name = (__typeof__(driver.name))os_find_function(library, #name); \
    missing = driver.name ? missing : #name;
    DRIVER_FUNCTIONS(FIND)
    if (!missing)
        return NULL;
    return error_new(IXV_ERROR_DEVICE,
                     "the CUDA driver is too old: it lacks %s. CUDA 12.0 or later is needed.", missing);
}

static Error *start(void) {
    const char *why;
    void *library = os_open_library("libcuda.so.1", &why);
    if (!library)
        return error_new(
            IXV_ERROR_DEVICE,
            "no CUDA driver: libcuda.so.1 could not be loaded (%s). Install the NVIDIA driver, or "
            "create the queue with IXV_CPU.",
            why);
    TRY(find_functions(library));
    CUresult result = CU(cuInit, 0);
    if (result == CUDA_ERROR_STUB_LIBRARY)
        return error_new(IXV_ERROR_DEVICE,
                         "no CUDA driver: libcuda.so.1 is the CUDA Toolkit's stub. Install the "
                         "NVIDIA driver, and take the stubs folder off LD_LIBRARY_PATH.");
    if (result == CUDA_ERROR_NO_DEVICE)
        return error_new(IXV_ERROR_DEVICE,
                         "no CUDA device: the driver found none. Check CUDA_VISIBLE_DEVICES, or "
                         "create the queue with IXV_CPU.");
    TRY(driver_error(result, "cuInit"));
    int version;
    CU_TRY(cuDriverGetVersion, &version);
    if (version < OLDEST_DRIVER)
        return error_new(IXV_ERROR_DEVICE,
                         "the CUDA driver is too old: it is for CUDA %d.%d, and 12.0 or later is needed",
                         version / 1000, version % 1000 / 10);
    driver.generation = os_generation();
    __atomic_store_n(&driver.version, version, __ATOMIC_RELEASE);
    return NULL;
}

bool driver_is_usable(void) {
    return driver.generation == os_generation();
}

Error *driver_open(void) {
    if (!__atomic_load_n(&driver.version, __ATOMIC_ACQUIRE)) {
        lock_take(&lock);
        Error *error = driver.version ? NULL : start();
        lock_drop(&lock);
        return error;
    }
    if (driver_is_usable())
        return NULL;
    return error_new(IXV_ERROR_DEVICE,
                     "CUDA cannot be used in this process, because it was forked from one that had "
                     "already started CUDA. Fork before the first GPU call, or spawn instead.");
}
