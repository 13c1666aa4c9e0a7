/* Compaction of arrays, against a plain loop. */
#include <string.h>

#include "support.h"

enum { TRUE_IN = 1000, UNTOUCHED = 0x5a };

typedef enum MaskForm {
    AS_BYTES,
    AS_ODD_BYTES,
    AS_BITS,
    AS_EXPRESSION,
    AS_NULLABLE,
    ON_HOST,
    MASK_FORMS
} MaskForm;

static uint8_t *random_truths(int64_t count, int share) {
    uint8_t *truths = host_memory((size_t)count + 1);
    for (int64_t k = 0; k < count; k++)
        truths[k] = random_below(TRUE_IN) < share ? (uint8_t)(1 + random_below(255)) : 0;
    return truths;
}

/* The bits around them are random. */
static ixv_array *as_bits(const uint8_t *truths, int64_t count) {
    int64_t offset = random_below(20), size = (offset + count + 7) / 8;
    uint8_t *bytes = host_memory((size_t)size);
    for (int64_t at = 0; at < 8 * size; at++)
        bytes[at / 8] |= (at >= offset && at < offset + count ? truths[at - offset] != 0 : random_below(2))
                         << at % 8;
    return bits(upload(IXV_U8, 1, &size, bytes), offset, count);
}

static ixv_array *mask_of(uint8_t *truths, int64_t count, MaskForm form) {
    uint8_t *other = host_memory((size_t)count + 1);
    switch (form) {
    case AS_BYTES:
        return upload(IXV_BOOL, 1, &count, truths);
    case AS_ODD_BYTES:
        memcpy(other + 1, truths, (size_t)count);
        return slice(upload(IXV_BOOL, SHAPE(count + 1), other), 0, count ? 1 : 0, count, 1);
    case AS_BITS:
        return as_bits(truths, count);
    case AS_EXPRESSION:
        return binary(IXV_GREATER, upload(IXV_U8, 1, &count, truths), scalar(IXV_U8, 0));
    case AS_NULLABLE:
        for (int64_t k = 0; k < count; k++)
            other[k] = truths[k] || k % 3;
        return masked(upload(IXV_BOOL, 1, &count, other), as_bits(truths, count));
    default:
        return on_host(IXV_BOOL, 1, &count, truths);
    }
}

/* Rows of `width` bytes, which start `shift` bytes past an aligned address. */
static void check_rows(int64_t count, int64_t width, int64_t shift, int share, MaskForm form) {
    note("%" PRId64 " rows of %" PRId64 " bytes, %d in %d kept, mask form %d", count, width, share, TRUE_IN,
         form);
    uint8_t *truths = random_truths(count, share), *rows = host_memory((size_t)(shift + count * width));
    uint8_t *expected = memset(host_memory((size_t)(count * width)), UNTOUCHED, (size_t)(count * width));
    int64_t *positions = host_memory((size_t)count * sizeof *positions), kept = 0;
    ixv_array *dst = upload(IXV_U8, SHAPE(count, width), expected), *mask = mask_of(truths, count, form);
    for (int64_t k = 0; k < shift + count * width; k++)
        rows[k] = (uint8_t)random_below(256);
    for (int64_t k = 0; k < count; k++)
        if (truths[k]) {
            memcpy(expected + kept * width, rows + shift + k * width, (size_t)width);
            positions[kept++] = k + 1;
        }
    ixv_array *src = upload(IXV_U8, SHAPE(shift + count * width), rows);
    src = reshape(slice(src, 0, count ? shift : 0, count * width, 1), SHAPE(count, width));
    CHECK_VALUES(compact(dst, src, mask), kept);
    CHECK_BYTES(dst, expected);
    ixv_array *exact = filter(src, mask);
    CHECK_INT(ixv_array_shape(exact)[0], kept);
    CHECK_BYTES(exact, expected);
    CHECK_BYTES(filter(range(1, count), mask), positions);
}

GPU_TEST(compact)

CASE(compact, every_length_around_a_word_a_warp_and_a_tile) {
    const int64_t edges[] = {1, 8, 16, 32, 64, 128, 256, 512, 4096, 8192, 32768};
    const int shares[] = {500, TRUE_IN, 0, 20, 980};
    for (int k = 0, round = 0; k < COUNT_OF(edges); k++)
        for (int64_t count = edges[k] - 1; count <= edges[k] + 1; count++)
            for (MaskForm form = 0; form < MASK_FORMS; form++) {
                check_rows(count, 8, 0, shares[round++ % COUNT_OF(shares)], form);
                restart_case();
            }
}

