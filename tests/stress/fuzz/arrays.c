/* Moves that describe arrays. None reads their elements. */
#include <string.h>

#include "stress/fuzz/pool.h"

/* A short drawn pattern, repeated: any bytes, or small numbers that can serve as indices. */
static void fill(char *block, int64_t count, size_t size) {
    enum { MOST = 8, WIDEST = 16 };
    int64_t pattern[MOST][WIDEST / sizeof(int64_t)] = {0};
    int period = 1 + draw_below(MOST), rise = draw_below(2);
    bool raw = draw_one_in(4);
    for (int k = 0; k < period; k++)
        if (raw)
            draw_bytes(pattern[k], size);
        else
            pattern[k][0] = draw_number(6);
    for (int64_t k = 0; k < count; k++) {
        int64_t *value = pattern[k % period];
        memcpy(block + (size_t)k * size, value, size);
        *value = (int64_t)((uint64_t)*value + (uint64_t)rise);
    }
}

static ixv_array *wrap_block(int32_t dtype, int32_t ndim, const int64_t *shape, const int64_t *strides) {
    int64_t below = 0, span = 1;
    for (int axis = 0; axis < ndim; axis++) {
        int64_t reach = strides[axis] * (shape[axis] - 1);
        span = span && shape[axis] ? span + (reach < 0 ? -reach : reach) : 0;
        below += reach < 0 ? -reach : 0;
    }
    size_t size = (size_t)ixv_dtype_size(dtype);
    char *block = lend((size_t)span * size), *data = block + (span ? (size_t)below * size : 0);
    fill(block, span, size);
    ixv_array *array;
    uint32_t flags = draw_one_in(16) ? draw_flags(IXV_READ_ONLY) : 0;
    ixv_error *error =
        ixv_wrap_owned(IXV_CPU, 0, data, dtype, ndim, shape, strides, flags, give_back, block, &array);
    if (error)
        give_back(block);
    pool_add(ARRAYS, error, array);
    return array;
}

ixv_array *draw_fitting(int32_t dtype, int64_t length) {
    return length > LIGHT || draw_one_in(2) ? draw_light(ARRAYS)
                                            : wrap_block(dtype, 1, &length, (int64_t[]){1});
}

ixv_array *draw_index(void) {
    int32_t dtype = IXV_I8 + draw_below(IXV_U64 - IXV_I8 + 1);
    return draw_fitting(dtype, draw_one_in(8) ? 9 * draw_below(256) : 4);
}

static void make_vector(void) {
    static const int64_t lengths[] = {4, 4, 4, 0, 1, 2, 3, 5, 8, 33, 64, 255, 257, 1025, 2049, 4100};
    int32_t dtype = draw_dtype();
    wrap_block(dtype, 1, &lengths[draw_below(COUNT_OF(lengths))], (int64_t[]){1});
}

static void make_strided(void) {
    int64_t shape[4], strides[4], dense = 1;
    int ndim = draw_below(COUNT_OF(shape) + 1);
    for (int axis = ndim - 1; axis >= 0; axis--) {
        shape[axis] = (draw_below(6) + 4) % 6;
        strides[axis] = draw_one_in(4) ? draw_below(41) - 20 : dense;
        dense *= shape[axis];
    }
    wrap_block(draw_dtype(), ndim, shape, strides);
}

/* Any layout may be claimed for memory on a GPU, which a CPU queue must never touch. */
static void make_distant(void) {
    static int64_t untouched;
    int64_t shape[LIST_SIZE], strides[LIST_SIZE];
    int32_t ndim = draw_sizes(shape, 4);
    draw_sizes(strides, 4);
    ixv_array *array;
    if (succeeds(
            ixv_wrap(IXV_CUDA, draw_int32(2), &untouched, draw_dtype(), ndim, shape, strides, 0, &array)))
        ixv_release(array);
    MAKE(ARRAYS, ixv_wrap, IXV_CUDA, 0, &untouched, draw_dtype(), 1, (int64_t[]){4}, (int64_t[]){0}, 0);
}

static void make_scalar(void) {
    int64_t value[2] = {draw_number(6)};
    if (draw_one_in(4))
        draw_bytes(value, sizeof value);
    MAKE(ARRAYS, (draw_one_in(2) ? ixv_literal : ixv_scalar), draw_dtype(), value);
}

static void make_range(void) {
    MAKE(ARRAYS, ixv_range, draw_number(3), draw_number(9));
}

static void make_view(void) {
    MAKE(ARRAYS, ixv_view, draw_handle(ARRAYS), draw_int32(2),
         draw_one_in(4) ? draw_handle(ARRAYS) : draw_index(), DRAW_VIEW_FLAGS(0));
}

