/* Lists, views, unions, runs and chunks pass through every operation on tables. */
#include <string.h>

#include "base/memory.h"
#include "support_tables.h"

GPU_TEST(nested)

/* An array with no nulls but those of `validity`, which starts at its row 1. */
#define PARTS(rows, ...)                                                                      \
    (ForeignArray) {                                                                          \
        rows, -1, 1, COUNT_OF(((const void *[]){__VA_ARGS__})), .buffers = (const void *[]) { \
            __VA_ARGS__                                                                       \
        }                                                                                     \
    }

static const uint8_t *random_validity(int64_t rows) {
    uint8_t *bits = host_memory((size_t)rows / 8 + 1);
    for (int64_t k = 0; k <= rows / 8; k++)
        bits[k] = (uint8_t)(random_below(256) | 255 >> random_below(9));
    return bits;
}

static void *random_numbers(int32_t dtype, int64_t count, int64_t limit, bool add_up) {
    void *numbers = host_memory((size_t)(count * ixv_dtype_size(dtype)));
    for (int64_t k = 0, sum = 0; k < count; k++)
        store_number(dtype, numbers, k, sum = (add_up ? sum : 0) + random_below(limit));
    return numbers;
}

static ixv_table *random_views(int64_t rows) {
    const char **words = host_memory((size_t)rows * sizeof *words),
               *letters = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGH";
    for (int64_t k = 0; k < rows; k++)
        words[k] = random_below(8) ? letters + random_below(45) : NULL;
    return words_column("vu", (int32_t)rows, words);
}

static ixv_table *random_list(const char *format, int64_t rows, ixv_table *child) {
    void *offsets = random_numbers(format[1] == 'L' ? IXV_I64 : IXV_I32, rows + 2, 4, true);
    return from_parts(format, SCHEMA_NULLABLE, PARTS(rows, random_validity(rows + 1), offsets), 1, &child);
}

static ixv_table *host_column(const char *format, int64_t width, int64_t rows, int null_every) {
    return brought_back(random_column(format, width, rows, null_every));
}

static ixv_table *random_table(int64_t rows) {
    int64_t room = 3 * (rows + 2);
    ixv_table *pairs[] = {host_column("u", 4, room, 0), host_column("l", 8, room, 3)},
              *numbers = host_column("f", 4, room, 0), *views = random_views(room);
    ixv_table *columns[] = {
        random_views(rows),
        random_list("+l", rows, host_column("b", 0, room, 4)),
        random_list("+L", rows, random_list("+l", room, random_views(3 * (room + 2)))),
        random_list("+m", rows, table_of(room, 2, pairs)),
        from_parts("+w:3", SCHEMA_NULLABLE, PARTS(rows, random_validity(rows + 1)), 1, &numbers),
        from_parts("+w:2", SCHEMA_NULLABLE, PARTS(rows, random_validity(rows + 1)), 1, &views),
    };
    return table_of(rows, COUNT_OF(columns), columns);
}

static ixv_table *random_host_table(int64_t rows) {
    ixv_table *members[] = {host_column("i", 4, rows + 1, 3), random_views(rows + 4)},
              *elements = random_views(rows + 8);
    int32_t *ends = host_memory((size_t)(rows + 1) * sizeof *ends);
    int8_t *ids = random_numbers(IXV_I8, rows + 1, 2, false);
    for (int64_t k = 0; k <= rows; k++) {
        ends[k] = (k ? ends[k - 1] : 0) + 1 + (int32_t)random_below(4);
        ids[k] = ids[k] ? 7 : 3;
    }
    ixv_table *encoded[] = {column_from(upload(IXV_I32, SHAPE(rows + 1), ends)), members[0]};
    void *places = random_numbers(IXV_I32, rows + 1, rows + 1, false),
         *sizes = random_numbers(IXV_I32, rows + 1, 4, false);
    ixv_table *columns[] = {
        from_parts("+vl", SCHEMA_NULLABLE, PARTS(rows, random_validity(rows + 1), places, sizes), 1,
                   &elements),
        from_parts("+us:3,7", SCHEMA_NULLABLE, PARTS(rows, ids), 2, members),
        from_parts("+ud:3,7", SCHEMA_NULLABLE, PARTS(rows, ids, places), 2, members),
        from_parts("+r", SCHEMA_NULLABLE, (ForeignArray){rows, .offset = 1}, 2, encoded),
    };
    return table_of(rows, COUNT_OF(columns), columns);
}

