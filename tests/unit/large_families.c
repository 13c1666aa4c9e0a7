/* Each family of operations with more than 2^32 elements on a GPU. The CPU runs the same cases at a small
 * size. They are one suite, so that only one holds its memory at a time: at most 35 GB.
 *
 * The data are "lines": byte k is (first + step * k) modulo a prime, which changes if k loses its high bits.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support_tables.h"

enum { PRIME = 251, MEAN = PRIME / 2 };

static int64_t boundary(void) {
    return INT64_C(1) << (device == IXV_CPU ? 18 : 32);
}

/* The least multiple of `factor` that is a few tiles past the boundary. */
static int64_t length_in(int64_t factor) {
    return (boundary() + 20010 + factor) / factor * factor;
}

static ixv_array *with(int32_t op, ixv_array *a, int64_t b) {
    return binary(op, a, scalar(IXV_I64, (Number)b));
}

/* (first + step * k) modulo `modulus`, computed. */
static ixv_array *steps(int64_t count, int64_t first, int64_t step, int64_t modulus) {
    return with(IXV_FLOOR_REMAINDER, with(IXV_ADD, with(IXV_MULTIPLY, range(0, count), step), first),
                modulus);
}

static ixv_array *line(int64_t count, int64_t first, int64_t step) {
    return copy(cast(steps(count, first, step, PRIME), IXV_U8));
}

static ixv_array *reversal(int64_t count) {
    return steps(count, count - 1, -1, count);
}

static ixv_array *reduced(ixv_array *src, int32_t op, int32_t count, const int32_t *axes) {
    ixv_array *out;
    OK(ixv_reduce(queue, src, op, count, axes, 0, &out));
    return keep(out);
}

/* The device compares every byte. The host compares a few, so that a flaw in both kernels cannot hide. */
static void check_line(ixv_array *bytes, int64_t count, int64_t first, int64_t step) {
    CHECK_INT(element_count(bytes), count);
    bytes = reshape(bytes, SHAPE(count));
    CHECK_VALUES(reduced(binary(IXV_EQUAL, bytes, steps(count, first, step, PRIME)), IXV_ADD, -1, NULL),
                 count);
    const int64_t samples[] = {0, boundary() / 2, boundary() - 1, boundary(), count - 1};
    for (int k = 0; k < COUNT_OF(samples); k++)
        if (samples[k] < count)
            CHECK_VALUES(slice(bytes, 0, samples[k], 1, 1), (first + step * samples[k]) % PRIME);
}

/* ---- Statements ---- */

CASE(large_families, gather_and_scatter) {
    int64_t count = length_in(1);
    ixv_array *source = line(count, 0, 1), *out = copy(view(source, 0, reversal(count), 0));
    check_line(out, count, count - 1, -1);
    ASSIGN(view(source, 0, reversal(count), 0), line(count, 0, 2));
    check_line(source, count, 2 * (count - 1), -2);
}

/* Runs the update on a queue that asks for a strategy. On a GPU, the plan must name the one that is expected.
 */
static void add_by_strategy(const char *asked, const char *logged, ixv_array *dst, ixv_array *src) {
    CHECK(!setenv("IXVIEW_PATH", asked, 1));
    ixv_queue *asking = new_queue(device, NULL);
    CHECK(!unsetenv("IXVIEW_PATH"));
    const char *text;
    OK(ixv_explain_begin(asking));
    OK(ixv_update(asking, dst, IXV_ADD, src, 0));
    OK(ixv_explain_end(asking, &text));
    OK(ixv_sync(asking));
    CHECK_CONTAINS(text, device == IXV_CUDA ? logged : "strategy");
}

/* The index is a permutation whose neighbours are far apart, since only those are partitioned. */
static void check_scatter_add(const char *asked, const char *logged) {
    int64_t count = length_in(1);
    ixv_array *target = view(line(count, 0, 0), 0, steps(count, 0, 1000000007, count), 0);
    add_by_strategy(asked, logged, target, line(count, 0, 1));
    check_line(copy(target), count, 0, 1);
}

CASE(large_families, a_plain_scatter_add) {
    check_scatter_add("plain", "strategy plain");
}

CASE(large_families, an_aggregated_scatter_add) {
    check_scatter_add("aggregated", "strategy aggregated");
}

/* When this strategy is asked for by name, it takes only a few tiles in each round. */
CASE(large_families, a_partitioned_scatter_add) {
    check_scatter_add("fastest", "strategy partitioned");
}

CASE(large_families, a_binned_scatter_add_counts_past_32_bits_in_one_bin) {
    int64_t count = length_in(1);
    ixv_array *bins = I64(0, 0, 0);
    add_by_strategy("binned", "strategy binned", view(bins, 0, with(IXV_MINIMUM, range(0, count), 2), 0),
                    scalar(IXV_I64, 1));
    CHECK_VALUES(bins, 1, 1, count - 2);
}

