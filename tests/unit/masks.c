/* Masked views, ranges and bits. */
#include "support.h"

GPU_TEST(masks)

CASE(masks, a_store_changes_only_what_is_selected) {
    enum { COUNT = 70001 };
    float *values = host_memory(COUNT * sizeof *values);
    uint8_t *truths = host_memory(COUNT);
    for (int k = 0; k < COUNT; k++) {
        values[k] = (float)random_below(100);
        truths[k] = k / 5000 % 3 ? (uint8_t)(random_below(2) * (1 + random_below(255))) : k < COUNT / 2;
    }
    ixv_array *data = upload(IXV_F32, SHAPE(COUNT), values);
    UPDATE(masked(data, upload(IXV_BOOL, SHAPE(COUNT), truths)), IXV_ADD, scalar(IXV_F32, 1));
    ASSIGN(masked(data, binary(IXV_GREATER, data, scalar(IXV_F32, 50))), scalar(IXV_F32, -1));
    for (int k = 0; k < COUNT; k++) {
        values[k] += truths[k] ? 1 : 0;
        values[k] = values[k] > 50 ? -1 : values[k];
    }
    CHECK_BYTES(data, values);
}

CASE(masks, one_is_broadcast_and_read_before_any_write) {
    ixv_array *data = counting(IXV_I32, 0, SHAPE(2, 3));
    ASSIGN(masked(data, reshape(BOOLS(0, 1), SHAPE(2, 1))), I32(7, 8, 9));
    CHECK_VALUES(data, 0, 1, 2, 7, 8, 9);
    ixv_array *flags = BOOLS(1, 0, 0, 1, 1);
    ASSIGN(masked(flags, slice(flags, 0, 4, 5, -1)), scalar(IXV_BOOL, 0));
    CHECK_VALUES(flags, 0, 0, 0, 1, 0);
}

CASE(masks, what_is_masked_cannot_fault_and_is_zero_in_a_copy_and_absent_from_a_sum) {
    ixv_array *data = I64(8, 8, 8), *by = I64(2, 0, 4), *mask = cast(by, IXV_BOOL), *sum;
    CHECK_VALUES(masked(binary(IXV_FLOOR_DIVIDE, data, by), mask), 4, 0, 2);
    UPDATE(masked(data, mask), IXV_FLOOR_DIVIDE, by);
    CHECK_VALUES(data, 4, 8, 2);
    ASSIGN(masked(data, mask), view(by, 0, I64(2, 99, 0), 0));
    CHECK_VALUES(data, 4, 8, 2);
    OK(ixv_reduce(queue, masked(data, mask), IXV_MULTIPLY, -1, NULL, 0, &sum));
    CHECK_VALUES(keep(sum), 8);
    UPDATE(masked(data, mask), IXV_FLOOR_DIVIDE, scalar(IXV_I64, 0));
    CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_DIVISION, "position 0")), 2);
}

CASE(masks, combine_with_indices_either_way_round) {
    ixv_array *data = F64(0, 0, 0), *index = I64(2, 9, 0, 2), *mask = BOOLS(1, 0, 1, 1);
    UPDATE(masked(view(data, 0, index, IXV_STRICT), mask), IXV_ADD, F64(1, 2, 4, 8));
    CHECK_VALUES(data, 4, 0, 9);
    OK(ixv_assign(queue, masked(view(data, 0, prepare(I64(1, 1, 0, 1), 3, 0), 0), BOOLS(1, 1, 0, 0)),
                  F64(1, 2, 4, 8), IXV_ORDERED));
    CHECK_VALUES(data, 4, 2, 9);
    OK(ixv_update(queue, view(masked(data, BOOLS(0, 1, 1)), 0, I64(0, 1, 1, 3), 0), IXV_ADD, F64(1, 2, 4, 8),
                  IXV_ORDERED));
    BAD_INDEX(ixv_sync(queue), .index = 3, .position = 3, .extent = 3, .count = 1);
    CHECK_VALUES(data, 4, 8, 9);
    CHECK_VALUES(view(data, 0, masked(index, mask), 0), 9, 0, 4, 9);
}

CASE(masks, an_overlapping_source_is_not_tested_where_an_outer_index_skips) {
    ixv_array *data = I64(5, 6, 7, 8),
              *dst = view(masked(data, BOOLS(1, 1, 1, 1)), 0, I64(0, -1, 2), IXV_SKIP);
    UPDATE(dst, IXV_FLOOR_DIVIDE, view(data, 0, I64(1, 2, 3), 0));
    CHECK_VALUES(data, 0, 6, 0, 8);
}