/* `table` has the rows of `source`, which is in one chunk. */
static void check_selections(ixv_table *table, ixv_table *source) {
    int64_t rows = ixv_table_row_count(table), *chosen = host_memory((size_t)(rows + 3) * sizeof *chosen);
    uint8_t *mask = host_memory((size_t)rows + 1);
    for (int keep_every = 1; keep_every <= 32; keep_every *= 4) {
        int64_t count = 0;
        for (int64_t k = 0; k < rows; k++) {
            chosen[count] = k;
            count += mask[k] = !random_below(keep_every);
        }
        check_rows_of(filtered(table, upload(IXV_BOOL, SHAPE(rows), mask)), source, count, chosen);
        for (int64_t k = 0; k < count + 3; k++)
            chosen[k] = random_below(rows + 1) - 1;
        check_rows_of(taken(table, upload(IXV_I64, SHAPE(count + 3), chosen), IXV_SKIP), source, count + 3,
                      chosen);
    }
    for (int64_t row = 0; row < rows; row += 1 + rows / 3)
        check_rows_of(row_of(table, row), source, 1, &row);
}

CASE(nested, lists_and_views_are_selected) {
    for (int k = 0; k < 3; k++) {
        ixv_table *source = random_table((int64_t[]){0, 7, 4200}[k]);
        check_selections(on_device(source), source);
    }
}

CPU_CASE(nested, so_are_list_views_unions_and_runs) {
    for (int k = 0; k < 3; k++) {
        ixv_table *source = random_host_table((int64_t[]){0, 7, 300}[k]);
        check_selections(source, source);
    }
}

GPU_CASE(nested, a_gpu_refuses_those) {
    ixv_table *elements = WORDS("u", "a"), *out;
    ixv_table *column =
        from_parts("+vl", 0, PARTS(1, NULL, (int32_t[]){0, 0}, (int32_t[]){0, 1}), 1, &elements);
    FAILS(ixv_table_to_device(queue, column, &out), IXV_ERROR_TYPE, "list view");
}

CASE(nested, rows_are_read_as_arrow_lays_them_out) {
    ixv_table *words = WORDS("vu", "a", NULL, "thirteen char", "b");
    ixv_table *list = on_device(from_parts("+l", 0, PARTS(2, NULL, (int32_t[]){0, 1, 3, 4}), 1, &words));
    CHECK_TEXT(row_text(row_of(list, 0), 0), "[null,746869727465656e2063686172]");
    CHECK_TEXT(row_text(row_of(list, 1), 0), "[62]");
    CHECK_TEXT(row_text(row_of(on_device(words), 2), 0), "746869727465656e2063686172");
}

CASE(nested, chunks_stay_chunks) {
    ixv_table *(*make[])(int64_t) = {random_table, random_host_table};
    for (int k = 0; k < 1 + (device == IXV_CPU); k++) {
        ixv_table *chunks[] = {make[k](5), make[k](0), make[k](70), make[k](1)}, *whole, *read;
        ixv_table *table = chunked(COUNT_OF(chunks), chunks);
        OK(ixv_table_concatenate(1, &table, &whole));
        keep(whole);
        for (int64_t row = 0; row < 70; row++)
            check_rows_of(row_of(whole, 5 + row), chunks[2], 1, &row);
        ForeignStream stream;
        OK(ixv_table_to_arrow_stream(table, &stream));
        OK(ixv_table_from_arrow_stream(&stream, &read));
        stream.release(&stream);
        CHECK(ixv_table_chunk_count(keep(read)) == 3 && ixv_table_chunk_count(column_of(read, 1)) == 3);
        check_selections(read, whole);
        check_rows_of(taken(read, I32(75, 0, 1), 0), whole, 3, (int64_t[]){75, 0, 1});
    }
    ixv_table *columns[] = {CHUNKS(WORDS("u", "a"), WORDS("u", "b", "c")),
                            CHUNKS(WORDS("u", "d", "e"), WORDS("u", "f"))};
    CHECK_TEXT(row_text(row_of(table_of(3, 2, columns), 1), 0), "{62,65}");
}

