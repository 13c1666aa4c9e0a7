/* Scans, against plain loops. */
#include <complex.h>
#include <math.h>
#include <string.h>

#include "support.h"

GPU_TEST(scan)

static const int32_t ops[] = {IXV_ADD, IXV_MULTIPLY, IXV_MINIMUM, IXV_MAXIMUM};

static ixv_array *scan(ixv_array *src, int32_t op, int32_t axis, uint32_t flags) {
    ixv_array *result;
    OK(ixv_scan(queue, src, op, axis, flags, &result));
    return keep(result);
}

static Number combine(int32_t op, Number a, Number b) {
    if (op == IXV_ADD || op == IXV_MULTIPLY)
        return op == IXV_ADD ? a + b : a * b;
    return (op == IXV_MINIMUM ? a < b : a > b) ? a : b;
}

/* The numbers must be such that no grouping rounds. An exclusive scan must be a sum. */
static void check_scan(ixv_array *src, int32_t op, int32_t axis, uint32_t flags) {
    const int64_t *shape = ixv_array_shape(src);
    int64_t count = element_count(src), inner = 1;
    for (int later = axis + 1; later < ixv_array_ndim(src); later++)
        inner *= shape[later];
    const void *elements = download(src);
    Number *expected = host_memory((size_t)count * sizeof *expected);
    for (int64_t k = 0; k < count; k++) {
        bool starts = k / inner % shape[axis] == 0;
        int64_t own = flags & IXV_EXCLUSIVE ? k - inner : k;
        Number value = starts && own != k ? 0 : load_number(ixv_array_dtype(src), elements, own);
        expected[k] = starts ? value : combine(op, expected[k - inner], value);
    }
    ixv_array *result = scan(src, op, axis, flags);
    CHECK(!memcmp(ixv_array_shape(result), shape, (size_t)ixv_array_ndim(src) * sizeof *shape));
    CHECK_NUMBERS(result, count, expected);
}

static ixv_array *random_array(int32_t dtype, int64_t limit, int32_t ndim, const int64_t *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < ndim; axis++)
        count *= shape[axis];
    void *host = host_memory((size_t)(count * ixv_dtype_size(dtype)));
    for (int64_t k = 0; k < count; k++)
        store_number(dtype, host, k, (Number)random_below(limit));
    return upload(dtype, ndim, shape, host);
}

CASE(scan, every_type_and_operation_has_the_type_of_a_reduction) {
    for (int32_t dtype = IXV_BOOL; dtype <= IXV_COMPLEX128; dtype++)
        for (int k = 0; k < (dtype < IXV_COMPLEX64 ? 4 : 2); k++) {
            note("%s of %s", ixv_op_name(ops[k]), ixv_dtype_name(dtype));
            ixv_array *src = dtype == IXV_BOOL ? BOOLS(1, 1, 0, 1, 0, 0, 1, 1, 1, 0)
                                               : VECTOR(dtype, 2, 3, 1, 1, 4, 1, 2, 1, 0, 5);
            check_scan(src, ops[k], 0, 0);
            bool widens = k < 2 && dtype <= IXV_U64;
            CHECK_INT(ixv_array_dtype(scan(src, ops[k], 0, 0)), !widens           ? dtype
                                                                : dtype >= IXV_U8 ? IXV_U64
                                                                                  : IXV_I64);
        }
}

CASE(scan, every_shape_is_scanned_along_its_axis) {
    static const int64_t shapes[][3] = {
        {1, 1, 1},    {1, 2049, 1},  {1, 70001, 1}, {2, 16384, 1}, {3, 16385, 1}, {1000, 3, 1}, {300, 8, 1},
        {37, 100, 1}, {1, 33001, 3}, {5, 700, 7},   {1, 2500, 40}, {2, 9, 1031},  {70, 1, 5}};
    for (int k = 0; k < COUNT_OF(shapes); k++) {
        note("shape %d", k);
        OK(ixv_set_threads(k % 2 ? 1 : 6));
        ixv_array *src = random_array(k % 3 ? IXV_F32 : IXV_U8, 10, 3, shapes[k]);
        check_scan(src, IXV_ADD, 1, 0);
        check_scan(src, IXV_ADD, 1, IXV_EXCLUSIVE);
        check_scan(binary(IXV_ADD, src, reshape(range(0, shapes[k][1]), SHAPE(shapes[k][1], 1))), IXV_MAXIMUM,
                   1, 0);
    }
    OK(ixv_set_threads(0));
}

