/* Reductions. */
#include <math.h>

#include "support.h"

GPU_TEST(reduce)

static ixv_array *reduce(ixv_array *src, int32_t op, int32_t count, const int32_t *axes) {
    ixv_array *out;
    OK(ixv_reduce(queue, src, op, count, axes, 0, &out));
    return keep(out);
}

static ixv_array *reduce_with(ixv_array *src, ixv_functor *function, ixv_array *initial, int32_t count,
                              const int32_t *axes) {
    ixv_array *out;
    OK(ixv_reduce_with(queue, src, function, initial, count, axes, 0, &out));
    return keep(out);
}

#define ALL -1, NULL
#define AXES(...) LIST(int32_t, __VA_ARGS__)

/* Sums a row-major array of three axes along those in `bits`, leaving out the rows that `index` skips. */
static void check_sums(const int64_t *shape, unsigned bits, bool reversed, ixv_functor *function) {
    int64_t count = shape[0] * shape[1] * shape[2], *index = host_memory((size_t)shape[0] * sizeof *index);
    int32_t *values = host_memory((size_t)count * sizeof *values), axes[3], axis_count = 0;
    int64_t strides[3], results = 1;
    for (int k = 0; k < 3; k++) {
        int axis = reversed ? k : 2 - k;
        strides[axis] = bits >> axis & 1 ? 0 : results;
        results *= bits >> axis & 1 ? 1 : shape[axis];
        if (bits >> axis & 1)
            axes[axis_count++] = reversed ? 2 - axis : axis;
    }
    Number *expected = host_memory((size_t)results * sizeof *expected);
    for (int64_t k = 0; k < shape[0]; k++)
        index[k] = function && random_below(3) == 0 ? -1 : k;
    for (int64_t k = 0; k < results; k++)
        expected[k] = function ? 7 : 0;
    for (int64_t k = 0; k < count; k++) {
        int64_t row = k / shape[2] / shape[1];
        values[k] = (int32_t)random_below(200) - 100;
        expected[row * strides[0] + k / shape[2] % shape[1] * strides[1] + k % shape[2] * strides[2]] +=
            index[row] < 0 ? 0 : values[k];
    }
    ixv_array *src = upload(IXV_I32, 3, shape, values);
    src = function ? view(src, 0, upload(IXV_I64, 1, shape, index), IXV_SKIP) : src;
    src = reversed ? permute(src, AXES(2, 1, 0)) : src;
    CHECK_NUMBERS(function ? reduce_with(src, function, literal(IXV_I64, 7), axis_count, axes)
                           : reduce(src, IXV_ADD, axis_count, axes),
                  results, expected);
}

static const int64_t shapes[][3] = {{1, 1, 1}, {5, 7, 3}, {3, 20, 4100}, {40003, 1, 3}, {70, 300, 36}};

CASE(reduce, sums_along_any_axes_match_a_loop) {
    for (int k = 0; k < COUNT_OF(shapes); k++)
        for (unsigned bits = 0; bits < 16; bits++) {
            note("shape %d, axes %u", k, bits);
            check_sums(shapes[k], bits % 8, bits >= 8, NULL);
        }
}

GPU_TEST(reduce_with)

CASE(reduce_with, a_functor_leaves_out_what_is_skipped_and_adds_its_initial_value_once) {
    ixv_functor *add = functor("int32_t f(int32_t a, int32_t b) { return a + b; }");
    for (int k = 0; k < COUNT_OF(shapes); k++)
        for (unsigned bits = 0; bits < 8; bits++) {
            note("shape %d, axes %u", k, bits);
            check_sums(shapes[k], bits, false, add);
        }
}

CASE(reduce_with, a_functor_has_state_and_may_fail) {
    ixv_functor *multiply = functor_with("uint64_t f(uint64_t a, uint64_t b, const uint64_t *modulus) {"
                                         "    if (!a || !b) fail(9);"
                                         "    return a * b % *modulus; }",
                                         &(uint64_t){1000003}, 8, 0);
    ixv_array *one = literal(IXV_I64, 1), *out;
    /* Wilson's theorem. */
    CHECK_VALUES(reduce_with(counting(IXV_U64, 1, SHAPE(1000002)), multiply, one, ALL), 1000002);
    reduce_with(counting(IXV_U64, 0, SHAPE(100000)), multiply, one, ALL);
    ixv_error *error = FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 9 (the result means nothing)");
    CHECK_INT(ixv_error_position(error), -1);
    CHECK_VALUES(reduce_with(zeros(IXV_U64, SHAPE(2, 0)), multiply, literal(IXV_I64, 4), AXES(1)), 4, 4);
    FAILS(ixv_reduce_with(queue, I64(1), multiply, literal(IXV_F64, 0.5), ALL, 0, &out), IXV_ERROR_TYPE,
          "`initial`");
}

GPU_TEST(reduce_types)