static ixv_array *masked_axes(ixv_array *parent, int32_t axis, ixv_array *mask) {
    ixv_array *out;
    OK(ixv_view_masked_axes(parent, axis, mask, &out));
    return keep(out);
}

CASE(masks, as_an_index_one_gives_the_same_with_and_without_its_positions) {
    enum { OUTER = 2, ROWS = 37, COLUMNS = 5, INNER = 3, COUNT = OUTER * ROWS * COLUMNS * INNER };
    uint8_t truths[ROWS * COLUMNS];
    int64_t expected[COUNT];
    for (int k = 0; k < ROWS * COLUMNS; k++)
        truths[k] = (uint8_t)random_below(2);
    for (int k = 0; k < COUNT; k++)
        expected[k] = truths[k / INNER % (ROWS * COLUMNS)] ? k + 10 * (1 + k % INNER) + (7 + k) : k;
    ixv_array *mask = upload(IXV_BOOL, SHAPE(ROWS, COLUMNS), truths), *row = I64(10, 20, 30);
    ixv_array *other = counting(IXV_I64, 7, SHAPE(OUTER, ROWS, COLUMNS, INNER));

    ixv_array *data = counting(IXV_I64, 0, SHAPE(OUTER, ROWS, COLUMNS, INNER));
    ixv_array *dst = masked_axes(data, 1, mask), *src = masked_axes(other, 1, mask);
    CHECK(ixv_masked_aligns(dst, row) && ixv_masked_aligns(dst, src));
    UPDATE(dst, IXV_ADD, row);
    UPDATE(dst, IXV_ADD, src);
    CHECK_BYTES(data, expected);

    for (uint32_t flags = 0; flags <= IXV_ONE_BASED; flags += IXV_ONE_BASED) {
        ixv_array *indices[2];
        OK(ixv_nonzero(queue, mask, 2, flags, indices));
        keep(indices[0]);
        keep(indices[1]);
        data = counting(IXV_I64, 0, SHAPE(OUTER, ROWS, COLUMNS, INNER));
        OK(ixv_view_paired(data, LIST(int32_t, 1, 2), indices, flags, &dst));
        OK(ixv_view_paired(other, LIST(int32_t, 1, 2), indices, flags, &src));
        UPDATE(keep(dst), IXV_ADD, row);
        UPDATE(dst, IXV_ADD, keep(src));
        CHECK_BYTES(data, expected);
    }
}

CASE(masks, nonzero_gives_positions_or_coordinates_in_row_major_order) {
    ixv_array *mask = permute(reshape(BOOLS(0, 1, 1, 0, 0, 1), SHAPE(3, 1, 2)), LIST(int32_t, 2, 1, 0)),
              *out[3];
    OK(ixv_nonzero(queue, mask, 1, 0, out));
    CHECK_VALUES(keep(out[0]), 1, 3, 5);
    OK(ixv_nonzero(queue, mask, 1, IXV_ONE_BASED, out));
    CHECK_VALUES(keep(out[0]), 2, 4, 6);
    OK(ixv_nonzero(queue, mask, 3, 0, out));
    CHECK_VALUES(keep(out[0]), 0, 1, 1);
    CHECK_VALUES(keep(out[1]), 0, 0, 0);
    CHECK_VALUES(keep(out[2]), 1, 0, 2);
    OK(ixv_nonzero(queue, slice(mask, 2, 0, 0, 1), 3, 0, out));
    for (int k = 0; k < 3; k++)
        CHECK_INT(element_count(keep(out[k])), 0);
    BAD_INDEX(ixv_nonzero(queue, view(BOOLS(1, 0), 0, I64(0, 5), 0), 1, 0, out), .index = 5, .position = 1,
              .extent = 2, .count = 1);
    CHECK(!out[0]);
}