CASE(scan, any_source_is_taken) {
    ixv_array *cube = random_array(IXV_I32, 100, SHAPE(4, 5, 6));
    for (int32_t axis = 0; axis < 3; axis++) {
        check_scan(permute(cube, LIST(int32_t, 2, 0, 1)), IXV_ADD, axis, IXV_EXCLUSIVE);
        check_scan(view(cube, 1, I64(4, 0, 0), 0), IXV_MINIMUM, axis, 0);
    }
    check_scan(slice(random_array(IXV_F32, 9, SHAPE(100)), 0, 1, 99, 1), IXV_ADD, 0, 0);
    check_scan(slice(range(0, 50), 0, 49, 25, -2), IXV_ADD, 0, 0);
    CHECK_VALUES(scan(on_host(IXV_F64, SHAPE(3), (double[]){1, 2, 4}), IXV_ADD, 0, 0), 1, 3, 7);
    CHECK_VALUES(scan(broadcast(scalar(IXV_F32, 2), SHAPE(3)), IXV_MULTIPLY, 0, 0), 2, 4, 8);
    CHECK_INT(element_count(scan(zeros(IXV_F32, SHAPE(3, 0)), IXV_MINIMUM, 1, 0)), 0);
    CHECK_INT(element_count(scan(zeros(IXV_F32, SHAPE(3, 0)), IXV_ADD, 0, IXV_EXCLUSIVE)), 0);
}

CASE(scan, an_exclusive_scan_starts_with_the_result_of_no_elements) {
    CHECK_BYTES(scan(F64(-0.0, 2), IXV_ADD, 0, IXV_EXCLUSIVE), ((double[]){0, -0.0}));
    CHECK_VALUES(scan(I32(2, 3, 4), IXV_MULTIPLY, 0, IXV_EXCLUSIVE), 1, 2, 6);
    CHECK_VALUES(scan(I32(2, 3, 1), IXV_MINIMUM, 0, IXV_EXCLUSIVE), INT32_MAX, 2, 2);
    CHECK_VALUES(scan(VECTOR(IXV_F16, 2, 3, 1), IXV_MAXIMUM, 0, IXV_EXCLUSIVE), -INFINITY, 2, 3);
    CHECK_VALUES(scan(BOOLS(1, 0, 1), IXV_MINIMUM, 0, IXV_EXCLUSIVE), 1, 1, 0);
}

CASE(scan, special_values_go_as_in_a_loop) {
    CHECK_BYTES(scan(F64(-0.0, -0.0, 0, -0.0), IXV_ADD, 0, 0), ((double[]){-0.0, -0.0, 0, 0}));
    CHECK_VALUES(scan(F64(1, INFINITY, -INFINITY, 1), IXV_ADD, 0, 0), 1, INFINITY, NAN, NAN);
    CHECK_VALUES(scan(F64(2, 1, NAN, 0), IXV_MINIMUM, 0, 0), 2, 1, NAN, NAN);
    CHECK_VALUES(scan(F64(NAN, 1), IXV_MAXIMUM, 0, 0), NAN, NAN);
    CHECK_VALUES(scan(I64(INT64_MAX, 1), IXV_ADD, 0, 0), INT64_MAX, INT64_MIN);
    CHECK_VALUES(scan(upload(IXV_BOOL, SHAPE(3), (uint8_t[]){7, 0, 255}), IXV_ADD, 0, 0), 1, 1, 2);
    double complex turns[] = {1 + 2 * I, I, 3 - I}, products[] = {1 + 2 * I, -2 + I, -5 + 5 * I};
    CHECK_BYTES(scan(upload(IXV_COMPLEX128, SHAPE(3), turns), IXV_MULTIPLY, 0, 0), products);
}

