/* The structures of Arrow's C data, stream and device interfaces, under names of our own.
 * tests/packaging/official_headers checks them against the official header. */
#ifndef TABLE_ARROW_TYPES_H
#define TABLE_ARROW_TYPES_H

#include <stdint.h>

enum {
    SCHEMA_ORDERED = 1,
    SCHEMA_NULLABLE = 2,

    PLACED_PINNED_HOST = 3, /* device types beside IXV_CPU and IXV_CUDA */
    PLACED_MANAGED = 13,
};

typedef struct ForeignSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ForeignSchema **children, *dictionary;
    void (*release)(struct ForeignSchema *self);
    void *private_data;
} ForeignSchema;

typedef struct ForeignArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ForeignArray **children, *dictionary;
    void (*release)(struct ForeignArray *self);
    void *private_data;
} ForeignArray;

typedef struct ForeignStream {
    int (*get_schema)(struct ForeignStream *self, ForeignSchema *out);
    int (*get_next)(struct ForeignStream *self, ForeignArray *out);
    const char *(*get_last_error)(struct ForeignStream *self);
    void (*release)(struct ForeignStream *self);
    void *private_data;
} ForeignStream;

typedef struct PlacedArray {
    ForeignArray array;
    int64_t device_id;
    int32_t device_type;
    void *sync_event; /* points to the event */
    int64_t reserved[3];
} PlacedArray;

#endif
