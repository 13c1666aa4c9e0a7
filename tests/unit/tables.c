/* Selecting the rows of tables, against a plain loop over their buffers. */
#include <string.h>

#include "support_tables.h"

/* A column of each layout and size of unit. */
static ixv_table *random_table(int64_t rows) {
    const struct {
        const char *format;
        int width, null_every;
    } types[] = {{"g", 8, 0},       {"c", 1, 2},   {"e", 2, 50},  {"i", 4, 1},      {"tsu:UTC", 8, 9},
                 {"d:9,-2", 16, 0}, {"b", 0, 3},   {"b", 0, 0},   {"u", 4, 4},      {"Z", 8, 0},
                 {"n", 0, 0},       {"w:3", 3, 5}, {"w:0", 0, 2}, {"w:264", 264, 0}};
    ixv_table *columns[COUNT_OF(types)];
    for (int k = 0; k < COUNT_OF(types); k++)
        columns[k] = random_column(types[k].format, types[k].width, rows, types[k].null_every);
    for (int k = 0; k < COUNT_OF(types); k++)
        CHECK_INT(ixv_table_width(columns[k]), types[k].width);
    CHECK(ixv_table_dtype(columns[4]) == IXV_I64 && !ixv_table_dtype(columns[5]));
    return table_of(rows, COUNT_OF(types), columns);
}

static void check_filter(ixv_table *table, int percent) {
    int64_t rows = ixv_table_row_count(table), *kept = host_memory((size_t)rows * sizeof *kept), count = 0;
    uint8_t *truths = host_memory((size_t)rows);
    for (int64_t k = 0; k < rows; k++) {
        truths[k] = random_below(100) < percent;
        kept[count] = k;
        count += truths[k];
    }
    check_rows_of(filtered(table, upload(IXV_BOOL, 1, &rows, truths)), table, count, kept);
}

static void check_take(ixv_table *table, int64_t count) {
    int64_t *rows = host_memory((size_t)count * sizeof *rows), size = ixv_table_row_count(table);
    for (int64_t k = 0; k < count; k++)
        rows[k] = size && (count % 2 || random_below(9)) ? random_below(size) : -1;
    check_rows_of(taken(table, upload(IXV_I64, 1, &count, rows), IXV_SKIP), table, count, rows);
}

GPU_TEST(tables)

CASE(tables, every_length_around_a_word_a_warp_and_a_tile) {
    const int64_t edges[] = {1, 8, 16, 32, 64, 128, 256, 4096};
    const int percents[] = {50, 100, 3, 0};
    for (int k = 0, round = 0; k < COUNT_OF(edges); k++)
        for (int64_t rows = edges[k] - 1; rows <= edges[k] + 1; rows++) {
            note("%" PRId64 " rows", rows);
            ixv_table *table = random_table(rows);
            check_filter(table, percents[round++ % COUNT_OF(percents)]);
            check_filter(table, 97);
            check_take(table, rows);
            check_take(table, 2);
            restart_case();
        }
}

CASE(tables, many_tiles_on_several_threads) {
    enum { ROWS = 140001 };
    ixv_table *columns[] = {random_column("u", 4, ROWS, 7), random_column("b", 0, ROWS, 2),
                            random_column("s", 2, ROWS, 0)};
    ixv_table *table = table_of(ROWS, COUNT_OF(columns), columns);
    check_filter(table, 60);
    check_filter(table, 1);
    check_take(table, ROWS + 1);
}

CASE(tables, one_on_the_host_serves_any_queue_and_one_on_a_gpu_only_its_own) {
    ixv_table *there = random_table(77), *here = brought_back(there), *out;
    CHECK_INT(ixv_table_device_type(on_device(here)), device);
    check_filter(here, 50);
    check_rows_of(row_of(here, 5), there, 1, (int64_t[]){5});
    if (device == IXV_CUDA)
        FAILS(ixv_table_take(new_queue(IXV_CPU, NULL), there, range(0, 1), 0, &out), IXV_ERROR_DEVICE,
              "the table is on");
}

