/* Sizes, offsets and positions past 2^31 and 2^32. */
#include <string.h>

#include "support.h"

#define TWO_31 (INT64_C(1) << 31)
#define TWO_32 (INT64_C(1) << 32)

CASE(sizes, an_extent_past_32_bits) {
    const int64_t extent = 2 * TWO_32 + 1;
    ixv_array *sevens = broadcast(F64(7), SHAPE(extent));
    ixv_array *result = copy(view(sevens, 0, I64(extent - 1, -extent, extent, -extent - 1), IXV_NEGATIVE));
    BAD_INDEX(ixv_sync(queue), .index = extent, .position = 2, .extent = extent, .count = 2);
    CHECK_VALUES(result, 7, 7, 0, 0);
    CHECK_VALUES(view(sevens, 0, VECTOR(IXV_U32, UINT32_MAX), 0), 7);
    ASSIGN(F64(0), view(sevens, 0, I32(-1), 0));
    BAD_INDEX(ixv_sync(queue), .index = -1, .extent = extent, .count = 1);
}

CASE(sizes, a_flat_position_past_32_bits) {
    ixv_array *cycle = reshape(broadcast(F64(0, 1, 2), SHAPE(TWO_32, 3)), SHAPE(3 * TWO_32));
    CHECK_VALUES(view(cycle, 0, I64(TWO_32, 2 * TWO_32, 3 * TWO_32 - 1), 0), TWO_32 % 3, 2 * TWO_32 % 3, 2);
    ixv_array *index = reshape(broadcast(I64(0, 9, 0), SHAPE(TWO_32, 3)), SHAPE(3 * TWO_32));
    copy(slice(view(F64(1), 0, index, 0), 0, TWO_32 - 1, 3, 1));
    BAD_INDEX(ixv_sync(queue), .index = 9, .position = TWO_32, .extent = 1, .count = 1);
}

GPU_TEST(sizes)

static void check_run(ixv_array *bytes, int64_t start, int64_t end, uint8_t value) {
    static uint8_t expected[1 << 22], actual[sizeof expected];
    memset(expected, value, sizeof expected);
    for (int64_t at = start; at < end; at += COUNT_OF(actual)) {
        int64_t count = end - at < COUNT_OF(actual) ? end - at : COUNT_OF(actual);
        OK(ixv_read(queue, slice(bytes, 0, at, count, 1), actual, count));
        if (memcmp(actual, expected, (size_t)count) != 0)
            FAIL("one of the %" PRId64 " bytes from %" PRId64 " is not %d", count, at, value);
    }
}

/* The last fill leaves 7 in all but the last byte, which is 0. */
static void check_fills(ixv_array *bytes, int64_t length) {
    const int64_t counts[] = {TWO_31 - 1, TWO_31 + 5, length - 1};
    for (int k = 0; k < COUNT_OF(counts); k++) {
        note("a fill of %" PRId64, counts[k]);
        ASSIGN(slice(bytes, 0, 0, counts[k] + 1, 1), scalar(IXV_U8, 0));
        ASSIGN(slice(bytes, 0, 0, counts[k], 1), scalar(IXV_U8, 7));
        check_run(bytes, 0, counts[k], 7);
        check_run(bytes, counts[k], counts[k] + 1, 0);
    }
}

static uint8_t byte_at(ixv_array *bytes, int64_t position) {
    uint8_t value;
    OK(ixv_read_at(queue, bytes, 1, &position, &value, 1));
    return value;
}

static void check_offsets(ixv_array *bytes) {
    note("offsets");
    ixv_array *one = scalar(IXV_U8, 1),
              *rows = reshape(slice(bytes, 0, 0, TWO_32 + 16, 1), SHAPE(TWO_32 / 16 + 1, 16));
    UPDATE(view(bytes, 0, I64(TWO_32 + 1, TWO_32 + 1), 0), IXV_ADD, one);
    UPDATE(slice(bytes, 0, 2, 2, TWO_32), IXV_ADD, VECTOR(IXV_U8, 10, 20));
    UPDATE(view_paired(rows, I32(TWO_32 >> 4), I32(3), 0), IXV_ADD, one); /* a narrow index, a wide offset */
    const uint8_t low[] = {7, 7, 17, 7}, high[] = {7, 9, 27, 8};
    for (int k = 0; k < 4; k++) {
        CHECK_INT(byte_at(bytes, k), low[k]);
        CHECK_INT(byte_at(bytes, TWO_32 + k), high[k]);
    }
}

/* Uses the bytes as indices into 20 elements. Only the 27 that check_offsets left is too large. */
static void check_faults(ixv_array *bytes, int64_t length) {
    note("faults");
    ixv_array *table = counting(IXV_U8, 100, SHAPE(20));
    ASSIGN(bytes, view(table, 0, VECTOR(IXV_U8, 20), IXV_STRICT));
    BAD_INDEX(ixv_sync(queue), .index = 20, .extent = 20, .count = length);
    ASSIGN(bytes, view(table, 0, bytes, 0));
    BAD_INDEX(ixv_sync(queue), .index = 27, .position = TWO_32 + 2, .extent = 20, .count = 1);
    check_run(bytes, 3, TWO_32 + 1, 107);
    CHECK_VALUES(slice(bytes, 0, TWO_32, 4, 1), 107, 109, 27, 108);
}

/* One case, so that tests running side by side do not each hold 4 GiB. */
CASE(large_sizes, fills_offsets_and_faults_in_four_gibibytes) {
    const int64_t length = TWO_32 + 38;
    ixv_array *bytes;
    OK(ixv_empty(queue, IXV_U8, 1, &length, &bytes));
    check_fills(keep(bytes), length);
    check_offsets(bytes);
    check_faults(bytes, length);
}

CASE(large_sizes, an_impossible_allocation_fails_and_the_next_works) {
    ixv_array *made;
    FAILS(ixv_empty(queue, IXV_U8, SHAPE(INT64_C(1) << 50), &made), IXV_ERROR_MEMORY,
          "1125899906842624 bytes");
    CHECK(!made);
    CHECK_VALUES(copy(F64(1, 2)), 1, 2);
}

GPU_TEST(large_sizes)
