/* Arrays from and to DLPack. */
#include "api/dlpack_types.h"
#include "api/require.h"
#include "base/memory.h"

static const uint8_t codes[FAMILY_LIMIT] = {
    [FAMILY_BOOL] = PACK_BOOL,       [FAMILY_SIGNED] = PACK_INT,   [FAMILY_UNSIGNED] = PACK_UINT,
    [FAMILY_HALF] = PACK_FLOAT,      [FAMILY_BRAIN] = PACK_BFLOAT, [FAMILY_REAL] = PACK_FLOAT,
    [FAMILY_COMPLEX] = PACK_COMPLEX,
};

static Error *find_dtype(const PackTensor *tensor, int32_t *dtype) {
    for (*dtype = 1; *dtype < DTYPE_LIMIT; ++*dtype)
        if (tensor->lanes == 1 && tensor->code == codes[dtype_family(*dtype)] &&
            tensor->bits == 8 * dtype_size(*dtype))
            return NULL;
    return error_new(IXV_ERROR_TYPE,
                     "the DLPack type with code %d, %d bits and %d lane%s is not an element type",
                     tensor->code, tensor->bits, tensor->lanes, tensor->lanes == 1 ? "" : "s");
}

static Error *find_device(const PackTensor *tensor, Device *device) {
    int32_t type = tensor->device_type;
    if (type == IXV_CPU || type == PACK_PINNED_HOST)
        *device = (Device){IXV_CPU, 0};
    else if (type == IXV_CUDA || type == PACK_MANAGED)
        *device = (Device){IXV_CUDA, tensor->device_id};
    else
        return error_new(IXV_ERROR_DEVICE, "the DLPack device type %d is neither the CPU nor CUDA", type);
    return NULL;
}

static void delete_legacy(void *managed) {
    PackLegacy *self = managed;
    if (self->deleter)
        self->deleter(self);
}

static void delete_versioned(void *managed) {
    PackVersioned *self = managed;
    if (self->deleter)
        self->deleter(self);
}

static Error *import(const PackTensor *tensor, bool read_only, ixv_release_callback release, void *managed,
                     Array **out) {
    int32_t dtype;
    Device device = {0};
    TRY(find_dtype(tensor, &dtype));
    TRY(find_device(tensor, &device));
    char *data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    return ixv_wrap_owned(device.type, device.id, data, dtype, tensor->ndim, tensor->shape, tensor->strides,
                          read_only ? IXV_READ_ONLY : 0, release, managed, out);
}

ixv_error *ixv_from_dlpack(void *managed, uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_pointer(managed, "managed"));
    TRY(require_flags(flags, IXV_DLPACK_LEGACY | IXV_READ_ONLY));
    if (flags & IXV_DLPACK_LEGACY)
        return import(&((PackLegacy *)managed)->tensor, flags & IXV_READ_ONLY, delete_legacy, managed, out);
    const PackVersioned *versioned = managed;
    if (versioned->major != PACK_MAJOR)
        return error_new(IXV_ERROR_ARGUMENT, "the tensor is of DLPack %u.%u, and only version %d can be read",
                         versioned->major, versioned->minor, PACK_MAJOR);
    /* A write to a copy would never reach the producer's array. */
    bool read_only = flags & IXV_READ_ONLY || versioned->flags & (PACK_READ_ONLY | PACK_COPIED);
    return import(&versioned->tensor, read_only, delete_versioned, managed, out);
}

typedef struct Export {
    union {
        PackLegacy legacy;
        PackVersioned versioned;
    };
    Array *array;
    int64_t shape[MAX_AXES], strides[MAX_AXES]; /* copies, as DLPack's are not const */
} Export;

static void release_export(Export *export) {
    ixv_release(export->array);
    memory_free(export);
}

static void release_legacy(PackLegacy *self) {
    release_export(self->context);
}

static void release_versioned(PackVersioned *self) {
    release_export(self->context);
}

ixv_error *ixv_to_dlpack(ixv_array *array, uint32_t flags, void **out) {
    REQUIRE_OUT(out);
    TRY(require_array(array, "array"));
    TRY(require_flags(flags, IXV_DLPACK_LEGACY | IXV_READ_ONLY));
    if (array->kind != NODE_MEMORY)
        return error_new(IXV_ERROR_ARGUMENT,
                         "only memory can be exported, not an indexed view, a scalar or an "
                         "expression. Copy it first.");
    bool read_only = flags & IXV_READ_ONLY || array->memory.read_only;
    if (read_only && flags & IXV_DLPACK_LEGACY)
        return error_new(IXV_ERROR_ARGUMENT, "the array is read-only, which legacy DLPack cannot say");
    Export *export = memory_zeroed(sizeof *export);
    if (!export)
        return error_no_memory();
    handle_retain(export->array = array);
    memcpy(export->shape, array->shape.sizes, (size_t)array->shape.ndim * sizeof(int64_t));
    memcpy(export->strides, array->memory.strides, (size_t)array->shape.ndim * sizeof(int64_t));
    PackTensor tensor = {.data = shape_count(&array->shape) ? ixv_array_data(array) : NULL,
                         .device_type = array->device.type,
                         .device_id = array->device.id,
                         .ndim = array->shape.ndim,
                         .code = codes[dtype_family(array->dtype)],
                         .bits = (uint8_t)(8 * dtype_size(array->dtype)),
                         .lanes = 1,
                         .shape = export->shape,
                         .strides = export->strides};
    if (flags & IXV_DLPACK_LEGACY)
        export->legacy = (PackLegacy){tensor, export, release_legacy};
    else
        export->versioned = (PackVersioned){
            PACK_MAJOR, PACK_MINOR, export, release_versioned, read_only ? PACK_READ_ONLY : 0, tensor};
    *out = export;
    return NULL;
}
