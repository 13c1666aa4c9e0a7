/* Defines the table TABLE, with each function compiled for the instruction set in TARGET. Included once for
 * each set. No build may fuse a multiplication with an addition: the GPU's results are the same bits. */
#include "cpu/loops.h"
#include "scalar/arithmetic.h"
#include "scalar/bounds.h"
#include "scalar/functions.h"

#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
#define EACH_ELEMENT INDEPENDENT for (int64_t k = 0; k < count; k++)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

#define COMPUTE_LOOP(Type, Real, Unsigned, op, Result, expression)                           \
    static TARGET void compute_##Type##_##op(void *out, const void *left, const void *right, \
                                             int64_t count) {                                \
        typedef Type T;                                                                      \
        typedef Real P __attribute__((unused));                                              \
        typedef Unsigned U __attribute__((unused));                                          \
        EACH_ELEMENT {                                                                       \
            T a __attribute__((unused)) = ((const T *)left)[k];                              \
            T b __attribute__((unused)) = ((const T *)right)[k];                             \
            ((Result *)out)[k] = expression;                                                 \
        }                                                                                    \
    }
#define COMPUTE_LOOPS(unused, dtype, Type, name, family, Real, Unsigned) \
    ARITHMETIC(family, COMPUTE_LOOP, Type, Real, Unsigned)
DTYPES(COMPUTE_LOOPS, 0)

#define COMPUTE_ENTRY(dtype, Type, op, Result, expression) [dtype][op] = compute_##Type##_##op,
#define COMPUTE_ENTRIES(unused, dtype, Type, name, family, Real, Unsigned) \
    ARITHMETIC(family, COMPUTE_ENTRY, dtype, Type)

/* A macro cannot expand itself, so for pairs of types the inner DTYPES is put off until a second scan. */
#define NOTHING()
#define DTYPES_LATER() DTYPES
#define SCAN_AGAIN(...) __VA_ARGS__
#define FROM_ONE(X, dtype, Type, name, family, Real, Unsigned) \
    DTYPES_LATER NOTHING()()(X, dtype, Type, family)
#define DTYPE_PAIRS(X) SCAN_AGAIN(DTYPES(FROM_ONE, X))

#define CONVERT_LOOP(from_dtype, From, from_family, to_dtype, To, name, to_family, Real, Unsigned) \
    static TARGET void convert_##From##_##To(void *out, const void *in, int64_t count) {           \
        EACH_ELEMENT {                                                                             \
            From a = ((const From *)in)[k];                                                        \
            ((To *)out)[k] = CONVERT(from_family, to_family, To, Real, a);                         \
        }                                                                                          \
    }
DTYPE_PAIRS(CONVERT_LOOP)

#define CONVERT_ENTRY(from_dtype, From, from_family, to_dtype, To, name, to_family, Real, Unsigned) \
    [from_dtype][to_dtype] = convert_##From##_##To,

/* Elements as plain bits, aligned as little as any type of their size. */
typedef u8 Bits1;
typedef u16 Bits2 __attribute__((may_alias));
typedef u32 Bits4 __attribute__((may_alias));
typedef u64 Bits8 __attribute__((may_alias, aligned(4)));
typedef struct __attribute__((may_alias)) Bits16 {
    u64 words[2];
} Bits16;

#define STRETCH(times) EACH_ELEMENT for (int64_t j = 0; j < (times); j++) to[k * (times) + j] = from[k]

#define MOVE_LOOPS(size)                                                                                   \
    static TARGET void copy_##size(void *out, int64_t out_stride, const void *in, int64_t in_stride,       \
                                   int64_t count) {                                                        \
        Bits##size *to = out;                                                                              \
        const Bits##size *from = in, first = *from;                                                        \
        if (out_stride == 1 && in_stride == 1)                                                             \
            memmove(out, in, (size_t)count *size);                                                         \
        else if (out_stride == 1 && in_stride == 0)                                                        \
            EACH_ELEMENT to[k] = first;                                                                    \
        else                                                                                               \
            EACH_ELEMENT to[k * out_stride] = from[k * in_stride];                                         \
    }                                                                                                      \
    static TARGET void stretch_##size(void *out, const void *in, int64_t count, int64_t times) {           \
        Bits##size *to = out;                                                                              \
        const Bits##size *from = in;                                                                       \
        if (times == 2)                                                                                    \
            STRETCH(2);                                                                                    \
        else if (times == 3)                                                                               \
            STRETCH(3);                                                                                    \
        else if (times == 4)                                                                               \
            STRETCH(4);                                                                                    \
        else                                                                                               \
            STRETCH(times);                                                                                \
    }                                                                                                      \
    static TARGET void gather_##size(void *out, const void *base, const int64_t *offsets, int64_t count) { \
        for (int64_t k = 0; k < count; k++)                                                                \
            ((Bits##size *)out)[k] = ((const Bits##size *)base)[offsets[k]];                               \
    }                                                                                                      \
    static TARGET void scatter_##size(void *base, const int64_t *offsets, const void *in, int64_t count) { \
        for (int64_t k = 0; k < count; k++)                                                                \
            ((Bits##size *)base)[offsets[k]] = ((const Bits##size *)in)[k];                                \
    }                                                                                                      \
    static TARGET void select_##size(void *out, const b8 *condition, const void *a, const void *b,         \
                                     int64_t count) {                                                      \
        EACH_ELEMENT {                                                                                     \
            Bits##size yes = ((const Bits##size *)a)[k], no = ((const Bits##size *)b)[k];                  \
            ((Bits##size *)out)[k] = condition[k] ? yes : no;                                              \
        }                                                                                                  \
    }
#define MOVE_ENTRY(size) [size] = {copy_##size, stretch_##size, gather_##size, scatter_##size, select_##size},
#define SIZES(X) X(1) X(2) X(4) X(8) X(16)
SIZES(MOVE_LOOPS)

/* NOLINTEND(bugprone-macro-parentheses) */

static TARGET bool position(u64 *out, const u64 *indices, u32 rule, u64 extent, int64_t count) {
    u64 bad = 0;
    if (rule & (INDEX_CLIP | INDEX_WRAP)) {
        EACH_ELEMENT out[k] = index_position(indices[k], rule, extent);
    } else if (rule & INDEX_FROM_END) {
        EACH_ELEMENT bad |= (out[k] = index_decode(indices[k], rule | INDEX_FROM_END, extent)) >= extent;
    } else {
        EACH_ELEMENT bad |= (out[k] = index_decode(indices[k], rule & INDEX_ONE_BASED, extent)) >= extent;
    }
    return !bad;
}

/* In unsigned arithmetic, because the term of a bad index can be anything. */
static TARGET void add_term(int64_t *offsets, const int64_t *terms, int64_t stride, int64_t count) {
    EACH_ELEMENT offsets[k] = (int64_t)((u64)offsets[k] + (u64)terms[k] * (u64)stride);
}

static TARGET void impossible_casts(b8 *out, const void *in, int dtype, f64 lowest, f64 above,
                                    int64_t count) {
    if (dtype == IXV_F32) {
        EACH_ELEMENT out[k] = !cast_is_possible(((const f32 *)in)[k], lowest, above);
    } else {
        EACH_ELEMENT out[k] = !cast_is_possible(((const f64 *)in)[k], lowest, above);
    }
}

const Loops TABLE = {
    .compute = {DTYPES(COMPUTE_ENTRIES, 0)},
    .convert = {DTYPE_PAIRS(CONVERT_ENTRY)},
    .move = {SIZES(MOVE_ENTRY)},
    .position = position,
    .add_term = add_term,
    .impossible_casts = impossible_casts,
};
