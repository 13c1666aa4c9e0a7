/* What a functor's source may use, for the C compiler and for NVRTC, which reads it as C++. It follows
 * failure.h, and on the CPU a definition of IXV_DEFERS. Every name that is not C's own has the prefix. */
#ifndef IXV_SCALAR_PRELUDE_H
#define IXV_SCALAR_PRELUDE_H

#ifdef __CUDACC__
#define IXV_INLINE static __forceinline__
#define IXV_FLATTEN
__shared__ ixv_failure ixv_failures[IXV_MOST_THREADS];
#define ixv_own ixv_failures[threadIdx.x]
template <class Element> Element ixv_pointee(Element *pointer);
#define IXV_POINTEE(pointer) decltype(ixv_pointee(pointer))

/* These make C++ refuse the conversions that -Wconversion does in C, and allow that of a pointer to void. */
template <class To, class From> constexpr bool ixv_holds() {
    constexpr bool TO_FLOAT = (To)0.5 == 0.5, FROM_FLOAT = (From)0.5 == 0.5;
    if constexpr ((To)2 == (To)1 || (From)2 == (From)1) /* bool */
        return true;
    else if constexpr (TO_FLOAT || FROM_FLOAT)
        return TO_FLOAT && sizeof(To) + FROM_FLOAT > sizeof(From);
    else
        return ((To)-1 > 0) == ((From)-1 > 0) ? sizeof(To) >= sizeof(From)
                                              : (From)-1 > 0 && sizeof(To) > sizeof(From);
}
template <class From> struct ixv_number {
    From value;
    template <class To> __forceinline__ operator To() const {
        static_assert(ixv_holds<To, From>(), "the conversion may change the value");
        return (To)value;
    }
};
template <class From> IXV_INLINE ixv_number<From> ixv_exact(From value) {
    return {value};
}
struct ixv_any_state {
    const void *state;
    template <class State> __forceinline__ operator const State *() const {
        return (const State *)state;
    }
};
#define IXV_STATE(state) \
    ixv_any_state {      \
        state            \
    }

IXV_INLINE void ixv_settle(const void *, int64_t, int64_t) {}
#else
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IXV_INLINE static inline __attribute__((always_inline))

/* A shared library finds a thread's variable by a call, which GCC makes again at nearly every use. It makes
 * that of a const function once. */
#define IXV_PER_THREAD(Type, name)                                     \
    static __attribute__((const, noinline, unused)) Type *name(void) { \
        static _Thread_local Type variable;                            \
        return &variable;                                              \
    }
#if IXV_DEFERS
IXV_PER_THREAD(ixv_failure, ixv_own_failure)
#define ixv_own (*ixv_own_failure())
/* A function with updates is too long to be inlined unasked, and copying its arrays tripled the time. */
#define IXV_FLATTEN __attribute__((flatten))
#else
#define IXV_FLATTEN
/* With no pending updates to apply, the compiler can often keep this out of a loop altogether. */
static _Thread_local ixv_failure ixv_own;
#endif
#define IXV_POINTEE(pointer) __typeof__(*(pointer))
#define ixv_exact
#define IXV_STATE(state) (state)

/* Makes the updates of an element that this thread has put off: see cpu/functor_updates.h. */
IXV_INLINE void ixv_settle(const void *element, int64_t size, int64_t part_size);
#endif

#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif

typedef struct ixv_complex64 {
    float re, im;
} ixv_complex64;

typedef struct ixv_complex128 {
    double re, im;
} ixv_complex128;

/* Only a call's first failure is kept. */
IXV_INLINE void ixv_note(int kind, int64_t value, int64_t extent, int array, int axis, int ndim) {
    ixv_failure failure = {
        value, extent, kind, (unsigned char)array, (unsigned char)axis, (unsigned char)ndim};
    if (!ixv_own.kind)
        ixv_own = failure;
}

/* ---- Arrays, such as ixv_f64_2d. One member's name makes a wrong number of indices a compile error. ---- */

/* clang-format off */
#define IXV_ARRAY(prefix, Stored, Element, rank) \
    typedef struct prefix##rank##d { \
        Stored *data; \
        int64_t shape[rank], strides[rank]; \
        int number, writable, takes_##rank##_indices; \
        Element *ixv_type; /* NULL */ \
    } prefix##rank##d;
#define IXV_ARRAYS_AS(...) IXV_ARRAY(__VA_ARGS__, 1) IXV_ARRAY(__VA_ARGS__, 2) IXV_ARRAY(__VA_ARGS__, 3) IXV_ARRAY(__VA_ARGS__, 4)
#define IXV_ARRAYS(name, Element) IXV_ARRAYS_AS(ixv_##name##_, Element, Element)

