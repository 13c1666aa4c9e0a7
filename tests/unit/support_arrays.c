/* Short ways to make arrays and to compare them with numbers. */
#include <math.h>
#include <string.h>

#include "support.h"

#define PLAIN_TYPES(X)               \
    X(IXV_I8, int8_t)                \
    X(IXV_I16, int16_t)              \
    X(IXV_I32, int32_t)              \
    X(IXV_I64, int64_t)              \
    X(IXV_U8, uint8_t)               \
    X(IXV_U16, uint16_t)             \
    X(IXV_U32, uint32_t)             \
    X(IXV_U64, uint64_t)             \
    X(IXV_F32, float)                \
    X(IXV_F64, double)               \
    X(IXV_COMPLEX64, float _Complex) \
    X(IXV_COMPLEX128, double _Complex)

static Number decode_half(int32_t dtype, uint16_t bits) {
    int fraction_bits = dtype == IXV_F16 ? 10 : 7, top = 0x7fff >> fraction_bits;
    int exponent = (bits & 0x7fff) >> fraction_bits, fraction = bits & ((1 << fraction_bits) - 1);
    Number size = fraction ? NAN : INFINITY;
    if (exponent != top)
        size = ldexpl(exponent ? fraction + (1 << fraction_bits) : 2 * fraction,
                      exponent - top / 2 - fraction_bits);
    return bits & 0x8000 ? -size : size;
}

/* Tests use only numbers that the type holds exactly, and the bit patterns are in order of size. */
static uint16_t encode_half(int32_t dtype, Number number) {
    if (isnan(number))
        return 0x7fff;
    uint16_t bits = 0;
    for (uint16_t bit = 0x4000; bit; bit >>= 1)
        if (decode_half(dtype, bits | bit) <= fabsl(number))
            bits |= bit;
    CHECK(decode_half(dtype, bits) == fabsl(number));
    return signbit(number) ? bits | 0x8000 : bits;
}

Number load_number(int32_t dtype, const void *host, int64_t at) {
    switch (dtype) {
#define LOAD(constant, type) \
    case constant:           \
        return (Number)((const type *)host)[at];
        PLAIN_TYPES(LOAD)
    case IXV_BOOL:
        return ((const uint8_t *)host)[at] != 0;
    default:
        return decode_half(dtype, ((const uint16_t *)host)[at]);
    }
}

void store_number(int32_t dtype, void *host, int64_t at, Number number) {
    switch (dtype) {
#define STORE(constant, type)              \
    case constant:                         \
        ((type *)host)[at] = (type)number; \
        break;
        PLAIN_TYPES(STORE)
    case IXV_BOOL:
        ((uint8_t *)host)[at] = number != 0;
        break;
    default:
        ((uint16_t *)host)[at] = encode_half(dtype, number);
    }
}

static int64_t product(int32_t ndim, const int64_t *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < ndim; axis++)
        count *= shape[axis];
    return count;
}

int64_t element_count(const ixv_array *array) {
    return product(ixv_array_ndim(array), ixv_array_shape(array));
}

ixv_array *zeros(int32_t dtype, int32_t ndim, const int64_t *shape) {
    return upload(dtype, ndim, shape, NULL);
}

ixv_array *counting(int32_t dtype, Number first, int32_t ndim, const int64_t *shape) {
    int64_t count = product(ndim, shape);
    void *host = host_memory((size_t)(count * ixv_dtype_size(dtype)));
    for (int64_t k = 0; k < count; k++)
        store_number(dtype, host, k, first + (Number)k);
    return upload(dtype, ndim, shape, host);
}

ixv_array *vector(int32_t dtype, int64_t count, const Number *numbers) {
    void *host = host_memory((size_t)(count * ixv_dtype_size(dtype)));
    for (int64_t k = 0; k < count; k++)
        store_number(dtype, host, k, numbers[k]);
    return upload(dtype, 1, &count, host);
}

void *download(ixv_array *array) {
    int64_t size = element_count(array) * ixv_dtype_size(ixv_array_dtype(array));
    void *host = host_memory((size_t)size);
    OK(ixv_read(queue, array, host, size));
    return host;
}

void check_values(const char *file, int line, const char *code, ixv_array *array, int64_t count,
                  const Number *expected) {
    if (element_count(array) != count)
        fail_at(file, line, "%s has %" PRId64 " elements, not %" PRId64, code, element_count(array), count);
    const void *host = download(array);
    for (int64_t k = 0; k < count; k++) {
        Number actual = load_number(ixv_array_dtype(array), host, k);
        if (actual != expected[k] && !(isnan(actual) && isnan(expected[k])))
            fail_at(file, line, "element %" PRId64 " of %s is %.21Lg, not %.21Lg", k, code, actual,
                    expected[k]);
    }
}