CASE(compact, rows_of_any_width_and_alignment) {
    const int64_t widths[] = {1, 2, 3, 4, 12, 16, 24, 48, 64, 65, 0};
    for (int k = 0; k < COUNT_OF(widths); k++) {
        check_rows(9001, widths[k], 0, 600, AS_BYTES);
        check_rows(4500, widths[k], widths[k] ? 1 << k % 4 : 0, 600, AS_BITS);
    }
}

CASE(compact, many_tiles_on_several_threads) {
    for (MaskForm form = AS_BYTES; form <= AS_EXPRESSION; form++)
        check_rows(700001, 4, 0, 300, form);
}

CASE(compact, the_source_and_destination_may_be_any_arrays) {
    ixv_array *data = counting(IXV_I32, 0, SHAPE(2, 3)), *dst = F64(9, 9, 9, 9, 9, 9, 9, 9);
    ixv_array *odd = cast(binary(IXV_AND, data, scalar(IXV_I32, 1)), IXV_BOOL);
    CHECK_VALUES(compact(slice(dst, 0, 7, 4, -2), unary(IXV_NEGATE, data), odd), 3);
    CHECK_VALUES(dst, 9, 9, 9, -5, 9, -3, 9, -1);
    CHECK_VALUES(filter(permute(data, LIST(int32_t, 1, 0)), BOOLS(1, 0, 1)), 0, 3, 2, 5);
    CHECK_VALUES(filter(on_host(IXV_I16, SHAPE(3), (int16_t[]){4, 5, 6}), BOOLS(0, 1, 1)), 5, 6);
    ixv_array *narrow = I32(0, 0);
    CHECK_VALUES(compact(narrow, range(7, 3), BOOLS(0, 1, 1)), 2);
    CHECK_VALUES(narrow, 8, 9);
}

CASE(compact, an_indexed_destination_is_tested_only_where_it_is_written) {
    ixv_array *dst = zeros(IXV_F64, SHAPE(2, 2));
    CHECK_VALUES(
        compact(view(dst, 0, I64(1, 99, 0), IXV_STRICT), counting(IXV_F64, 0, SHAPE(3, 2)), BOOLS(0, 1, 0)),
        1);
    CHECK_VALUES(dst, 0, 0, 2, 3);
}

CASE(compact, in_place_by_a_test_of_the_same_array) {
    enum { COUNT = 20000 };
    ixv_array *data = counting(IXV_I64, 0, SHAPE(COUNT));
    int64_t *expected = download(data);
    for (int k = 0; k < COUNT - 3; k++)
        expected[k] = k + 3;
    CHECK_VALUES(compact(data, data, binary(IXV_GREATER, data, scalar(IXV_I64, 2))), COUNT - 3);
    CHECK_BYTES(data, expected);
}

CASE(compact, by_a_functor_of_the_row_number) {
    ixv_functor *keeps = functor("bool f(int64_t row, ixv_f64_1d x) { return ixv_get(x, row / 2) > 0; }");
    ixv_array *mask = apply(bind_arrays(keeps, ARRAYS(F64(1, -1, 1))), IXV_BOOL, ARRAYS(range(0, 6)));
    CHECK_VALUES(filter(counting(IXV_F32, 10, SHAPE(6)), mask), 10, 11, 14, 15);
}

CASE(compact, a_destination_that_is_too_small_is_filled_and_is_a_fault) {
    enum { COUNT = 10000, ROOM = 4100 };
    ixv_array *src = counting(IXV_F64, 0, SHAPE(COUNT)), *all = broadcast(BOOLS(1), SHAPE(COUNT));
    const int32_t dtypes[] = {IXV_F64, IXV_COMPLEX128};
    for (int k = 0; k < COUNT_OF(dtypes); k++) {
        ixv_array *dst = zeros(dtypes[k], SHAPE(ROOM)), *count = compact(dst, src, all);
        ixv_array *later = compact(dst, slice(src, 0, 5, 1, 1), BOOLS(1));
        ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_CAPACITY,
                                 "keeps 10000 rows, but the destination has room for 4100");
        CHECK(ixv_error_index(fault) == COUNT && ixv_error_extent(fault) == ROOM);
        CHECK(ixv_error_count(fault) == COUNT - ROOM && ixv_error_dropped(fault) == 1);
        CHECK_TEXT(ixv_error_operation(fault), "compact");
        CHECK_VALUES(count, ROOM);
        CHECK_VALUES(later, 0);
        CHECK_BYTES(unary(IXV_REAL, dst), download(src));
    }
    compact(zeros(IXV_F64, SHAPE(0)), src, all);
    FAILS(ixv_sync(queue), IXV_FAULT_CAPACITY, "room for 0");
}