CPU_CASE(masks, a_source_aligns_if_no_kept_element_needs_its_position) {
    ixv_array *data = zeros(IXV_F64, SHAPE(2, 3, 4)), *two = BOOLS(1, 0), *three = BOOLS(1, 0, 1);
    ixv_array *middle = masked_axes(data, 1, three), *both = masked_axes(middle, 0, two);
    CHECK(ixv_masked_aligns(middle, scalar(IXV_F64, 1)));
    CHECK(ixv_masked_aligns(middle, zeros(IXV_F64, SHAPE(2, 1, 4))));
    CHECK(!ixv_masked_aligns(middle, zeros(IXV_F64, SHAPE(3, 1))));
    CHECK(!ixv_masked_aligns(middle, F64(1, 2)));
    CHECK(!ixv_masked_aligns(middle, zeros(IXV_F64, SHAPE(2, 1, 1, 1))));
    CHECK(!ixv_masked_aligns(both, zeros(IXV_F64, SHAPE(2, 1, 4))));
    CHECK(ixv_masked_aligns(both, masked(F64(1, 2, 3, 4), BOOLS(1, 0, 1, 0))));

    CHECK(ixv_masked_aligns(middle, masked_axes(zeros(IXV_F64, SHAPE(3, 1)), 0, three)));
    CHECK(!ixv_masked_aligns(middle, masked_axes(F64(1, 2, 3), 0, three)));
    CHECK(!ixv_masked_aligns(middle, masked_axes(data, 1, BOOLS(0, 1, 1))));
    CHECK(ixv_masked_aligns(both, both) && !ixv_masked_aligns(both, middle) &&
          !ixv_masked_aligns(middle, both));

    ixv_array *merged = masked_axes(data, 1, zeros(IXV_BOOL, SHAPE(3, 4)));
    CHECK(ixv_masked_aligns(merged, zeros(IXV_F64, SHAPE(1, 1))));
    CHECK(!ixv_masked_aligns(merged, zeros(IXV_F64, SHAPE(2, 1))));
    CHECK(!ixv_masked_aligns(merged, zeros(IXV_F64, SHAPE(1, 1, 1))));
}

CASE(masks, a_range_is_any_source_or_index) {
    CHECK_VALUES(range(-2, 4), -2, -1, 0, 1);
    CHECK_VALUES(view(permute(reshape(range(10, 6), SHAPE(2, 3)), LIST(int32_t, 1, 0)), 0, I64(2, 0), 0), 12,
                 15, 10, 13);
    CHECK_VALUES(view(F64(5, 6, 7), 0, slice(range(0, 3), 0, 2, 2, -2), 0), 7, 5);
    CHECK(ixv_array_same(range(1, 2), range(1, 2)) && !ixv_array_same(range(1, 2), range(2, 2)));
}

CASE(masks, bits_start_anywhere_and_have_the_lowest_first) {
    ixv_array *bytes = U8(0xa0, 0x03);
    CHECK_VALUES(bits(bytes, 5, 6), 1, 0, 1, 1, 1, 0);
    CHECK_VALUES(view(bits(slice(bytes, 0, 1, 2, -1), 0, 16), 0, I64(15, 1, 1 << 30, 2), IXV_SKIP), 1, 1, 0,
                 0);
    CHECK(!ixv_array_same(bits(bytes, 1, 2), bits(bytes, 2, 2)));
}

CPU_CASE(masks, wrong_arguments_are_named) {
    ixv_array *out;
    FAILS(ixv_view_masked(F64(1), I32(1), &out), IXV_ERROR_TYPE, "bool, not i32");
    FAILS(ixv_view_masked(F64(1, 2, 3), BOOLS(1, 0), &out), IXV_ERROR_SHAPE, "mask of shape (2)");
    FAILS(ixv_view_masked_axes(F64(1), 0, I32(1), &out), IXV_ERROR_TYPE, "bool, not i32");
    FAILS(ixv_view_masked_axes(F64(1, 2), 0, BOOLS(1), &out), IXV_ERROR_RANGE,
          "(1) does not match shape (2)");
    FAILS(ixv_view_masked_axes(F64(1), 1, BOOLS(1), &out), IXV_ERROR_RANGE, "from axis 1 on");
    FAILS(ixv_view_masked_axes(F64(1), 0, scalar(IXV_BOOL, 1), &out), IXV_ERROR_RANGE, "mask of shape ()");
    FAILS(ixv_nonzero(queue, I32(1), 1, 0, &out), IXV_ERROR_TYPE, "bool, not i32");
    FAILS(ixv_nonzero(queue, scalar(IXV_BOOL, 1), 1, 0, &out), IXV_ERROR_SHAPE, "at least one axis");
    FAILS(ixv_nonzero(queue, BOOLS(1), 2, 0, (ixv_array *[2]){0}), IXV_ERROR_SHAPE, "`count` is 2");
    FAILS(ixv_range(INT64_MAX, 2, &out), IXV_ERROR_OVERFLOW, "do not fit");
    FAILS(ixv_range(0, -1, &out), IXV_ERROR_ARGUMENT, "`count` is -1");
    FAILS(ixv_bits(U8(1), 3, 6, &out), IXV_ERROR_RANGE, "do not lie in 1 bytes");
    FAILS(ixv_bits(I32(1), 0, 1, &out), IXV_ERROR_TYPE, "not i32");
}
