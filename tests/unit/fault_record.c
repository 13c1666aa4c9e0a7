/* What a fault says, and which of several bad elements it names. */
#include "support.h"

CASE(fault_record, has_every_field_and_says_them) {
    ixv_array *x = zeros(IXV_F64, SHAPE(10)), *one = scalar(IXV_F64, 1);
    OK(ixv_queue_set_label(queue, "assemble.py:41"));
    UPDATE(view(x, 0, I64(0, 1, 2, 12, 4, -1), 0), IXV_ADD, one);
    ASSIGN(x, one);
    ixv_error *fault =
        BAD_INDEX(ixv_sync(queue), .index = 12, .position = 3, .extent = 10, .count = 2, .dropped = 1);
    CHECK_INT(ixv_error_ndim(fault), 1);
    CHECK_INT(ixv_error_index_dtype(fault), IXV_I64);
    CHECK(ixv_error_value(fault) == 0);
    CHECK_TEXT(ixv_error_operation(fault), "update(add)");
    CHECK_TEXT(ixv_error_label(fault), "assemble.py:41");
    CHECK_TEXT(ixv_error_message(fault), "index 12 at position 3 is out of bounds for axis 0 with size 10 "
                                         "(2 elements skipped; 1 later operation dropped)\n"
                                         "  in the destination of update(add), queued at assemble.py:41");
    CHECK_VALUES(x, 1, 1, 1, 0, 1, 0, 0, 0, 0, 0);
}

CASE(fault_record, counts_from_one_only_in_the_message_of_a_one_based_view) {
    copy(view(zeros(IXV_F64, SHAPE(2, 3, 4)), 1, I64(3, 4), IXV_ONE_BASED));
    ixv_error *fault =
        BAD_INDEX(ixv_sync(queue), .index = 4, .position = 1, .axis = 1, .extent = 3, .count = 8);
    CHECK_INT(ixv_error_ndim(fault), 3);
    CHECK_CONTAINS(ixv_error_message(fault), "index 4 at position 2 is out of bounds for axis 2 with size 3");
}

static const char *operation_of(ixv_error *error) {
    return ixv_error_operation(FAILS(error, IXV_FAULT_BOUNDS, "index 1"));
}

CASE(fault_record, names_the_operation) {
    ixv_array *x = F64(0), *bad = view(F64(0), 0, I64(1), 0);
    ASSIGN(x, bad);
    CHECK_TEXT(operation_of(ixv_sync(queue)), "assign");
    UPDATE(bad, IXV_MAXIMUM, x);
    CHECK_TEXT(operation_of(ixv_sync(queue)), "update(maximum)");
    copy(bad);
    CHECK_TEXT(operation_of(ixv_sync(queue)), "copy");
    CHECK_TEXT(operation_of(ixv_read(queue, bad, &(double){0}, sizeof(double))), "read");
}

CASE(fault_record, keeps_nothing_of_the_fault_before) {
    copy(view(zeros(IXV_F64, SHAPE(2, 3)), 1, I64(7, 8), 0));
    ASSIGN(F64(0), scalar(IXV_F64, 1));
    BAD_INDEX(ixv_sync(queue), .index = 7, .axis = 1, .extent = 3, .count = 4, .dropped = 1);
    copy(binary(IXV_FLOOR_DIVIDE, I32(1, 1, 1), I32(1, 1, 0)));
    ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_DIVISION, "at position 2 (1 element skipped)");
    CHECK_INT(ixv_error_index(fault), 0);
    CHECK_INT(ixv_error_index_dtype(fault), 0);
    CHECK_INT(ixv_error_axis(fault), 0);
    CHECK_INT(ixv_error_ndim(fault), 0);
    CHECK_INT(ixv_error_extent(fault), 0);
    CHECK_INT(ixv_error_dropped(fault), 0);
}

