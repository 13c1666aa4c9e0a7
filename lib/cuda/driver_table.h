/* Every function, constant and structure of the CUDA driver and NVRTC that the library uses, so that it
 * builds without their headers. tests/packaging/official_headers checks each against those headers. */
#ifndef CUDA_DRIVER_TABLE_H
#define CUDA_DRIVER_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* clang-format off */

/* X(exported symbol, parameters). Each returns a CUresult. */
#define DRIVER_FUNCTIONS(X) \
    X(cuInit, (unsigned)) \
    X(cuDriverGetVersion, (int *)) \
    X(cuGetErrorName, (CUresult, const char **)) \
    X(cuGetErrorString, (CUresult, const char **)) \
    X(cuDeviceGetCount, (int *)) \
    X(cuDeviceGet, (CUdevice *, int)) \
    X(cuDeviceGetName, (char *, int, CUdevice)) \
    X(cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice)) \
    X(cuDeviceTotalMem_v2, (size_t *, CUdevice)) \
    X(cuDeviceCanAccessPeer, (int *, CUdevice, CUdevice)) \
    X(cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice)) \
    X(cuCtxGetCurrent, (CUcontext *)) \
    X(cuCtxGetId, (CUcontext, unsigned long long *)) \
    X(cuCtxPushCurrent_v2, (CUcontext)) \
    X(cuCtxPopCurrent_v2, (CUcontext *)) \
    X(cuCtxSynchronize, (void)) \
    X(cuStreamCreate, (CUstream *, unsigned)) \
    X(cuStreamQuery, (CUstream)) \
    X(cuStreamSynchronize, (CUstream)) \
    X(cuStreamWaitEvent, (CUstream, CUevent, unsigned)) \
    X(cuStreamIsCapturing, (CUstream, CUstreamCaptureStatus *)) \
    X(cuStreamGetCaptureInfo_v2, (CUstream, CUstreamCaptureStatus *, uint64_t *, CUgraph *, const CUgraphNode **, size_t *)) \
    X(cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *)) \
    X(cuUserObjectCreate, (CUuserObject *, void *, CUhostFn, unsigned, unsigned)) \
    X(cuUserObjectRelease, (CUuserObject, unsigned)) \
    X(cuGraphRetainUserObject, (CUgraph, CUuserObject, unsigned, unsigned)) \
    X(cuEventCreate, (CUevent *, unsigned)) \
    X(cuEventRecord, (CUevent, CUstream)) \
    X(cuEventQuery, (CUevent)) \
    X(cuEventSynchronize, (CUevent)) \
    X(cuEventDestroy_v2, (CUevent)) \
    X(cuMemPoolCreate, (CUmemoryPool *, const CUmemPoolProps *)) \
    X(cuMemPoolDestroy, (CUmemoryPool)) \
    X(cuMemPoolSetAccess, (CUmemoryPool, const CUmemAccessDesc *, size_t)) \
    X(cuMemPoolSetAttribute, (CUmemoryPool, CUmemPool_attribute, void *)) \
    X(cuMemPoolTrimTo, (CUmemoryPool, size_t)) \
    X(cuMemAllocFromPoolAsync, (CUdeviceptr *, size_t, CUmemoryPool, CUstream)) \
    X(cuMemFreeAsync, (CUdeviceptr, CUstream)) \
    X(cuMemAlloc_v2, (CUdeviceptr *, size_t)) \
    X(cuMemFree_v2, (CUdeviceptr)) \
    X(cuMemHostAlloc, (void **, size_t, unsigned)) \
    X(cuMemFreeHost, (void *)) \
    X(cuMemHostRegister_v2, (void *, size_t, unsigned)) \
    X(cuMemHostUnregister, (void *)) \
    X(cuMemHostGetDevicePointer_v2, (CUdeviceptr *, void *, unsigned)) \
    X(cuPointerGetAttributes, (unsigned, CUpointer_attribute *, void **, CUdeviceptr)) \
    X(cuMemcpyHtoDAsync_v2, (CUdeviceptr, const void *, size_t, CUstream)) \
    X(cuMemcpyDtoHAsync_v2, (void *, CUdeviceptr, size_t, CUstream)) \
    X(cuMemcpyDtoDAsync_v2, (CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
    X(cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream)) \
    X(cuModuleLoadData, (CUmodule *, const void *)) \
    X(cuModuleUnload, (CUmodule)) \
    X(cuModuleGetFunction, (CUfunction *, CUmodule, const char *)) \
    X(cuFuncGetAttribute, (int *, CUfunction_attribute, CUfunction)) \
    X(cuOccupancyMaxPotentialBlockSize, (int *, int *, CUfunction, CUoccupancyB2DSize, size_t, int)) \
    X(cuLaunchKernel, (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void **, void **)) \
    X(cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))