CASE(tables, no_columns_and_nested_structs) {
    CHECK_INT(ixv_table_row_count(filtered(table_of(3, 0, NULL), BOOLS(1, 0, 1))), 2);
    CHECK_INT(ixv_table_row_count(taken(table_of(3, 0, NULL), I64(0, 0, 2, 1), 0)), 4);
    ixv_table *outer = table_of(50, 2, (ixv_table *[]){random_table(50), random_column("u", 4, 50, 3)});
    check_filter(outer, 50);
    check_take(outer, 51);
    CHECK_CONTAINS(row_text(brought_back(taken(outer, I64(-1), IXV_SKIP)), 0), "{null,null}");
}

static ixv_table *numbers_with_nulls(int64_t offset, int64_t rows, bool (*is_null)(int64_t row)) {
    uint8_t valid[16] = {0};
    for (int64_t k = 0; k < offset + rows; k++)
        valid[k / 8] |= !is_null(k) << k % 8;
    ixv_table *column;
    OK(ixv_table_wrap("l", offset, rows, upload(IXV_U8, SHAPE(16), valid),
                      counting(IXV_I64, 0, SHAPE(offset + rows)), NULL, &column));
    return keep(column);
}

static bool is_33_or_38(int64_t row) {
    return row == 33 || row == 38;
}

static bool is_tenth(int64_t row) {
    return row % 10 == 0;
}

CASE(tables, nulls_keep_their_rows_in_a_slice_and_are_counted) {
    ixv_table *result =
        brought_back(filtered(numbers_with_nulls(21, 19, is_33_or_38), broadcast(BOOLS(1), SHAPE(19))));
    for (int row = 0; row < 19; row++)
        CHECK_INT(!strcmp(row_text(result, row), "null"), row == 12 || row == 17);
    ixv_array *even =
        binary(IXV_EQUAL, binary(IXV_AND, range(0, 70), scalar(IXV_I64, 1)), scalar(IXV_I64, 0));
    result = filtered(numbers_with_nulls(0, 70, is_tenth), even);
    CHECK(ixv_table_row_count(result) == 35 && ixv_table_null_count(result) == 7);
}

CASE(tables, a_null_drops_its_row_in_a_mask_and_gives_a_null_row_in_an_index) {
    ixv_table *table = random_table(4), *mask, *index;
    OK(ixv_table_wrap("b", 0, 4, U8(0xd), U8(0xb), NULL, &mask));
    check_rows_of(filtered(table, values_of(keep(mask))), table, 2, (int64_t[]){0, 3});
    OK(ixv_table_wrap("i", 1, 4, U8(0x1a), I32(0, 3, 99, 0, 2), NULL, &index));
    check_rows_of(taken(table, values_of(keep(index)), 0), table, 4, (int64_t[]){3, -1, 0, 2});
    ixv_array *large = binary(IXV_GREATER, values_of(index), scalar(IXV_I32, 1));
    check_rows_of(filtered(table, large), table, 2, (int64_t[]){0, 3});
}

CASE(tables, take_has_the_modes_and_faults_of_a_view) {
    ixv_table *table = random_table(3), *out;
    ixv_array *index = I64(1, -1, 4);
    ixv_error *fault = BAD_INDEX(ixv_table_take(queue, table, index, IXV_INBOUNDS, &out), .index = -1,
                                 .position = 1, .extent = 3, .count = 2);
    CHECK_TEXT(ixv_error_operation(fault), "take");
    BAD_INDEX(ixv_table_take(queue, table, index, IXV_STRICT | IXV_NEGATIVE, &out), .index = 4, .position = 2,
              .extent = 3, .count = 1);
    CHECK(!out);
    check_rows_of(taken(table, index, IXV_CLIP), table, 3, (int64_t[]){1, 0, 2});
    check_rows_of(taken(table, index, IXV_WRAP | IXV_ONE_BASED), table, 3, (int64_t[]){0, 1, 0});
    check_rows_of(taken(table, prepare(index, 3, IXV_SKIP), 0), table, 3, (int64_t[]){1, -1, -1});
}

