#include "cuda_aware.h"

#include <dlfcn.h>
#include <string.h>

enum { CUDA_ERROR_NOT_FOUND = 500 };

/* Sets the function pointer at `out`. A NULL library is the program, with all that it is linked to. */
static bool find(const char *library, const char *name, void *out) {
    void *handle = dlopen(library, RTLD_NOW);
    void *function = handle ? dlsym(handle, name) : NULL;
    memcpy(out, &function, sizeof function);
    return function != NULL;
}

static bool find_in_driver(const char *name, void *out) {
    return find("libcuda.so.1", name, out);
}

bool cuda_aware_mpi(void) {
    int (*query)(void);
    return find(NULL, "MPIX_Query_cuda_support", &query) && query() == 1;
}

int cuda_aware_allocate(int device_id, size_t size, void **out) {
    int (*get_device)(int *, int), (*retain_context)(void **, int), (*set_context)(void *);
    int (*allocate)(void **, size_t);
    if (!find_in_driver("cuDeviceGet", &get_device) ||
        !find_in_driver("cuDevicePrimaryCtxRetain", &retain_context) ||
        !find_in_driver("cuCtxSetCurrent", &set_context) || !find_in_driver("cuMemAlloc_v2", &allocate))
        return CUDA_ERROR_NOT_FOUND;

    /* The context is never released, since MPI may use it until MPI_Finalize. */
    int device = 0;
    void *context = NULL;
    int result = get_device(&device, device_id);
    if (!result)
        result = retain_context(&context, device);
    if (!result)
        result = set_context(context);
    return result ? result : allocate(out, size);
}

void cuda_aware_free(void *data) {
    int (*release)(void *);
    if (find_in_driver("cuMemFree_v2", &release))
        (void)release(data);
}