CASE(nested, a_field_is_null_under_a_null_struct) {
    ixv_table *field = brought_back(column_from(I64(0, 1, 2)));
    ixv_table *parent = on_device(from_parts("+s", SCHEMA_NULLABLE, PARTS(2, (uint8_t[]){2}), 1, &field));
    CHECK_NULLABLE(values_of(column_of(parent, 0)), 1, NONE);
}

CASE(nested, what_points_outside_is_refused) {
    ixv_table *child = WORDS("u", "a", "b"), *members[] = {child, child}, *out;
    int32_t views[][4] = {{0}, {20, 0, 0, 1}, {20, 0, 1, 0}};
    ixv_table *bad[] = {
        from_parts("+l", 0, PARTS(1, NULL, (int32_t[]){0, 1, 3}), 1, &child),
        from_parts("vu", 0, PARTS(1, NULL, views, "twenty bytes of text", (int64_t[]){20}), 0, NULL),
        from_parts("vu", 0, PARTS(1, NULL, views + 1, "twenty bytes of text", (int64_t[]){20}), 0, NULL),
        from_parts("+vl", 0, PARTS(1, NULL, (int32_t[]){0, 1}, (int32_t[]){0, 2}), 1, &child),
        from_parts("+us:0,1", 0, PARTS(1, (int8_t[]){0, 2}), 2, members),
        from_parts("+ud:0,1", 0, PARTS(1, (int8_t[]){0, 1}, (int32_t[]){0, -1}), 2, members),
    };
    for (int k = 0; k < COUNT_OF(bad); k++) {
        FAILS(ixv_table_read_row(queue, bad[k], 0, &out), IXV_ERROR_RANGE, "not a valid Arrow array");
        FAILS(ixv_table_filter(queue, bad[k], BOOLS(1), 0, &out),
              k < 3 || device == IXV_CPU ? IXV_ERROR_RANGE : IXV_ERROR_TYPE, "the table");
        FAILS(ixv_table_concatenate(1, &bad[k], &out), IXV_ERROR_RANGE, "not a valid Arrow array");
    }
}

CASE(nested, one_bad_view_among_many_is_found) {
    enum { ROWS = 5000, ROW = 1234 };
    const int32_t spoiled[][4] = {
        {-1}, {13, 0, 0, 8}, {13, 0, 0, -1}, {13, 0, 2, 0}, {INT32_MAX, 0, 1, INT32_MAX}, {21, 0, 0, 0}};
    const char *heap = "twenty bytes of text, and some more";
    for (int k = 0; k < COUNT_OF(spoiled); k++) {
        int32_t(*views)[4] = host_memory((ROWS + 1) * sizeof *views);
        for (int row = 0; row <= ROWS; row++)
            memcpy(views[row], row == ROW + 1 ? spoiled[k] : (int32_t[4]){13, 0, row % 2}, sizeof *views);
        ixv_table *out,
            *bad = from_parts("vz", 0, PARTS(ROWS, NULL, views, heap, heap, (int64_t[]){20, 30}), 0, NULL);
        FAILS(ixv_table_filter(queue, bad, broadcast(scalar(IXV_BOOL, 1), SHAPE(ROWS)), 0, &out),
              IXV_ERROR_RANGE, "row 1234 has");
        FAILS(ixv_table_take(queue, bad, range(0, ROWS), 0, &out), IXV_ERROR_RANGE, "row 1234 has");
    }
}

/* A result shares its source's heaps, and so would keep the import that they came with. */
CPU_CASE(nested, views_that_are_handed_back_and_forth_keep_no_chain_of_results) {
    ixv_table *table = random_views(100);
    ixv_retain(table);
    ixv_array *all = broadcast(scalar(IXV_BOOL, 1), SHAPE(100));
    int64_t blocks[8];
    for (int k = 0; k < COUNT_OF(blocks); k++) {
        ForeignSchema schema;
        ForeignArray array;
        ixv_table *imported;
        OK(ixv_table_to_arrow(queue, table, 0, &schema, &array));
        ixv_release(table);
        OK(ixv_table_from_arrow(queue, &schema, &array, 0, &imported));
        schema.release(&schema);
        OK(ixv_table_filter(queue, imported, all, 0, &table));
        ixv_release(imported);
        blocks[k] = memory_live_blocks();
    }
    keep(table);
    CHECK_INT(blocks[7], blocks[3]);
}