static void make_paired(void) {
    int32_t axes[LIST_SIZE], count = draw_axes(axes, 4);
    ixv_array *indices[LIST_SIZE];
    for (int k = 0; k < LIST_SIZE; k++)
        indices[k] = k < count ? draw_handle(ARRAYS) : NULL;
    MAKE(ARRAYS, ixv_view_paired, draw_handle(ARRAYS), count, axes, indices, DRAW_VIEW_FLAGS(0));
}

static void make_masked(void) {
    ixv_array *parent = draw_handle(ARRAYS);
    MAKE(ARRAYS, ixv_view_masked, parent, draw_fitting(IXV_BOOL, length_of(parent)));
}

ixv_array *draw_mask(const ixv_array *parent, int32_t axis) {
    int32_t most = ixv_array_ndim(parent) - axis, ndim = most > 0 && axis >= 0 ? 1 + draw_below(most) : 0;
    const int64_t *sizes = ndim ? ixv_array_shape(parent) + axis : NULL;
    int64_t count = 1;
    for (int k = 0; k < ndim; k++)
        count *= sizes[k];
    ixv_array *flat = draw_fitting(IXV_BOOL, count), *mask;
    if (!succeeds(ixv_reshape(flat, ndim, sizes, &mask)))
        return flat;
    pool_add(ARRAYS, NULL, mask);
    return mask;
}

/* A source that aligns is broadcast to the parent, but for leading axes of size 1. */
static void make_masked_axes(void) {
    ixv_array *parent = draw_handle(ARRAYS), *src = draw_handle(ARRAYS), *masked;
    int32_t axis = draw_one_in(2) ? 0 : draw_int32(3), ndim = ixv_array_ndim(parent);
    if (!succeeds(ixv_view_masked_axes(parent, axis, draw_mask(parent, axis), &masked)))
        return;
    REQUIRE(ixv_masked_aligns(masked, masked));
    for (int k = 1, own = ixv_masked_aligns(masked, src) ? ixv_array_ndim(src) : 0; k <= own; k++) {
        int64_t size = ixv_array_shape(src)[own - k];
        REQUIRE(size == 1 || (k <= ndim && size == ixv_array_shape(parent)[ndim - k]));
    }
    pool_add(ARRAYS, NULL, masked);
}

static void ask_alignment(void) {
    int32_t aligns = ixv_masked_aligns(draw_handle(ARRAYS), draw_handle(ARRAYS));
    REQUIRE(aligns == 0 || aligns == 1);
}

/* Half are of the first axis, and end at its last element or one beside it. */
static void make_slice(void) {
    ixv_array *parent = draw_handle(ARRAYS);
    int64_t step = draw_one_in(4) ? -1 - draw_below(2) : draw_number(4), start = draw_below(3);
    if (draw_one_in(2))
        MAKE(ARRAYS, ixv_slice, parent, draw_int32(3), draw_number(5), draw_number(5), step);
    else
        MAKE(ARRAYS, ixv_slice, parent, 0, start, length_of(parent) - start + draw_below(3) - 1, 1);
}

static void make_selected(void) {
    MAKE(ARRAYS, ixv_select, draw_handle(ARRAYS), draw_int32(3), draw_number(5));
}

static void make_permuted(void) {
    int32_t axes[LIST_SIZE], ndim = draw_axes(axes, 5);
    MAKE(ARRAYS, ixv_permute, draw_handle(ARRAYS), ndim, axes);
}

/* The last size is mostly the one that fits. */
static void make_reshaped(void) {
    int64_t shape[LIST_SIZE];
    int32_t ndim = draw_sizes(shape, 5);
    ixv_array *parent = draw_handle(ARRAYS);
    if (ndim > 0 && ndim <= LIST_SIZE && !draw_one_in(8)) {
        shape[ndim - 1] = element_count(parent);
        for (int axis = 0; axis < ndim - 1; axis++)
            shape[ndim - 1] /= shape[axis] > 0 ? shape[axis] : 1;
    }
    MAKE(ARRAYS, ixv_reshape, parent, ndim, shape);
}

/* The last sizes are mostly the parent's. */
static void make_broadcast(void) {
    int64_t shape[LIST_SIZE];
    int32_t ndim = draw_sizes(shape, LIST_SIZE);
    ixv_array *parent = draw_handle(ARRAYS);
    int32_t own = ixv_array_ndim(parent);
    for (int axis = 0; ndim >= own && ndim <= LIST_SIZE && axis < own; axis++)
        if (ixv_array_shape(parent)[axis] != 1 && !draw_one_in(16))
            shape[ndim - own + axis] = ixv_array_shape(parent)[axis];
    MAKE(ARRAYS, ixv_broadcast, parent, ndim, shape);
}

static void make_unary(void) {
    uint32_t op = IXV_NEGATE + (uint32_t)draw_int32(IXV_CONJUGATE - IXV_NEGATE + 2);
    MAKE(ARRAYS, ixv_unary, (int32_t)op, draw_handle(ARRAYS));
}