CASE(fault_record, names_the_first_of_many_on_every_run) {
    enum { COUNT = 400000, EXTENT = 100 };
    int32_t *index = host_memory(COUNT * sizeof *index);
    ixv_array *x = zeros(IXV_F32, SHAPE(EXTENT)), *out = zeros(IXV_F32, SHAPE(COUNT));
    int64_t bad = 0;
    for (int first = COUNT - 1; first >= 0; first -= 1 + (int)random_below(COUNT / 8)) {
        index[first] = EXTENT + first;
        bad++;
        ixv_array *selected = view(x, 0, on_host(IXV_I32, SHAPE(COUNT), index), 0);
        ASSIGN(out, selected);
        BAD_INDEX(ixv_sync(queue), .index = EXTENT + first, .position = first, .extent = EXTENT,
                  .count = bad);
        UPDATE(selected, IXV_ADD, out);
        BAD_INDEX(ixv_sync(queue), .index = EXTENT + first, .position = first, .extent = EXTENT,
                  .count = bad);
    }
}

CASE(fault_record, counts_every_element_when_all_are_bad) {
    enum { COUNT = 200001 };
    ixv_array *x = F64(1, 2), *index = counting(IXV_I64, 2, SHAPE(COUNT));
    for (uint32_t mode = IXV_CHECKED; mode <= IXV_STRICT; mode++) {
        UPDATE(view(x, 0, index, mode), IXV_ADD, scalar(IXV_F64, 1));
        BAD_INDEX(ixv_sync(queue), .index = 2, .extent = 2, .count = COUNT);
    }
    CHECK_VALUES(x, 1, 2);
}

/* The index is 0 but for 7 at (1, 0) and 8 at (0, 60), which comes first by rows and last by columns. */
CASE(fault_record, first_follows_the_shape_of_the_destination_and_not_its_memory) {
    enum { ROWS = 70, COLUMNS = 90 };
    int64_t *index = host_memory(sizeof *index * ROWS * COLUMNS);
    index[COLUMNS] = 7;
    index[60] = 8;
    ixv_array *selected = view(F64(1), 0, upload(IXV_I64, SHAPE(ROWS, COLUMNS), index), 0);
    ixv_array *by_rows = zeros(IXV_F64, SHAPE(ROWS, COLUMNS)), *other = zeros(IXV_F64, SHAPE(COLUMNS, ROWS));
    ixv_array *destinations[] = {by_rows, permute(other, LIST(int32_t, 1, 0)),
                                 slice(by_rows, 0, ROWS - 1, ROWS, -1)};
    for (int k = 0; k < 3; k++) {
        note("destination %d", k);
        ASSIGN(destinations[k], selected);
        BAD_INDEX(ixv_sync(queue), .index = 8, .position = 60, .extent = 1, .count = 2);
    }
    note("a transposed source");
    ASSIGN(other, permute(selected, LIST(int32_t, 1, 0)));
    BAD_INDEX(ixv_sync(queue), .index = 7, .position = COLUMNS, .extent = 1, .count = 2);
}

CASE(fault_record, the_position_is_in_the_index_and_the_count_is_of_elements) {
    ixv_array *matrix = counting(IXV_F64, 1, SHAPE(3, 4));
    ixv_array *rows = copy(view(matrix, 0, I64(2, 5, 6), 0));
    BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .extent = 3, .count = 8);
    CHECK_VALUES(rows, 9, 10, 11, 12, 0, 0, 0, 0, 0, 0, 0, 0);
    copy(slice(view(F64(1), 0, I64(0, 5, 0, 6, 0), 0), 0, 4, 4, -1));
    BAD_INDEX(ixv_sync(queue), .index = 6, .position = 3, .extent = 1, .count = 2);
    copy(view(F64(1), 0, slice(I64(0, 9, 0, 9, 4), 0, 0, 3, 2), 0));
    BAD_INDEX(ixv_sync(queue), .index = 4, .position = 2, .extent = 1, .count = 1);
}