void check_bytes(const char *file, int line, const char *code, ixv_array *array, const void *expected) {
    int32_t dtype = ixv_array_dtype(array);
    int64_t count = element_count(array), size = ixv_dtype_size(dtype);
    const char *host = download(array);
    for (int64_t k = 0; k < count; k++)
        if (memcmp(host + k * size, (const char *)expected + k * size, (size_t)size) != 0)
            fail_at(file, line, "element %" PRId64 " of %s is %.21Lg, and has not the bits of %.21Lg", k,
                    code, load_number(dtype, host, k), load_number(dtype, expected, k));
}

/* Returns what an ixv_ function writes to its last argument. */
#define RETURN_MADE(function, ...)    \
    ixv_array *made;                  \
    OK(function(__VA_ARGS__, &made)); \
    return keep(made)

ixv_array *on_host(int32_t dtype, int32_t ndim, const int64_t *shape, void *host) {
    RETURN_MADE(ixv_wrap, IXV_CPU, 0, host, dtype, ndim, shape, NULL, 0);
}

ixv_array *scalar(int32_t dtype, Number number) {
    void *value = host_memory(sizeof(double _Complex));
    store_number(dtype, value, 0, number);
    RETURN_MADE(ixv_scalar, dtype, value);
}

ixv_array *literal(int32_t dtype, Number number) {
    void *value = host_memory(sizeof(double _Complex));
    store_number(dtype, value, 0, number);
    RETURN_MADE(ixv_literal, dtype, value);
}

ixv_array *view(ixv_array *parent, int32_t axis, ixv_array *index, uint32_t flags) {
    RETURN_MADE(ixv_view, parent, axis, index, flags);
}

ixv_array *view_paired(ixv_array *parent, ixv_array *rows, ixv_array *columns, uint32_t flags) {
    RETURN_MADE(ixv_view_paired, parent, LIST(int32_t, 0, 1), ((ixv_array *[]){rows, columns}), flags);
}

ixv_array *slice(ixv_array *parent, int32_t axis, int64_t start, int64_t count, int64_t step) {
    RETURN_MADE(ixv_slice, parent, axis, start, count, step);
}

ixv_array *permute(ixv_array *parent, int32_t ndim, const int32_t *axes) {
    RETURN_MADE(ixv_permute, parent, ndim, axes);
}

ixv_array *reshape(ixv_array *parent, int32_t ndim, const int64_t *shape) {
    RETURN_MADE(ixv_reshape, parent, ndim, shape);
}

ixv_array *broadcast(ixv_array *parent, int32_t ndim, const int64_t *shape) {
    RETURN_MADE(ixv_broadcast, parent, ndim, shape);
}

ixv_array *unary(int32_t op, ixv_array *a) {
    RETURN_MADE(ixv_unary, op, a);
}

ixv_array *binary(int32_t op, ixv_array *a, ixv_array *b) {
    RETURN_MADE(ixv_binary, op, a, b);
}

ixv_array *where(ixv_array *condition, ixv_array *a, ixv_array *b) {
    RETURN_MADE(ixv_where, condition, a, b);
}

ixv_array *cast(ixv_array *a, int32_t dtype) {
    RETURN_MADE(ixv_cast, a, dtype);
}

ixv_array *copy(ixv_array *src) {
    RETURN_MADE(ixv_copy, queue, src);
}

ixv_array *masked(ixv_array *parent, ixv_array *mask) {
    RETURN_MADE(ixv_view_masked, parent, mask);
}

ixv_array *range(int64_t first, int64_t count) {
    RETURN_MADE(ixv_range, first, count);
}

ixv_array *bits(ixv_array *bytes, int64_t offset, int64_t count) {
    RETURN_MADE(ixv_bits, bytes, offset, count);
}

ixv_array *filter(ixv_array *src, ixv_array *mask) {
    RETURN_MADE(ixv_filter, queue, src, mask, 0);
}

ixv_array *compact(ixv_array *dst, ixv_array *src, ixv_array *mask) {
    RETURN_MADE(ixv_compact, queue, dst, src, mask, 0);
}

ixv_array *prepare(ixv_array *index, int64_t extent, uint32_t flags) {
    RETURN_MADE(ixv_prepare, queue, index, extent, flags);
}

ixv_functor *functor_with(const char *source, const void *state, int64_t size, uint32_t flags) {
    ixv_functor *out;
    OK(ixv_functor_create(source, "f", state, size, flags, &out));
    return keep(out);
}

ixv_functor *functor(const char *source) {
    return functor_with(source, NULL, 0, 0);
}

ixv_functor *bind_arrays(ixv_functor *unbound, int32_t count, ixv_array *const *arrays) {
    ixv_functor *out;
    OK(ixv_functor_bind(unbound, count, arrays, &out));
    return keep(out);
}

ixv_array *apply(ixv_functor *function, int32_t dtype, int32_t count, ixv_array *const *operands) {
    ixv_array *out;
    OK(ixv_apply(function, dtype, count, operands, &out));
    return keep(out);
}