CASE(reduce_types, each_operation_has_numpys_type_and_value) {
    const struct {
        int32_t dtype, op, result;
        Number value;
    } rows[] = {
        {IXV_BOOL, IXV_ADD, IXV_I64, 3},
        {IXV_BOOL, IXV_MINIMUM, IXV_BOOL, 1},
        {IXV_U8, IXV_MULTIPLY, IXV_U64, 600},
        {IXV_I8, IXV_MAXIMUM, IXV_I8, 100},
        {IXV_U32, IXV_MINIMUM, IXV_U32, 2},
        {IXV_F16, IXV_ADD, IXV_F16, 105},
        {IXV_BF16, IXV_MULTIPLY, IXV_BF16, 600},
        {IXV_F32, IXV_MAXIMUM, IXV_F32, 100},
        {IXV_COMPLEX64, IXV_ADD, IXV_COMPLEX64, 105},
        {IXV_COMPLEX128, IXV_MULTIPLY, IXV_COMPLEX128, 600},
        {IXV_F64, IXV_LOGICAL_AND, IXV_BOOL, 1},
        {IXV_I16, IXV_LOGICAL_OR, IXV_BOOL, 1},
    };
    for (int k = 0; k < COUNT_OF(rows); k++) {
        note("%s of %s", ixv_op_name(rows[k].op), ixv_dtype_name(rows[k].dtype));
        ixv_array *result = reduce(VECTOR(rows[k].dtype, 3, 100, 2), rows[k].op, ALL);
        CHECK_INT(ixv_array_dtype(result), rows[k].result);
        CHECK_INT(ixv_array_ndim(result), 0);
        CHECK_VALUES(result, rows[k].value);
    }
    CHECK_VALUES(reduce(F64(1, NAN, 2), IXV_MAXIMUM, ALL), NAN);
    CHECK_VALUES(reduce(F64(1, 0, 2), IXV_LOGICAL_AND, ALL), 0);
    CHECK_VALUES(reduce(on_host(IXV_I64, SHAPE(2), (int64_t[]){4, 5}), IXV_ADD, ALL), 9);
}

CASE(reduce_types, no_elements_give_the_identity_or_an_error) {
    ixv_array *none = zeros(IXV_F64, SHAPE(0, 2)), *out;
    CHECK_BYTES(reduce(view(F64(1), 0, on_host(IXV_I64, SHAPE(0), NULL), 0), IXV_ADD, ALL), &(double){0});
    CHECK_VALUES(reduce(none, IXV_MULTIPLY, AXES(0)), 1, 1);
    CHECK_VALUES(reduce(none, IXV_LOGICAL_AND, ALL), 1);
    CHECK_INT(element_count(reduce(none, IXV_MINIMUM, AXES(1))), 0);
    CHECK_VALUES(reduce(view(F64(1), 0, I64(-1, -1), IXV_SKIP), IXV_MINIMUM, ALL), INFINITY);
    FAILS(ixv_reduce(queue, none, IXV_MAXIMUM, ALL, 0, &out), IXV_ERROR_SHAPE, "no maximum of no elements");
    FAILS(ixv_reduce(queue, none, IXV_DIVIDE, ALL, 0, &out), IXV_ERROR_ARGUMENT, "`op` is divide");
    FAILS(ixv_reduce(queue, none, IXV_ADD, AXES(2), 0, &out), IXV_ERROR_SHAPE, "no axis 2");
    FAILS(ixv_reduce(queue, none, IXV_ADD, AXES(1, 1), 0, &out), IXV_ERROR_SHAPE, "axis 1 is given twice");
    FAILS(ixv_reduce(queue, VECTOR(IXV_COMPLEX64, 1), IXV_MINIMUM, ALL, 0, &out), IXV_ERROR_TYPE,
          "complex64");
}

CASE(reduce_types, a_bad_index_is_left_out_and_a_dropped_result_is_zero) {
    ixv_array *data = F64(2, 3, 4), *many = counting(IXV_F64, 1, SHAPE(100000));
    ixv_array *product = reduce(view(data, 0, I64(2, 9, 1, -1), 0), IXV_MULTIPLY, ALL);
    ixv_array *dropped = reduce(view(many, 0, range(0, 100000), IXV_INBOUNDS), IXV_MAXIMUM, ALL);
    ixv_error *error =
        BAD_INDEX(ixv_sync(queue), .index = 9, .position = 1, .extent = 3, .count = 2, .dropped = 1);
    CHECK_TEXT(ixv_error_operation(error), "reduce(multiply)");
    CHECK_VALUES(product, 12);
    CHECK_VALUES(dropped, 0);
    product = reduce(view(data, 0, I64(2, 9), IXV_STRICT), IXV_MULTIPLY, ALL);
    BAD_INDEX(ixv_sync(queue), .index = 9, .position = 1, .extent = 3, .count = 1);
    CHECK_VALUES(product, 0);
}

CASE(reduce_types, a_float_sum_is_accurate_and_has_the_same_bits_with_any_threads) {
    enum { COUNT = 3000001 };
    float *values = host_memory(COUNT * sizeof *values);
    Number exact = 0;
    for (int k = 0; k < COUNT; k++)
        exact += values[k] = (float)random_below(1000000) / 7;
    ixv_array *data = upload(IXV_F32, SHAPE(COUNT), values);
    float *first = download(reduce(data, IXV_ADD, ALL));
    CHECK(fabsl(*first - exact) < 1e-6 * exact);
    for (int threads = 1; threads < 8; threads++) {
        OK(ixv_set_threads(threads));
        CHECK_BYTES(reduce(data, IXV_ADD, ALL), first);
    }
    OK(ixv_set_threads(0));
}

GPU_TEST(large_reduce)

GPU_CASE(large_reduce, counts_past_32_bits) {
    ixv_array *cycle = broadcast(I32(1, 2, 3, 4), SHAPE((INT64_C(1) << 30) + 1, 4));
    CHECK_VALUES(reduce(cycle, IXV_ADD, ALL), 10 * ((INT64_C(1) << 30) + 1));
}