static void make_binary(void) {
    ixv_array *a = draw_handle(ARRAYS),
              *b = draw_one_in(4) ? draw_handle(ARRAYS) : draw_fitting(draw_dtype(), length_of(a));
    MAKE(ARRAYS, ixv_binary, draw_int32(IXV_COMPLEX + 2), a, b);
}

static void make_where(void) {
    MAKE(ARRAYS, ixv_where, draw_handle(ARRAYS), draw_handle(ARRAYS), draw_handle(ARRAYS));
}

static void make_nullable(void) {
    ixv_array *values = draw_handle(ARRAYS);
    MAKE(ARRAYS, ixv_nullable, values, draw_mask(values, 0));
}

static void make_null_test(void) {
    MAKE(ARRAYS, ixv_is_null, draw_handle(ARRAYS));
}

static void make_filled(void) {
    MAKE(ARRAYS, ixv_fill_null, draw_handle(ARRAYS), draw_handle(ARRAYS));
}

static void make_time(void) {
    static const char *const formats[] = {"tss:", "tsn:", "tsm:UTC", "tsu:+01:00", "tdD", "tdm", "tts",
                                          "ttn",  "tDs",  "tDn",     "tiM",        "l",   "ts",  ""};
    const char *format = formats[draw_below(COUNT_OF(formats))];
    ixv_array *counts = draw_fitting(draw_one_in(4) ? IXV_I32 : IXV_I64, 4), *times;
    ixv_error *error = ixv_as_time(counts, format, &times);
    REQUIRE(error || !strcmp(ixv_array_time_format(times), format));
    REQUIRE(error || ixv_array_is_nullable(times) == ixv_array_is_nullable(counts));
    pool_add(ARRAYS, error, times);
}

static void make_assertion(void) {
    MAKE(ARRAYS, ixv_assert, draw_handle(ARRAYS), draw_handle(ARRAYS));
}

static void make_reinterpreted(void) {
    MAKE(ARRAYS, ixv_reinterpret, draw_handle(ARRAYS), draw_dtype());
}

static void make_cast(void) {
    MAKE(ARRAYS, ixv_cast, draw_handle(ARRAYS), draw_dtype());
}

static void make_stack(void) {
    ixv_array *parts[IXV_MAX_ROW];
    int32_t count = draw_int32(6);
    for (int k = 0; k < IXV_MAX_ROW; k++)
        parts[k] = k < count ? draw_handle(ARRAYS) : NULL;
    MAKE(ARRAYS, ixv_stack, count, parts, draw_int32(3));
}

static void make_lazy_reduction(void) {
    int32_t axes[LIST_SIZE], count = draw_one_in(2) ? -1 : draw_axes(axes, 3);
    MAKE(ARRAYS, ixv_reduce_lazy, draw_handle(ARRAYS), draw_reduction(), count, axes);
}

static void make_bits(void) {
    MAKE(ARRAYS, ixv_bits, draw_handle(ARRAYS), draw_number(20), draw_number(40));
}

static void make_applied(void) {
    int32_t count = draw_int32(4);
    ixv_array *operands[LIST_SIZE];
    for (int k = 0; k < LIST_SIZE; k++)
        operands[k] = k < count ? draw_handle(ARRAYS) : NULL;
    MAKE(ARRAYS, ixv_apply, draw_handle(FUNCTORS), draw_dtype(), count, operands);
}

static void pass_through_dlpack(void) {
    void *managed;
    ixv_array *array = draw_handle(ARRAYS), *back;
    uint32_t flags = draw_flags(IXV_DLPACK_LEGACY | IXV_READ_ONLY);
    if (!succeeds(ixv_to_dlpack(array, flags, &managed)))
        return;
    REQUIRE(succeeds(ixv_from_dlpack(managed, flags, &back)));
    REQUIRE(ixv_array_dtype(back) == ixv_array_dtype(array) && element_count(back) == element_count(array));
    REQUIRE(ixv_array_same(array, back) == ixv_array_same(back, array));
    pool_add(ARRAYS, NULL, back);
}

const Move array_moves[] = {
    make_vector,         make_vector,    make_strided,       make_distant,  make_scalar,
    make_range,          make_view,      make_view,          make_paired,   make_masked,
    make_masked_axes,    ask_alignment,  make_slice,         make_selected, make_permuted,
    make_reshaped,       make_broadcast, make_unary,         make_binary,   make_where,
    make_cast,           make_bits,      make_applied,       make_stack,    make_lazy_reduction,
    pass_through_dlpack, make_assertion, make_reinterpreted, make_nullable, make_nullable,
    make_null_test,      make_filled,    make_time,          NULL};
