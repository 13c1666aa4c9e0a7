/* Distinct elements, against plain loops. */
#include <math.h>

#include "support.h"

GPU_TEST(unique)

typedef struct Distinct {
    ixv_array *values, *first, *inverse, *counts;
} Distinct;

/* `wanted` has a bit for each result after the values. */
static Distinct some_of(ixv_array *src, uint32_t flags, unsigned wanted) {
    Distinct found = {0};
    OK(ixv_unique(queue, src, flags, &found.values, wanted & 1 ? &found.first : NULL,
                  wanted & 2 ? &found.inverse : NULL, wanted & 4 ? &found.counts : NULL));
    CHECK_INT(ixv_array_dtype(found.values), ixv_array_dtype(src));
    return (Distinct){keep(found.values), keep(found.first), keep(found.inverse), keep(found.counts)};
}

static Distinct unique(ixv_array *src, uint32_t flags) {
    return some_of(src, flags, 7);
}

/* The elements are below LIMIT, and not all of those occur. */
static void check_unique(int32_t dtype, int64_t count, unsigned wanted) {
    enum { LIMIT = 120 };
    Number *numbers = host_memory((size_t)count * sizeof *numbers),
           *inverse = host_memory((size_t)count * sizeof *numbers);
    Number values[LIMIT], first[LIMIT], counts[LIMIT] = {0};
    for (int64_t k = 0; k < count; k++)
        numbers[k] = (Number)(random_below(LIMIT) & ~4);
    int distinct = 0;
    for (int value = 0; value < LIMIT; value++) {
        for (int64_t k = count - 1; k >= 0; k--)
            if (numbers[k] == value) {
                values[distinct] = value;
                first[distinct] = (Number)k;
                counts[distinct]++;
                inverse[k] = distinct;
            }
        distinct += counts[distinct] > 0;
    }
    Distinct found = some_of(vector(dtype, count, numbers), 0, wanted);
    CHECK_NUMBERS(found.values, distinct, values);
    if (found.first)
        CHECK_NUMBERS(found.first, distinct, first);
    if (found.inverse)
        CHECK_NUMBERS(found.inverse, count, inverse);
    if (found.counts)
        CHECK_NUMBERS(found.counts, distinct, counts);
}

CASE(unique, every_type_gives_any_of_the_results) {
    for (int32_t dtype = IXV_I8; dtype <= IXV_F64; dtype++) {
        note("%s", ixv_dtype_name(dtype));
        check_unique(dtype, 100, (unsigned)dtype % 8);
    }
    check_unique(IXV_I32, 1, 7);
    check_unique(IXV_I32, 40000, 7);
    CHECK_VALUES(unique(upload(IXV_BOOL, SHAPE(3), (uint8_t[]){9, 0, 1}), 0).counts, 1, 2);
}

CASE(unique, the_first_zero_and_the_first_nan_stand_for_the_rest) {
    Distinct found = unique(F64(NAN, -0.0, INFINITY, 0, -NAN, -3, NAN), IXV_ONE_BASED);
    CHECK_BYTES(found.values, ((double[]){-3, -0.0, INFINITY, NAN}));
    CHECK_VALUES(found.first, 6, 2, 3, 1);
    CHECK_VALUES(found.inverse, 4, 2, 3, 2, 4, 1, 4);
    CHECK_VALUES(found.counts, 1, 2, 1, 3);
}

CASE(unique, any_source_is_taken_in_row_major_order) {
    ixv_array *host = on_host(IXV_I32, SHAPE(2, 3), (int32_t[]){5, -1, 5, 7, 7, -1});
    Distinct found = unique(permute(host, LIST(int32_t, 1, 0)), 0);
    CHECK_VALUES(found.first, 2, 0, 1);
    CHECK_VALUES(found.inverse, 1, 2, 0, 2, 1, 0);
    CHECK_INT(ixv_array_shape(found.inverse)[0], 3);
    CHECK_VALUES(unique(scalar(IXV_F32, 4), 0).values, 4);
    found = unique(zeros(IXV_F32, SHAPE(2, 0)), 0);
    CHECK_INT(element_count(found.values) + element_count(found.first) + element_count(found.counts), 0);
    CHECK_INT(ixv_array_ndim(found.inverse), 2);
}

CASE(unique, a_skipped_element_is_left_out) {
    Distinct found = unique(masked(I32(1, 8, 0, 3, 8), BOOLS(0, 1, 0, 1, 1)), 0);
    CHECK_VALUES(found.values, 3, 8);
    CHECK_VALUES(found.first, 3, 1);
    CHECK_VALUES(found.inverse, -1, 1, -1, 0, 1);
    CHECK_VALUES(found.counts, 1, 2);
    found = unique(masked(I32(1, 2), BOOLS(0, 0)), IXV_ONE_BASED);
    CHECK_INT(element_count(found.values), 0);
    CHECK_VALUES(found.inverse, 0, 0);
}

CASE(unique, it_returns_its_own_fault_or_an_earlier_one) {
    ixv_array *out, *bad = view(I32(1, 2), 0, I64(0, 5), 0);
    ixv_error *fault = BAD_INDEX(ixv_unique(queue, masked(bad, BOOLS(1, 1)), 0, &out, NULL, NULL, NULL),
                                 .index = 5, .position = 1, .extent = 2, .count = 1);
    CHECK_TEXT(ixv_error_operation(fault), "unique");
    CHECK(!out);
    copy(bad);
    fault = BAD_INDEX(ixv_unique(queue, I32(1), 0, &out, NULL, NULL, NULL), .index = 5, .position = 1,
                      .extent = 2, .count = 1);
    CHECK_TEXT(ixv_error_operation(fault), "copy");
    FAILS(ixv_unique(queue, zeros(IXV_COMPLEX64, SHAPE(2)), 0, &out, NULL, NULL, NULL), IXV_ERROR_TYPE,
          "complex64");
}