CASE(tables, each_operation_returns_an_earlier_fault) {
    ixv_table *table = random_table(2), *out;
    ixv_array *bad = view(F64(0), 0, I64(1), 0), *mask = BOOLS(1, 1);
    for (int k = 0; k < 5; k++) {
        copy(bad);
        BAD_INDEX(k == 0   ? ixv_table_filter(queue, table, mask, 0, &out)
                  : k == 1 ? ixv_table_take(queue, table, range(0, 2), 0, &out)
                  : k == 2 ? ixv_table_read_row(queue, table, 0, &out)
                  : k == 3 ? ixv_table_to_host(queue, table, &out)
                           : ixv_table_fill(queue, "u", "x", 1, 2, &out),
                  .index = 1, .extent = 1, .count = 1);
        CHECK(!out);
    }
}

static ixv_table *filled(const char *format, const void *value, int64_t size, int64_t rows) {
    ixv_table *column;
    OK(ixv_table_fill(queue, format, value, size, rows, &column));
    return keep(column);
}

CASE(tables, a_column_from_a_scalar) {
    enum { ROWS = 5000 };
    ixv_table *columns[] = {filled("s", &(int16_t){0x102}, 2, ROWS),
                            filled("u", "ab", 2, ROWS),
                            filled("U", "", 0, ROWS),
                            filled("b", "\2", 1, ROWS),
                            filled("g", NULL, 0, ROWS),
                            filled("z", NULL, 0, ROWS),
                            filled("n", NULL, 0, ROWS)};
    ixv_table *table = brought_back(table_of(ROWS, COUNT_OF(columns), columns)), *out;
    for (int row = 0; row < ROWS; row++)
        CHECK_TEXT(row_text(table, row), "{0201,6162,,true,null,null,null}");
    CHECK(ixv_table_null_count(columns[2]) == 0 && ixv_table_null_count(columns[5]) == ROWS);
    CHECK_INT(ixv_table_row_count(brought_back(filled("u", "ab", 2, 0))), 0);
    FAILS(ixv_table_fill(queue, "w:60000", host_memory(60000), 60000, INT64_C(1) << 40, &out),
          IXV_ERROR_MEMORY, "cannot allocate");
    FAILS(ixv_table_fill(queue, "u", "ab", 2, INT64_C(1) << 40, &out), IXV_ERROR_OVERFLOW, "32-bit offsets");
    FAILS(ixv_table_fill(queue, "i", "ab", 2, 1, &out), IXV_ERROR_ARGUMENT, "`size` is 2");
    FAILS(ixv_table_fill(queue, "+s", NULL, 0, 1, &out), IXV_ERROR_TYPE, "\"+s\"");
}

CASE(tables, more_bytes_than_32_bit_offsets_reach_are_an_error) {
    enum { SIZE = 1 << 20 };
    ixv_table *table = table_of(1, 1, (ixv_table *[]){filled("u", host_memory(SIZE), SIZE, 1)}), *out;
    FAILS(ixv_table_take(queue, table, broadcast(I64(0), SHAPE(2048)), 0, &out), IXV_ERROR_OVERFLOW,
          "column \"a\" would have 2147483648 bytes");
}

CASE(tables, one_row_reaches_the_host_however_wide_or_long) {
    ixv_table *table = random_table(20), *out;
    for (int64_t row = 0; row < 20; row++)
        check_rows_of(row_of(table, row), table, 1, &row);
    FAILS(ixv_table_read_row(queue, table, 20, &out), IXV_ERROR_RANGE,
          "row 20 is out of bounds for a table of 20 rows");

    enum { COLUMNS = 40000, SIZE = 5 << 20 };
    ixv_table **columns = host_memory(COLUMNS * sizeof(ixv_table *));
    for (int k = 0; k < COLUMNS; k++)
        columns[k] = k < 12 ? column_of(table, k) : columns[k % 12];
    ixv_table *row = row_of(table_of(20, COLUMNS, columns), 7);
    for (int k = COLUMNS - 12; k < COLUMNS; k++)
        check_rows_of(column_of(row, k), columns[k], 1, (int64_t[]){7});
    char *text = memset(host_memory(SIZE), 'x', SIZE);
    text[SIZE - 1] = 'y';
    CHECK(!memcmp(ixv_table_buffer(row_of(filled("u", text, SIZE, 2), 1), 2), text, SIZE));
}