CASE(fault_record, a_tie_goes_to_the_destination_and_then_from_left_to_right) {
    for (uint32_t mode = IXV_CHECKED; mode <= IXV_STRICT; mode++) {
        note("mode %u", mode);
        ixv_array *good = view(F64(0, 0), 0, I64(0, 1), mode), *bad = view(F64(0, 0), 0, I64(0, 20), mode);
        ixv_array *left = view(F64(1, 2, 3), 0, I64(0, 30), 0), *right = view(F64(1), 0, I64(0, 10), 0);
        ASSIGN(bad, binary(IXV_ADD, left, right));
        BAD_INDEX(ixv_sync(queue), .index = 20, .position = 1, .extent = 2, .count = 1);
        ASSIGN(good, binary(IXV_ADD, left, right));
        BAD_INDEX(ixv_sync(queue), .index = 30, .position = 1, .extent = 3, .count = 1);
        ASSIGN(good, binary(IXV_ADD, right, left));
        BAD_INDEX(ixv_sync(queue), .index = 10, .position = 1, .extent = 1, .count = 1);
        ASSIGN(bad, binary(IXV_ADD, left, view(F64(1), 0, I64(40, 0), 0)));
        BAD_INDEX(ixv_sync(queue), .index = 40, .position = 0, .extent = 1, .count = 2);
    }
}

CASE(fault_record, the_first_element_wins_whatever_its_kind_of_fault) {
    ixv_array *out = I64(-1, -1, -1), *table = I64(8);
    ASSIGN(out, binary(IXV_FLOOR_DIVIDE, view(table, 0, I64(0, 0, 5), 0), I64(2, 0, 2)));
    CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_DIVISION, "at position 1")), 2);
    CHECK_VALUES(out, 4, -1, -1);
    ASSIGN(out, binary(IXV_FLOOR_DIVIDE, view(table, 0, I64(0, 5, 0), 0), I64(2, 0, 0)));
    BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .extent = 1, .count = 2);
}

CASE(fault_record, a_skipped_value_causes_no_fault_of_its_own) {
    ixv_array *out = I64(-1, -1), *padded = view(I64(2), 0, I64(0, -1), IXV_SKIP);
    ASSIGN(out, binary(IXV_FLOOR_DIVIDE, I64(8, 8), padded));
    CHECK_VALUES(out, 4, -1);
    ASSIGN(out, view(I64(5, 6), 0, padded, IXV_ONE_BASED));
    CHECK_VALUES(out, 6, -1);
}

CASE(fault_record, where_evaluates_both_branches) {
    ixv_array *out = F64(-1, -1);
    ASSIGN(out, where(VECTOR(IXV_BOOL, 1, 1), F64(1, 2), view(F64(3), 0, I64(0, 1), 0)));
    BAD_INDEX(ixv_sync(queue), .index = 1, .position = 1, .extent = 1, .count = 1);
    CHECK_VALUES(out, 1, -1);
}

/* (0, 5) is a valid offset in a 3 by 4 matrix, but not a valid element. */
CASE(fault_record, paired_indices_are_each_tested_against_their_own_axis) {
    ixv_array *matrix = counting(IXV_F64, 1, SHAPE(3, 4));
    ixv_array *result = copy(view_paired(matrix, I64(2, 0, 3), I64(3, 5, 0), 0));
    BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .axis = 1, .extent = 4, .count = 2);
    CHECK_VALUES(result, 12, 0, 0);
    copy(view_paired(matrix, I64(0, 3, 0), I64(0, 4, 0), 0));
    BAD_INDEX(ixv_sync(queue), .index = 3, .position = 1, .axis = 0, .extent = 3, .count = 1);
}

CASE(fault_record, each_level_of_a_nested_view_is_tested) {
    ixv_array *inner = view(F64(5, 6, 7, 8), 0, I64(3, 0, 9), 0);
    copy(view(inner, 0, I64(0, 3), 0));
    BAD_INDEX(ixv_sync(queue), .index = 3, .position = 1, .extent = 3, .count = 1);
    ixv_array *result = copy(view(inner, 0, I64(2, 0), 0));
    BAD_INDEX(ixv_sync(queue), .index = 9, .position = 2, .extent = 4, .count = 1);
    CHECK_VALUES(result, 0, 8);
}

GPU_TEST(fault_record)