IXV_ARRAYS(i8, int8_t) IXV_ARRAYS(i16, int16_t) IXV_ARRAYS(i32, int32_t) IXV_ARRAYS(i64, int64_t)
IXV_ARRAYS(u8, uint8_t) IXV_ARRAYS(u16, uint16_t) IXV_ARRAYS(u32, uint32_t) IXV_ARRAYS(u64, uint64_t)
IXV_ARRAYS(f32, float) IXV_ARRAYS(f64, double) IXV_ARRAYS_AS(ixv_bool_, uint8_t, bool)
IXV_ARRAYS(complex64, ixv_complex64) IXV_ARRAYS(complex128, ixv_complex128)

typedef struct ixv_place { int64_t offset; bool good; } ixv_place;
/* clang-format on */

IXV_INLINE ixv_place ixv_step(ixv_place place, int64_t index, int64_t extent, int64_t stride, int array,
                              int axis, int ndim) {
    if (__builtin_expect((uint64_t)index >= (uint64_t)extent, 0)) {
        ixv_note(IXV_FAILURE_INDEX, index, extent, array, axis, ndim);
        place.good = false;
    } else {
        place.offset += index * stride;
    }
    return place;
}

IXV_INLINE ixv_place ixv_origin(int ignored) {
    ixv_place place = {0, true};
    (void)ignored;
    return place;
}

#define IXV_SIZES(a) sizeof *(a).data, __alignof__(IXV_POINTEE((a).data))

IXV_INLINE const void *ixv_source(ixv_place place, const void *data, int64_t size, int64_t part_size) {
    static const ixv_complex128 zero = {0, 0};
    if (place.good)
        ixv_settle((const char *)data + place.offset * size, size, part_size);
    return place.good ? (const void *)((const char *)data + place.offset * size) : (const void *)&zero;
}

/* After any failure a call writes nothing more. */
IXV_INLINE bool ixv_may_write(int array, int writable) {
    if (!writable)
        ixv_note(IXV_FAILURE_WRITE, 0, 0, array, 0, 0);
    return !ixv_own.kind;
}

/* The `| 0` refuses an index that is not an integer. */
#define IXV_STEP(a, ndim, axis, index, before) \
    ixv_step(before, (int64_t)((index) | 0), (a).shape[axis], (a).strides[axis], (a).number, axis, ndim)
#define IXV_FIRST(a, ndim, i) IXV_STEP(a, ndim, 0, i, ixv_origin((a).takes_##ndim##_indices))
#define IXV_PLACE_1(a, i) IXV_FIRST(a, 1, i)
#define IXV_PLACE_2(a, i, j) IXV_STEP(a, 2, 1, j, IXV_FIRST(a, 2, i))
#define IXV_PLACE_3(a, i, j, k) IXV_STEP(a, 3, 2, k, IXV_STEP(a, 3, 1, j, IXV_FIRST(a, 3, i)))
#define IXV_PLACE_4(a, i, j, k, l) \
    IXV_STEP(a, 4, 3, l, IXV_STEP(a, 4, 2, k, IXV_STEP(a, 4, 1, j, IXV_FIRST(a, 4, i))))
#define IXV_SIXTH(a, b, c, d, e, sixth, ...) sixth

#define ixv_get(a, ...)                                                                                   \
    ((IXV_POINTEE((a).ixv_type)) *                                                                        \
     (const IXV_POINTEE((a).data) *)ixv_source(                                                           \
         IXV_SIXTH(a, __VA_ARGS__, IXV_PLACE_4, IXV_PLACE_3, IXV_PLACE_2, IXV_PLACE_1, )(a, __VA_ARGS__), \
         (a).data, IXV_SIZES(a)))

/* Gives write(a, place, value). */
#define IXV_WRITE_1(write, a, i, value) write(a, IXV_PLACE_1(a, i), value)
#define IXV_WRITE_2(write, a, i, j, value) write(a, IXV_PLACE_2(a, i, j), value)
#define IXV_WRITE_3(write, a, i, j, k, value) write(a, IXV_PLACE_3(a, i, j, k), value)
#define IXV_WRITE_4(write, a, i, j, k, l, value) write(a, IXV_PLACE_4(a, i, j, k, l), value)
#define IXV_WRITE(write, a, ...) \
    IXV_SIXTH(__VA_ARGS__, IXV_WRITE_4, IXV_WRITE_3, IXV_WRITE_2, IXV_WRITE_1, , )(write, a, __VA_ARGS__)

#define IXV_SET(a, place, value)                             \
    do {                                                     \
        IXV_POINTEE((a).ixv_type) ixv_value = (value);       \
        int64_t ixv_offset = (place).offset;                 \
        if (ixv_may_write((a).number, (a).writable)) {       \
            ixv_settle((a).data + ixv_offset, IXV_SIZES(a)); \
            (a).data[ixv_offset] = ixv_value;                \
        }                                                    \
    } while (0)
#define ixv_set(a, ...) IXV_WRITE(IXV_SET, a, __VA_ARGS__)

/* ---- Updates, which are right when calls share an element. Each back end has its own IXV_COMBINE. ---- */

