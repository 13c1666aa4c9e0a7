/* How an index is read: its width, base, sign and mode. */
#include <stdlib.h>

#include "support.h"

CASE(bounds, a_gather_past_the_end_faults_and_the_next_works) {
    ixv_array *x = F64(5, 6, 7), *out = F64(-1, -1);
    ASSIGN(out, view(x, 0, I64(0, 3), 0));
    BAD_INDEX(ixv_sync(queue), .index = 3, .position = 1, .extent = 3, .count = 1);
    CHECK_VALUES(out, 5, -1);
    ASSIGN(out, view(x, 0, I64(2, 1), 0));
    CHECK_VALUES(out, 7, 6);
}

CASE(bounds, a_bad_index_is_left_as_it_was) {
    ixv_array *x = F64(1, 2, 3, 4), *index = I64(9);
    ASSIGN(view(x, 0, index, IXV_NEGATIVE), scalar(IXV_F64, 0));
    BAD_INDEX(ixv_sync(queue), .index = 9, .extent = 4, .count = 1);
    CHECK_VALUES(index, 9);
    CHECK_VALUES(x, 1, 2, 3, 4);
}

CASE(bounds, an_index_is_tested_each_time_it_is_used) {
    ixv_array *x = F64(1, 2), *index = I64(0), *selected = view(x, 0, index, 0);
    UPDATE(selected, IXV_ADD, scalar(IXV_F64, 1));
    ASSIGN(index, scalar(IXV_I64, 5));
    UPDATE(selected, IXV_ADD, scalar(IXV_F64, 1));
    BAD_INDEX(ixv_sync(queue), .index = 5, .extent = 2, .count = 1);
    CHECK_VALUES(x, 2, 2);
}

/* Each would be valid if it were cut to fewer bits, or given the other sign. */
CASE(bounds, an_index_is_tested_at_its_full_width) {
    const struct {
        Number index;
        int32_t dtype;
        const char *text;
    } rows[] = {
        {UINT64_MAX, IXV_U64, "index 18446744073709551615 at"},
        {0x1p63L, IXV_U64, "index 9223372036854775808 at"},
        {0x1p32L + 1, IXV_U64, "index 4294967297 at"},
        {UINT32_MAX, IXV_U64, "index 4294967295 at"},
        {0x1p32L + 1, IXV_I64, "index 4294967297 at"},
        {-0x1p32L, IXV_I64, "index -4294967296 at"},
        {UINT32_MAX, IXV_I64, "index 4294967295 at"},
        {INT64_MIN, IXV_I64, "index -9223372036854775808 at"},
        {INT64_MAX, IXV_I64, "index 9223372036854775807 at"},
        {UINT32_MAX, IXV_U32, "index 4294967295 at"},
        {INT32_MIN, IXV_I32, "index -2147483648 at"},
        {UINT16_MAX, IXV_U16, "index 65535 at"},
        {UINT8_MAX, IXV_U8, "index 255 at"},
        {INT8_MIN, IXV_I8, "index -128 at"},
    };
    ixv_array *x = F64(1, 2, 3);
    for (int k = 0; k < COUNT_OF(rows); k++) {
        ixv_array *index = VECTOR(rows[k].dtype, rows[k].index);
        ixv_array *places[] = {index, on_host(rows[k].dtype, SHAPE(1), download(index))};
        for (int host = 0; host < 2; host++) {
            note("%s on the %s", ixv_dtype_name(rows[k].dtype), host ? "host" : "device");
            UPDATE(view(x, 0, places[host], IXV_NEGATIVE), IXV_ADD, scalar(IXV_F64, 1));
            ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, rows[k].text);
            int64_t bits = ixv_error_index(fault);
            CHECK((ixv_error_index_dtype(fault) == IXV_U64 ? (Number)(uint64_t)bits : (Number)bits) ==
                  rows[k].index);
        }
    }
    CHECK_VALUES(x, 1, 2, 3);
}

CASE(bounds, a_narrow_index_reaches_into_a_longer_axis) {
    ixv_array *x = counting(IXV_F64, 0, SHAPE(1000));
    CHECK_VALUES(view(x, 0, VECTOR(IXV_I8, -1, -128, 127), IXV_NEGATIVE), 999, 872, 127);
    CHECK_VALUES(view(x, 0, VECTOR(IXV_U8, 255, 128), IXV_NEGATIVE), 255, 128);
    ASSIGN(F64(0), view(x, 0, VECTOR(IXV_I8, -1), 0));
    BAD_INDEX(ixv_sync(queue), .index = -1, .extent = 1000, .count = 1);
    ASSIGN(F64(0), view(x, 0, VECTOR(IXV_U8, 0), IXV_ONE_BASED));
    BAD_INDEX(ixv_sync(queue), .index = 0, .extent = 1000, .count = 1);
}

