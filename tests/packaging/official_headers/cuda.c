/* Compiles only if the library's own declarations of CUDA and NVRTC agree with the Toolkit's headers. */
#include <cuda.h>
#include <cudaTypedefs.h>
#include <nvrtc.h>

#define WITH_TOOLKIT_HEADERS
#include "cuda/driver_table.h"

/* CUDA 13's header declares only a later version, though its driver still exports this one. */
#if CUDA_VERSION >= 13000
extern __typeof__(*(PFN_cuStreamGetCaptureInfo_v11030)0) cuStreamGetCaptureInfo_v2;
#endif

#define TEXT(name) #name
#define SAME_NVRTC(name, Result, parameters) \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), Result parameters), #name);
/* A name that the header replaces with a later version's would grow longer here. */
#define SAME_DRIVER(name, parameters) \
    SAME_NVRTC(name, CUresult, parameters) _Static_assert(sizeof #name == sizeof TEXT(name), #name);
#define SAME_CONSTANT(name, value) _Static_assert((name) == (value), #name);

DRIVER_FUNCTIONS(SAME_DRIVER)
NVRTC_FUNCTIONS(SAME_NVRTC)
CUDA_CONSTANTS(SAME_CONSTANT)

#define SAME_FIELD(Ours, ours, Theirs, theirs) \
    _Static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs), #theirs)
SAME_FIELD(PoolProperties, allocation_type, CUmemPoolProps, allocType);
SAME_FIELD(PoolProperties, handle_types, CUmemPoolProps, handleTypes);
SAME_FIELD(PoolProperties, location_type, CUmemPoolProps, location.type);
SAME_FIELD(PoolProperties, location_id, CUmemPoolProps, location.id);
_Static_assert(sizeof(PoolProperties) == sizeof(CUmemPoolProps), "CUmemPoolProps");
SAME_FIELD(PoolAccess, location_type, CUmemAccessDesc, location.type);
SAME_FIELD(PoolAccess, location_id, CUmemAccessDesc, location.id);
SAME_FIELD(PoolAccess, flags, CUmemAccessDesc, flags);
_Static_assert(sizeof(PoolAccess) == sizeof(CUmemAccessDesc), "CUmemAccessDesc");
SAME_FIELD(LaunchAttribute, id, CUlaunchAttribute, id);
SAME_FIELD(LaunchAttribute, value, CUlaunchAttribute, value.programmaticStreamSerializationAllowed);
_Static_assert(sizeof(LaunchAttribute) == sizeof(CUlaunchAttribute), "CUlaunchAttribute");
SAME_FIELD(LaunchConfig, block, CUlaunchConfig, blockDimX);
SAME_FIELD(LaunchConfig, shared_bytes, CUlaunchConfig, sharedMemBytes);
SAME_FIELD(LaunchConfig, stream, CUlaunchConfig, hStream);
SAME_FIELD(LaunchConfig, attributes, CUlaunchConfig, attrs);
SAME_FIELD(LaunchConfig, attribute_count, CUlaunchConfig, numAttrs);
_Static_assert(sizeof(LaunchConfig) == sizeof(CUlaunchConfig), "CUlaunchConfig");

#define IS_INT(Type) _Static_assert(sizeof(Type) == sizeof(int), #Type)
IS_INT(CUresult);
IS_INT(CUdevice);
IS_INT(CUdevice_attribute);
IS_INT(CUstreamCaptureStatus);
IS_INT(CUstreamCaptureMode);
IS_INT(CUmemPool_attribute);
IS_INT(CUpointer_attribute);
IS_INT(CUfunction_attribute);
IS_INT(nvrtcResult);
_Static_assert(sizeof(CUdeviceptr) == sizeof(unsigned long long), "CUdeviceptr");
