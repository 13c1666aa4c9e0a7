/* Compiles only if the library's own declarations of DLPack agree with the official header. */
#include <dlpack/dlpack.h>

#include "api/dlpack_types.h"
#include "ixview.h"
#include "same.h"

SAME_VALUE(PACK_MAJOR, DLPACK_MAJOR_VERSION);
SAME_VALUE(PACK_MINOR, DLPACK_MINOR_VERSION);
SAME_VALUE(IXV_CPU, kDLCPU);
SAME_VALUE(IXV_CUDA, kDLCUDA);
SAME_VALUE(PACK_PINNED_HOST, kDLCUDAHost);
SAME_VALUE(PACK_MANAGED, kDLCUDAManaged);
SAME_VALUE(PACK_INT, kDLInt);
SAME_VALUE(PACK_UINT, kDLUInt);
SAME_VALUE(PACK_FLOAT, kDLFloat);
SAME_VALUE(PACK_BFLOAT, kDLBfloat);
SAME_VALUE(PACK_COMPLEX, kDLComplex);
SAME_VALUE(PACK_BOOL, kDLBool);
SAME_VALUE(PACK_READ_ONLY, DLPACK_FLAG_BITMASK_READ_ONLY);
SAME_VALUE(PACK_COPIED, DLPACK_FLAG_BITMASK_IS_COPIED);

/* NOLINTBEGIN(bugprone-sizeof-expression): the arguments are types and members */
SAME_FIELD(PackTensor, data, DLTensor, data);
SAME_FIELD(PackTensor, device_type, DLTensor, device.device_type);
SAME_FIELD(PackTensor, device_id, DLTensor, device.device_id);
SAME_FIELD(PackTensor, ndim, DLTensor, ndim);
SAME_FIELD(PackTensor, code, DLTensor, dtype.code);
SAME_FIELD(PackTensor, bits, DLTensor, dtype.bits);
SAME_FIELD(PackTensor, lanes, DLTensor, dtype.lanes);
SAME_FIELD(PackTensor, shape, DLTensor, shape);
SAME_FIELD(PackTensor, strides, DLTensor, strides);
SAME_FIELD(PackTensor, byte_offset, DLTensor, byte_offset);
SAME_FIELD(PackLegacy, tensor, DLManagedTensor, dl_tensor);
SAME_FIELD(PackLegacy, context, DLManagedTensor, manager_ctx);
SAME_FIELD(PackLegacy, deleter, DLManagedTensor, deleter);
SAME_FIELD(PackVersioned, major, DLManagedTensorVersioned, version.major);
SAME_FIELD(PackVersioned, minor, DLManagedTensorVersioned, version.minor);
SAME_FIELD(PackVersioned, context, DLManagedTensorVersioned, manager_ctx);
SAME_FIELD(PackVersioned, deleter, DLManagedTensorVersioned, deleter);
SAME_FIELD(PackVersioned, flags, DLManagedTensorVersioned, flags);
SAME_FIELD(PackVersioned, tensor, DLManagedTensorVersioned, dl_tensor);
/* NOLINTEND(bugprone-sizeof-expression) */

SAME_VALUE(sizeof(PackLegacy), sizeof(DLManagedTensor));
SAME_VALUE(sizeof(PackVersioned), sizeof(DLManagedTensorVersioned));