/* Sorting 2^32 indices would take over 50 GB, so each of these selects a row. */
CASE(large_families, an_ordered_scatter_of_rows) {
    enum { ROW = 64 };
    int64_t count = length_in(3 * ROW), rows = count / ROW;
    ixv_array *out = reshape(line(count / 3, 0, 0), SHAPE(rows / 3, ROW));
    OK(ixv_assign(queue, view(out, 0, steps(rows, 0, 1, rows / 3), 0),
                  reshape(line(count, 0, 1), SHAPE(rows, ROW)), IXV_ORDERED));
    check_line(out, count / 3, count / 3 * 2, 1);
}

/* ---- Prepared indices ---- */

CASE(large_families, a_prepared_index_is_ordered_and_grouped) {
    int64_t count = length_in(3), extent = count / 3;
    ixv_array *thirds = prepare(with(IXV_FLOOR_DIVIDE, range(0, count), 3), extent, 0);
    CHECK(ixv_prepared_is_sorted(thirds) && !ixv_prepared_is_range(thirds));
    CHECK_INT(ixv_prepared_most_repeats(thirds), 3);
    ixv_array *last = line(extent, 0, 0), *sums = line(extent, 1, 0);
    OK(ixv_assign(queue, view(last, 0, thirds, 0), line(count, 0, 1), IXV_ORDERED));
    check_line(last, extent, 2, 3);
    add_by_strategy("grouped", "strategy grouped", view(sums, 0, thirds, 0), scalar(IXV_U8, 2));
    check_line(sums, extent, 7, 0);
}

CASE(large_families, rows_through_a_prepared_index_are_folded) {
    enum { ROW = 64 };
    int64_t count = length_in(3 * ROW), rows = count / ROW;
    ixv_array *sums = reshape(line(count / 3, 1, 0), SHAPE(rows / 3, ROW));
    ixv_array *index = prepare(steps(rows, 0, 1, rows / 3), rows / 3, 0);
    add_by_strategy("grouped", "strategy grouped, because", view(sums, 0, index, 0), scalar(IXV_U8, 2));
    check_line(sums, count / 3, 7, 0);
}

CASE(large_families, preparing_finds_a_range) {
    int64_t count = length_in(1);
    ixv_array *backwards = prepare(reversal(count), count, 0);
    CHECK(ixv_prepared_is_range(backwards));
    check_line(copy(view(line(count, 0, 1), 0, backwards, 0)), count, count - 1, -1);
}

CASE(large_families, preparing_names_a_bad_index_past_32_bits) {
    int64_t count = length_in(1);
    ixv_array *out, *index = with(IXV_FLOOR_DIVIDE, range(0, count), boundary() + 1);
    BAD_INDEX(ixv_prepare(queue, index, 1, 0, &out), .index = 1, .position = boundary() + 1, .extent = 1,
              .count = count - boundary() - 1);
}

/* ---- Functors, reductions and sorts ---- */

CASE(large_families, for_each_and_for_each_n) {
    int64_t count = length_in(1), first = boundary() + 3;
    ixv_array *bytes = line(count, 0, 1);
    ixv_functor *next = functor("void f(uint8_t *x) { *x = (uint8_t)((*x + 1) % 251); }");
    OK(ixv_for_each(queue, bytes, next, 0, 0));
    OK(ixv_for_each_n(queue, bytes, first, next, 0, 0));
    check_line(slice(bytes, 0, 0, first, 1), first, 2, 1);
    check_line(slice(bytes, 0, first, count - first, 1), count - first, first + 1, 1);
}

CASE(large_families, reductions_of_memory_by_a_functor_and_to_as_many_results) {
    int64_t count = length_in(PRIME);
    ixv_array *bytes = line(count, 0, 1), *last;
    CHECK_VALUES(reduced(bytes, IXV_ADD, -1, NULL), count * MEAN);
    check_line(reduced(reshape(bytes, SHAPE(count / PRIME, PRIME)), IXV_MINIMUM, LIST(int32_t, 0)), PRIME, 0,
               1);
    check_line(reduced(broadcast(bytes, SHAPE(2, count)), IXV_MAXIMUM, LIST(int32_t, 0)), count, 0, 1);
    ixv_functor *greater = functor("int64_t f(int64_t a, int64_t b) { return a > b ? a : b; }");
    OK(ixv_reduce_with(queue, range(0, count), greater, scalar(IXV_I64, 0), -1, NULL, 0, &last));
    CHECK_VALUES(keep(last), count - 1);
}

/* Each value is as common as any other, so the result is a matrix whose every column counts up. */
static void check_sort(ixv_functor *less) {
    int64_t count = length_in(PRIME);
    ixv_array *sorted;
    OK(ixv_sort(queue, line(count, 0, 7), less, 0, &sorted));
    ixv_array *runs = reshape(keep(sorted), SHAPE(PRIME, count / PRIME));
    check_line(copy(permute(runs, LIST(int32_t, 1, 0))), count, 0, 1);
}

