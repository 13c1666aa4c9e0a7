/* for_each, its relatives, and bulk. */
#include "support.h"

GPU_TEST(each)

static const char *const count_at =
    "void f(int64_t k, ixv_i32_1d seen) { ixv_set(seen, k, ixv_get(seen, k) + 1); }";

CASE(each, bytes_are_changed_at_any_alignment_and_tail) {
    enum { LENGTH = 70001 };
    ixv_functor *step = functor("void f(uint8_t *x) { *x += 1; }");
    uint8_t *expected = host_memory(LENGTH);
    ixv_array *data = zeros(IXV_U8, SHAPE(LENGTH));
    const int64_t counts[] = {0, 1, 15, 16, 17, 4095, 4113, LENGTH - 17};
    for (int64_t start = 0; start <= 17; start++)
        for (int k = 0; k < COUNT_OF(counts); k++) {
            OK(ixv_for_each(queue, slice(data, 0, start, counts[k], 1), step, 0, 0));
            for (int64_t at = start; at < start + counts[k]; at++)
                expected[at]++;
        }
    CHECK_BYTES(data, expected);
}

CASE(each, copies_are_seen_once_at_any_alignment_and_tail) {
    enum { LENGTH = 5003 };
    ixv_array *numbers = counting(IXV_I16, 0, SHAPE(LENGTH)), *seen = zeros(IXV_I32, SHAPE(LENGTH));
    ixv_functor *count = bind_arrays(functor(count_at), ARRAYS(seen));
    int32_t *expected = host_memory(LENGTH * sizeof *expected);
    for (int64_t start = 0; start < 9; start++) {
        int64_t length = LENGTH - 3 * start;
        OK(ixv_for_each_copy(queue, slice(numbers, 0, start, length, 1), count, 0, 0));
        for (int64_t at = start; at < start + length; at++)
            expected[at]++;
    }
    CHECK_BYTES(seen, expected);
}

CASE(each, a_copy_may_be_of_an_expression_and_a_bad_element_is_not_seen) {
    ixv_array *seen = I32(0, 0, 0, 0, 0);
    ixv_array *source = binary(IXV_ADD, view(I64(0, 1, 3), 0, I64(2, 7, 0), 0), literal(IXV_I64, 1));
    OK(ixv_for_each_copy(queue, source, bind_arrays(functor(count_at), ARRAYS(seen)), 0, 0));
    ixv_error *error = BAD_INDEX(ixv_sync(queue), .index = 7, .position = 1, .extent = 3, .count = 1);
    CHECK_TEXT(ixv_error_operation(error), "for_each");
    CHECK_VALUES(seen, 0, 1, 0, 0, 1);
}

CASE(each, the_first_n_are_in_row_major_order) {
    ixv_array *data = counting(IXV_F64, 0, SHAPE(2, 3));
    ixv_functor *negate = functor("void f(double *x) { *x = -*x - 1; }");
    OK(ixv_for_each_n(queue, permute(data, LIST(int32_t, 1, 0)), 3, negate, 0, 0));
    CHECK_VALUES(data, -1, -2, 2, -4, 4, 5);
    OK(ixv_for_each_n(queue, data, 2, negate, 0, 0));
    OK(ixv_for_each_n(queue, data, 0, negate, 0, 0));
    CHECK_VALUES(data, 0, 1, 2, -4, 4, 5);
}

CASE(each, an_element_selected_twice_gets_both_calls) {
    enum { COUNT = 40000, EXTENT = 5000 };
    int64_t *index = host_memory(COUNT * sizeof *index);
    uint32_t *expected = host_memory(EXTENT * sizeof *expected);
    for (int k = 0; k < COUNT; k++) {
        index[k] = k % 4 ? random_below(EXTENT) : 3;
        expected[index[k]] = 3 * expected[index[k]] + 1;
    }
    ixv_array *plain = upload(IXV_I64, SHAPE(COUNT), index), *indices[] = {plain, prepare(plain, EXTENT, 0)};
    for (int k = 0; k < 2; k++) {
        ixv_array *data = zeros(IXV_U32, SHAPE(EXTENT));
        OK(ixv_for_each(queue, view(data, 0, indices[k], 0),
                        functor("void f(uint32_t *x) { *x = 3 * *x + 1; }"), 0, 0));
        CHECK_BYTES(data, expected);
    }
}

/* The elements lie 2^15 apart, and each is selected by a run of indices and by every fifth or so. */
CASE(each, hot_elements_get_every_call_in_turn) {
    enum { COUNT = 300000, EXTENT = 40, STRIDE = 1 << 15 };
    int32_t *index = host_memory(COUNT * sizeof *index), calls[EXTENT] = {0};
    uint16_t expected[EXTENT] = {0};
    for (int k = 0; k < COUNT; k++) {
        int at = index[k] = k < COUNT / 2 ? k / 4000 : (int32_t)random_below(k % 2 ? 3 : EXTENT);
        expected[at] = (uint16_t)(expected[at] + EXTENT + (calls[at]++ ? 0 : at));
    }
    ixv_array *selected = upload(IXV_I32, SHAPE(COUNT), index), *seen = zeros(IXV_I32, SHAPE(EXTENT));
    ixv_array *data = slice(zeros(IXV_U16, SHAPE((int64_t)EXTENT * STRIDE)), 0, 0, EXTENT, STRIDE);
    ASSIGN(data, counting(IXV_U16, 0, SHAPE(EXTENT)));
    OK(ixv_for_each(queue, view(data, 0, selected, 0), functor("void f(uint16_t *x) { *x += 40; }"), 96, 0));
    CHECK_BYTES(data, expected);

    /* A call sees what the one before it wrote to an array, too. */
    ixv_functor *count =
        functor("void f(int64_t *x, ixv_i32_1d seen) { ixv_set(seen, *x, ixv_get(seen, *x) + 1); }");
    OK(ixv_for_each(queue, view(counting(IXV_I64, 0, SHAPE(EXTENT)), 0, selected, 0),
                    bind_arrays(count, ARRAYS(seen)), 0, 0));
    CHECK_BYTES(seen, calls);
}