CPU_CASE(tables, bools_on_the_host_are_packed) {
    ixv_table *column;
    OK(ixv_table_wrap("b", 1, 3, BOOLS(0, 1, 1, 0), BOOLS(1, 0, 1, 1), NULL, &column));
    CHECK_TEXT(row_text(keep(column), 0), "false");
    CHECK_TEXT(row_text(column, 1), "true");
    CHECK_TEXT(row_text(column, 2), "null");
}

CPU_CASE(tables, chunks_are_concatenated) {
    ixv_table *chunks[] = {random_table(13), random_table(0), random_table(70)}, *whole;
    OK(ixv_table_concatenate(3, chunks, &whole));
    int64_t rows[70];
    for (int k = 0; k < 70; k++)
        rows[k] = k;
    check_rows_of(taken(keep(whole), range(0, 13), 0), chunks[0], 13, rows);
    check_rows_of(taken(whole, range(13, 70), 0), chunks[2], 70, rows);
    chunks[1] = column_of(chunks[0], 0);
    FAILS(ixv_table_concatenate(2, chunks, &whole), IXV_ERROR_TYPE, "\"g\" and 0 in table 1");
}

CPU_CASE(tables, wrong_arguments_are_named) {
    ixv_table *table = random_table(3), *out;
    ixv_array *array;
    FAILS(ixv_table_filter(queue, table, BOOLS(1, 0), 0, &out), IXV_ERROR_SHAPE,
          "shape (2) does not match a table of 3 rows");
    FAILS(ixv_table_filter(queue, table, I32(1, 0, 1), 0, &out), IXV_ERROR_TYPE, "bool, not i32");
    FAILS(ixv_table_take(queue, table, F64(1), 0, &out), IXV_ERROR_TYPE, "not f64");
    FAILS(ixv_table_take(queue, table, scalar(IXV_I64, 1), 0, &out), IXV_ERROR_SHAPE, "one axis");
    FAILS(ixv_table_column(table, 14, &out), IXV_ERROR_RANGE, "has 14 columns");
    FAILS(ixv_table_values(column_of(table, 8), &array), IXV_ERROR_TYPE, "column \"i\" has the format \"u\"");
    FAILS(ixv_assign(queue, values_of(column_of(table, 0)), F64(1), 0), IXV_ERROR_ARGUMENT, "read-only");
    FAILS(ixv_table_from_columns(4, 1, (const char *[]){"x"}, &table, &out), IXV_ERROR_SHAPE,
          "column \"x\" has 3 rows");
    FAILS(ixv_table_wrap("l", 0, 2, NULL, I32(1, 2), NULL, &out), IXV_ERROR_SHAPE, "`values` has 8 bytes");
    FAILS(ixv_table_wrap("i", 7, 2, U8(0), zeros(IXV_I32, SHAPE(9)), NULL, &out), IXV_ERROR_SHAPE,
          "`validity` has 1 bytes");
    FAILS(ixv_table_wrap("u", 0, 2, NULL, I32(0, 2, 1), U8(1, 2), &out), IXV_ERROR_RANGE, "2 at row 1");
    FAILS(ixv_table_wrap("u", 0, 1, NULL, I32(0, 3), U8(1, 2), &out), IXV_ERROR_RANGE, "3 at row 1");
    FAILS(ixv_table_wrap("u", 0, 1, NULL, I32(0, 0), NULL, &out), IXV_ERROR_ARGUMENT, "`bytes` is NULL");
    FAILS(ixv_table_wrap("b", 0, 2, NULL, BOOLS(1), NULL, &out), IXV_ERROR_SHAPE, "`values` has 1 bools");
    const char *unknown[] = {"", "x", "w:", "w:-1", "w:99999999999", "d:1", "d:1,2,3", "tss", "ii"};
    for (int k = 0; k < COUNT_OF(unknown); k++)
        FAILS(ixv_table_wrap(unknown[k], 0, 0, NULL, NULL, NULL, &out), IXV_ERROR_TYPE, "no Arrow type");
}
