/* What an Arrow schema says of one node: its type, name, metadata and flags. */
#ifndef TABLE_FIELD_H
#define TABLE_FIELD_H

#include "base/error.h"
#include "device/rows.h"

typedef struct Type {
    PartKind kind; /* of its values: PART_NONE for a struct, and for the null type */
    bool is_struct;
    int64_t width; /* in bytes, of a value or an offset */
    int dtype;     /* of a value as an element, or 0 if it is none */
    bool is_plain_integer;
} Type;

typedef struct Field {
    Handle handle;
    Type type;
    int64_t flags;
    const char *format, *name, *metadata; /* the last may be NULL */
} Field;

/* Copies the texts. A NULL name is "". A type that we do not take is refused under `path`, which is for
 * messages. */
Error *field_new(const char *format, const char *name, const char *metadata, int64_t flags, const char *path,
                 Field **out);

/* It is not terminated. */
typedef struct MetadataValue {
    const char *data;
    int32_t size;
} MetadataValue;

/* Empty if the field does not have the key. */
MetadataValue field_metadata(const Field *field, const char *key);

static inline bool type_is_null(const Type *type) {
    return type->kind == PART_NONE && !type->is_struct;
}

/* How many buffers an Arrow array of the type has. */
static inline int type_buffers(const Type *type) {
    return type->kind == PART_NONE ? type->is_struct : type->kind == PART_TEXT ? 3 : 2;
}

/* What the address of its values must be a multiple of. Other values are moved in whatever units suit. */
static inline int64_t type_alignment(const Type *type) {
    return type->kind == PART_TEXT || (type->kind == PART_FIXED && type->dtype) ? type->width : 1;
}

/* The bytes in the buffer of values for so many rows, unless that is too many. */
Error *type_values_size(const Type *type, int64_t rows, size_t *size);

#endif
