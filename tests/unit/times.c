/* Dates, times and durations keep their units. */
#include "support_tables.h"

GPU_TEST(times)

static ixv_array *as_time(ixv_array *a, const char *format) {
    ixv_array *out;
    OK(ixv_as_time(a, format, &out));
    return keep(out);
}

static void check_time(ixv_array *a, const char *format, Number value) {
    CHECK_TEXT(ixv_array_time_format(a) ? ixv_array_time_format(a) : "plain", format);
    CHECK_VALUES(a, value);
}

CASE(times, comparisons_are_exact_across_units) {
    ixv_array *seconds = as_time(I64(1, 1, 253402300799, -62135596800), "tss:");
    ixv_array *nanoseconds = as_time(I64(1000000000, 1000000001, INT64_MAX, INT64_MIN), "tsn:"), *out;
    CHECK_VALUES(binary(IXV_EQUAL, seconds, nanoseconds), 1, 0, 0, 0);
    CHECK_VALUES(binary(IXV_LESS, seconds, nanoseconds), 0, 1, 0, 1);
    CHECK_VALUES(binary(IXV_LESS_EQUAL, nanoseconds, seconds), 1, 0, 1, 0);
    CHECK_VALUES(binary(IXV_EQUAL, as_time(I32(1, 2), "tdD"), as_time(I64(86400000), "tsm:")), 1, 0);
    CHECK_VALUES(binary(IXV_EQUAL, as_time(I64(1), "tss:UTC"), as_time(I64(1000), "tsm:Asia/Tokyo")), 1);
    CHECK_NULLABLE(binary(IXV_LESS, nullable(nanoseconds, BOOLS(1, 0, 0, 1)), seconds), 0, NONE, NONE, 0);
    OK(ixv_isin(queue, nanoseconds, seconds, 0, &out));
    CHECK_VALUES(keep(out), 1, 0, 0, 0);
    OK(ixv_searchsorted(queue, as_time(I64(500, 1500), "tsm:"), seconds, 0, &out));
    CHECK_VALUES(keep(out), 1, 1, 2, 0);
}

CASE(times, results_have_the_finer_unit) {
    ixv_array *day = as_time(I32(2), "tdD"), *moment = as_time(I64(5), "tss:UTC"),
              *span = as_time(I64(1500), "tDm"), *out;
    check_time(binary(IXV_SUBTRACT, day, as_time(I32(1), "tdD")), "tDs", 86400);
    check_time(binary(IXV_ADD, span, moment), "tsm:UTC", 6500);
    check_time(binary(IXV_SUBTRACT, day, span), "tsm:", 172798500);
    check_time(binary(IXV_ADD, day, I64(1)), "tdD", 3);
    check_time(binary(IXV_MULTIPLY, literal(IXV_I64, 2), unary(IXV_NEGATE, span)), "tDm", -3000);
    check_time(binary(IXV_DIVIDE, span, as_time(I64(1), "tDs")), "plain", 1.5);
    check_time(where(BOOLS(1), moment, as_time(I64(0), "tsu:UTC")), "tsu:UTC", 5000000);
    check_time(copy(view(slice(day, 0, 0, 1, 1), 0, I32(0), 0)), "tdD", 2);
    check_time(cast(day, IXV_I32), "plain", 2);
    OK(ixv_reduce(queue, moment, IXV_MAXIMUM, -1, NULL, 0, &out));
    check_time(keep(out), "tss:UTC", 5);
    check_time(values_of(column_from(moment)), "tss:UTC", 5);
    copy(binary(IXV_SUBTRACT, as_time(I64(253402300799), "tss:"), as_time(I64(0), "tsn:")));
    FAILS(ixv_sync(queue), IXV_FAULT_CAST, "cannot be cast to i64");
    ixv_array *edges = as_time(I64(INT64_MAX, INT64_MIN, INT64_MAX - 1, INT64_MIN + 1), "tsn:");
    copy(binary(IXV_ADD, edges, as_time(I64(1, -1, 1, -1), "tDn")));
    CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_CAST, "position 0")), 2);
    copy(binary(IXV_ADD, day, I32(INT32_MAX)));
    FAILS(ixv_sync(queue), IXV_FAULT_CAST, "2147483649 at");
    copy(binary(IXV_ADD, day, I64(1LL << 40)));
    FAILS(ixv_sync(queue), IXV_FAULT_CAST, "cannot be cast to i32");
}

CASE(times, what_has_no_meaning_is_refused) {
    ixv_array *day = as_time(I32(2), "tdD"), *zoned = as_time(I64(5), "tss:UTC"),
              *span = as_time(I64(1), "tDm"), *out;
    FAILS(ixv_binary(IXV_ADD, day, day, &out), IXV_ERROR_TYPE, "add has no meaning for a date and a date");
    FAILS(ixv_binary(IXV_LESS, zoned, as_time(I64(5), "tss:"), &out), IXV_ERROR_TYPE, "with no zone");
    FAILS(ixv_binary(IXV_SUBTRACT, span, day, &out), IXV_ERROR_TYPE, "a duration in ms and a date");
    FAILS(ixv_binary(IXV_EQUAL, span, zoned, &out), IXV_ERROR_TYPE, "no meaning");
    FAILS(ixv_binary(IXV_MULTIPLY, day, I32(2), &out), IXV_ERROR_TYPE, "a plain number");
    FAILS(ixv_binary(IXV_MULTIPLY, span, span, &out), IXV_ERROR_TYPE, "no meaning");
    FAILS(ixv_unary(IXV_NEGATE, day, &out), IXV_ERROR_TYPE, "no meaning for a date");
    FAILS(ixv_reduce(queue, day, IXV_ADD, -1, NULL, 0, &out), IXV_ERROR_TYPE, "no meaning");
    FAILS(ixv_update(queue, zoned, IXV_ADD, span, 0), IXV_ERROR_TYPE, "cannot update a timestamp in s");
    FAILS(ixv_assign(queue, span, as_time(I64(1), "tDs"), 0), IXV_ERROR_TYPE, "cannot overwrite");
    FAILS(ixv_as_time(I64(1), "tdD", &out), IXV_ERROR_TYPE, "plain numbers of i32");
    FAILS(ixv_as_time(I64(1), "l", &out), IXV_ERROR_TYPE, "not that of a date");
}
