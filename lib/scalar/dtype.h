/* The table of element types, and how they promote. */
#ifndef SCALAR_DTYPE_H
#define SCALAR_DTYPE_H

#include "ixview.h"

#include "scalar/types.h"

/* X(context..., constant, C type, name, family, P, U). P is the type of a real part. U is the unsigned type
 * in which integer arithmetic wraps: never narrower than int, to which C would promote it. */
#define DTYPES(X, ...)                                                 \
    X(__VA_ARGS__, IXV_BOOL, b8, "bool", BOOL, b8, u32)                \
    X(__VA_ARGS__, IXV_I8, i8, "i8", SIGNED, i8, u32)                  \
    X(__VA_ARGS__, IXV_I16, i16, "i16", SIGNED, i16, u32)              \
    X(__VA_ARGS__, IXV_I32, i32, "i32", SIGNED, i32, u32)              \
    X(__VA_ARGS__, IXV_I64, i64, "i64", SIGNED, i64, u64)              \
    X(__VA_ARGS__, IXV_U8, u8, "u8", UNSIGNED, u8, u32)                \
    X(__VA_ARGS__, IXV_U16, u16, "u16", UNSIGNED, u16, u32)            \
    X(__VA_ARGS__, IXV_U32, u32, "u32", UNSIGNED, u32, u32)            \
    X(__VA_ARGS__, IXV_U64, u64, "u64", UNSIGNED, u64, u64)            \
    X(__VA_ARGS__, IXV_F16, f16, "f16", HALF, f16, u32)                \
    X(__VA_ARGS__, IXV_BF16, bf16, "bf16", BRAIN, bf16, u32)           \
    X(__VA_ARGS__, IXV_F32, f32, "f32", REAL, f32, u32)                \
    X(__VA_ARGS__, IXV_F64, f64, "f64", REAL, f64, u64)                \
    X(__VA_ARGS__, IXV_COMPLEX64, c64, "complex64", COMPLEX, f32, u32) \
    X(__VA_ARGS__, IXV_COMPLEX128, c128, "complex128", COMPLEX, f64, u64)

enum { DTYPE_LIMIT = IXV_COMPLEX128 + 1 };

/* In rising order: a value converts upwards without being asked to. */
typedef enum Category { CATEGORY_BOOL, CATEGORY_INTEGER, CATEGORY_FLOAT, CATEGORY_COMPLEX } Category;

typedef struct DtypeInfo {
    const char *name;
    const char *type_text, *family_text, *real_text, *unsigned_text; /* the row's tokens, for kernels */
    Family family;
    int size, alignment;
} DtypeInfo;

extern const DtypeInfo dtype_table[DTYPE_LIMIT];

/* One element of any type. */
typedef union Value {
    u64 words[2];
    i64 as_i64;
    c128 as_c128;
} Value;

static inline bool dtype_is_known(int dtype) {
    return dtype > 0 && dtype < DTYPE_LIMIT;
}

static inline int dtype_size(int dtype) {
    return dtype_table[dtype].size;
}

static inline const char *dtype_name(int dtype) {
    return dtype_table[dtype].name;
}

static inline Family dtype_family(int dtype) {
    return dtype_table[dtype].family;
}

static inline bool dtype_is_integer(int dtype) {
    return dtype_family(dtype) == FAMILY_SIGNED || dtype_family(dtype) == FAMILY_UNSIGNED;
}

static inline Category dtype_category(int dtype) {
    if (dtype == IXV_BOOL)
        return CATEGORY_BOOL;
    if (dtype_is_integer(dtype))
        return CATEGORY_INTEGER;
    return dtype_family(dtype) == FAMILY_COMPLEX ? CATEGORY_COMPLEX : CATEGORY_FLOAT;
}

/* The type in which arithmetic on `dtype` is done. */
static inline int dtype_computed(int dtype) {
    return dtype == IXV_F16 || dtype == IXV_BF16 ? IXV_F32 : dtype;
}

/* The type of a complex number's parts; any other type itself. */
int dtype_real(int dtype);

/* NumPy's promotion. It has no bf16, which here acts as f16 does, and meets f16 in f32. */
int dtype_promote(int a, int b);

/* Converts to a type of the same or a higher category, other than the halves. Integers wrap. */
Value value_convert(Value value, int from, int to);

/* The least value of an integer type, and one more than its greatest: both exact as doubles. */
void dtype_range(int dtype, f64 *lowest, f64 *above);

#endif