CASE(bounds, minus_one_is_the_last_element_only_if_asked) {
    ixv_array *x = F64(1, 2, 3), *five = scalar(IXV_F64, 5);
    UPDATE(view(x, 0, I64(-1), IXV_NEGATIVE), IXV_ADD, five);
    CHECK_VALUES(x, 1, 2, 8);
    UPDATE(view(x, 0, I64(-1), 0), IXV_ADD, five);
    BAD_INDEX(ixv_sync(queue), .index = -1, .extent = 3, .count = 1);
    UPDATE(view(x, 0, I64(-3, -4), IXV_NEGATIVE), IXV_ADD, five);
    BAD_INDEX(ixv_sync(queue), .index = -4, .position = 1, .extent = 3, .count = 1);
    CHECK_VALUES(x, 6, 2, 8);
}

CASE(bounds, one_based_indices_run_from_one_to_the_extent) {
    ixv_array *x = F64(0, 0, 0);
    UPDATE(view(x, 0, I64(1, 0, 3, 4), IXV_ONE_BASED), IXV_ADD, scalar(IXV_F64, 1));
    BAD_INDEX(ixv_sync(queue), .index = 0, .position = 1, .extent = 3, .count = 2);
    CHECK_VALUES(x, 1, 0, 1);
    CHECK_VALUES(view(F64(5, 6, 7), 0, I64(-1, 1, -3), IXV_ONE_BASED | IXV_NEGATIVE), 7, 5, 5);
}

CASE(bounds, skip_leaves_elements_alone_without_a_fault) {
    ixv_array *x = F64(0, 0), *out = F64(7, 7, 7);
    UPDATE(view(x, 0, I64(-1, 0), IXV_SKIP), IXV_ADD, scalar(IXV_F64, 1));
    CHECK_VALUES(x, 1, 0);
    ixv_array *padded = view(x, 0, I64(2, 0, -1), IXV_SKIP);
    ASSIGN(out, padded);
    CHECK_VALUES(out, 7, 1, 7);
    CHECK_VALUES(copy(binary(IXV_ADD, padded, scalar(IXV_F64, 5))), 0, 6, 0);
}

CASE(bounds, clip_and_wrap_move_an_index_into_range) {
    const int64_t index[] = {INT64_MIN, -11, -10, -6, -5, -1, 0, 1, 4, 5, 6, 12, INT64_C(1) << 32, INT64_MAX};
    enum { COUNT = COUNT_OF(index), EXTENT = 5 };
    ixv_array *x = counting(IXV_F64, 0, SHAPE(EXTENT)), *indices = upload(IXV_I64, SHAPE(COUNT), index);
    for (int base = 0; base < 2; base++) {
        note("base %d", base);
        Number clipped[COUNT], wrapped[COUNT];
        for (int k = 0; k < COUNT; k++) {
            clipped[k] = index[k] < base ? 0 : index[k] >= EXTENT + base ? EXTENT - 1 : index[k] - base;
            wrapped[k] = (index[k] % EXTENT + 2 * EXTENT - base) % EXTENT;
        }
        uint32_t flags = base ? IXV_ONE_BASED : 0;
        CHECK_NUMBERS(view(x, 0, indices, IXV_CLIP | flags), COUNT, clipped);
        CHECK_NUMBERS(view(x, 0, indices, IXV_WRAP | flags), COUNT, wrapped);
    }
    CHECK_VALUES(view(x, 0, VECTOR(IXV_U64, UINT64_MAX), IXV_CLIP), EXTENT - 1);
    CHECK_VALUES(view(x, 0, VECTOR(IXV_U64, UINT64_MAX), IXV_WRAP), UINT64_MAX % EXTENT);
}

CASE(bounds, strict_writes_nothing_if_one_index_is_bad) {
    ixv_array *x = F64(1, 2, 3), *one = scalar(IXV_F64, 1);
    UPDATE(view(x, 0, I64(0, 3, 1, 4), IXV_STRICT), IXV_ADD, one);
    ixv_error *fault = BAD_INDEX(ixv_sync(queue), .index = 3, .position = 1, .extent = 3, .count = 2);
    CHECK_CONTAINS(ixv_error_message(fault), "nothing was written");
    CHECK_VALUES(x, 1, 2, 3);
    UPDATE(view(x, 0, I64(0, 2, 2), IXV_STRICT), IXV_ADD, one);
    CHECK_VALUES(x, 2, 2, 5);
}

CASE(bounds, strict_tests_every_checked_index_of_the_operation_first) {
    ixv_array *x = F64(1, 2, 3), *y = F64(7, 8);
    ASSIGN(view(x, 0, I64(0, 1), IXV_STRICT), view(y, 0, I64(0, 2), IXV_CHECKED));
    BAD_INDEX(ixv_sync(queue), .index = 2, .position = 1, .extent = 2, .count = 1);
    CHECK_VALUES(x, 1, 2, 3);
    ASSIGN(view(x, 0, I64(0, 1), IXV_STRICT), view(y, 0, I64(0, 2), IXV_SKIP));
    CHECK_VALUES(x, 7, 2, 3);
}