CASE(each, a_repeated_half_is_rounded_after_each_call) {
    ixv_array *data = VECTOR(IXV_BF16, 0, 5);
    OK(ixv_for_each(queue, view(data, 0, zeros(IXV_I32, SHAPE(1000)), 0),
                    functor("void f(float *x) { *x += 1; }"), 0, 0));
    CHECK_VALUES(data, 256, 5);
}

CASE(each, every_failed_call_of_a_hot_element_is_counted) {
    enum { COUNT = 100000, FIRST_BAD = 777 };
    int32_t *index = host_memory(COUNT * sizeof *index);
    int64_t failures = 0;
    for (int k = FIRST_BAD; k < COUNT; k++)
        failures += index[k] = k == FIRST_BAD || random_below(2);
    ixv_array *data = I32(0, -1), *selected = view(data, 0, upload(IXV_I32, SHAPE(COUNT), index), 0);
    ixv_functor *step = functor("void f(int32_t *x) { if (*x < 0 || *x == 100050) fail(4); *x += 1; }");
    OK(ixv_for_each(queue, selected, step, 0, 0));
    CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 4, at position 777")),
              failures);
    CHECK_VALUES(data, COUNT - failures, -1);
    ASSIGN(data, I32(100000, 100000));
    OK(ixv_for_each(queue, selected, step, 0, 0));
    CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 4")), COUNT - 100);
    CHECK_VALUES(data, 100050, 100050);
}

CASE(each, a_failed_or_bad_element_stays_as_it_was) {
    ixv_functor *halve = functor("void f(float *x) { *x /= 2; if (*x < 1) fail(3); }");
    for (uint32_t unique = 0; unique <= IXV_UNIQUE; unique += IXV_UNIQUE) {
        ixv_array *data = VECTOR(IXV_BF16, 8, 1, 4);
        OK(ixv_for_each(queue, view(data, 0, I64(2, 1, 5, 0), unique), halve, 0, 0));
        OK(ixv_for_each(queue, data, halve, 0, 0));
        ixv_error *error = FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 3, at position 1");
        CHECK_INT(ixv_error_count(error), 2);
        CHECK_INT(ixv_error_dropped(error), 1);
        CHECK_VALUES(data, 4, 1, 2);
        OK(ixv_for_each(queue, view(data, 0, I64(2, 5), unique | IXV_STRICT), halve, 0, 0));
        BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .extent = 3, .count = 1);
        CHECK_VALUES(data, 4, 1, 2);
    }
}

CASE(each, bulk_meets_each_point_once_with_any_block_size) {
    enum { ROWS = 37, COLUMNS = 2003 };
    const int32_t sizes[] = {0, 32, 96, 1024};
    ixv_array *out = zeros(IXV_I64, SHAPE(ROWS, COLUMNS));
    ixv_functor *mark =
        bind_arrays(functor("void f(int64_t i, int64_t one, int64_t j, ixv_i64_2d out) {"
                            "    ixv_set(out, i + 5, j - 1, ixv_get(out, i + 5, j - 1) + i * j + one); }"),
                    ARRAYS(out));
    for (int k = 0; k < COUNT_OF(sizes); k++)
        OK(ixv_bulk(queue, SHAPE(ROWS, 1, COLUMNS), (int64_t[]){-5, 7, 1}, mark, sizes[k], 0));
    OK(ixv_bulk(queue, SHAPE(ROWS, 0, COLUMNS), NULL, mark, 0, 0));
    int64_t *expected = host_memory(sizeof *expected * ROWS * COLUMNS);
    for (int64_t k = 0; k < (int64_t)ROWS * COLUMNS; k++)
        expected[k] = COUNT_OF(sizes) * ((k / COLUMNS - 5) * (k % COLUMNS + 1) + 7);
    CHECK_BYTES(out, expected);
}

static void check_large_bulk(int64_t count, int32_t block_size) {
    ixv_array *seen = I32(0, 0, 0);
    ixv_functor *mark =
        functor_with("void f(int64_t k, const int64_t *last, ixv_i32_1d seen) {"
                     "    int at = k == 0 ? 0 : k == 1LL << 32 ? 1 : k == *last ? 2 : k > *last ? 3 : -1;"
                     "    if (at >= 0) ixv_set(seen, at, ixv_get(seen, at) + 1); }",
                     &(int64_t){count - 1}, 8, 0);
    OK(ixv_bulk(queue, 1, &count, NULL, bind_arrays(mark, ARRAYS(seen)), block_size, 0));
    CHECK_VALUES(seen, 1, 1, 1);
}

CPU_CASE(large_each, bulk_passes_32_bits) {
    check_large_bulk((INT64_C(1) << 32) + 5, 0);
}

GPU_TEST(large_each)

GPU_CASE(large_each, bulk_passes_32_bits_and_the_grid) {
    check_large_bulk((INT64_C(1) << 32) + 5, 0);
    check_large_bulk((INT64_C(1) << 38) + 1000,
                     32); /* a thread has at most four, so that is over 2^31 blocks */
}