CASE(large_families, a_radix_sort) {
    check_sort(NULL);
}

CASE(large_families, a_sort_with_a_comparator) {
    check_sort(functor("bool f(uint8_t a, uint8_t b) { return a < b; }"));
}

/* Zeros, but for ones from just past the boundary on. */
CASE(large_families, a_scan_a_search_and_the_position_of_a_maximum) {
    int64_t count = length_in(1), step = boundary() + 5;
    ixv_array *bytes = copy(cast(with(IXV_EQUAL, range(0, count), step), IXV_U8)), *rising, *found;
    OK(ixv_scan(queue, bytes, IXV_MAXIMUM, 0, 0, &rising));
    CHECK_VALUES(reduced(keep(rising), IXV_ADD, -1, NULL), count - step);
    OK(ixv_searchsorted(queue, rising, U8(0, 1), IXV_RIGHT, &found));
    CHECK_VALUES(keep(found), step, count);
    OK(ixv_argreduce(queue, rising, IXV_MAXIMUM, -1, NULL, 0, &found));
    CHECK_VALUES(keep(found), step);
}

/* ---- Filters and tables ---- */

CASE(large_families, a_filter_keeps_every_row) {
    int64_t count = length_in(1);
    check_line(filter(line(count, 0, 1), broadcast(BOOLS(1), SHAPE(count))), count, 0, 1);
}

/* Two columns with the same line. In the second, rows 0, 8, 16 and so on are null. */
static ixv_table *table_of_lines(int64_t rows) {
    ixv_array *bytes = line(rows, 0, 1), *validity = copy(broadcast(U8(0xfe), SHAPE(rows / 8 + 1)));
    ixv_table *whole, *holed;
    OK(ixv_table_wrap("C", 0, rows, NULL, bytes, NULL, &whole));
    OK(ixv_table_wrap("C", 0, rows, validity, bytes, NULL, &holed));
    return table_of(rows, 2, (ixv_table *[]){keep(whole), keep(holed)});
}

/* That row of the table is row `source` of table_of_lines. */
static void check_row(ixv_table *table, int64_t row, int64_t source) {
    char expected[16];
    int value = (int)(source % PRIME);
    (void)snprintf(expected, sizeof expected, source % 8 ? "{%02x,%02x}" : "{%02x,null}", value, value);
    CHECK_TEXT(row_text(row_of(table, row), 0), expected);
}

CASE(large_families, a_table_is_filtered_and_its_far_rows_are_read_and_taken) {
    int64_t rows = length_in(8), far = boundary();
    ixv_table *table = table_of_lines(rows), *rest = filtered(table, with(IXV_GREATER, range(0, rows), 2));
    check_line(values_of(column_of(rest, 0)), rows - 3, 3, 1);
    CHECK_INT(ixv_table_null_count(column_of(rest, 1)), rows / 8 - 1);
    ixv_table *few = taken(table, with(IXV_ADD, range(0, 9), far), 0);
    for (int k = 0; k < 9; k++) {
        check_row(table, far + k, far + k);
        check_row(rest, far + k, far + k + 3);
        check_row(few, k, far + k);
    }
}

CASE(large_families, a_take_gives_as_many_rows) {
    enum { PERIOD = 8 * PRIME };
    int64_t rows = length_in(PERIOD);
    ixv_table *result = taken(table_of_lines(PERIOD), steps(rows, 0, 1, PERIOD), 0);
    check_line(values_of(column_of(result, 0)), rows, 0, 1);
    CHECK_INT(ixv_table_null_count(column_of(result, 1)), rows / 8);
    for (int64_t row = rows - 9; row < rows; row++)
        check_row(result, row, row);
}

CASE(large_families, a_column_is_filled_with_bytes_nulls_or_text) {
    int64_t rows = length_in(PRIME);
    ixv_table *sevens, *nulls, *text;
    OK(ixv_table_fill(queue, "C", &(uint8_t){7}, 1, rows, &sevens));
    check_line(values_of(keep(sevens)), rows, 7, 0);
    OK(ixv_table_fill(queue, "b", NULL, 0, rows, &nulls));
    CHECK_INT(ixv_table_null_count(keep(nulls)), rows);
    CHECK_TEXT(row_text(row_of(nulls, rows - 1), 0), "null");

    const void *value = download(line(PRIME, 0, 1));
    ixv_array *bytes;
    OK(ixv_table_fill(queue, "Z", value, PRIME, rows / PRIME, &text));
    OK(ixv_wrap(device, 0, (void *)ixv_table_buffer(keep(text), 2), IXV_U8, 1, &rows, NULL, 0, &bytes));
    check_line(keep(bytes), rows, 0, 1);
    CHECK(!memcmp(ixv_table_buffer(row_of(text, rows / PRIME - 1), 2), value, PRIME));
}

GPU_TEST(large_families)