CASE(bounds, a_strict_copy_that_faults_is_all_zeros) {
    ixv_array *rows = copy(view(counting(IXV_F64, 1, SHAPE(2, 3)), 0, I64(1, 2), IXV_STRICT));
    BAD_INDEX(ixv_sync(queue), .index = 2, .position = 1, .extent = 2, .count = 3);
    CHECK_VALUES(rows, 0, 0, 0, 0, 0, 0);
}

/* The promise is broken within a larger array, so that the write that it lets through is harmless. */
CASE(bounds, inbounds_is_tested_only_if_the_environment_asks) {
    ixv_array *whole = F64(0, 0, 0, 0), *one = scalar(IXV_F64, 1);
    ixv_array *promised = view(slice(whole, 0, 0, 2, 1), 0, I64(1, 3), IXV_INBOUNDS);
    setenv("IXVIEW_CHECK_BOUNDS", "0", 1);
    ixv_queue *trusting = new_queue(device, NULL);
    setenv("IXVIEW_CHECK_BOUNDS", "1", 1);
    ixv_queue *checking = new_queue(device, NULL);
    unsetenv("IXVIEW_CHECK_BOUNDS");

    OK(ixv_update(checking, promised, IXV_ADD, one, 0));
    BAD_INDEX(ixv_sync(checking), .index = 3, .position = 1, .extent = 2, .count = 1);
    CHECK_VALUES(whole, 0, 1, 0, 0);
    OK(ixv_update(trusting, promised, IXV_ADD, one, 0));
    OK(ixv_sync(trusting));
    CHECK_VALUES(whole, 0, 2, 0, 1);
}

CASE(bounds, no_indices_and_null_pointers_do_nothing) {
    ixv_array *nothing, *no_index, *x = F64(1, 2);
    OK(ixv_wrap(device, 0, NULL, IXV_F64, SHAPE(0), NULL, 0, &nothing));
    OK(ixv_wrap(device, 0, NULL, IXV_I64, SHAPE(0), NULL, 0, &no_index));
    keep(nothing);
    keep(no_index);
    const uint32_t modes[] = {IXV_CHECKED, IXV_STRICT, IXV_INBOUNDS, IXV_SKIP, IXV_CLIP, IXV_WRAP};
    for (int k = 0; k < COUNT_OF(modes); k++) {
        note("mode 0x%x", modes[k]);
        UPDATE(view(nothing, 0, no_index, modes[k]), IXV_ADD, scalar(IXV_F64, 1));
        ASSIGN(view(x, 0, no_index, modes[k]), nothing);
        ASSIGN(view(x, 0, on_host(IXV_I64, SHAPE(0), NULL), modes[k]), scalar(IXV_F64, 9));
        CHECK_INT(element_count(copy(view(x, 0, no_index, modes[k]))), 0);
        OK(ixv_read(queue, view(x, 0, no_index, modes[k]), NULL, 0));
    }
    CHECK_VALUES(x, 1, 2);
}

CASE(bounds, an_operation_with_no_elements_still_tests_its_indices) {
    ixv_array *matrix = zeros(IXV_F64, SHAPE(0, 5)), *result = copy(view(matrix, 1, I64(1, 1), 0));
    OK(ixv_sync(queue));
    CHECK_INT(ixv_array_ndim(result), 2);
    CHECK_INT(ixv_array_shape(result)[0], 0);
    CHECK_INT(ixv_array_shape(result)[1], 2);
    copy(view(matrix, 1, I64(9), 0));
    BAD_INDEX(ixv_sync(queue), .index = 9, .axis = 1, .extent = 5, .count = 0);
    ASSIGN(view(matrix, 1, on_host(IXV_I64, SHAPE(3), (int64_t[]){4, 5, 6}), 0), scalar(IXV_F64, 1));
    BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .axis = 1, .extent = 5, .count = 0);
}

CASE(bounds, no_index_is_valid_for_an_empty_axis) {
    ixv_array *empty = zeros(IXV_F64, SHAPE(0)), *index = I64(0), *out;
    FAILS(ixv_view(empty, 0, index, IXV_CLIP, &out), IXV_ERROR_RANGE, "size 0");
    FAILS(ixv_view(empty, 0, index, IXV_WRAP, &out), IXV_ERROR_RANGE, "size 0");
    CHECK_VALUES(view(empty, 0, index, IXV_SKIP), 0);
    UPDATE(view(empty, 0, I64(0, -1), IXV_NEGATIVE), IXV_ADD, scalar(IXV_F64, 1));
    BAD_INDEX(ixv_sync(queue), .index = 0, .extent = 0, .count = 2);
}

CASE(bounds, a_bad_index_into_an_empty_wrapped_view_is_a_fault_and_no_division_by_zero) {
    ixv_array *nothing = view(zeros(IXV_F64, SHAPE(0)), 0, zeros(IXV_I64, SHAPE(0)), IXV_WRAP);
    CHECK_VALUES(copy(view(nothing, 0, I64(0), IXV_SKIP)), 0);
    copy(view(nothing, 0, I64(0), 0));
    FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 0 at position 0");
}

GPU_TEST(bounds)