CASE(scan, halves_run_in_f32) {
    for (int32_t dtype = IXV_F16; dtype <= IXV_BF16; dtype++) {
        ixv_array *sums = scan(broadcast(scalar(dtype, 1), SHAPE(40000)), IXV_ADD, 0, 0);
        CHECK_BYTES(sums, download(cast(range(1, 40000), dtype)));
    }
}

/* Weights of 0 among others that round, as for sampling by a search of their sums. */
CASE(scan, a_sum_never_falls_and_has_the_same_bits_for_any_number_of_threads) {
    enum { COUNT = 300000 };
    float *weights = host_memory(COUNT * sizeof *weights);
    for (int k = 0; k < COUNT; k++)
        weights[k] = random_below(2) ? 0 : (float)random_below(1000) / 777;
    ixv_array *src = upload(IXV_F32, SHAPE(COUNT), weights);
    OK(ixv_set_threads(1));
    const float *sums = download(scan(src, IXV_ADD, 0, 0));
    OK(ixv_set_threads(4));
    CHECK_BYTES(scan(src, IXV_ADD, 0, 0), sums);
    CHECK_BYTES(slice(scan(src, IXV_ADD, 0, IXV_EXCLUSIVE), 0, 1, COUNT - 1, 1), sums);
    OK(ixv_set_threads(0));
    double exact = weights[0];
    for (int k = 1; k < COUNT; k++) {
        exact += weights[k];
        CHECK(weights[k] > 0 ? sums[k] >= sums[k - 1] : sums[k] == sums[k - 1]);
        CHECK(fabs(sums[k] - exact) <= 1e-4 * exact);
    }
}

CASE(scan, a_skipped_element_changes_nothing) {
    ixv_array *src = masked(F64(9, 2, 9, 3), BOOLS(0, 1, 0, 1));
    CHECK_VALUES(scan(src, IXV_ADD, 0, 0), 0, 2, 2, 5);
    CHECK_VALUES(scan(src, IXV_MULTIPLY, 0, 0), 1, 2, 2, 6);
    CHECK_VALUES(scan(src, IXV_MINIMUM, 0, 0), INFINITY, 2, 2, 2);
    CHECK_VALUES(scan(view(I32(-4, -5), 0, I64(7, 1, 0), IXV_SKIP), IXV_MAXIMUM, 0, 0), INT32_MIN, -5, -4);
}

CASE(scan, a_bad_element_is_skipped_and_only_a_strict_or_trusted_index_drops_it) {
    ixv_array *x = F64(2, 3), *index = I64(0, 5, 1);
    ixv_array *own = scan(view(x, 0, index, 0), IXV_MULTIPLY, 0, 0);
    ixv_array *later = scan(view(x, 0, I64(1, 1), 0), IXV_ADD, 0, 0), *dense = scan(x, IXV_ADD, 0, 0);
    ixv_array *trusting = scan(view(x, 0, I64(1, 1), IXV_INBOUNDS), IXV_MULTIPLY, 0, IXV_EXCLUSIVE);
    ixv_error *fault =
        BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .extent = 2, .count = 1, .dropped = 1);
    CHECK_TEXT(ixv_error_operation(fault), "scan(multiply)");
    CHECK_VALUES(own, 2, 2, 6);
    CHECK_VALUES(later, 3, 6);
    CHECK_VALUES(dense, 2, 5);
    CHECK_VALUES(trusting, 0, 0);

    ixv_array *strict = scan(view(x, 0, index, IXV_STRICT), IXV_MULTIPLY, 0, 0);
    BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .extent = 2, .count = 1);
    CHECK_VALUES(strict, 0, 0, 0);
}

CPU_CASE(scan, what_has_no_scan_is_refused) {
    ixv_array *out;
    FAILS(ixv_scan(queue, F64(1), IXV_SUBTRACT, 0, 0, &out), IXV_ERROR_ARGUMENT, "subtract");
    FAILS(ixv_scan(queue, zeros(IXV_COMPLEX64, SHAPE(2)), IXV_MINIMUM, 0, 0, &out), IXV_ERROR_TYPE,
          "complex64");
    FAILS(ixv_scan(queue, scalar(IXV_F32, 1), IXV_ADD, 0, 0, &out), IXV_ERROR_SHAPE, "no axis 0");
}
