/* Searches among sorted keys, against plain loops. */
#include <math.h>

#include "support.h"

GPU_TEST(search)

static ixv_array *search(ixv_array *sorted, ixv_array *values, uint32_t flags) {
    ixv_array *result;
    OK(ixv_searchsorted(queue, sorted, values, flags, &result));
    CHECK_INT(ixv_array_dtype(result), IXV_I64);
    CHECK_INT(ixv_array_ndim(result), ixv_array_ndim(values));
    return keep(result);
}

static void check_search(int32_t dtype, int64_t key_count, int64_t count) {
    Number lowest = dtype >= IXV_U8 && dtype <= IXV_U64 ? 0 : -60;
    Number *keys = host_memory((size_t)key_count * sizeof *keys),
           *values = host_memory((size_t)count * sizeof *keys);
    Number *left = host_memory((size_t)count * sizeof *keys),
           *right = host_memory((size_t)count * sizeof *keys);
    for (int64_t k = 0; k < key_count; k++)
        keys[k] = (k ? keys[k - 1] : lowest + 1) + (Number)random_below(3);
    for (int64_t k = 0; k < count; k++) {
        values[k] = lowest + (Number)random_below(key_count + 9);
        right[k] = 1;
        for (int64_t at = 0; at < key_count; at++) {
            left[k] += keys[at] < values[k];
            right[k] += keys[at] <= values[k];
        }
    }
    ixv_array *sorted = vector(dtype, key_count, keys), *wanted = vector(dtype, count, values);
    CHECK_NUMBERS(search(sorted, wanted, 0), count, left);
    CHECK_NUMBERS(search(sorted, wanted, IXV_RIGHT | IXV_ONE_BASED), count, right);
}

CASE(search, every_type_and_size_finds_both_sides) {
    for (int32_t dtype = IXV_I8; dtype <= IXV_F64; dtype++) {
        note("%s", ixv_dtype_name(dtype));
        check_search(dtype, 90, 100);
    }
    for (int64_t keys = 0; keys < 10; keys++)
        check_search(IXV_I32, keys, 4 * keys + 1);
    check_search(IXV_F32, 100, 20001);
    CHECK_VALUES(search(upload(IXV_BOOL, SHAPE(3), (uint8_t[]){0, 9, 1}), BOOLS(0, 1), IXV_RIGHT), 1, 3);
}

CASE(search, zeros_are_equal_and_nans_are_last) {
    for (int32_t dtype = IXV_F16; dtype <= IXV_F64; dtype++) {
        ixv_array *sorted = VECTOR(dtype, -INFINITY, -1, 0, -0.0, INFINITY, -NAN, NAN);
        ixv_array *values = VECTOR(dtype, -INFINITY, -0.0, 0, INFINITY, NAN, -NAN);
        CHECK_VALUES(search(sorted, values, 0), 0, 2, 2, 4, 5, 5);
        CHECK_VALUES(search(sorted, values, IXV_RIGHT), 1, 4, 4, 5, 7, 7);
    }
}

CASE(search, types_that_differ_are_compared_without_loss) {
    CHECK_VALUES(search(I32(1, 2, 3), F64(1.5, 3, -1e30), 0), 1, 2, 0);
    CHECK_VALUES(search(U8(1, 255), literal(IXV_I64, 300), 0), 2);
    CHECK_VALUES(search(U8(0, 255), literal(IXV_I64, -1), IXV_RIGHT), 0);
    Number large = 0x1p62L;
    CHECK_VALUES(search(I64(-1, large, large + 1), VECTOR(IXV_U64, 0, large + 1, UINT64_MAX), 0), 1, 2, 3);
    CHECK_VALUES(search(VECTOR(IXV_U64, 0, large, large + 1, UINT64_MAX), I64(-1, large), IXV_RIGHT), 0, 2);
}

CASE(search, any_source_is_taken) {
    ixv_array *values = permute(counting(IXV_I64, 0, SHAPE(2, 3)), LIST(int32_t, 1, 0));
    CHECK_VALUES(search(slice(range(0, 9), 0, 0, 5, 2), values, 0), 0, 2, 1, 2, 1, 3);
    CHECK_VALUES(search(on_host(IXV_F64, SHAPE(2), (double[]){1, 2}), scalar(IXV_F64, 2), 0), 1);
    CHECK_INT(element_count(search(F64(1), zeros(IXV_F64, SHAPE(2, 0)), 0)), 0);
    const int64_t *any = download(search(I32(5, 1, 9, 0, 3), I32(-1, 2, 4, 10), 0));
    for (int k = 0; k < 4; k++)
        CHECK(any[k] >= 0 && any[k] <= 5);
}

CASE(search, a_skipped_key_is_the_greatest_and_a_skipped_value_gives_zero) {
    CHECK_VALUES(search(masked(F64(1, 2, 0), BOOLS(1, 1, 0)), F64(INFINITY), IXV_RIGHT), 2);
    CHECK_VALUES(search(masked(I32(1, 2, 0), BOOLS(1, 1, 0)), I32(50), 0), 2);
    CHECK_VALUES(search(I32(-2, -1), masked(I32(5, 5), BOOLS(0, 1)), IXV_ONE_BASED), 0, 3);
}

CASE(search, a_bad_value_is_skipped_and_only_a_strict_or_trusted_index_drops_it) {
    ixv_array *keys = I32(-2, -1, 7), *index = I64(2, 5);
    ixv_array *own = search(keys, view(keys, 0, index, 0), 0), *later = search(keys, keys, 0);
    ixv_array *trusting = search(view(keys, 0, I64(0, 1), IXV_INBOUNDS), keys, 0);
    ixv_error *fault =
        BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .extent = 3, .count = 1, .dropped = 1);
    CHECK_TEXT(ixv_error_operation(fault), "searchsorted");
    CHECK_VALUES(own, 2, 0);
    CHECK_VALUES(later, 0, 1, 2);
    CHECK_VALUES(trusting, 0, 0, 0);

    ixv_array *strict = search(view(keys, 0, index, IXV_STRICT), keys, IXV_ONE_BASED);
    BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .extent = 3, .count = 1);
    CHECK_VALUES(strict, 0, 0, 0);
}

CPU_CASE(search, what_has_no_order_is_refused) {
    ixv_array *out;
    FAILS(ixv_searchsorted(queue, zeros(IXV_F32, SHAPE(2, 2)), F64(1), 0, &out), IXV_ERROR_SHAPE, "(2, 2)");
    FAILS(ixv_searchsorted(queue, F64(1), zeros(IXV_COMPLEX64, SHAPE(2)), 0, &out), IXV_ERROR_TYPE,
          "complex64");
}