/* X(exported symbol, result, parameters) */
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion, nvrtcResult, (int *, int *)) \
    X(nvrtcGetNumSupportedArchs, nvrtcResult, (int *)) \
    X(nvrtcGetSupportedArchs, nvrtcResult, (int *)) \
    X(nvrtcGetErrorString, const char *, (nvrtcResult)) \
    X(nvrtcCreateProgram, nvrtcResult, (nvrtcProgram *, const char *, const char *, int, const char *const *, const char *const *)) \
    X(nvrtcDestroyProgram, nvrtcResult, (nvrtcProgram *)) \
    X(nvrtcCompileProgram, nvrtcResult, (nvrtcProgram, int, const char *const *)) \
    X(nvrtcGetProgramLogSize, nvrtcResult, (nvrtcProgram, size_t *)) \
    X(nvrtcGetProgramLog, nvrtcResult, (nvrtcProgram, char *)) \
    X(nvrtcGetPTXSize, nvrtcResult, (nvrtcProgram, size_t *)) \
    X(nvrtcGetPTX, nvrtcResult, (nvrtcProgram, char *)) \
    X(nvrtcGetCUBINSize, nvrtcResult, (nvrtcProgram, size_t *)) \
    X(nvrtcGetCUBIN, nvrtcResult, (nvrtcProgram, char *))

#define CUDA_CONSTANTS(X) \
    X(CUDA_SUCCESS, 0) \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
    X(CUDA_ERROR_STUB_LIBRARY, 34) \
    X(CUDA_ERROR_NO_DEVICE, 100) \
    X(CUDA_ERROR_INVALID_CONTEXT, 201) \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209) \
    X(CUDA_ERROR_NOT_READY, 600) \
    X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709) \
    X(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906) \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115) \
    X(CU_STREAM_NON_BLOCKING, 1) \
    X(CU_STREAM_CAPTURE_STATUS_NONE, 0) \
    X(CU_STREAM_CAPTURE_STATUS_ACTIVE, 1) \
    X(CU_STREAM_CAPTURE_MODE_RELAXED, 2) \
    X(CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, 1) \
    X(CU_GRAPH_USER_OBJECT_MOVE, 1) \
    X(CU_EVENT_DISABLE_TIMING, 2) \
    X(CU_MEM_ALLOCATION_TYPE_PINNED, 1) \
    X(CU_MEM_LOCATION_TYPE_DEVICE, 1) \
    X(CU_MEM_ACCESS_FLAGS_PROT_READWRITE, 3) \
    X(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4) \
    X(CU_MEMHOSTALLOC_DEVICEMAP, 2) \
    X(CU_MEMHOSTREGISTER_DEVICEMAP, 2) \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
    X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8) \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9) \
    X(CU_MEMORYTYPE_DEVICE, 2) \
    X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3) \
    X(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6) \
    X(NVRTC_SUCCESS, 0) \
    X(NVRTC_ERROR_OUT_OF_MEMORY, 1)

/* clang-format on */

/* CUmemPoolProps. All that follows the location must be zero. */
typedef struct PoolProperties {
    int allocation_type, handle_types, location_type, location_id;
    uint64_t rest[9];
} PoolProperties;

/* CUmemAccessDesc */
typedef struct PoolAccess {
    int location_type, location_id, flags;
} PoolAccess;

/* CUlaunchAttribute, with a value that is an int. */
typedef struct LaunchAttribute {
    int id;
    _Alignas(8) int value;
    int rest[15];
} LaunchAttribute;

/* CUlaunchConfig */
typedef struct LaunchConfig {
    unsigned grid[3], block[3], shared_bytes;
    struct CUstream_st *stream;
    LaunchAttribute *attributes;
    unsigned attribute_count;
} LaunchConfig;

#ifndef WITH_TOOLKIT_HEADERS
typedef int CUresult, CUdevice, CUdevice_attribute, CUstreamCaptureStatus, CUstreamCaptureMode,
    CUmemPool_attribute;
typedef int CUfunction_attribute, CUpointer_attribute, nvrtcResult;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUuserObject_st *CUuserObject;
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct NvrtcProgram *nvrtcProgram;
typedef void (*CUhostFn)(void *);
typedef size_t (*CUoccupancyB2DSize)(int);
typedef PoolProperties CUmemPoolProps;
typedef PoolAccess CUmemAccessDesc;
typedef LaunchConfig CUlaunchConfig;

#define ENUMERATOR(name, value) name = (value),
enum { CUDA_CONSTANTS(ENUMERATOR) };
#undef ENUMERATOR
#endif

#endif
