/* What an Arrow schema says of one node: its type, name, metadata and flags. */
#ifndef TABLE_FIELD_H
#define TABLE_FIELD_H

#include "base/error.h"
#include "device/text.h"

/* How a row finds its parts among an array's children. */
typedef enum Nesting {
    NESTING_NONE,
    NESTING_STRUCT,
    NESTING_LIST, /* also a map */
    NESTING_FIXED_LIST,

    /* Only the host takes the rest. */
    NESTING_LIST_VIEW,    /* its values are offsets, and its third buffer has the sizes */
    NESTING_SPARSE_UNION, /* its values are type ids, and it has no validity */
    NESTING_DENSE_UNION,  /* likewise, and its third buffer has the offsets */
    NESTING_RUNS,         /* no buffers; its children are the runs' ends and their values */
} Nesting;

enum { MAX_TYPE_IDS = 128 };

typedef struct Type {
    PartKind kind; /* of its values: PART_NONE if it has no such buffer */
    Nesting nesting;
    int64_t width; /* in bytes, of a value, a view or an offset */
    int dtype;     /* of a value as an element, or 0 if it is none */
    bool is_plain_integer;
    int64_t length; /* of a fixed-size list; a union's number of children */
    int64_t scale;  /* of a decimal */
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

/* That of plain numbers of an element type, or NULL if Arrow has none. */
const char *format_of_dtype(int dtype);

/* The child of a union that a type id selects, or -1. */
int field_child_of(const Field *field, int id);

/* The type id of its first child. */
int field_first_id(const Field *field);

static inline bool type_is_null(const Type *type) {
    return type->kind == PART_NONE && !type->nesting;
}

static inline bool type_is_struct(const Type *type) {
    return type->nesting == NESTING_STRUCT;
}

static inline bool type_is_union(const Type *type) {
    return type->nesting == NESTING_SPARSE_UNION || type->nesting == NESTING_DENSE_UNION;
}

/* String or binary, by offsets or by views. */
static inline bool type_is_text(const Type *type) {
    return (type->kind == PART_TEXT && !type->nesting) || type->kind == PART_VIEWS;
}

static inline bool type_needs_host(const Type *type) {
    return type->nesting >= NESTING_LIST_VIEW;
}

static inline bool type_has_validity(const Type *type) {
    return !type_is_null(type) && type->nesting <= NESTING_LIST_VIEW;
}

/* How many rows each of its children has for one of its own, if that is fixed; else -1. */
static inline int64_t type_child_rows(const Type *type) {
    return type_is_struct(type) || type->nesting == NESTING_SPARSE_UNION ? 1
           : type->nesting == NESTING_FIXED_LIST                         ? type->length
                                                                         : -1;
}

/* The bytes in each entry of its third buffer, if that has one for each row; else 0. */
static inline int64_t type_extra_width(const Type *type) {
    return type->nesting == NESTING_LIST_VIEW ? type->width : type->nesting == NESTING_DENSE_UNION ? 4 : 0;
}

/* How many buffers an Arrow array of the type has. Views have one more for each heap. */
static inline int type_buffers(const Type *type) {
    return type_has_validity(type) + (type->kind != PART_NONE) +
           (type_is_text(type) || type_extra_width(type));
}

/* What the address of its values must be a multiple of. Other values are moved in whatever units suit. */
int64_t field_alignment(const Field *field);

/* The bytes in the buffer of values for so many rows, unless that is too many. */
Error *type_values_size(const Type *type, int64_t rows, size_t *size);

#endif
