/* The mock's memory. Copies are done at once, unless they are captured. */
#include <stdlib.h>
#include <string.h>

#include "mock_driver/objects.h"

enum { CU_MEMORYTYPE_HOST = 1 };

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    (void)properties;
    BEGIN(NEEDS_NO_CAPTURE);
    if (mock.has_no_pools)
        misuse("a pool is made on a device that has none");
    *pool = object_new(POOL, NULL, 0);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    object_end(object_of(pool, POOL));
    return begin_call(__func__, NEEDS_NO_CAPTURE);
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *map, size_t count) {
    BEGIN(NEEDS_NO_CAPTURE);
    object_of(pool, POOL);
    for (size_t k = 0; k < count; k++) {
        if (map[k].location_type != CU_MEM_LOCATION_TYPE_DEVICE || !(mock.reachers >> map[k].location_id & 1))
            misuse("device %d is given access to a pool that it cannot reach", map[k].location_id);
        mock.granted |= (unsigned)(map[k].flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE) << map[k].location_id;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    (void)attribute, (void)value;
    object_of(pool, POOL);
    return begin_call(__func__, NEEDS_NO_CAPTURE);
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t size) {
    (void)size;
    object_of(pool, POOL);
    return begin_call(__func__, NEEDS_NO_CAPTURE);
}

static CUresult allocate(const char *call, CUdeviceptr *address, size_t size) {
    CUresult result = begin_call(call, NEEDS_NO_CAPTURE);
    if (!size)
        misuse("%s of no bytes", call);
    if (!result)
        *address = address_of(object_new(DEVICE_MEMORY, NULL, size));
    return result;
}

static CUresult give_back(const char *call, CUdeviceptr address) {
    Object *memory = object_of(memory_at(address), DEVICE_MEMORY);
    if (address != address_of(memory))
        misuse("%s of an address inside an allocation", call);
    if (memory->graph && memory->graph->live)
        misuse("%s of memory that a graph uses", call);
    object_end(memory);
    return begin_call(call, NEEDS_NO_CAPTURE);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream) {
    object_of(pool, POOL);
    if (capture_of(stream))
        misuse("an allocation is captured");
    CUresult result = allocate(__func__, address, size);
    if (!result)
        memory_at(*address)->is_pooled = true;
    return result;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    if (capture_of(stream))
        misuse("a free is captured");
    if (!object_of(memory_at(address), DEVICE_MEMORY)->is_pooled)
        misuse("cuMemFreeAsync of plain memory");
    return give_back(__func__, address);
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    return allocate(__func__, address, size);
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    if (mock.behind)
        misuse("cuMemFree of memory that a stream may still use");
    return give_back(__func__, address);
}

CUresult cuMemHostAlloc(void **data, size_t size, unsigned flags) {
    (void)flags;
    BEGIN(NEEDS_NO_CAPTURE);
    *data = ((Object *)object_new(PINNED_MEMORY, NULL, size))->bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *data) {
    object_end(object_of(memory_at((uintptr_t)data), PINNED_MEMORY));
    return begin_call(__func__, NEEDS_NO_CAPTURE);
}

CUresult cuMemHostRegister_v2(void *data, size_t size, unsigned flags) {
    (void)flags;
    BEGIN(NEEDS_NO_CAPTURE);
    Object *memory = object_new(PINNED_MEMORY, NULL, size);
    free(memory->bytes);
    memory->bytes = data;
    memory->is_registered = true;
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *data) {
    object_end(object_of(memory_at((uintptr_t)data), PINNED_MEMORY));
    return begin_call(__func__, NEEDS_NO_CAPTURE);
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *data, unsigned flags) {
    (void)flags;
    BEGIN(NEEDS_CONTEXT);
    object_of(memory_at((uintptr_t)data), PINNED_MEMORY);
    *address = (uintptr_t)data;
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
    BEGIN(NEEDS_DRIVER);
    const Object *memory = memory_at(address);
    int type = !memory || !memory->live        ? 0
               : memory->kind == DEVICE_MEMORY ? CU_MEMORYTYPE_DEVICE
                                               : CU_MEMORYTYPE_HOST;
    for (unsigned k = 0; k < count; k++)
        if (attributes[k] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(int *)values[k] = type;
        else if (attributes[k] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)values[k] = type ? 0 : -2;
        else if (attributes[k] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
            *(int *)values[k] = 0;
        else
            misuse("the mock has no pointer attribute %d", attributes[k]);
    return CUDA_SUCCESS;
}

static CUresult copy(const char *call, void *to, const void *from, size_t size, CUstream stream) {
    CUresult result = begin_call(call, NEEDS_CONTEXT);
    if (!capture_of(stream) && !result)
        memmove(to, from, size);
    return result;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    return copy(__func__, device_bytes(to, size), from, size, stream);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy(__func__, to, device_bytes(from, size), size, stream);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy(__func__, device_bytes(to, size), device_bytes(from, size), size, stream);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t size, CUstream stream) {
    BEGIN(NEEDS_CONTEXT);
    void *bytes = device_bytes(address, size);
    if (!capture_of(stream))
        memset(bytes, value, size);
    return CUDA_SUCCESS;
}