CASE(compact, a_fault_in_the_mask_drops_that_row_and_comes_before_any_other) {
    ixv_array *mask = view(BOOLS(0, 1), 0, I64(1, 0, 1, 7, 1, 1), 0), *dst = F64(9, 9, 9), *out;
    ixv_array *src = view(F64(1, 2, 3), 0, I64(8, 8, 1, 8, 2, 0), 0), *count = compact(dst, src, mask);
    BAD_INDEX(ixv_sync(queue), .index = 7, .position = 3, .extent = 2, .count = 3);
    CHECK_VALUES(count, 3);
    CHECK_VALUES(dst, 9, 2, 3);
    BAD_INDEX(ixv_filter(queue, src, mask, 0, &out), .index = 7, .position = 3, .extent = 2, .count = 1);
    CHECK(!out);
}

CASE(compact, a_fault_in_the_source_of_a_filter_comes_after_its_result) {
    ixv_array *kept = filter(view(F64(1, 2), 0, I64(1, 7), 0), BOOLS(1, 1));
    FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "(1 element skipped)\n  in indexed source 1 of filter");
    CHECK_VALUES(kept, 2, 0);
}

CASE(compact, a_strict_index_leaves_the_destination_as_it_was) {
    ixv_array *dst = F64(9, 9), *index = I64(0, 5), *count;
    count = compact(dst, F64(1, 2), view(BOOLS(1), 0, index, IXV_STRICT));
    BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .extent = 1, .count = 1);
    CHECK_VALUES(count, 0);
    count = compact(dst, view(F64(1), 0, index, IXV_STRICT), BOOLS(1, 1));
    BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .extent = 1, .count = 1);
    CHECK_VALUES(count, 0);
    CHECK_VALUES(dst, 9, 9);
}

CASE(compact, wrong_arguments_are_named_and_queue_nothing) {
    ixv_array *src = F64(1, 2, 3), *mask = BOOLS(1, 0, 1), *out;
    FAILS(ixv_filter(queue, src, BOOLS(1, 0), 0, &out), IXV_ERROR_SHAPE, "mask of shape (2) does not match");
    FAILS(ixv_filter(queue, src, scalar(IXV_BOOL, 1), 0, &out), IXV_ERROR_SHAPE, "mask of shape ()");
    FAILS(ixv_filter(queue, src, src, 0, &out), IXV_ERROR_TYPE, "bool, not f64");
    FAILS(ixv_compact(queue, I32(0, 0), src, mask, 0, &out), IXV_ERROR_TYPE, "explicit cast");
    FAILS(ixv_compact(queue, zeros(IXV_F64, SHAPE(3, 1)), src, mask, 0, &out), IXV_ERROR_SHAPE, "(3, 1)");
    FAILS(ixv_compact(queue, unary(IXV_ABS, src), src, mask, 0, &out), IXV_ERROR_ARGUMENT, "an expression");
    FAILS(ixv_compact(queue, src, src, mask, IXV_ORDERED, &out), IXV_ERROR_ARGUMENT, "0x800");
}

GPU_TEST(large_compact)

static void check_all_kept(int64_t count) {
    ixv_array *bytes, *out;
    OK(ixv_empty(queue, IXV_BOOL, 1, &count, &bytes));
    OK(ixv_empty(queue, IXV_BOOL, 1, &count, &out));
    ASSIGN(keep(bytes), scalar(IXV_BOOL, 1));
    ASSIGN(slice(keep(out), 0, count - 2, 2, 1), scalar(IXV_BOOL, 0));
    CHECK_VALUES(compact(out, bytes, bytes), count);
    CHECK_VALUES(slice(out, 0, count - 2, 2, 1), 1, 1);
    ASSIGN(slice(bytes, 0, 1, count - 2, 1), scalar(IXV_BOOL, 0));
    CHECK_VALUES(filter(range(0, count), bytes), 0, count - 1);
}

CASE(large_compact, keeps_more_rows_than_32_bits_count) {
    check_all_kept((INT64_C(1) << (device == IXV_CPU ? 31 : 32)) + 1);
}
