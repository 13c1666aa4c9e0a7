/* The CUDA driver, opened at first use. Every call passes through CU. */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

#include "base/error.h"
#include "base/inject.h"
#include "cuda/driver_table.h"

typedef struct Driver {
#define POINTER(name, parameters) CUresult(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    DRIVER_FUNCTIONS(POINTER)
#undef POINTER
    int version; /* 13000 for CUDA 13.0; 0 until the driver is open */
    unsigned generation;
} Driver;

extern Driver driver;

/* Opens and initialises the driver, if that is still to do. */
Error *driver_open(void);

/* False in a child whose parent had opened the driver: it must make no call. */
bool driver_is_usable(void);

Error *driver_failure(CUresult result, const char *call);

static inline Error *driver_error(CUresult result, const char *call) {
    return result == CUDA_SUCCESS ? NULL : never_null(driver_failure(result, call));
}

#define CU(name, ...) (inject_failure(#name) ? CUDA_ERROR_OUT_OF_MEMORY : driver.name(__VA_ARGS__))
#define CU_ERROR(name, ...) driver_error(CU(name, __VA_ARGS__), #name)
#define CU_TRY(name, ...) TRY(CU_ERROR(name, __VA_ARGS__))

static inline CUdeviceptr device_address(const void *pointer) {
    return (uintptr_t)pointer;
}

static inline void *device_pointer(CUdeviceptr address) {
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