enum { ixv_add_op, ixv_min_op, ixv_max_op };

/* IXV_INT is an int or anything narrower. That is the type of 1, and in C of a comparison, so any real array
 * takes it, and it is the value that is tested. */
enum { IXV_INT, IXV_TRUTH, IXV_UNSIGNED, IXV_LONG, IXV_FLOAT, IXV_PAIR };
/* clang-format off */
#define IXV_KINDS(X) \
    X(bool, IXV_TRUTH) X(unsigned, IXV_UNSIGNED) X(unsigned long, IXV_UNSIGNED) X(unsigned long long, IXV_UNSIGNED) \
    X(long, IXV_LONG) X(long long, IXV_LONG) X(float, IXV_FLOAT) X(double, IXV_FLOAT) X(long double, IXV_FLOAT) \
    X(ixv_complex64, IXV_PAIR) X(ixv_complex128, IXV_PAIR)

#ifdef __CUDACC__
template <class T> constexpr int ixv_kind = IXV_INT;
#define IXV_KIND_OF_TYPE(Type, kind) template <> constexpr int ixv_kind<Type> = kind;
IXV_KINDS(IXV_KIND_OF_TYPE)
#define IXV_KIND(variable) ixv_kind<decltype(variable)>
#define IXV_AUTO auto
#define IXV_ASSERT static_assert
template <class T> IXV_INLINE int64_t ixv_whole(T number) {
    if constexpr (ixv_kind<T> == IXV_PAIR) return 0; else return (int64_t)number;
}
template <int OP, class Stored, class T> __forceinline__ void ixv_combine(Stored *target, T value);
#define IXV_COMBINE(op, target, value) ixv_combine<op##_op>(target, value)
#else
#define IXV_KIND_OF_TYPE(Type, kind) Type: kind,
#define IXV_KIND(variable) _Generic(variable, IXV_KINDS(IXV_KIND_OF_TYPE) default: IXV_INT)
#define IXV_AUTO __auto_type
#define IXV_ASSERT _Static_assert
#define ixv_whole(number) ((int64_t)_Generic(number, ixv_complex64: 0, ixv_complex128: 0, default: number))
#endif
/* clang-format on */

/* Whether the type of the variable `to` may be given that of `from`. */
#define IXV_TAKES(to, from)                                                                         \
    (IXV_KIND(to) == IXV_KIND(from) ? IXV_KIND(to) == IXV_INT || sizeof(to) >= sizeof(from)         \
     : IXV_KIND(to) == IXV_PAIR || IXV_KIND(from) == IXV_PAIR                                       \
         ? 0                                                                                        \
         : IXV_KIND(from) == IXV_INT || IXV_KIND(from) == IXV_TRUTH || IXV_KIND(to) == IXV_TRUTH || \
               (IXV_KIND(from) == IXV_UNSIGNED && sizeof(to) > sizeof(from)))

IXV_INLINE void ixv_test_int(int64_t given, int64_t kept, int kind, int array) {
    if (kind != IXV_TRUTH && (kept != given || (kind == IXV_UNSIGNED && given < 0)))
        ixv_note(IXV_FAILURE_VALUE, given, 0, array, 0, 0);
}

#define IXV_UPDATE(op, a, place, value)                                                                \
    do {                                                                                               \
        IXV_AUTO ixv_given = (value);                                                                  \
        IXV_POINTEE((a).ixv_type) ixv_value = ixv_given;                                               \
        IXV_ASSERT(IXV_TAKES(ixv_value, ixv_given),                                                    \
                   #op ": the conversion to the type of the array may change the value. Cast it.");    \
        IXV_ASSERT(op##_op == ixv_add_op || IXV_KIND(ixv_value) != IXV_PAIR,                           \
                   #op ": complex numbers have no order");                                             \
        int64_t ixv_offset = (place).offset;                                                           \
        if (IXV_KIND(ixv_given) == IXV_INT)                                                            \
            ixv_test_int(ixv_whole(ixv_given), ixv_whole(ixv_value), IXV_KIND(ixv_value), (a).number); \
        if (ixv_may_write((a).number, (a).writable))                                                   \
            IXV_COMBINE(op, (a).data + ixv_offset, ixv_value);                                         \
    } while (0)
#define IXV_UPDATE_ADD(a, place, value) IXV_UPDATE(ixv_add, a, place, value)
#define IXV_UPDATE_MIN(a, place, value) IXV_UPDATE(ixv_min, a, place, value)
#define IXV_UPDATE_MAX(a, place, value) IXV_UPDATE(ixv_max, a, place, value)
#define ixv_add(a, ...) IXV_WRITE(IXV_UPDATE_ADD, a, __VA_ARGS__)
#define ixv_min(a, ...) IXV_WRITE(IXV_UPDATE_MIN, a, __VA_ARGS__)
#define ixv_max(a, ...) IXV_WRITE(IXV_UPDATE_MAX, a, __VA_ARGS__)

#endif
