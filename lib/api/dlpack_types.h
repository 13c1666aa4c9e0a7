/* DLPack 1's structures, under names of our own. tests/packaging/official_headers checks them against the
 * official header. */
#ifndef API_DLPACK_TYPES_H
#define API_DLPACK_TYPES_H

#include <stdint.h>

enum {
    PACK_MAJOR = 1,
    PACK_MINOR = 3,

    PACK_PINNED_HOST = 3, /* device types beside IXV_CPU and IXV_CUDA */
    PACK_MANAGED = 13,

    PACK_INT = 0,
    PACK_UINT = 1,
    PACK_FLOAT = 2,
    PACK_BFLOAT = 4,
    PACK_COMPLEX = 5,
    PACK_BOOL = 6,

    PACK_READ_ONLY = 1,
    PACK_COPIED = 2,
};

typedef struct PackTensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} PackTensor;

typedef struct PackLegacy {
    PackTensor tensor;
    void *context;
    void (*deleter)(struct PackLegacy *self);
} PackLegacy;

typedef struct PackVersioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct PackVersioned *self);
    uint64_t flags;
    PackTensor tensor;
} PackVersioned;

#endif
